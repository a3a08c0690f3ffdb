/* Maps files: a group for each sheet, with labelled arrays in it. */
#include "analysis/results.h"

#include "store/staged.h"

#define FORMAT_VERSION 1

static const struct {
    const char *name;
    int fewest_axes, most_axes;
} kinds[PW_RESULT_KINDS] = {
    [PW_RESULT_PREFERENCE] = {"preference", 2, 2},
    [PW_RESULT_SELECTIVITY] = {"selectivity", 2, 2},
    [PW_RESULT_CENTRE] = {"centre_of_gravity", 2, 2},
    [PW_RESULT_TUNING] = {"tuning", 3, PW_MAX_AXES},
    [PW_RESULT_ACTIVITY] = {"activity", 3, PW_MAX_AXES},
    [PW_RESULT_RECEPTIVE_FIELD] = {"receptive_field", 4, 4},
    [PW_RESULT_DECODED] = {"decoded", 0, PW_MAX_AXES},
    [PW_RESULT_DERIVED] = {"derived", 0, PW_MAX_AXES},
};

bool pw_store_has_format(PwStore *store, const char *format) {
    g_autofree char *found = pw_store_get_text(store, "", "format", NULL);
    return g_strcmp0(found, format) == 0;
}

bool pw_results_check_target(const char *path, bool force, GError **error) {
    g_autoptr(PwStore) old = pw_store_recognise(path) ? pw_store_open(path, NULL) : NULL;
    if (old && pw_store_has_format(old, "pinwheel-state"))
        return pw_bad_input(error, "%s is a state file; maps go in a file of their own", path);
    /* Maps of one time can be measured again. Those from along a run cannot. */
    bool remeasurable = old && pw_store_has_format(old, PW_MAPS_FORMAT) &&
                        !pw_store_has_attribute(old, "", "series");
    return pw_output_check(path, force || remeasurable, error);
}

static void write_array(PwStore *store, const PwResult *result, guint order) {
    PwDims dims = {.axes = result->n_axes};
    const char *names[PW_MAX_AXES + 1] = {NULL};
    for (int i = 0; i < result->n_axes; i++) {
        const PwAxis *axis = &result->axes[i];
        g_autofree char *path = g_build_path("/", result->group, axis->name, NULL);
        dims.size[i] = axis->length;
        names[i] = axis->name;
        pw_store_write_scale(store, result->group, axis->name, axis->values, axis->length);
        if (axis->period > 0)
            pw_store_set_numbers(store, path, "period", &axis->period, 1);
    }
    pw_store_write(store, result->path, PW_STORE_FLOAT32, dims, result->values);
    if (result->n_axes > 0) {
        g_autofree char *axes = g_strjoinv("/", (char **)names);
        pw_store_label(store, result->path, names);
        pw_store_set_text(store, result->path, "axes", axes);
    }
    pw_store_set_text(store, result->path, "kind", kinds[result->kind].name);
    pw_store_set_integer(store, result->path, "order", order);
    if (result->period > 0)
        pw_store_set_numbers(store, result->path, "period", &result->period, 1);
}

static void write_note(void *name, void *text, void *store) {
    pw_store_set_text(store, "", name, text);
}

bool pw_results_write(const PwResults *results, const char *path, GError **error) {
    g_autoptr(PwStore) store = pw_store_create(path, error);
    if (!store)
        return false;
    pw_store_set_text(store, "", "format", PW_MAPS_FORMAT);
    pw_store_set_integer(store, "", "format_version", FORMAT_VERSION);
    pw_store_set_numbers(store, "", "time", &results->time, 1);
    if (results->series)
        pw_store_set_integer(store, "", "series", 1);
    g_hash_table_foreach(results->notes, write_note, store);
    g_autoptr(GString) warnings = g_string_new(NULL);
    for (guint i = 0; i < results->warnings->len; i++)
        g_string_append_printf(warnings, "%s%s", i ? "\n" : "",
                               (char *)results->warnings->pdata[i]);
    if (warnings->len)
        pw_store_set_text(store, "", "warnings", warnings->str);
    for (guint i = 0; i < results->arrays->len; i++)
        write_array(store, results->arrays->pdata[i], i);
    return pw_store_commit(store, error);
}

/* Optional: 0 if it is absent or makes no sense. */
static double positive_attribute(PwStore *store, const char *object, const char *name) {
    double value = 0;
    bool found = pw_store_get_numbers(store, object, name, &value, 1, NULL);
    return found && isfinite(value) && value > 0 ? value : 0;
}

static bool read_axis(PwStore *store, const char *group, const char *name, size_t length,
                      PwAxis *axis, GError **error) {
    g_autofree char *path = g_build_path("/", group, name, NULL);
    PwDims dims;
    *axis =
        (PwAxis){g_strdup(name), length, pw_store_read(store, path, PW_STORE_FLOAT64, &dims, error),
                 positive_attribute(store, path, "period")};
    if (!axis->values)
        return false;
    return (length > 0 && pw_dims_equal(dims, (PwDims){1, {length}})) ||
           pw_bad_input(error, "%s: the axis %s does not fit its arrays", pw_store_path(store),
                        path);
}

static bool read_array(PwStore *store, const char *path, PwResults *results, GError **error) {
    g_autofree char *kind_name = pw_store_get_text(store, path, "kind", NULL);
    g_autofree char *axis_list = pw_store_get_text(store, path, "axes", NULL);
    g_auto(GStrv) names = g_strsplit(axis_list ? axis_list : "", "/", -1);
    g_autofree char *group = g_path_get_dirname(path), *name = g_path_get_basename(path);
    PwResultKind kind = 0;
    while (kind < PW_RESULT_KINDS && g_strcmp0(kinds[kind].name, kind_name) != 0)
        kind++;
    PwDims dims;
    g_autofree float *values = pw_store_read(store, path, PW_STORE_FLOAT32, &dims, error);
    if (!values)
        return false;
    int own_axes = dims.axes - results->series;
    if (kind == PW_RESULT_KINDS || dims.axes != (int)g_strv_length(names) ||
        own_axes < kinds[kind].fewest_axes || own_axes > kinds[kind].most_axes)
        return pw_bad_input(error, "%s: the attributes of %s do not describe it",
                            pw_store_path(store), path);
    PwAxis axes[PW_MAX_AXES] = {0};
    bool ok = true;
    for (int i = 0; ok && i < dims.axes; i++)
        ok = read_axis(store, group, names[i], dims.size[i], &axes[i], error);
    PwResult *result =
        ok ? pw_results_add(results, group, name, kind, axes, dims.axes, error) : NULL;
    for (int i = 0; i < dims.axes; i++)
        pw_axis_clear(&axes[i]);
    if (!result)
        return false;
    memcpy(result->values, values, pw_dims_count(dims) * sizeof(float));
    result->period = positive_attribute(store, path, "period");
    return true;
}

static bool read_notes(PwStore *store, PwResults *results, GError **error) {
    g_auto(GStrv) names = pw_store_list_attributes(store, "", error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *text = pw_store_get_text(store, "", *name, NULL);
        if (text && g_str_equal(*name, "warnings")) {
            g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
            for (char **line = lines; *line; line++)
                g_ptr_array_add(results->warnings, g_strdup(*line));
        } else if (text && !g_str_equal(*name, "format")) {
            pw_results_note(results, *name, g_steal_pointer(&text));
        }
    }
    results->series = pw_store_has_attribute(store, "", "series");
    return names && pw_store_get_numbers(store, "", "time", &results->time, 1, error);
}

static int compare_order(const void *a, const void *b, void *store) {
    double first = positive_attribute(store, *(char *const *)a, "order");
    double second = positive_attribute(store, *(char *const *)b, "order");
    return (first > second) - (first < second);
}

static bool check_format(PwStore *store, GError **error) {
    const char *path = pw_store_path(store);
    if (!pw_store_has_format(store, PW_MAPS_FORMAT))
        return pw_bad_input(error, "%s is not a maps file", path);
    double version = positive_attribute(store, "", "format_version");
    return version <= FORMAT_VERSION ||
           pw_bad_input(error, "%s has format version %.0f, and this release reads up to %d", path,
                        version, FORMAT_VERSION);
}

PwResults *pw_results_read(const char *path, GError **error) {
    g_autoptr(PwStore) store = pw_store_open(path, error);
    g_autoptr(PwResults) results = pw_results_new();
    if (!store || !check_format(store, error) || !read_notes(store, results, error))
        return NULL;
    g_auto(GStrv) datasets = pw_store_list_datasets(store, "", error);
    if (!datasets)
        return NULL;
    g_autoptr(GPtrArray) arrays = g_ptr_array_new();
    for (char **dataset = datasets; *dataset; dataset++)
        if (pw_store_has_attribute(store, *dataset, "kind"))
            g_ptr_array_add(arrays, *dataset);
    g_ptr_array_sort_with_data(arrays, compare_order, store);
    for (guint i = 0; i < arrays->len; i++)
        if (!read_array(store, arrays->pdata[i], results, error))
            return NULL;
    return g_steal_pointer(&results);
}
