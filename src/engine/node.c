/* A sheet's side of the superstep: its expressions, patterns and matrices. */
#include "engine/parts.h"

static void argmax_of_all(void *comm, float *value, int *index) {
    pw_comm_argmax(comm, value, index);
}

static int by_priority(const void *a, const void *b, void *model) {
    const PwProjectionSpec *specs = ((const PwModel *)model)->projections;
    int first = *(const int *)a, second = *(const int *)b;
    if (specs[first].priority != specs[second].priority)
        return specs[first].priority < specs[second].priority ? -1 : 1;
    return first - second;
}

static void list_terms(PwNode *node, PwModel *model, int index) {
    while (node->first < model->n_projections && model->projections[node->first].to < index)
        node->first++;
    for (node->end = node->first;
         node->end < model->n_projections && model->projections[node->end].to == index;)
        node->end++;
    node->order = g_new(int, node->end - node->first + 1);
    node->terms = g_new(PwTerm, node->end - node->first + 1);
    for (int i = node->first; i < node->end; i++)
        if (model->projections[i].combine != PW_COMBINE_NONE)
            node->order[node->n_terms++] = i;
    g_qsort_with_data(node->order, node->n_terms, sizeof *node->order, by_priority, model);

    const PwTransferClass *first = node->sheet->n_stages ? node->sheet->stages[0].type : NULL;
    node->can_prune = first && first->sensitive && first->need == PW_TRANSFER_PLAIN;
    for (int i = 0; i < node->n_terms; i++) {
        const PwProjectionSpec *spec = &model->projections[node->order[i]];
        node->terms[i] = (PwTerm){.combine = spec->combine, .priority = spec->priority};
        node->can_prune &=
            spec->combine == PW_COMBINE_ADD && spec->priority == node->terms[0].priority;
    }
}

bool pw_node_build(PwEngine *engine, int index, GError **error) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwNode *node = &engine->nodes[index];
    PwPeakFinder peak = {0};
    if (engine->options.placement == PW_PLACEMENT_SPLIT)
        peak = (PwPeakFinder){argmax_of_all, engine->comm};
    node->name = g_intern_string(spec->name);
    node->matrices = g_ptr_array_new_with_free_func((GDestroyNotify)pw_activity_free);
    node->periods = g_new(int64_t, spec->n_transfers);
    node->sheet = pw_sheet_new(&spec->frame, &engine->share->units[index], engine->options.threads,
                               peak, error);
    if (!node->sheet)
        return false;
    for (int i = 0; i < spec->n_transfers; i++) {
        const PwComponent *function = &spec->transfers[i].function;
        double values[PW_MAX_PARAMETERS] = {0};
        node->periods[i] = PW_NO_PERIOD;
        if (!pw_moment_component(engine->moment, function, 0, values, error) ||
            !pw_sheet_add_stage(node->sheet, (const PwTransferClass *)function->type, values,
                                error))
            return false;
    }
    if (engine->original)
        pw_sheet_copy_state(node->sheet, engine->original->nodes[index].sheet);
    list_terms(node, engine->model, index);
    return (node->marks = PW_NEW(uint8_t, node->sheet->count, error)) &&
           (node->sums = PW_NEW(double, node->sheet->count, error)) &&
           (node->silence = pw_activity_new(pw_region_bounds(&engine->share->held[index]), error));
}

void pw_node_clear(PwNode *node) {
    pw_sheet_free(node->sheet);
    g_free(node->order);
    g_free(node->terms);
    g_free(node->periods);
    g_free(node->marks);
    g_free(node->sums);
    g_clear_pointer(&node->matrices, g_ptr_array_unref);
    pw_activity_free(node->silence);
}

PwActivity *pw_node_spare_matrix(PwEngine *engine, int index) {
    PwNode *node = &engine->nodes[index];
    for (guint i = 0; i < node->matrices->len; i++)
        if (((PwActivity *)node->matrices->pdata[i])->users == 0)
            return node->matrices->pdata[i];
    PwActivity *matrix = pw_activity_new(node->silence->window, pw_engine_errors(engine));
    /* The run has failed, but the other ranks still expect messages. */
    if (!matrix)
        return node->silence;
    g_ptr_array_add(node->matrices, matrix);
    return matrix;
}

bool pw_engine_render(PwEngine *engine, int sheet, const PwPattern *pattern, const PwEnv *env,
                      PwTime now, float *out, GError **error) {
    /* The caller's chain is copied, so that its last link can lead on to the model's names. */
    size_t depth = 0;
    for (const PwEnv *link = env; link; link = link->parent)
        depth++;
    PwEnv *chain = g_newa(PwEnv, depth + 1);
    for (size_t i = 0; i < depth; i++, env = env->parent)
        chain[i] = (PwEnv){&chain[i + 1], env->names, env->values, env->count};
    chain[depth] = engine->moment->env;
    g_autoptr(PwStencil) stencil =
        pw_pattern_draw(pattern, chain, pw_moment_key(engine->moment, now), error);
    return stencil && pw_sheet_render(engine->nodes[sheet].sheet, stencil, out, error);
}

/* Its random draws are those of time 0, so that a random lesion stays where it is. */
void pw_node_draw_mask(PwEngine *engine, int index) {
    const PwPattern *mask = engine->model->sheets[index].mask;
    if (!mask)
        return;
    g_autoptr(PwStencil) stencil = pw_pattern_draw(
        mask, &engine->moment->env, pw_moment_key(engine->moment, 0), pw_engine_errors(engine));
    if (stencil)
        pw_sheet_set_mask(engine->nodes[index].sheet, stencil, pw_engine_errors(engine));
}

static void adapt_if_due(PwEngine *engine, PwNode *node, int index) {
    const PwStage *stage = &node->sheet->stages[index];
    int place = pw_component_parameter_index(&stage->type->info, "period");
    PwTime length = PW_TIME_UNIT;
    if (place >= 0)
        pw_time_from_double(stage->parameters[place], &length);
    int64_t period = engine->now / MAX(length, 1), last = node->periods[index];
    node->periods[index] = period;
    if (engine->plastic && last != PW_NO_PERIOD && period > last)
        pw_sheet_adapt(node->sheet, index);
}

static void prepare_stage(PwEngine *engine, int sheet, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[sheet];
    PwNode *node = &engine->nodes[sheet];
    PwStage *stage = &node->sheet->stages[index];
    pw_moment_component(engine->moment, &spec->transfers[index].function, engine->now,
                        stage->parameters, pw_engine_errors(engine));
    if (stage->type->need == PW_TRANSFER_PATTERN)
        pw_engine_render(engine, sheet, spec->transfers[index].pattern, NULL, engine->now,
                         stage->extra, pw_engine_errors(engine));
    if (stage->type->need == PW_TRANSFER_NOISE) {
        PwRandomKey key = pw_moment_key(engine->moment, engine->now);
        key.path = pw_random_path(pw_random_path(0, spec->name), "transfer noise");
        key.copy = (uint64_t)index;
        pw_sheet_draw_noise(node->sheet, key, stage->extra);
    }
    if (stage->type->adapt)
        adapt_if_due(engine, node, index);
}

void pw_node_prepare(PwEngine *engine, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwNode *node = &engine->nodes[index];
    if (spec->mask && pw_pattern_varies(spec->mask))
        pw_node_draw_mask(engine, index);
    for (int i = 0; i < spec->n_transfers; i++)
        prepare_stage(engine, index, i);
    for (int i = 0; i < node->n_terms; i++) {
        const PwExpr *constant = engine->model->projections[node->order[i]].combine_constant;
        double value = 0;
        if (constant && node->terms[i].combine != PW_COMBINE_ADD)
            pw_moment_value(engine->moment, constant, engine->now, &value,
                            pw_engine_errors(engine));
        node->terms[i].constant = (float)value;
    }
}

static void point_terms(const PwEngine *engine, PwNode *node, bool without_owed) {
    for (int i = 0; i < node->n_terms; i++) {
        const PwConnection *connection = &engine->connections[node->order[i]];
        node->terms[i].activity =
            without_owed && connection->standing == PW_OWED ? NULL : connection->activity;
    }
}

void pw_node_find_sensitive(PwEngine *engine, int index) {
    PwNode *node = &engine->nodes[index];
    point_terms(engine, node, true);
    pw_sheet_find_sensitive(node->sheet, node->terms, node->n_terms, node->marks);
}

static void present(PwEngine *engine, int index) {
    const PwNode *node = &engine->nodes[index];
    PwSheet *sheet = node->sheet;
    if (node->feed.frame)
        node->feed.frame(node->feed.data, engine->now, &sheet->units, sheet->activity,
                         pw_engine_errors(engine));
    else
        pw_engine_render(engine, index, engine->model->sheets[index].input, NULL, engine->now,
                         sheet->activity, pw_engine_errors(engine));
}

void pw_node_activate(PwEngine *engine, int index) {
    PwNode *node = &engine->nodes[index];
    bool is_input = engine->model->sheets[index].input;
    if (is_input)
        present(engine, index);
    point_terms(engine, node, false);
    if (pw_sheet_activate(node->sheet, is_input ? NULL : node->terms, node->n_terms,
                          engine->probe == index ? 0 : node->sheet->n_stages))
        return;
    GError *error = NULL;
    pw_fail(&error, "an activity is not finite");
    pw_engine_blame(engine, error, "sheet", node->name);
}

void pw_node_normalise(PwEngine *engine, int index, bool all) {
    const PwProjectionSpec *specs = engine->model->projections;
    const PwNode *node = &engine->nodes[index];
    PwProjection **group = g_newa(PwProjection *, node->end - node->first + 1);
    for (int first = node->first; first < node->end; first++) {
        size_t members = 0;
        for (int i = first; i < node->end; i++)
            if (specs[i].group == first && !specs[i].shared)
                group[members++] = engine->connections[i].projection;
        if (members)
            pw_normalise(group, members, specs[first].norm,
                         all ? NULL : engine->connections[first].changed, node->sums,
                         node->sheet->count);
    }
}
