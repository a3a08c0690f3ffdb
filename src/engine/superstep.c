/* One simulated instant, which is one superstep of the bulk-synchronous loop: respond, activate,
 * exchange, learn. In each phase every projection is started before any is awaited, so that devices
 * work side by side. response.h explains the states that responses go through here. */
#include "engine/internal.h"
#include "parallel/proxy.h"

static void finish_all(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_projections; i++)
        pw_response_finish(engine, i);
}

void pw_engine_compute_deferred(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_projections; i++)
        pw_response_start(engine, i, NULL);
    finish_all(engine);
}

/* For a sheet that ends its iteration now: whether its next turn, which zeroes its projections,
 * comes before anybody could read them. If so, the run must go on at least that far. */
static bool is_never_observed(PwEngine *engine, int sheet) {
    if (engine->options.no_pruning || !engine->model->sheets[sheet].resets)
        return false;
    if (engine->original)
        return true;
    PwTime zeroed = pw_timeline_next_turn(engine->timeline, sheet);
    if (zeroed > engine->until || zeroed >= pw_engine_next_change(engine))
        return false;
    engine->must_reach = MAX(engine->must_reach, zeroed);
    return true;
}

static void deliver(PwEngine *engine, int sheet) {
    const PwSheetClock *clock = &engine->timeline->sheets[sheet];
    const PwSheetInstance *instance = &engine->sheets[sheet];
    bool unobserved = clock->turn.ends_iteration && is_never_observed(engine, sheet);
    pw_sheet_instance_update_mask(engine, sheet);
    for (int i = instance->first; i < instance->end; i++) {
        PwConnection *connection = &engine->connections[i];
        if (engine->timeline->connections[i].delivered)
            pw_response_deliver(engine, i);
        else if (clock->turn.zeroed)
            pw_response_zero(engine, i);
        if (engine->timeline->connections[i].dropped) {
            pw_response_cancel_early(engine, i);
            pw_connection_drop(connection);
        }
        if (unobserved && !connection->signals && !connection->output.sheet)
            pw_response_discard(engine, i);
        if (!(clock->turn.activates && pw_pruning_takes(engine, i)) && !connection->modulation)
            pw_response_start(engine, i, NULL);
    }
}

static void respond(PwEngine *engine) {
    const PwModel *model = engine->model;
    for (int i = 0; i < model->n_sheets; i++)
        if (engine->timeline->sheets[i].received || engine->timeline->sheets[i].turn.activates)
            deliver(engine, i);
    finish_all(engine);
    for (int i = 0; i < model->n_projections; i++)
        if (engine->connections[i].modulation)
            pw_response_start(engine, i, NULL);
    finish_all(engine);
}

/* Each round starts the next pruned response of every sheet that has one left. */
static void respond_pruned(PwEngine *engine) {
    const PwSheetClock *clocks = engine->timeline->sheets;
    for (int i = 0; i < engine->model->n_sheets; i++) {
        if (!clocks[i].turn.activates)
            continue;
        double start = pw_clock();
        pw_sheet_instance_prepare(engine, i);
        pw_spans_close(engine->options.spans, PW_SPAN_COMPUTE, engine->sheets[i].name, start, 0);
        pw_pruning_begin(engine, i);
    }
    for (bool more = true; more;) {
        more = false;
        for (int i = 0; i < engine->model->n_sheets; i++)
            more |= pw_pruning_start_next(engine, i);
        for (int i = 0; more && i < engine->model->n_sheets; i++)
            pw_pruning_finish(engine, i);
    }
}

static void activate(PwEngine *engine) {
    const PwSheetClock *clocks = engine->timeline->sheets;
    for (int i = 0; i < engine->model->n_sheets; i++) {
        engine->sending[i] = NULL;
        if (!clocks[i].turn.activates)
            continue;
        double start = pw_clock();
        pw_sheet_instance_activate(engine, i);
        if (clocks[i].sends)
            engine->sending[i] = pw_sheet_instance_output(engine, i);
        pw_spans_close(engine->options.spans, PW_SPAN_COMPUTE, engine->sheets[i].name, start, 0);
    }
}

static void start_early(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_projections; i++) {
        const PwActivity *matrix = engine->sending[engine->model->projections[i].from];
        if (engine->timeline->connections[i].sent &&
            (!matrix->incomplete || pw_proxy_has_interior(engine->connections[i].projection)))
            pw_response_start_early(engine, i);
    }
}

static void begin_exchange(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_sheets; i++)
        if (engine->sending[i])
            pw_kernel_ensure_listed(&engine->host.kernel, engine->sending[i]);
    pw_exchange_begin(engine->exchange, engine->sending);
}

static void end_exchange(PwEngine *engine) {
    pw_exchange_end(engine->exchange, engine->sending);
    double start = pw_clock();
    for (int i = 0; i < engine->model->n_sheets; i++)
        if (engine->sending[i] && !engine->sending[i]->indexed)
            engine->host.kernel.index(engine->sending[i]);
    pw_spans_close(engine->options.spans, PW_SPAN_EXCHANGE, "index", start, 0);
}

void pw_superstep(PwEngine *engine, PwTime now) {
    engine->now = now;
    pw_engine_set_t(engine, now);
    pw_timeline_step(engine->timeline, now);
    pw_twins_forget(engine);
    respond(engine);
    respond_pruned(engine);
    if (engine->plastic)
        pw_engine_learn(engine, true);
    activate(engine);
    for (int i = 0; i < engine->model->n_projections; i++)
        if (engine->timeline->connections[i].sent)
            pw_connection_send(engine, i, engine->sending[engine->model->projections[i].from]);
    /* While the messages travel, sheets learn, and responses that need no halo start early. */
    if (engine->exchange)
        begin_exchange(engine);
    if (engine->plastic)
        pw_engine_learn(engine, false);
    start_early(engine);
    if (engine->exchange) {
        end_exchange(engine);
        start_early(engine);
    }
}
