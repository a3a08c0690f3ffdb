#include "model/model.h"

#include "model/extends.h"
#include "model/likely_mistakes.h"
#include "model/limits.h"
#include "model/precision.h"
#include "model/reader.h"
#include "model/too_fine.h"
#include <string.h>

/* ---- Lifetime ---- */

static void clear_sheet(PwSheetSpec *sheet) {
    pw_transfer_specs_free(sheet->transfers, sheet->n_transfers);
    pw_pattern_free(sheet->input_mask);
    pw_expr_free(sheet->settle);
    pw_pattern_free(sheet->input);
    pw_pattern_free(sheet->mask);
    g_free(sheet->where);
    g_free(sheet->name);
}

static void clear_projection(PwProjectionSpec *spec) {
    PwExpr *expressions[] = {spec->radius,
                             spec->map_x,
                             spec->map_y,
                             spec->strength,
                             spec->combine_constant,
                             spec->modulation_constant,
                             spec->source_delays.steps,
                             spec->sparse.prune_below};
    for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++)
        pw_expr_free(expressions[i]);
    pw_component_clear(&spec->response);
    pw_component_clear(&spec->learning);
    pw_formula_free(spec->learning_formula);
    pw_component_clear(&spec->sparse.rewire);
    pw_transfer_specs_free(spec->input_transfers, spec->n_input_transfers);
    pw_transfer_specs_free(spec->output_transfers, spec->n_output_transfers);
    pw_pattern_free(spec->weights);
    g_free(spec->where);
    g_free(spec->name);
}

PwModel *pw_model_ref(PwModel *model) {
    g_atomic_ref_count_inc(&model->source->references);
    return model;
}

void pw_model_unref(PwModel *model) {
    if (!model || !g_atomic_ref_count_dec(&model->source->references))
        return;
    for (int i = 0; i < model->n_sheets; i++)
        clear_sheet(&model->sheets[i]);
    for (int i = 0; i < model->n_projections; i++)
        clear_projection(&model->projections[i]);
    PwModelSource *source = model->source;
    g_ptr_array_unref(source->draws);
    pw_assets_unref(source->assets);
    pw_parameters_free(source->parameters);
    pw_node_free(source->flat);
    pw_node_free(source->document);
    g_free(source);
    g_ptr_array_unref(model->warnings);
    g_free(model->sheets);
    g_free(model->projections);
    g_free(model->name);
    g_free(model);
}

/* ---- Reading ---- */

static void name_after_file(PwNode *root) {
    if (pw_node_get(root, "name"))
        return;
    g_autofree char *file =
        g_path_get_basename(root->location.file ? root->location.file : "model");
    char *suffix = strrchr(file, '.');
    if (suffix && suffix != file)
        *suffix = '\0';
    g_autofree char *name = g_strdelimit(g_utf8_make_valid(file, -1), "$", '_');
    pw_node_set(root, "name", pw_node_new_text(name));
}

static bool read_source(PwModelSource *source, const char *const *overrides, GError **error) {
    PwNode *document = source->document;
    g_autoptr(PwNode) settings = pw_settings_parse(overrides, "-p", error);
    if (!settings || !pw_extends_gather(document, error))
        return false;
    name_after_file(document);
    g_autoptr(PwNode) merged = pw_extends_parameters(document);
    pw_precision_declare(pw_node_get(merged, "parameters"), settings);
    if (!(source->parameters = pw_parameters_read(merged, settings, error)))
        return false;
    pw_node_set(document, "parameters", pw_node_copy(source->parameters->declarations));
    return pw_node_check_limits(document, error) &&
           (source->flat = pw_extends_flatten(document, source->parameters, error)) &&
           pw_schedule_read(source->parameters, pw_node_get(source->flat, "schedule"), error);
}

static bool describe(PwModel *model, const PwAssets *known, GError **error) {
    PwModelSource *source = model->source;
    const PwNode *flat = source->flat, *name = pw_node_get(flat, "name");
    const PwParameterHistory *history = &source->parameters->history;
    model->name = g_strdup(name->text);
    model->parameter_names = history->names;
    model->n_parameters = history->n_names;
    model->change_times = history->times;
    model->n_changes = history->n_times;
    PwScope scope = {.parameters = source->parameters,
                     .assets = source->assets,
                     .known = known,
                     .draws = source->draws};
    bool read = pw_node_expect(name, PW_NODE_TEXT, error) && pw_check_file_spellings(flat, error) &&
                pw_precision_read(source->parameters, &model->half_precision, error) &&
                pw_read_draws(&scope, pw_node_get(flat, "draws"), source->draws, error) &&
                pw_read_time(&scope, flat, "iteration", 1, true, &model->iteration, error) &&
                pw_read_units(&scope, flat, NULL, &model->time_unit, error) &&
                pw_read_sheets(&scope, flat, model, error) &&
                pw_read_projections(&scope, flat, model, error) &&
                pw_schedule_check(source->parameters, error) && pw_model_validate(model, error);
    model->rounded_time = source->parameters->rounded_time;
    if (read) {
        pw_warn_of_ignored_settings(source->parameters, flat, model->warnings);
        pw_warn_of_fine_patterns(model, model->warnings);
        pw_warn_of_likely_mistakes(model, flat, model->warnings);
    }
    return read;
}

/* Takes `root`, which is NULL if it could not be had. `saved` is NULL unless it is a state file's.
 */
static PwModel *read_model(PwNode *root, const char *const *overrides, const PwAssets *known,
                           const PwPluginNeed *saved, GError **error) {
    if (!root)
        return NULL;
    g_autoptr(PwModel) model = g_new0(PwModel, 1);
    PwModelSource *source = model->source = g_new0(PwModelSource, 1);
    g_atomic_ref_count_init(&source->references);
    model->warnings = g_ptr_array_new_with_free_func(g_free);
    source->document = root;
    source->draws = g_ptr_array_new_with_free_func((GDestroyNotify)pw_named_draw_free);
    source->assets = pw_assets_new();
    return read_source(source, overrides, error) &&
                   (!saved || pw_resolve_plugins(source->flat, *saved, error)) &&
                   describe(model, known, error)
               ? g_steal_pointer(&model)
               : NULL;
}

PwModel *pw_model_read_file(const char *name, const char *const *overrides, GError **error) {
    g_autofree char *path = pw_find_file(name, PW_FILE_MODEL, NULL, error);
    return path ? read_model(pw_node_load(path, error), overrides, NULL, NULL, error) : NULL;
}

PwModel *pw_model_read_text(const char *text, const char *origin, const char *const *overrides,
                            PwAssets *assets, GError **error) {
    return read_model(pw_node_parse(text, strlen(text), origin, error), overrides, assets, NULL,
                      error);
}

PwModel *pw_model_read_saved(const char *text, const char *origin, PwAssets *assets,
                             PwPluginNeed need, GError **error) {
    return read_model(pw_node_parse(text, strlen(text), origin, error), NULL, assets, &need, error);
}

PwModel *pw_model_read_node(const PwNode *root, const char *const *overrides, PwAssets *assets,
                            GError **error) {
    if (!pw_node_check_limits(root, error))
        return NULL;
    PwNode *copy = pw_node_copy(root);
    if (copy->kind == PW_NODE_MAP && !pw_node_get(copy, "pinwheel"))
        pw_node_set(copy, "pinwheel", pw_node_new_text("1"));
    return read_model(copy, overrides, assets, NULL, error);
}

/* ---- Branching ---- */

static bool same_tree(const PwNode *a, const PwNode *b) {
    bool same = a->count == b->count && g_strcmp0(a->text, b->text) == 0;
    for (size_t i = 0; same && i < a->count; i++)
        same = g_strcmp0(a->items[i]->key, b->items[i]->key) == 0 &&
               same_tree(a->items[i], b->items[i]);
    return same;
}

static bool changes_value(const PwParameters *parameters, const PwDeclared *declared,
                          const PwNode *value, PwTime time, bool *changes, GError **error) {
    if (!declared->initial) {
        const PwNode *old = declared->value;
        *changes = !same_tree(value, value->text && old->count == 1 ? old->items[0] : old);
        return true;
    }
    PwEnv env = pw_history_at(&parameters->history, time);
    double number;
    g_autoptr(PwExpr) expr = pw_declared_expr(parameters, declared, value, error);
    if (!expr || !pw_expr_eval(expr, &env, NULL, &number, error))
        return false;
    *changes = number != env.values[declared->slot];
    return true;
}

/* A parameter that is fixed may be given the value that it has. */
static bool add_change(const PwParameters *parameters, const PwNode *setting, PwTime time,
                       PwNode *row, GError **error) {
    const PwDeclared *declared = pw_parameters_require(parameters, setting, error);
    g_autoptr(PwNode) value = declared ? pw_setting_for(declared, setting, error) : NULL;
    if (!value)
        return false;
    const char *decides = declared->decides ? declared->decides : declared->sizes;
    if (!decides && declared->initial)
        return pw_node_append(row, g_steal_pointer(&value));
    bool changes;
    if (!changes_value(parameters, declared, value, time, &changes, error))
        return false;
    return !changes || pw_node_error(setting, error,
                                     "'%s' cannot change in a model that has "
                                     "started, as it %s%s",
                                     declared->name, decides ? "decides " : "is a list or text",
                                     decides ? decides : "");
}

PwModel *pw_model_branch(const PwModel *model, PwTime time, const char *const *changes,
                         GError **error) {
    const PwModelSource *source = model->source;
    g_autoptr(PwNode) settings = pw_settings_parse(changes, "-p", error);
    if (!settings || !pw_precision_keep(source->parameters, model->half_precision, settings, error))
        return NULL;
    g_autoptr(PwNode) row = pw_node_new_like(settings, PW_NODE_MAP);
    g_autofree char *at = pw_time_text(time);
    pw_node_set(row, "at", pw_node_new_text(at));
    for (size_t i = 0; i < settings->count; i++)
        if (!add_change(source->parameters, settings->items[i], time, row, error))
            return NULL;
    PwNode *document = pw_node_copy(source->document);
    if (row->count > 1) {
        if (pw_node_is_null(pw_node_get(document, "schedule")))
            pw_node_set(document, "schedule", pw_node_new_like(document, PW_NODE_LIST));
        pw_node_append(pw_node_get(document, "schedule"), g_steal_pointer(&row));
    }
    return read_model(document, NULL, source->assets, NULL, error);
}

/* ---- Writing ---- */

/* With the top-level keys in the usual order. */
static PwNode *tidy_copy(const PwNode *root) {
    PwNode *tidy = pw_node_new(PW_NODE_MAP);
    for (const char *const *key = pw_model_keys; *key; key++)
        if (pw_node_get(root, *key))
            pw_node_append(tidy, pw_node_copy(pw_node_get(root, *key)));
    return tidy;
}

char *pw_model_document(const PwModel *model) {
    g_autoptr(PwNode) document = tidy_copy(model->source->document);
    return pw_node_yaml(document);
}

char *pw_model_expand(const PwModel *model) {
    g_autoptr(PwNode) flat = tidy_copy(model->source->flat);
    pw_flat_make_portable(flat);
    return pw_node_yaml(flat);
}

PwAssets *pw_model_assets(const PwModel *model) {
    return model->source->assets;
}

char *pw_model_parameters_json(const PwModel *model, PwTime time) {
    return pw_parameters_json(model->source->parameters, time);
}

void pw_model_parameters_at(const PwModel *model, PwTime time, double *values) {
    PwEnv env = pw_history_at(&model->source->parameters->history, time);
    memcpy(values, env.values, env.count * sizeof *values);
}
