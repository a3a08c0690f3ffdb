/* Changes of parameters while a model runs. */
#include "engine/internal.h"
#include "projection/sparse.h"

/* Before its weights change. */
static void make_current(PwEngine *engine, int index) {
    pw_response_start(engine, index, NULL);
    pw_response_finish(engine, index);
}

static void resize(PwEngine *engine, int index) {
    const PwProjectionSpec *spec = &engine->model->projections[index];
    PwConnection *connection = &engine->connections[index];
    const PwFieldGeometry was = connection->geometry;
    PwFieldGeometry geometry;
    if (!pw_eval_geometry(engine->context, engine->model, index, &geometry,
                          pw_engine_errors(engine)) ||
        (geometry.half == was.half && geometry.row_margin == was.row_margin &&
         geometry.col_margin == was.col_margin))
        return;
    make_current(engine, index);
    pw_connection_forget_draws(connection, PW_TIME_NEVER);
    connection->geometry = geometry;
    connection->n = pw_geometry_n_units(&geometry);
    const PwSheetInstance *dest = &engine->sheets[spec->to];
    if (connection->projection->ops->resize(connection->projection, &geometry,
                                            pw_engine_errors(engine)) &&
        !spec->shared && geometry.half <= was.half)
        pw_normalise(&connection->projection, 1, spec->norm, NULL, dest->sheet->threads);
}

/* Whenever `prune_below` rises. Returns whether it did. */
static bool prune(PwEngine *engine, int index) {
    const PwProjectionSpec *spec = &engine->model->projections[index];
    PwConnection *connection = &engine->connections[index];
    const double before = connection->pruned_below;
    if (!spec->sparse.on ||
        !pw_eval_prune_below(engine->context, spec, connection->n, &connection->pruned_below,
                             pw_engine_errors(engine)) ||
        connection->pruned_below <= before)
        return false;
    for (int i = engine->sheets[spec->to].first; i < engine->sheets[spec->to].end; i++)
        make_current(engine, i);
    pw_sparse_prune(connection->projection, connection->pruned_below, pw_engine_errors(engine));
    return true;
}

void pw_engine_apply_parameters(PwEngine *engine, PwTime time) {
    const PwModel *model = engine->model;
    for (int i = 0; i < model->n_projections; i++) {
        /* A mask applies as it was at the delivery. */
        if (model->sheets[model->projections[i].to].input_mask)
            make_current(engine, i);
    }
    pw_eval_context_free(engine->context);
    engine->context = pw_eval_context_new(model, time);
    for (engine->next_change = 0; engine->next_change < model->n_changes &&
                                  model->change_times[engine->next_change] <= time;)
        engine->next_change++;
    for (int i = 0; i < model->n_sheets; i++) {
        pw_eval_settle(engine->context, &model->sheets[i],
                       &engine->timeline->sheets[i].state.settle, pw_engine_errors(engine));
        pw_sheet_instance_draw_mask(engine, i);
        g_clear_pointer(&engine->sheets[i].held.pattern, pw_evaluated_pattern_free);
    }
    for (int i = 0; i < model->n_projections; i++)
        resize(engine, i);
    for (int sheet = 0; sheet < model->n_sheets; sheet++) {
        bool pruned = false;
        for (int i = engine->sheets[sheet].first; i < engine->sheets[sheet].end; i++)
            pruned |= prune(engine, i);
        if (pruned)
            pw_engine_normalise(engine, sheet, true);
    }
    for (int i = 0; i < model->n_projections; i++)
        pw_response_forget(engine, i);
    pw_twins_find(engine);
}

void pw_engine_follow_schedule(PwEngine *engine, PwTime time) {
    while (pw_engine_next_change(engine) <= time) {
        pw_engine_apply_parameters(engine, pw_engine_next_change(engine));
        /* A rank that failed to resize has weights that it must not go on with. */
        if (!pw_engine_agree(engine, &engine->failure))
            return;
    }
}

static bool check_branch(const PwEngine *engine, const PwModel *model, GError **error) {
    g_autoptr(PwTimingAnalysis) timing = pw_timing_analysis_new(model, error);
    g_autoptr(PwEvalContext) context = pw_eval_context_new(model, pw_engine_model_time(engine));
    for (int i = 0; timing && i < model->n_projections; i++) {
        PwFieldGeometry geometry;
        if (!pw_eval_geometry(context, model, i, &geometry, error))
            return false;
        if (geometry.half > engine->connections[i].largest_half)
            return pw_bad_input(
                error, "%s: a branch cannot make a radius larger than its model ever has it",
                pw_expr_where(model->projections[i].radius));
    }
    return timing;
}

bool pw_engine_set_model(PwEngine *engine, PwModel *model, GError **error) {
    if (!pw_engine_check_usable(engine, error) || !check_branch(engine, model, error))
        return false;
    G_GNUC_UNUSED g_autoptr(PwModel) old = engine->model;
    engine->timeline->model = engine->model = pw_model_ref(model);
    pw_engine_apply_parameters(engine, pw_engine_model_time(engine));
    return pw_engine_agree(engine, error);
}
