/* Against Topographica's own renderings. */
#include "show.h"

#include "expr/words.h"
#include "pattern/classes.h"
#include "store/store.h"

static char *text_of(PwStore *store, const char *dataset, const char *prefix, const char *name) {
    g_autofree char *attribute = g_strconcat(prefix, name, NULL);
    return pw_store_get_text(store, dataset, attribute, NULL);
}

static void add_number(GString *pattern, PwStore *store, const char *dataset, const char *prefix,
                       const char *key) {
    g_autofree char *name =
        g_strconcat(prefix, g_str_equal(key, "aspect") ? "aspect_ratio" : key, NULL);
    double value;
    assert_ok(pw_store_get_numbers(store, dataset, name, &value, 1, &error));
    g_string_append_printf(pattern, ", %s: %s", key, pw_number_text(value).text);
}

static void describe(GString *pattern, PwStore *store, const char *dataset, const char *prefix) {
    g_autofree char *type = text_of(store, dataset, prefix, "pattern");
    const PwComponentInfo *info = pw_registry_find(pw_pattern_registry(), type);
    cr_assert_not_null(info, "no pattern %s", type);
    g_string_append_printf(pattern, "{type: %s", type);
    for (const PwParameter *own = info->parameters; own && own->name; own++)
        add_number(pattern, store, dataset, prefix, own->name);
    const char *const *pose = PW_WORDS("x", "y", "orientation", "scale", "offset");
    for (; *pose; pose++)
        add_number(pattern, store, dataset, prefix, *pose);
    if (g_str_equal(type, "composite")) {
        g_autofree char *fold = text_of(store, dataset, prefix, "operator");
        g_string_append_printf(pattern, ", operator: %.3s, of: [", fold);
        for (char part[] = "part0."; part[4] < '3'; part[4]++) {
            describe(pattern, store, dataset, part);
            g_string_append(pattern, ", ");
        }
        g_string_append(pattern, "]");
    }
    g_string_append(pattern, "}");
}

Test(recorded, every_rendering_agrees) {
    g_autofree char *path = reference_path("patterns.h5");
    g_autoptr(PwStore) store = NULL;
    assert_ok(store = pw_store_open(path, &error));
    g_auto(GStrv) datasets = pw_store_list(store, "", NULL);
    cr_assert_geq(g_strv_length(datasets), 34);
    for (char **dataset = datasets; *dataset; dataset++) {
        g_autoptr(GString) pattern = g_string_new(NULL);
        describe(pattern, store, *dataset, "");
        PwDims dims;
        g_autofree float *theirs = pw_store_read(store, *dataset, PW_STORE_FLOAT32, &dims, NULL);
        cr_assert_eq(pw_dims_count(dims), CELLS);
        g_autofree float *ours = show(pattern->str);
        double error = largest_difference(ours, theirs);
        cr_expect_leq(error, 1e-6 * largest_difference(theirs, (float[CELLS]){0}), "%s: %g",
                      *dataset, error);
    }
}
