#include "engine/internal.h"

void pw_response_zero(PwEngine *engine, int index) {
    PwConnection *connection = &engine->connections[index];
    memset(connection->activity, 0, pw_connection_units(engine, index) * sizeof(float));
    pw_response_discard(engine, index);
    pw_response_forget(engine, index);
}

void pw_response_forget(PwEngine *engine, int index) {
    engine->connections[index].answered = engine->connections[index].paired = false;
    pw_ceilings_reset(engine, index);
}

void pw_response_discard(PwEngine *engine, int index) {
    if (engine->connections[index].state == PW_DEFERRED)
        engine->connections[index].state = PW_CURRENT;
}

static bool evaluate_delivery(PwEngine *engine, int index, PwTime time, PwDelivery *delivery,
                              GError **error) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    pw_engine_set_t(engine, time);
    bool evaluated =
        pw_eval_value(engine->context, spec->strength, time, &delivery->strength, error) &&
        pw_eval_component(engine->context, &spec->response, time, delivery->parameters, error);
    pw_engine_set_t(engine, engine->now);
    return evaluated;
}

/* Whether `activity` is already the response to the next matrix in flight. */
static bool is_repeat(PwEngine *engine, int index, const PwDelivery *delivery) {
    PwConnection *connection = &engine->connections[index];
    const PwActivity *next = g_queue_peek_head(&connection->in_flight), *last = connection->last;
    return connection->answered && !engine->options.no_pruning &&
           connection->can.sums_weighted_inputs && !connection->modulation &&
           !connection->input.sheet && delivery->strength == connection->delivery.strength &&
           next->indexed && !next->incomplete && next->count == last->count &&
           (next == last ||
            memcmp(next->dense, last->dense, pw_region_cells(&last->cells) * sizeof(float)) == 0) &&
           !pw_input_mask_varies(&engine->model->sheets[pw_connection_spec(engine, index)->to]);
}

static void take_early_activity(PwConnection *connection) {
    float *old = connection->activity;
    connection->activity = connection->early_activity;
    connection->early_activity = old;
}

void pw_response_deliver(PwEngine *engine, int index) {
    PwConnection *connection = &engine->connections[index];
    bool paired = false;
    if (connection->state == PW_EARLY) {
        take_early_activity(connection);
        connection->delivery = connection->early_delivery;
        connection->state = PW_RUNNING;
    } else {
        PwDelivery delivery = connection->delivery;
        evaluate_delivery(engine, index, engine->now, &delivery, pw_engine_errors(engine));
        paired = connection->paired && delivery.strength == connection->delivery.strength;
        connection->answered =
            paired ? !connection->paired_in_part : is_repeat(engine, index, &delivery);
        connection->state = connection->answered ? PW_CURRENT : PW_DEFERRED;
        connection->delivery = delivery;
    }
    pw_connection_receive(engine, index);
    connection->paired = false;
    connection->known_in_part = paired && connection->paired_in_part;
    if (paired)
        take_early_activity(connection);
    if (paired && connection->answered)
        pw_connection_filter_output(engine, index);
}

static bool may_start_early(const PwEngine *engine, int index, PwTime due) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const PwConnection *connection = &engine->connections[index];
    const PwSheetClock *dest = &engine->timeline->sheets[spec->to];
    if (engine->options.no_early || spec->modulator >= 0 || connection->input.sheet ||
        connection->in_flight.length != 1 || connection->state != PW_CURRENT ||
        connection->paired || due > engine->until || due >= pw_engine_next_change(engine))
        return false;
    /* The sheet's next turn is the one that learns, and that response is usually discarded. */
    if (!engine->options.no_pruning && engine->model->sheets[spec->to].resets &&
        dest->state.settle > 0 && dest->state.activations >= dest->state.settle)
        return false;
    bool changes = engine->plastic && (connection->can.learns || spec->sparse.rewire_every);
    return !changes || !pw_timeline_may_learn_before(engine->timeline, spec->to, due);
}

void pw_response_start_early(PwEngine *engine, int index) {
    PwConnection *connection = &engine->connections[index];
    PwTime due = engine->now + pw_connection_spec(engine, index)->delay;
    PwDelivery *delivery = &connection->early_delivery;
    /* An expression that fails now will fail again when it is due. */
    if (!may_start_early(engine, index, due) ||
        !evaluate_delivery(engine, index, due, delivery, NULL) ||
        pw_pruning_suits(engine, index, delivery->strength) || is_repeat(engine, index, delivery))
        return;
    PwActivationRequest request = {.source = g_queue_peek_head(&connection->in_flight),
                                   .strength = (float)delivery->strength,
                                   .parameters = delivery->parameters,
                                   .out = connection->early_activity};
    pw_twins_start_activate(engine, index, &request);
    connection->state = PW_EARLY;
}

void pw_response_cancel_early(PwEngine *engine, int index) {
    PwConnection *connection = &engine->connections[index];
    connection->paired = false;
    if (connection->state != PW_EARLY)
        return;
    pw_twins_finish_activate(engine, index, NULL);
    connection->state = PW_CURRENT;
}

static void find_modulation(PwEngine *engine, int index) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const float *signal = engine->connections[spec->modulator].activity;
    float *factors = engine->connections[index].modulation;
    double constant = 1;
    pw_eval_value(engine->context, spec->modulation_constant, engine->now, &constant,
                  pw_engine_errors(engine));
    for (size_t unit = 0, count = pw_connection_units(engine, index); unit < count; unit++) {
        float factor = (float)constant + signal[unit];
        factors[unit] = factor < 0 ? 0 : factor;
    }
}

/* Whether to answer the next matrix in flight in the same pass through the weights. That halves
 * what is read from memory, and gains nothing on weights that stay in the CPU's own cache. */
static bool should_pair(const PwEngine *engine, int index) {
    enum { LEAST_WEIGHTS = 1 << 18 };
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const PwConnection *connection = &engine->connections[index];
    const GArray *due = engine->timeline->connections[index].due;
    return !engine->options.no_early && connection->in_flight.length && due->len &&
           g_array_index(due, PwTime, 0) <= engine->until && !spec->shared &&
           connection->can.computes_in_parts && !connection->modulation &&
           !connection->input.sheet && pw_engine_has_weights_at_hand(engine) &&
           !(engine->plastic && engine->timeline->sheets[spec->to].turn.learns) &&
           pw_connection_cost(connection) * (double)pw_connection_units(engine, index) >=
               LEAST_WEIGHTS &&
           !pw_input_mask_varies(&engine->model->sheets[spec->to]);
}

/* Turns marks on the known units into marks on the wanted ones that are not known. An activity that
 * is not 0 has been computed. */
PW_WIDE static void mark_missing(uint8_t *restrict marks, const float *restrict activity,
                                 const uint8_t *restrict wanted, size_t count) {
    for (size_t i = 0; i < count; i++)
        marks[i] = (wanted[i] != 0) & (marks[i] == 0) & (activity[i] == 0);
}

/* Returns false if there is no memory, which only costs time. */
static bool note_paired_units(PwConnection *connection, const uint8_t *wanted, size_t count) {
    if (!connection->paired_units && !(connection->paired_units = PW_NEW(uint8_t, count, NULL)))
        return false;
    memcpy(connection->paired_units, wanted, count);
    return true;
}

void pw_response_start(PwEngine *engine, int index, const uint8_t *wanted) {
    PwConnection *connection = &engine->connections[index];
    if (connection->state != PW_DEFERRED)
        return;
    if (connection->modulation)
        find_modulation(engine, index);
    PwActivationRequest request = {
        .source = connection->last,
        .strength = (float)connection->delivery.strength,
        .parameters = connection->delivery.parameters,
        .modulation = connection->modulation,
        .wanted = wanted ? wanted : engine->sheets[pw_connection_spec(engine, index)->to].receptive,
        .out = connection->activity};
    const size_t count = pw_connection_units(engine, index);
    request.keep = wanted && connection->known_in_part;
    if (request.keep) {
        mark_missing(connection->paired_units, connection->activity, wanted, count);
        request.wanted = connection->paired_units;
    }
    connection->known_in_part = false;
    connection->paired_in_part = wanted != NULL;
    connection->paired = !request.keep && should_pair(engine, index) &&
                         (!wanted || note_paired_units(connection, wanted, count));
    if (connection->paired) {
        request.next = g_queue_peek_head(&connection->in_flight);
        request.next_out = connection->early_activity;
    }
    pw_twins_start_activate(engine, index, &request);
    connection->state = wanted ? PW_PRUNED : PW_RUNNING;
}

void pw_response_finish(PwEngine *engine, int index) {
    PwConnection *connection = &engine->connections[index];
    if (connection->state != PW_RUNNING && connection->state != PW_PRUNED)
        return;
    GError *error = NULL;
    pw_twins_finish_activate(engine, index, &error);
    pw_connection_record_error(engine, index, error);
    pw_connection_filter_output(engine, index);
    connection->state = connection->state == PW_PRUNED ? PW_DEFERRED : PW_CURRENT;
    connection->answered = connection->state == PW_CURRENT;
}
