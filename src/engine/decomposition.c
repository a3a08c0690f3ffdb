#include "engine/decomposition.h"

#include "engine/timing_checks.h"
#include "formula/probe.h"
#include "projection/sparse.h"

/* Whether the rule changes anything for a typical unit, which it does not with a rate of 0. */
static bool has_effect(const PwEvalContext *context, const PwProjectionSpec *spec) {
    const PwRuleClass *rule = (const PwRuleClass *)spec->learning.type;
    const double n = 1;
    if (spec->learning_formula)
        return pw_formula_has_effect(spec->learning_formula,
                                     &(PwEnv){&context->env, &context->n_name, &n, 1});
    double values[PW_MAX_PARAMETERS];
    if (!rule || !rule->change || !pw_eval_learning(context, spec, n, 0, values, NULL))
        return rule != NULL;
    float trace = 0;
    PwChange change = rule->change(values, &(PwLearner){0.7, 0.2, 1, rule->traced ? &trace : NULL});
    return change.input != 0 || change.weight != 0 || change.constant != 0;
}

/* Whether the rule has a number that may differ at a later time, with the same parameters. */
static bool rule_varies(const PwEvalContext *context, const PwComponent *learning) {
    for (int i = 0; i < PW_MAX_PARAMETERS && learning->values[i]; i++)
        if (pw_expr_uses(learning->values[i], context->t_name) ||
            pw_expr_is_random(learning->values[i]))
            return true;
    return false;
}

static bool plan_projection(PwDecomposition *decomposition, int index, GError **error) {
    const PwModel *model = decomposition->model;
    const PwProjectionSpec *spec = &model->projections[index];
    g_autofree char *name = g_strdup_printf("%s/%s", model->sheets[spec->to].name, spec->name);
    PwProjectionPlan *plan = &decomposition->plans[index];
    *plan = (PwProjectionPlan){
        .name = g_intern_string(name),
        .shared = spec->shared,
        .half_precision = model->half_precision && !spec->shared,
        .sparse = spec->sparse.on,
        .fraction = spec->sparse.fraction,
        .sparse_path = spec->sparse.path,
        .response = (const PwResponseClass *)spec->response.type,
        .rule = (const PwRuleClass *)spec->learning.type,
        .formula = spec->learning_formula,
        .norm = spec->norm,
        .weights = spec->weights,
        .draw = pw_eval_random_key(decomposition->start, 0),
        .plastic = has_effect(decomposition->start, spec),
    };
    decomposition->becomes_plastic[index] =
        plan->plastic || rule_varies(decomposition->start, &spec->learning);
    if (!pw_eval_geometry(decomposition->start, model, index, &plan->geometry, error))
        return false;
    /* Rewiring may sprout connections anywhere. */
    decomposition->shares_kept[index] =
        plan->sparse && !spec->sparse.rewire_every ? pw_sparse_share_kept(plan) : 1;
    return true;
}

static bool follow_schedule(PwDecomposition *decomposition, GError **error) {
    const PwModel *model = decomposition->model;
    for (size_t change = 0; change < model->n_changes; change++) {
        g_autoptr(PwEvalContext) context = pw_eval_context_new(model, model->change_times[change]);
        for (int i = 0; i < model->n_projections; i++) {
            PwProjectionPlan *plan = &decomposition->plans[i];
            PwFieldGeometry geometry;
            if (!pw_eval_geometry(context, model, i, &geometry, error))
                return false;
            plan->largest_half = MAX(plan->largest_half, geometry.half);
            decomposition->becomes_plastic[i] =
                decomposition->becomes_plastic[i] || has_effect(context, &model->projections[i]);
        }
    }
    return true;
}

/* A group is normalised together, so it stays together, at the cost of all its members. */
static bool place_whole(PwDecomposition *decomposition, GError **error) {
    const PwModel *model = decomposition->model;
    g_autofree double *costs = g_new0(double, model->n_projections);
    for (int i = 0; i < model->n_projections; i++) {
        const PwFieldGeometry *geometry = &decomposition->plans[i].geometry;
        PwRect all = pw_frame_rect(&geometry->dest);
        PwConnectionCounts counts = {0};
        bool counted =
            pw_geometry_count_connections(geometry, &(PwRegion){&all, 1}, &counts, error);
        pw_region_clear(&counts.reads);
        if (!counted)
            return false;
        costs[model->projections[i].group] +=
            (double)counts.connections * (decomposition->timing->deliveries[i] + 1);
    }
    pw_partition_items(costs, model->n_projections, decomposition->ranks, decomposition->owners);
    for (int i = 0; i < model->n_projections; i++)
        decomposition->owners[i] = decomposition->owners[model->projections[i].group];
    return true;
}

PwDecomposition *pw_decomposition_new(const PwModel *model, int ranks, PwPlacement placement,
                                      GError **error) {
    g_autoptr(PwDecomposition) decomposition = g_new(PwDecomposition, 1);
    *decomposition = (PwDecomposition){
        .model = model,
        .ranks = ranks,
        .placement = placement,
        .start = pw_eval_context_new(model, 0),
        .partitions = g_new(PwPartition, model->n_sheets),
        .plans = g_new0(PwProjectionPlan, model->n_projections),
        .becomes_plastic = g_new0(bool, model->n_projections),
        .shares_kept = g_new0(double, model->n_projections),
        .owners = g_new0(int, model->n_projections),
    };
    for (int i = 0; i < model->n_sheets; i++)
        decomposition->partitions[i] = pw_partition(&model->sheets[i].frame, ranks, placement);
    if (!(decomposition->timing = pw_timing_analysis_new(model, error)) ||
        !pw_check_clocks(model, error))
        return NULL;
    for (int i = 0; i < model->n_projections; i++)
        if (!plan_projection(decomposition, i, error))
            return NULL;
    if (!follow_schedule(decomposition, error) ||
        (placement == PW_PLACEMENT_WHOLE && !place_whole(decomposition, error)))
        return NULL;
    return g_steal_pointer(&decomposition);
}

void pw_decomposition_free(PwDecomposition *decomposition) {
    if (!decomposition)
        return;
    pw_eval_context_free(decomposition->start);
    pw_timing_analysis_free(decomposition->timing);
    g_free(decomposition->partitions);
    g_free(decomposition->plans);
    g_free(decomposition->becomes_plastic);
    g_free(decomposition->shares_kept);
    g_free(decomposition->owners);
    g_free(decomposition);
}

PwLocalPartition *pw_local_partition_new(const PwDecomposition *decomposition, int rank,
                                         GError **error) {
    const PwModel *model = decomposition->model;
    const bool whole = decomposition->placement == PW_PLACEMENT_WHOLE;
    g_autoptr(PwLocalPartition) local = g_new(PwLocalPartition, 1);
    *local = (PwLocalPartition){
        .rank = rank,
        .n_sheets = model->n_sheets,
        .n_projections = model->n_projections,
        .units = g_new0(PwRegion, model->n_sheets),
        .owned = g_new0(PwRegion, model->n_sheets),
        .held = g_new0(PwRegion, model->n_sheets),
        .windows = g_new0(PwRect, model->n_sheets),
        .weights = g_new0(PwRegion, model->n_projections),
        .counts = g_new0(PwConnectionCounts, model->n_projections),
    };
    for (int i = 0; i < model->n_sheets; i++) {
        pw_partition_blocks(&decomposition->partitions[i], rank, &local->owned[i]);
        if (whole)
            pw_region_add(&local->units[i], pw_frame_rect(&model->sheets[i].frame));
        else
            pw_region_add_all(&local->units[i], &local->owned[i]);
        pw_region_add_all(&local->held[i], &local->units[i]);
        local->windows[i] = pw_region_bounds(&local->units[i]);
    }
    for (int i = 0; i < model->n_projections; i++) {
        const PwProjectionSpec *spec = &model->projections[i];
        if (!whole || decomposition->owners[i] == rank)
            pw_region_add_all(&local->weights[i], &local->units[spec->to]);
        const PwFieldGeometry widest = pw_plan_widest(&decomposition->plans[i]);
        if (!pw_geometry_count_connections(&widest, &local->weights[i], &local->counts[i], error))
            return NULL;
        pw_region_add_all(&local->held[spec->from], &local->counts[i].reads);
        if (!spec->periodic)
            local->windows[spec->from] = pw_rect_enclose(local->windows[spec->from],
                                                         pw_region_bounds(&local->counts[i].reads));
    }
    return g_steal_pointer(&local);
}

void pw_local_partition_free(PwLocalPartition *local) {
    if (!local)
        return;
    for (int i = 0; i < local->n_sheets; i++) {
        pw_region_clear(&local->units[i]);
        pw_region_clear(&local->owned[i]);
        pw_region_clear(&local->held[i]);
    }
    for (int i = 0; i < local->n_projections; i++) {
        pw_region_clear(&local->weights[i]);
        pw_region_clear(&local->counts[i].reads);
    }
    g_free(local->units);
    g_free(local->owned);
    g_free(local->held);
    g_free(local->windows);
    g_free(local->weights);
    g_free(local->counts);
    g_free(local);
}
