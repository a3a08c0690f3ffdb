/* The quick ways to draw an input give the bits of the plain one. */
#include "pattern/gaussian_max.h"
#include "show.h"

#define PLACED "type: gaussian, x: 'uniform(-3, 3)', y: 'uniform(-3, 3)', "
#define BARS "{" PLACED "count: 5, size: 0.3, aspect: 4.7, orientation: 'uniform(0, 3)'}"

static void compare_with_plain(const char *pattern, bool suits, int frames) {
    g_autofree char *text = g_strdup_printf(
        "pinwheel: 1\nsheets: [{name: S, radius: 4, density: 25, input: {pattern: %s}}]", pattern);
    g_autoptr(PwModel) model = read_text(text, NULL);
    const PwFrame *frame = &model->sheets[0].frame;
    const PwRect all = pw_frame_rect(frame);
    /* A canvas with a shape is drawn in the plain way. */
    g_autofree uint8_t *shape = g_malloc(pw_rect_cells(all));
    memset(shape, 1, pw_rect_cells(all));
    for (int t = 0; t < frames; t++) {
        g_autoptr(PwEvaluatedPattern) drawn = draw_at(model, model->sheets[0].input, t, 0);
        cr_assert_eq(pw_gaussian_max_suits(&g_array_index(drawn->layers, PwLayer, 0)), suits, "%s",
                     pattern);
        g_autofree float *quick = render_part(drawn, frame, (PwCanvas){0}, all);
        g_autofree float *plain = render_part(drawn, frame, (PwCanvas){.shape = shape}, all);
        cr_assert_arr_eq(quick, plain, pw_rect_cells(all) * sizeof *quick, "%s at %d", pattern, t);
    }
}

/* About one cell in a million would round the other way, if none were drawn again. */
Test(shortcuts, the_largest_of_some_gaussians_has_the_plain_bits) {
    compare_with_plain("{type: composite, of: [" BARS "]}", true, 200);
    static const char *const patterns[] = {
        "{type: composite, of: [{" PLACED "count: 0, size: 1}]}",
        "{type: composite, of: [{" PLACED "count: 3, size: 0.5, aspect: 2}]}",
        "{type: composite, of: [{" PLACED "count: 40, size: 0.01}, " BARS "]}",
        "{type: composite, of: [{" PLACED "count: 4, size: 0.4, scale: '10^uniform(-9, 9)'}]}",
        "{type: composite, scale: 1e9, size: 0.5, orientation: 1, of: [" BARS "]}",
        "{type: composite, scale: 1e-9, of: [" BARS "]}",
        "{type: composite, of: [{" PLACED "size: 1e-300, orientation: 1}, {" PLACED
        "size: 1e300, orientation: 1, scale: 0.5}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        compare_with_plain(patterns[i], true, 3);
}

Test(shortcuts, other_patterns_are_not_taken_for_that) {
    static const char *const patterns[] = {
        "{type: composite, operator: add, of: [" BARS "]}",
        "{type: composite, offset: 0.1, of: [" BARS "]}",
        "{type: composite, scale: -1, of: [" BARS "]}",
        "{type: composite, normalise: l1, of: [" BARS "]}",
        "{type: composite, of: [" BARS ", {type: disk, size: 1}]}",
        "{type: composite, of: [" BARS ", {" PLACED "size: 1, scale: 0}]}",
        "{type: composite, of: [" BARS ", {" PLACED "size: 1, offset: -0.1}]}",
        "{type: composite, of: [{type: composite, of: [" BARS "]}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        compare_with_plain(patterns[i], false, 1);
}

#define SPOT "type: gaussian, size: 0.3, x: 'uniform(-1, 1)'"

Test(shortcuts, a_pattern_is_held_until_any_part_may_change) {
    static const struct {
        const char *pattern;
        double until; /* from 2.5 */
    } cases[] = {
        {"{type: disk, size: 1}", INFINITY},
        {"{" SPOT ", hold: 2}", 4},
        {"{" SPOT ", hold: 2.5}", 5},
        {"{type: noise, hold: 3}", 3},
        {"{type: composite, hold: 5, of: [{" SPOT "}, {type: noise}]}", 5},
        {"{type: composite, hold: 5, of: [{" SPOT ", hold: 2}, {" SPOT ", hold: 3}]}", 3},
        {"{type: composite, of: [{" SPOT ", hold: 2}, {type: constant}]}", 4},
        {"{type: composite, of: [{" SPOT ", hold: 2}, {type: noise}]}", 2.5},
        {"{type: composite, y: 'uniform(0, 1)', of: [{" SPOT ", hold: 2}]}", 2.5},
        {"{type: select, of: [{" SPOT ", hold: 2}, {type: constant}]}", 2.5},
        {"{" SPOT ", hold: 2, y: age}", 2.5},
        {"{" SPOT ", hold: 2, y: t / 9}", 2.5},
        {"{type: formula, hold: 2, value: x * t}", 2.5},
        {"{type: gaussian, size: 0.3, hold: 2, x: place.x}", 2.5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PwModel) model = showing(
            cases[i].pattern, "draws: [{name: place, period: 1, values: {x: 'uniform(0, 1)'}}]");
        const PwTime until = pw_pattern_held_until(model->sheets[0].input, 5 * PW_TIME_UNIT / 2);
        cr_expect_eq(until == PW_TIME_NEVER ? INFINITY : pw_time_to_double(until), cases[i].until,
                     "%s", cases[i].pattern);
    }
}
