/* Feature maps in colour. */
#include "plot/chart.h"

enum { MOST_SNAPSHOTS = 6 };

/* "orientation" of "orientation_preference", for g_free. */
static char *feature_of(const PwResult *result) {
    const char *end = g_strrstr(result->name, "_preference");
    return end ? g_strndup(result->name, (size_t)(end - result->name)) : g_strdup("orientation");
}

static PwScale preference_scale(const PwMap *map) {
    if (map->period > 0)
        return (PwScale){PW_RAMP_CYCLE, 0, map->period};
    /* A silent unit's preference is 0, which may be far from any value that was shown. */
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < (size_t)map->rows * map->stride; i++)
        if (!map->selectivity || map->selectivity[i] > 0 || map->preference[i] != 0) {
            low = fmin(low, map->preference[i]);
            high = fmax(high, map->preference[i]);
        }
    return isfinite(high - low) && high > low ? (PwScale){PW_RAMP_HEAT, low, high}
                                              : (PwScale){PW_RAMP_HEAT, 0, 1};
}

static PwPicture picture_of(const PwMap *map) {
    return (PwPicture){map->preference, map->rows, map->cols, map->stride,
                       .scale = preference_scale(map)};
}

static PwScale selectivity_scale(const PwMap *map) {
    return pw_scale_fit(PW_RAMP_GREY, map->selectivity, (size_t)map->rows * map->stride);
}

static void draw_key(const PwPanel *panel, const PwResult *result, PwScale scale) {
    g_autofree char *feature = feature_of(result);
    double unit = pw_unit_of(result->period);
    g_autofree char *label = pw_quantity_label(feature, unit);
    pw_panel_key(panel, scale, label, unit, g_str_has_suffix(feature, "orientation") && unit != 1);
}

static void finish(const PwChart *chart, const PwPanel *panel, const char *aspect) {
    const PwResult *result = chart->subject;
    g_autofree char *feature = feature_of(result);
    g_autofree char *subject = g_strconcat(feature, " ", aspect, NULL);
    g_autofree char *title = pw_chart_title(result->group, subject, chart->source->results->time);
    pw_panel_finish(panel, title);
}

static PwMap latest_map(const PwChart *chart) {
    return pw_map_at(chart->source->results, chart->subject, SIZE_MAX);
}

static PwPanel paint(const PwChart *chart, PwPage *page, bool shaded) {
    PwMap map = latest_map(chart);
    PwPanel panel = pw_panel_of_map(page, &map, PW_MAP_SIDE);
    PwPicture picture = picture_of(&map);
    if (shaded) {
        picture.brightness = map.selectivity;
        picture.full_brightness = selectivity_scale(&map).high;
    }
    pw_panel_picture(&panel, &picture);
    draw_key(&panel, chart->subject, picture.scale);
    return panel;
}

bool pw_draw_preference(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    PwPanel panel = paint(chart, page, false);
    finish(chart, &panel, "preference");
    return true;
}

bool pw_draw_combined(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    PwPanel panel = paint(chart, page, true), beyond = panel;
    PwMap map = latest_map(chart);
    beyond.width += 58;
    pw_panel_key(&beyond, selectivity_scale(&map), "selectivity", 1, false);
    finish(chart, &panel, "map");
    return true;
}

bool pw_draw_selectivity(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    PwMap map = latest_map(chart);
    PwPanel panel = pw_panel_of_map(page, &map, PW_MAP_SIDE);
    PwScale scale = selectivity_scale(&map);
    pw_panel_picture(&panel,
                     &(PwPicture){map.selectivity, map.rows, map.cols, map.stride, .scale = scale});
    pw_panel_key(&panel, scale, "selectivity", 1, false);
    finish(chart, &panel, "selectivity");
    return true;
}

static void mark_pinwheel(PwPage *page, double x, double y, double radius, int sign) {
    cairo_arc(page, x, y, radius, 0, 2 * G_PI);
    pw_page_colour(page, sign > 0 ? PW_PAPER : PW_INK);
    cairo_fill_preserve(page);
    pw_page_colour(page, sign > 0 ? PW_INK : PW_PAPER);
    cairo_set_line_width(page, radius / 4);
    cairo_stroke(page);
}

bool pw_draw_pinwheels(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    PwPanel panel = paint(chart, page, false);
    PwMap map = latest_map(chart);
    g_autoptr(GArray) pinwheels = pw_map_pinwheels(&map);
    double radius = MIN(2.2, 0.15 * PW_MAP_SIDE / sqrt(pinwheels->len + 1.0));
    int counts[2] = {0};
    for (guint i = 0; i < pinwheels->len; i++) {
        PwPinwheel one = g_array_index(pinwheels, PwPinwheel, i);
        mark_pinwheel(page, pw_panel_x(&panel, one.x), pw_panel_y(&panel, one.y), radius, one.sign);
        counts[one.sign < 0]++;
    }
    for (int i = 0; i < 2; i++) {
        g_autofree char *text =
            g_strdup_printf("%d %s", counts[i], i ? "clockwise" : "anticlockwise");
        double x = panel.width / 2 + (i ? 14 : -80), y = panel.height + 33;
        mark_pinwheel(page, x, y, 2.2, i ? -1 : 1);
        pw_page_text(page, x + 6, y, (PwTextStyle){PW_SMALL, 0, 0.5, false}, text);
    }
    finish(chart, &panel, "pinwheels");
    return true;
}

/* Returns where the row of maps ends. */
static PwPanel draw_snapshots(const PwChart *chart, PwPage *page) {
    const PwResult *result = chart->subject;
    const PwAxis *times = &result->axes[0];
    size_t shown = MIN(times->length, MOST_SNAPSHOTS);
    PwMap last = latest_map(chart);
    PwScale scale = preference_scale(&last);
    PwPanel panel = pw_panel_of_map(page, &last, 64);
    panel.x.label = panel.y.label = NULL;
    for (size_t i = 0; i < shown; i++) {
        size_t index = shown > 1 ? (i * (times->length - 1) + (shown - 1) / 2) / (shown - 1) : 0;
        PwMap map = pw_map_at(chart->source->results, result, index);
        PwPicture picture = picture_of(&map);
        picture.scale = scale;
        panel.left = (double)i * (panel.width + 5);
        pw_panel_picture(&panel, &picture);
        g_autofree char *time = pw_number_label(times->values[index]);
        g_autofree char *title = g_strconcat("t = ", time, NULL);
        pw_panel_finish(&panel, title);
    }
    draw_key(&panel, result, scale);
    return panel;
}

bool pw_draw_development(PwChart *chart, PwPage *page, GError **error) {
    const PwResult *result = chart->subject;
    const PwAxis *times = &result->axes[0];
    g_autofree double *curves = PW_NEW(double, 2 * times->length, error);
    if (!curves)
        return false;
    PwMap last = latest_map(chart);
    double lowest[2] = {0}, highest[2] = {0};
    for (size_t i = 0; i < times->length; i++) {
        PwMap map = pw_map_at(chart->source->results, result, i);
        curves[i] = pw_map_mean_selectivity(&map);
        curves[times->length + i] = result->period > 0 ? pw_map_stability(&map, &last) : NAN;
        for (size_t j = 0; j < 2; j++) {
            lowest[j] = fmin(lowest[j], curves[j * times->length + i]);
            highest[j] = fmax(highest[j], curves[j * times->length + i]);
        }
    }
    PwPanel row = draw_snapshots(chart, page);
    double width = (MAX(row.left + row.width, 340) - 85) / 2;
    const char *const labels[] = {"mean selectivity", "stability against the last"};
    for (size_t j = 0; j < (result->period > 0 ? 2 : 1); j++) {
        PwPanel panel = {page,
                         32 + (double)j * (width + 53),
                         row.height + 20,
                         width,
                         105,
                         pw_ruler_fit("time", 0, times->values[times->length - 1]),
                         pw_ruler_fit(labels[j], lowest[j], highest[j])};
        pw_panel_curve(&panel, times->values, curves + j * times->length, times->length,
                       pw_series_colour(j), times->length > 40 ? PW_LINE : PW_LINE | PW_DOTS);
        pw_panel_finish(&panel, NULL);
    }
    return true;
}

bool pw_draw_histogram(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    const PwResult *result = chart->subject;
    PwMap map = latest_map(chart);
    PwScale scale = preference_scale(&map);
    size_t counts[PW_HISTOGRAM_BINS], most = 0;
    double units = (double)MAX(pw_map_histogram(&map, scale.low, scale.high, counts), 1);
    for (int i = 0; i < PW_HISTOGRAM_BINS; i++)
        most = MAX(most, counts[i]);
    double unit = pw_unit_of(map.period), span = scale.high - scale.low;
    g_autofree char *feature = feature_of(result), *label = pw_quantity_label(feature, unit);
    PwPanel panel = {page,
                     0,
                     0,
                     200,
                     130,
                     {label, scale.low * unit, scale.high * unit, unit != 1 ? span * unit / 4 : 0},
                     pw_ruler_fit("units (%)", 0, 100 * (double)most / units)};
    double width = panel.width / PW_HISTOGRAM_BINS;
    for (int i = 0; i < PW_HISTOGRAM_BINS; i++) {
        double top = pw_panel_y(&panel, 100 * (double)counts[i] / units);
        pw_page_box(page, i * width + 0.5, top, width - 1, panel.height - top,
                    pw_scale_colour(scale, scale.low + span * (i + 0.5) / PW_HISTOGRAM_BINS));
    }
    finish(chart, &panel, "preference");
    return true;
}

bool pw_draw_result_grid(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    const PwResults *results = chart->source->results;
    PwResult x = pw_results_latest(results, chart->subject);
    PwResult y = pw_results_latest(results, chart->partner);
    PwMap map = pw_map_of(&x);
    PwPanel panel = pw_panel_of_map(page, &map, PW_MAP_SIDE);
    for (size_t i = 0, count = pw_result_count(&x, 0); i < count; i++)
        panel = pw_panel_of_sheet(page, fmin(panel.x.low, x.values[i]),
                                  fmin(panel.y.low, y.values[i]), fmax(panel.x.high, x.values[i]),
                                  fmax(panel.y.high, y.values[i]), PW_MAP_SIDE);
    pw_draw_lattice(&panel, x.values, y.values, map.rows, map.cols);
    g_autofree char *title = pw_chart_title(
        chart->detail, x.kind == PW_RESULT_CENTRE ? "centres" : "preferred positions",
        results->time);
    pw_panel_finish(&panel, title);
    return true;
}
