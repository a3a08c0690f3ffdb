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

static void list_terms(PwSite *site, PwModel *model, int index) {
    while (site->first < model->n_projections && model->projections[site->first].to < index)
        site->first++;
    for (site->end = site->first;
         site->end < model->n_projections && model->projections[site->end].to == index;)
        site->end++;
    site->order = g_new(int, site->end - site->first + 1);
    site->terms = g_new(PwTerm, site->end - site->first + 1);
    for (int i = site->first; i < site->end; i++)
        if (model->projections[i].combine != PW_COMBINE_NONE)
            site->order[site->n_terms++] = i;
    g_qsort_with_data(site->order, site->n_terms, sizeof *site->order, by_priority, model);

    const PwTransferClass *first = site->sheet->n_stages ? site->sheet->stages[0].type : NULL;
    site->can_prune = first && first->sensitive && first->need == PW_TRANSFER_PLAIN;
    for (int i = 0; i < site->n_terms; i++) {
        const PwProjectionSpec *spec = &model->projections[site->order[i]];
        site->terms[i] = (PwTerm){.combine = spec->combine, .priority = spec->priority};
        site->can_prune &=
            spec->combine == PW_COMBINE_ADD && spec->priority == site->terms[0].priority;
    }
}

bool pw_site_build(PwEngine *engine, int index, GError **error) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSite *site = &engine->sites[index];
    PwPeakFinder peak = {0};
    if (engine->options.placement == PW_PLACEMENT_SPLIT)
        peak = (PwPeakFinder){argmax_of_all, engine->comm};
    site->name = g_intern_string(spec->name);
    site->matrices = g_ptr_array_new_with_free_func((GDestroyNotify)pw_activity_free);
    site->periods = g_new(int64_t, spec->n_transfers);
    site->sheet = pw_sheet_new(&spec->frame, &engine->share->units[index], engine->options.threads,
                               peak, error);
    if (!site->sheet)
        return false;
    for (int i = 0; i < spec->n_transfers; i++) {
        const PwComponent *function = &spec->transfers[i].function;
        double values[PW_MAX_PARAMETERS] = {0};
        site->periods[i] = PW_NO_PERIOD;
        if (!pw_moment_component(engine->moment, function, 0, values, error) ||
            !pw_sheet_add_stage(site->sheet, (const PwTransferClass *)function->type, values,
                                error))
            return false;
    }
    if (engine->original)
        pw_sheet_copy_state(site->sheet, engine->original->sites[index].sheet);
    list_terms(site, engine->model, index);
    return (site->marks = PW_NEW(uint8_t, site->sheet->count, error)) &&
           (site->silence = pw_activity_new(pw_region_bounds(&engine->share->held[index]), error));
}

void pw_site_clear(PwSite *site) {
    pw_sheet_free(site->sheet);
    g_free(site->order);
    g_free(site->terms);
    g_free(site->periods);
    g_free(site->marks);
    g_clear_pointer(&site->matrices, g_ptr_array_unref);
    pw_activity_free(site->silence);
}

PwActivity *pw_site_spare_matrix(PwEngine *engine, int index) {
    PwSite *site = &engine->sites[index];
    for (guint i = 0; i < site->matrices->len; i++)
        if (((PwActivity *)site->matrices->pdata[i])->users == 0)
            return site->matrices->pdata[i];
    PwActivity *matrix = pw_activity_new(site->silence->window, pw_engine_errors(engine));
    /* The run has failed, but the other ranks still expect messages. */
    if (!matrix)
        return site->silence;
    g_ptr_array_add(site->matrices, matrix);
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
    return stencil && pw_sheet_render(engine->sites[sheet].sheet, stencil, out, error);
}

/* Its random draws are those of time 0, so that a random lesion stays where it is. */
void pw_site_draw_mask(PwEngine *engine, int index) {
    const PwPattern *mask = engine->model->sheets[index].mask;
    if (!mask)
        return;
    g_autoptr(PwStencil) stencil = pw_pattern_draw(
        mask, &engine->moment->env, pw_moment_key(engine->moment, 0), pw_engine_errors(engine));
    if (stencil)
        pw_sheet_set_mask(engine->sites[index].sheet, stencil, pw_engine_errors(engine));
}

void pw_site_follow_mask(PwEngine *engine, int index) {
    const PwPattern *mask = engine->model->sheets[index].mask;
    if (mask && pw_pattern_varies(mask))
        pw_site_draw_mask(engine, index);
}

static void adapt_if_due(PwEngine *engine, PwSite *site, int index) {
    const PwStage *stage = &site->sheet->stages[index];
    int place = pw_component_parameter_index(&stage->type->info, "period");
    PwTime length = PW_TIME_UNIT;
    if (place >= 0)
        pw_time_from_double(stage->parameters[place], &length);
    int64_t period = engine->now / MAX(length, 1), last = site->periods[index];
    site->periods[index] = period;
    if (engine->plastic && last != PW_NO_PERIOD && period > last)
        pw_sheet_adapt(site->sheet, index);
}

static void prepare_stage(PwEngine *engine, int sheet, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[sheet];
    PwSite *site = &engine->sites[sheet];
    PwStage *stage = &site->sheet->stages[index];
    pw_moment_component(engine->moment, &spec->transfers[index].function, engine->now,
                        stage->parameters, pw_engine_errors(engine));
    if (stage->type->need == PW_TRANSFER_PATTERN)
        pw_engine_render(engine, sheet, spec->transfers[index].pattern, NULL, engine->now,
                         stage->extra, pw_engine_errors(engine));
    if (stage->type->need == PW_TRANSFER_NOISE) {
        PwRandomKey key = pw_moment_key(engine->moment, engine->now);
        key.path = pw_random_path(pw_random_path(0, spec->name), "transfer noise");
        key.copy = (uint64_t)index;
        pw_sheet_draw_noise(site->sheet, key, stage->extra);
    }
    if (stage->type->adapt)
        adapt_if_due(engine, site, index);
}

void pw_site_prepare(PwEngine *engine, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSite *site = &engine->sites[index];
    pw_site_follow_mask(engine, index);
    for (int i = 0; i < spec->n_transfers; i++)
        prepare_stage(engine, index, i);
    for (int i = 0; i < site->n_terms; i++) {
        const PwExpr *constant = engine->model->projections[site->order[i]].combine_constant;
        double value = 0;
        if (constant && site->terms[i].combine != PW_COMBINE_ADD)
            pw_moment_value(engine->moment, constant, engine->now, &value,
                            pw_engine_errors(engine));
        site->terms[i].constant = (float)value;
    }
}

static void point_terms(const PwEngine *engine, PwSite *site, bool without_owed) {
    for (int i = 0; i < site->n_terms; i++) {
        const PwConnection *connection = &engine->connections[site->order[i]];
        site->terms[i].activity =
            without_owed && connection->standing == PW_OWED ? NULL : connection->activity;
    }
}

void pw_site_find_sensitive(PwEngine *engine, int index) {
    PwSite *site = &engine->sites[index];
    point_terms(engine, site, true);
    pw_sheet_find_sensitive(site->sheet, site->terms, site->n_terms, site->marks);
}

static void present(PwEngine *engine, int index) {
    const PwSite *site = &engine->sites[index];
    PwSheet *sheet = site->sheet;
    if (site->feed.frame)
        site->feed.frame(site->feed.data, engine->now, &sheet->units, sheet->activity,
                         pw_engine_errors(engine));
    else
        pw_engine_render(engine, index, engine->model->sheets[index].input, NULL, engine->now,
                         sheet->activity, pw_engine_errors(engine));
}

void pw_site_activate(PwEngine *engine, int index) {
    PwSite *site = &engine->sites[index];
    bool is_input = engine->model->sheets[index].input;
    if (is_input)
        present(engine, index);
    point_terms(engine, site, false);
    if (pw_sheet_activate(site->sheet, is_input ? NULL : site->terms, site->n_terms,
                          engine->probe == index ? 0 : site->sheet->n_stages))
        return;
    GError *error = NULL;
    pw_fail(&error, "an activity is not finite");
    pw_engine_blame(engine, error, "sheet", site->name);
}

void pw_site_normalise(PwEngine *engine, int index, bool all) {
    const PwProjectionSpec *specs = engine->model->projections;
    const PwSite *site = &engine->sites[index];
    PwProjection **group = g_newa(PwProjection *, site->end - site->first + 1);
    for (int first = site->first; first < site->end; first++) {
        size_t members = 0;
        for (int i = first; i < site->end; i++)
            if (specs[i].group == first && !specs[i].shared)
                group[members++] = engine->connections[i].projection;
        if (members)
            pw_normalise(group, members, specs[first].norm,
                         all ? NULL : engine->connections[first].changed, site->sheet->threads);
    }
}
