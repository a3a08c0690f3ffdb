/* A sheet in a running engine: it evaluates the sheet's expressions and patterns, and hands it the
 * activities of its projections. */
#include "engine/internal.h"

static int by_priority(const void *a, const void *b, void *model) {
    const PwProjectionSpec *specs = ((const PwModel *)model)->projections;
    int first = *(const int *)a, second = *(const int *)b;
    if (specs[first].priority != specs[second].priority)
        return specs[first].priority < specs[second].priority ? -1 : 1;
    return first - second;
}

static void list_terms(PwSheetInstance *instance, PwModel *model, int index) {
    while (instance->first < model->n_projections && model->projections[instance->first].to < index)
        instance->first++;
    for (instance->end = instance->first;
         instance->end < model->n_projections && model->projections[instance->end].to == index;)
        instance->end++;
    instance->order = g_new(int, instance->end - instance->first + 1);
    instance->terms = g_new(PwTerm, instance->end - instance->first + 1);
    for (int i = instance->first; i < instance->end; i++)
        if (model->projections[i].combine != PW_COMBINE_NONE)
            instance->order[instance->n_terms++] = i;
    g_qsort_with_data(instance->order, instance->n_terms, sizeof *instance->order, by_priority,
                      model);

    for (int i = 0; i < instance->n_terms; i++) {
        const PwProjectionSpec *spec = &model->projections[instance->order[i]];
        instance->terms[i] = (PwTerm){.combine = spec->combine, .priority = spec->priority};
    }
}

bool pw_sheet_instance_build(PwEngine *engine, int index, GError **error) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSheetInstance *instance = &engine->sheets[index];
    instance->name = g_intern_string(spec->name);
    instance->matrices = g_ptr_array_new_with_free_func((GDestroyNotify)pw_activity_free);
    instance->chain.noise_path = pw_random_path(0, spec->name);
    if (!pw_chain_build(engine, &instance->chain, &spec->frame, &engine->local->units[index],
                        spec->transfers, spec->n_transfers,
                        engine->original ? &engine->original->sheets[index].chain : NULL, error))
        return false;
    instance->sheet = instance->chain.sheet;
    if ((spec->mask || spec->input_mask) &&
        !(instance->learners = PW_NEW(uint8_t, instance->sheet->count, error)))
        return false;
    if (spec->input && pw_pattern_may_repeat(spec->input) &&
        !(instance->held.values = PW_NEW(float, instance->sheet->count, error)))
        return false;
    list_terms(instance, engine->model, index);
    return pw_pruning_build(engine, index, error) &&
           (instance->silence = pw_activity_new_holding(engine->local->windows[index],
                                                        &engine->local->held[index], error));
}

void pw_sheet_instance_clear(PwSheetInstance *instance) {
    pw_chain_clear(&instance->chain);
    g_free(instance->order);
    g_free(instance->terms);
    g_free(instance->receptive);
    g_free(instance->learners);
    pw_pruning_clear(&instance->pruning);
    pw_evaluated_pattern_free(instance->held.pattern);
    g_free(instance->held.values);
    g_clear_pointer(&instance->matrices, g_ptr_array_unref);
    pw_activity_free(instance->silence);
}

PwActivity *pw_sheet_instance_unused_matrix(PwEngine *engine, int index) {
    PwSheetInstance *instance = &engine->sheets[index];
    for (guint i = 0; i < instance->matrices->len; i++)
        if (((PwActivity *)instance->matrices->pdata[i])->users == 0)
            return instance->matrices->pdata[i];
    PwActivity *matrix = pw_activity_new_holding(
        instance->silence->window, &instance->silence->cells, pw_engine_errors(engine));
    /* The run has failed, but the other ranks still expect messages. */
    if (!matrix)
        return instance->silence;
    g_ptr_array_add(instance->matrices, matrix);
    return matrix;
}

PwActivity *pw_sheet_instance_blank_matrix(PwEngine *engine, int index, size_t count) {
    PwActivity *matrix = pw_sheet_instance_unused_matrix(engine, index);
    const size_t all = pw_region_cells(&matrix->cells);
    if (count != all)
        memset(matrix->dense, 0, all * sizeof(float));
    return matrix;
}

PwActivity *pw_sheet_instance_matrix_of(PwEngine *engine, int index, const PwSheet *cells) {
    PwActivity *matrix = pw_sheet_instance_blank_matrix(engine, index, cells->count);
    pw_activity_put(matrix, &cells->units, cells->activity);
    engine->host.kernel.index(matrix);
    return matrix;
}

PwActivity *pw_sheet_instance_output(PwEngine *engine, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSheetInstance *instance = &engine->sheets[index];
    if (instance->repeatable)
        return instance->repeatable;
    PwActivity *matrix = pw_sheet_instance_matrix_of(engine, index, instance->sheet);
    /* Functions and masks may change the activity for the same pattern. An exchange would write to
     * the matrix again, while it is being read. */
    if (instance->held.values && !instance->feed.frame && !spec->n_transfers && !spec->mask &&
        !engine->exchange && !engine->options.no_pruning)
        pw_hold_matrix(&instance->repeatable, matrix);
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
    chain[depth] = engine->context->env;
    return pw_sheet_render(engine->sheets[sheet].sheet, pattern, chain,
                           pw_eval_random_key(engine->context, now), out, error);
}

/* Its random draws are those of time 0, so that a random lesion stays where it is. */
static void draw_mask(PwEngine *engine, const PwSheet *sheet, const PwPattern *pattern,
                      uint8_t **mask) {
    if (pattern)
        pw_sheet_draw_mask(sheet, pattern, &engine->context->env,
                           pw_eval_random_key(engine->context, 0), mask, pw_engine_errors(engine));
}

void pw_sheet_instance_draw_mask(PwEngine *engine, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSheetInstance *instance = &engine->sheets[index];
    PwSheet *sheet = instance->sheet;
    draw_mask(engine, sheet, spec->mask, &sheet->live);
    draw_mask(engine, sheet, spec->input_mask, &instance->receptive);
    for (size_t i = 0; instance->learners && i < sheet->count; i++)
        instance->learners[i] =
            (!sheet->live || sheet->live[i]) && (!instance->receptive || instance->receptive[i]);
}

void pw_sheet_instance_update_mask(PwEngine *engine, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    if ((spec->mask && pw_pattern_varies(spec->mask)) || pw_input_mask_varies(spec))
        pw_sheet_instance_draw_mask(engine, index);
}

void pw_sheet_instance_prepare(PwEngine *engine, int index) {
    const PwSheetSpec *spec = &engine->model->sheets[index];
    PwSheetInstance *instance = &engine->sheets[index];
    pw_chain_prepare(engine, &instance->chain, spec->transfers, index);
    for (int i = 0; i < instance->n_terms; i++) {
        const PwExpr *constant = engine->model->projections[instance->order[i]].combine_constant;
        double value = 0;
        if (constant && instance->terms[i].combine != PW_COMBINE_ADD)
            pw_eval_value(engine->context, constant, engine->now, &value, pw_engine_errors(engine));
        instance->terms[i].constant = (float)value;
    }
}

/* Returns false if the sheet's activity is already what this activation would make it. */
static bool present(PwEngine *engine, int index) {
    PwSheetInstance *instance = &engine->sheets[index];
    PwSheet *sheet = instance->sheet;
    if (instance->feed.frame) {
        instance->feed.frame(instance->feed.data, engine->now, &sheet->units, sheet->activity,
                             pw_engine_errors(engine));
    } else if (instance->held.values) {
        const bool changed = pw_sheet_update_held(
            sheet, &instance->held, engine->model->sheets[index].input, &engine->context->env,
            pw_eval_random_key(engine->context, engine->now), pw_engine_errors(engine));
        if (!changed && instance->repeatable)
            return false;
        memcpy(sheet->activity, instance->held.values, sheet->count * sizeof(float));
    } else {
        pw_engine_render(engine, index, engine->model->sheets[index].input, NULL, engine->now,
                         sheet->activity, pw_engine_errors(engine));
    }
    pw_release_matrix(&instance->repeatable);
    return true;
}

/* Names the projection that gives the sheet the most, which is where to look. */
static void report_blow_up(PwEngine *engine, const PwSheetInstance *instance) {
    const char *culprit = NULL;
    float largest = 0;
    for (int i = 0; i < instance->n_terms; i++)
        for (size_t unit = 0; unit < instance->sheet->count; unit++) {
            const float input = instance->terms[i].activity[unit];
            if (isnan(input) || fabsf(input) > largest) {
                largest = isnan(input) ? INFINITY : fabsf(input);
                culprit = engine->model->projections[instance->order[i]].name;
            }
        }
    GError *error = NULL;
    if (largest > 1e6f)
        pw_fail(&error,
                "an activity is not finite: the input from projection %s has grown to %.3g; lower "
                "its strength, normalise it, or add inhibition or a ceiling",
                culprit, largest);
    else
        pw_fail(&error, "an activity is not finite: its %s made it so",
                instance->n_terms ? "`combine` or a transfer function"
                                  : "input or a transfer function");
    pw_engine_record_error(engine, error, "sheet", instance->name);
}

void pw_sheet_instance_activate(PwEngine *engine, int index) {
    PwSheetInstance *instance = &engine->sheets[index];
    PwSheet *sheet = instance->sheet;
    const bool is_input = engine->model->sheets[index].input;
    const bool input_only = engine->stop_at_input == index;
    /* Staying silent until then keeps lateral activity out of what is read. */
    if (input_only && !engine->timeline->sheets[index].informed)
        return;
    if (is_input && !present(engine, index))
        return;
    for (int i = 0; i < instance->n_terms; i++)
        instance->terms[i].activity = engine->connections[instance->order[i]].activity;
    const bool finite = pw_sheet_activate(sheet, is_input ? NULL : instance->terms,
                                          instance->n_terms, input_only ? 0 : sheet->n_transfers);
    GError *error = NULL;
    if (!pw_sheet_check_formulas(sheet, &error))
        pw_engine_record_error(engine, error, "sheet", instance->name);
    else if (!finite)
        report_blow_up(engine, instance);
}
