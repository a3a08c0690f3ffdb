/* What every Criterion test needs. Include it as "../support/support.h". */
#ifndef PW_TESTS_SUPPORT_H
#define PW_TESTS_SUPPORT_H

#include <criterion/criterion.h>
#include <glib.h>

/* A path in the source tree, for g_free. */
static inline char *source_path(const char *name) {
    const char *root = g_getenv("PINWHEEL_SOURCE");
    cr_assert_not_null(root, "PINWHEEL_SOURCE must name the source tree; make check sets it");
    return g_build_filename(root, name, NULL);
}

/* A path under the recordings of Topographica, for g_free. Skips the test if they are absent. */
static inline char *reference_path(const char *name) {
    const char *root = g_getenv("PINWHEEL_SHARED");
    g_autofree char *path = g_build_filename(root ? root : "", "reference", name, NULL);
    if (!root || !g_file_test(path, G_FILE_TEST_EXISTS))
        cr_skip_test("the recording %s is absent", name);
    return g_steal_pointer(&path);
}

/* Asserts a call that takes `&error`, and shows the error's message if it fails. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        GError *error = NULL;                                                                      \
        gboolean succeeded = !!(call);                                                             \
        cr_assert(succeeded, "%s: %s", #call, error ? error->message : "no error was set");        \
    } while (0)

#endif
