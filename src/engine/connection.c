/* A connection: a projection, the matrices in flight to it, and what is done to them on the way. */
#include "engine/internal.h"
#include "parallel/proxy.h"

static PwProjection *new_projection(PwEngine *engine, const PwDecomposition *decomposition,
                                    int index, GError **error) {
    PwProjectionPlan plan = decomposition->plans[index];
    plan.backend = pw_engine_backend(engine, &plan);
    plan.blank = engine->options.blank_weights;
    PwProxyPlan where = {engine->comm, engine->options.spans, engine->options.placement,
                         decomposition->owners[index],
                         &engine->local->owned[pw_connection_spec(engine, index)->from]};
    PwProjection *projection = pw_proxy_new(&where, &plan, &engine->local->weights[index], error);
    if (!projection && error && (*error)->code == PW_ERROR_FAILED)
        g_prefix_error(error, "%s: %s: ", pw_connection_spec(engine, index)->where, plan.name);
    return projection;
}

static bool build_filters(PwEngine *engine, int index, GError **error) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    const PwSheetSpec *source = &engine->model->sheets[spec->from];
    const PwSheetSpec *dest = &engine->model->sheets[spec->to];
    const PwConnection *original = engine->original ? &engine->original->connections[index] : NULL;
    PwConnection *connection = &engine->connections[index];
    const uint64_t path = pw_random_path(pw_random_path(0, dest->name), spec->name);
    connection->input.noise_path = pw_random_path(path, "input");
    connection->output.noise_path = pw_random_path(path, "output");
    const bool filters_input = spec->n_input_transfers || spec->source_delays.steps;
    connection->can = connection->projection->can;
    connection->can.sums_weighted_inputs &= !spec->n_output_transfers;
    connection->can.unpacks_to_matrix &= !filters_input && !dest->input_mask;
    return (!filters_input ||
            pw_chain_build(engine, &connection->input, &source->frame,
                           &engine->local->held[spec->from], spec->input_transfers,
                           spec->n_input_transfers, original ? &original->input : NULL, error)) &&
           (!spec->source_delays.steps || pw_source_delays_build(engine, index, error)) &&
           (!spec->n_output_transfers ||
            pw_chain_build(engine, &connection->output, &dest->frame,
                           &engine->local->units[spec->to], spec->output_transfers,
                           spec->n_output_transfers, original ? &original->output : NULL, error));
}

bool pw_connection_build(PwEngine *engine, const PwDecomposition *decomposition, int index,
                         GError **error) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    PwConnection *connection = &engine->connections[index];
    if (engine->original) {
        const PwConnection *original = &engine->original->connections[index];
        connection->projection = original->projection->ops->clone(original->projection, error);
        connection->geometry = original->geometry;
        connection->largest_half = original->largest_half;
        connection->pruned_below = original->pruned_below;
    } else {
        connection->projection = new_projection(engine, decomposition, index, error);
        connection->geometry = decomposition->plans[index].geometry;
        connection->largest_half = pw_plan_widest(&decomposition->plans[index]).half;
    }
    connection->n = pw_geometry_n_units(&connection->geometry);
    connection->twin.first = -1;
    if (spec->modulator >= 0)
        engine->connections[spec->modulator].signals = true;
    if (spec->teacher >= 0)
        engine->connections[spec->teacher].signals = true;
    connection->stored_draws = g_array_new(FALSE, FALSE, sizeof(PwStoredDraws));
    connection->delays.history = g_new0(PwActivity *, spec->source_delays.max);
    pw_connection_reset(engine, index);
    size_t count = pw_connection_units(engine, index);
    return connection->projection && build_filters(engine, index, error) &&
           (connection->activity = PW_NEW(float, count, error)) &&
           (connection->early_activity = PW_NEW(float, count, error)) &&
           (spec->group != index || (connection->changed = PW_NEW(uint8_t, count, error))) &&
           pw_ceilings_build(engine, index, error) &&
           (spec->modulator < 0 || (connection->modulation = PW_NEW(float, count, error)));
}

void pw_connection_forget_draws(PwConnection *connection, PwTime until) {
    GArray *all = connection->stored_draws;
    while (all && all->len && g_array_index(all, PwStoredDraws, 0).time <= until) {
        g_free(g_array_index(all, PwStoredDraws, 0).values);
        g_array_remove_index(all, 0);
    }
}

void pw_connection_clear(PwConnection *connection) {
    pw_projection_free(connection->projection);
    g_queue_clear(&connection->in_flight);
    pw_chain_clear(&connection->input);
    pw_chain_clear(&connection->output);
    pw_connection_forget_draws(connection, PW_TIME_NEVER);
    g_clear_pointer(&connection->stored_draws, g_array_unref);
    pw_source_delays_clear(&connection->delays);
    g_free(connection->activity);
    g_free(connection->early_activity);
    g_free(connection->modulation);
    g_free(connection->changed);
    g_free(connection->paired_units);
    g_free(connection->ceilings.values);
}

void pw_connection_send(PwEngine *engine, int index, PwActivity *matrix) {
    matrix->users++;
    g_queue_push_tail(&engine->connections[index].in_flight, matrix);
}

void pw_connection_drop(PwConnection *connection) {
    while (connection->in_flight.length)
        ((PwActivity *)g_queue_pop_head(&connection->in_flight))->users--;
}

void pw_connection_reset(PwEngine *engine, int index) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    PwConnection *connection = &engine->connections[index];
    PwActivity *silence = engine->sheets[spec->from].silence;
    pw_connection_drop(connection);
    pw_hold_matrix(&connection->last, silence);
    for (int i = 0; i < spec->source_delays.max; i++)
        pw_hold_matrix(&connection->delays.history[i], silence);
    pw_chain_start_trial(engine, &connection->input);
    pw_chain_start_trial(engine, &connection->output);
    connection->rewirings = 0;
}

static void apply_chain(PwEngine *engine, int index, PwTransferChain *chain,
                        const PwTransferSpec *specs) {
    pw_chain_prepare(engine, chain, specs, pw_connection_spec(engine, index)->to);
    const bool finite = pw_sheet_activate(chain->sheet, NULL, 0, chain->sheet->n_transfers);
    GError *error = NULL;
    if (pw_sheet_check_formulas(chain->sheet, &error) && !finite)
        pw_fail(&error,
                "an activity is not finite: what goes through its %s_transfer has grown without "
                "limit; lower its strength, or add inhibition or a ceiling",
                chain == &engine->connections[index].input ? "input" : "output");
    pw_connection_record_error(engine, index, error);
}

void pw_connection_receive(PwEngine *engine, int index) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    PwConnection *connection = &engine->connections[index];
    PwActivity *delivered = g_queue_pop_head(&connection->in_flight);
    PwSheet *cells = connection->input.sheet;
    pw_hold_matrix(&connection->last, delivered);
    delivered->users--;
    if (connection->delays.steps)
        pw_hold_matrix(&connection->last, pw_source_delays_apply(engine, index, delivered));
    if (!spec->n_input_transfers)
        return;
    pw_activity_get(connection->last, &cells->units, cells->activity);
    apply_chain(engine, index, &connection->input, spec->input_transfers);
    pw_hold_matrix(&connection->last, pw_sheet_instance_matrix_of(engine, spec->from, cells));
}

void pw_connection_filter_output(PwEngine *engine, int index) {
    const PwProjectionSpec *spec = pw_connection_spec(engine, index);
    PwConnection *connection = &engine->connections[index];
    const uint8_t *receptive = engine->sheets[spec->to].receptive;
    const size_t count = pw_connection_units(engine, index);
    float *activity = connection->activity;
    for (size_t unit = 0; receptive && unit < count; unit++)
        activity[unit] = receptive[unit] ? activity[unit] : 0;
    if (!connection->output.sheet)
        return;
    memcpy(connection->output.sheet->activity, activity, count * sizeof *activity);
    apply_chain(engine, index, &connection->output, spec->output_transfers);
    memcpy(activity, connection->output.sheet->activity, count * sizeof *activity);
}
