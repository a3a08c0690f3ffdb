#include "engine/timeline.h"

enum { LOOKAHEAD_INSTANTS = 64 };

PwTimeline *pw_timeline_new(const PwModel *model) {
    PwTimeline *timeline = g_new(PwTimeline, 1);
    *timeline = (PwTimeline){model, g_new0(PwSheetClock, model->n_sheets),
                             g_new0(PwConnectionClock, model->n_projections)};
    for (int i = 0; i < model->n_projections; i++)
        timeline->connections[i].due = g_array_new(FALSE, FALSE, sizeof(PwTime));
    pw_timeline_reset(timeline, 0);
    return timeline;
}

PwTimeline *pw_timeline_copy(const PwTimeline *timeline) {
    const PwModel *model = timeline->model;
    PwTimeline *copy = g_new(PwTimeline, 1);
    *copy = (PwTimeline){
        model, g_memdup2(timeline->sheets, (size_t)model->n_sheets * sizeof(PwSheetClock)),
        g_new0(PwConnectionClock, model->n_projections)};
    for (int i = 0; i < model->n_projections; i++)
        copy->connections[i].due = g_array_copy(timeline->connections[i].due);
    return copy;
}

void pw_timeline_free(PwTimeline *timeline) {
    if (!timeline)
        return;
    for (int i = 0; i < timeline->model->n_projections; i++)
        g_array_unref(timeline->connections[i].due);
    g_free(timeline->sheets);
    g_free(timeline->connections);
    g_free(timeline);
}

void pw_timeline_reset(PwTimeline *timeline, PwTime time) {
    const PwModel *model = timeline->model;
    for (int i = 0; i < model->n_sheets; i++) {
        const PwSheetSpec *spec = &model->sheets[i];
        PwTime next = pw_is_clocked(spec) ? spec->phase : PW_TIME_NEVER;
        if (time > 0 && next <= time)
            next += ((time - next) / spec->period + 1) * spec->period;
        timeline->sheets[i] = (PwSheetClock){
            .state = {.settle = timeline->sheets[i].state.settle, .presentation = next}};
    }
    for (int i = 0; i < model->n_projections; i++)
        timeline->connections[i] = (PwConnectionClock){
            .due = g_array_set_size(timeline->connections[i].due, 0), .informs = PW_TIME_NEVER};
}

static PwTime first_due(const PwConnectionClock *connection) {
    return connection->due->len ? g_array_index(connection->due, PwTime, 0) : PW_TIME_NEVER;
}

PwTime pw_timeline_next(const PwTimeline *timeline) {
    PwTime next = PW_TIME_NEVER;
    for (int i = 0; i < timeline->model->n_sheets; i++)
        next = MIN(next, timeline->sheets[i].state.presentation);
    for (int i = 0; i < timeline->model->n_projections; i++)
        next = MIN(next, first_due(&timeline->connections[i]));
    return next;
}

/* The connections into the sheet are `first` to `end` - 1. */
static void step_sheet(PwTimeline *timeline, int sheet, int first, int end, PwTime now) {
    const PwSheetSpec *spec = &timeline->model->sheets[sheet];
    PwSheetClock *clock = &timeline->sheets[sheet];
    clock->received = clock->sends = false;
    clock->next_turn = 0;
    clock->informed |= spec->input != NULL;
    for (int i = first; i < end; i++) {
        PwConnectionClock *connection = &timeline->connections[i];
        clock->informed |= connection->informs <= now;
        clock->received |= connection->delivered = first_due(connection) == now;
        if (connection->delivered)
            g_array_remove_index(connection->due, 0);
    }
    clock->turn = pw_firing_policy(spec)->step(spec, &clock->state, now, clock->received);
    for (int i = first; i < end; i++) {
        PwConnectionClock *connection = &timeline->connections[i];
        connection->dropped =
            clock->turn.ends_iteration && timeline->model->projections[i].drop_in_flight;
        if (connection->dropped)
            g_array_set_size(connection->due, 0);
    }
}

void pw_timeline_step(PwTimeline *timeline, PwTime now) {
    const PwModel *model = timeline->model;
    for (int sheet = 0, first = 0, end = 0; sheet < model->n_sheets; sheet++, first = end) {
        while (end < model->n_projections && model->projections[end].to == sheet)
            end++;
        step_sheet(timeline, sheet, first, end, now);
    }
    for (int i = 0; i < model->n_projections; i++) {
        const PwProjectionSpec *spec = &model->projections[i];
        PwConnectionClock *connection = &timeline->connections[i];
        PwSheetClock *source = &timeline->sheets[spec->from];
        /* Without settling, each activation is the first of an iteration. */
        connection->sent = source->turn.activates && MAX(source->state.activations, 1) > spec->skip;
        if (connection->sent) {
            PwTime due = now + spec->delay;
            g_array_append_val(connection->due, due);
            source->sends = true;
            if (source->informed && connection->informs == PW_TIME_NEVER &&
                connection->informed_sends++ == spec->source_delays.max)
                connection->informs = due;
        }
    }
}

/* One copy serves all the sheets whose iterations have just ended. */
static void find_next_turns(PwTimeline *timeline) {
    g_autoptr(PwTimeline) ahead = pw_timeline_copy(timeline);
    bool more = true;
    for (int i = 0; more && i <= LOOKAHEAD_INSTANTS; i++) {
        const PwTime now = i < LOOKAHEAD_INSTANTS ? pw_timeline_next(ahead) : PW_TIME_NEVER;
        if (now != PW_TIME_NEVER)
            pw_timeline_step(ahead, now);
        more = false;
        for (int sheet = 0; sheet < timeline->model->n_sheets; sheet++) {
            PwSheetClock *clock = &timeline->sheets[sheet];
            const PwTurn turn = ahead->sheets[sheet].turn;
            if (!clock->turn.ends_iteration || clock->next_turn)
                continue;
            if (now == PW_TIME_NEVER || turn.learns || turn.activates)
                clock->next_turn = now;
            else
                more = true;
        }
    }
}

PwTime pw_timeline_next_turn(PwTimeline *timeline, int sheet) {
    if (!timeline->sheets[sheet].next_turn)
        find_next_turns(timeline);
    return timeline->sheets[sheet].next_turn;
}

bool pw_timeline_may_learn_before(const PwTimeline *timeline, int sheet, PwTime time) {
    if (pw_timeline_next(timeline) >= time)
        return false;
    g_autoptr(PwTimeline) ahead = pw_timeline_copy(timeline);
    for (int i = 0; i < LOOKAHEAD_INSTANTS; i++) {
        const PwTime now = pw_timeline_next(ahead);
        if (now >= time)
            return false;
        pw_timeline_step(ahead, now);
        if (ahead->sheets[sheet].turn.learns)
            return true;
    }
    return true;
}

bool pw_count_instant(PwInstantCounter *counter, PwTime now, GError **error) {
    if (now / PW_TIME_UNIT != counter->unit)
        *counter = (PwInstantCounter){now / PW_TIME_UNIT, 0};
    if (++counter->instants <= PW_MAX_INSTANTS_PER_UNIT)
        return true;
    return pw_bad_input(error,
                        "things happen at over %d different times between %" G_GINT64_FORMAT
                        " and %" G_GINT64_FORMAT ", which is the limit: lengthen the shortest "
                        "periods and delays, or make the delays in loops multiples of one step",
                        PW_MAX_INSTANTS_PER_UNIT, counter->unit, counter->unit + 1);
}
