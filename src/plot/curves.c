/* Figures with lines in them: the spectrum, tuning curves and decoded values. */
#include "plot/chart.h"

enum { MOST_CURVES = 12, SAMPLED_UNITS = 4 };

static bool draw_power(const PwSpectrum *spectrum, int reach, PwPage *page, GError **error) {
    int down = MIN((spectrum->rows - 1) / 2, reach * spectrum->rows / spectrum->cols);
    int across = MIN((spectrum->cols - 1) / 2, reach), rows = 2 * down + 1, cols = 2 * across + 1;
    g_autofree float *power = PW_NEW(float, (size_t)rows *(size_t)cols, error);
    if (!power)
        return false;
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            power[(size_t)row * cols + col] =
                (float)spectrum->power[(size_t)(spectrum->rows / 2 - down + row) * spectrum->cols +
                                       spectrum->cols / 2 - across + col];
    double height = (down + 0.5) * spectrum->cols / spectrum->rows;
    PwPanel panel = pw_panel_of_sheet(page, -across - 0.5, -height, across + 0.5, height, 130);
    panel.x.label = "kx (cycles per map width)";
    panel.y.label = "ky";
    PwScale scale = pw_scale_fit(PW_RAMP_HEAT, power, (size_t)rows * (size_t)cols);
    pw_panel_picture(&panel, &(PwPicture){power, rows, cols, (size_t)cols, .scale = scale});
    pw_panel_key(&panel, scale, "relative power", 1 / scale.high, false);
    pw_panel_finish(&panel, "power spectrum");
    return true;
}

bool pw_draw_spectrum(PwChart *chart, PwPage *page, GError **error) {
    enum { SAMPLES = 200 };
    PwMap map = pw_map_at(chart->source->results, chart->subject, SIZE_MAX);
    g_autoptr(PwSpectrum) spectrum = pw_spectrum_new(&map, error);
    if (!spectrum)
        return false;
    bool fitted = !isnan(spectrum->kmax);
    int reach = fitted ? MIN(spectrum->n_rings, (int)ceil(3 * spectrum->kmax)) : spectrum->n_rings;
    if (!draw_power(spectrum, reach, page, error))
        return false;
    g_autofree double *k = g_new(double, reach + 1), *ring = g_new(double, reach + 1);
    double highest = G_MINDOUBLE, along[SAMPLES], curve[SAMPLES], top = 1;
    for (int i = 0; i < reach; i++)
        highest = fmax(highest, spectrum->ring[i]);
    for (int i = 0; i < reach; i++) {
        k[i] = i + 1;
        ring[i] = spectrum->ring[i] / highest;
    }
    for (int i = 0; i < SAMPLES; i++) {
        along[i] = 1 + (reach - 1.0) * i / (SAMPLES - 1);
        curve[i] = pw_spectrum_fitted(spectrum, along[i]) / highest;
        top = fmax(top, curve[i]);
    }
    PwPanel panel = {page,
                     225,
                     0,
                     150,
                     130,
                     {"k (cycles per map width)", 0, reach + 0.5, 0},
                     {"mean power in ring", -0.05, 1.05 * top, 0}};
    pw_panel_curve(&panel, along, curve, SAMPLES, pw_series_colour(1), PW_LINE);
    pw_panel_curve(&panel, k, ring, (size_t)reach, PW_INK, PW_DOTS);
    pw_panel_curve(&panel, (double[]){spectrum->kmax, spectrum->kmax},
                   (double[]){-0.05, 1.05 * top}, 2, PW_INK, PW_DASHED);
    g_autofree char *kmax = pw_number_label(round(100 * spectrum->kmax) / 100);
    g_autofree char *title = fitted ? g_strconcat("kmax = ", kmax, NULL) : g_strdup("no fit");
    pw_panel_finish(&panel, title);
    return true;
}

/* Curves over one axis, whose values lie `stride` apart. */
typedef struct {
    const PwAxis *axis;
    size_t stride, count;
    const float *starts[MOST_CURVES];
    char *labels[MOST_CURVES]; /* or NULL */
    double unit;               /* multiplies the values */
} Curves;

static void curves_clear(Curves *curves) {
    for (size_t i = 0; i < curves->count; i++)
        g_free(curves->labels[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Curves, curves_clear)

static double axis_unit(const PwAxis *axis) {
    return pw_unit_of(axis->period > 0 ? axis->period : axis->values[axis->length - 1]);
}

/* One curve along axis `last` for each combination of the axes before it, or for an even sample. */
static void add_combinations(Curves *curves, const PwResult *result, int last, const float *first) {
    size_t step = pw_result_count(result, last), all = pw_result_count(result, 0) / step;
    size_t shown = MIN(all, MOST_CURVES);
    for (size_t i = 0; i < shown; i++) {
        size_t combination = i * all / shown, rest = combination;
        GString *label = g_string_new(NULL);
        for (int j = last - 1; j >= 0; rest /= result->axes[j--].length) {
            const PwAxis *axis = &result->axes[j];
            double unit = axis_unit(axis);
            g_autofree char *value = pw_number_label(axis->values[rest % axis->length] * unit);
            g_autofree char *part = g_strconcat(axis->name, " ", value, unit != 1 ? "\u00b0" : "",
                                                label->len ? ", " : "", NULL);
            g_string_prepend(label, part);
        }
        curves->starts[curves->count] = first + combination * step;
        curves->labels[curves->count++] = g_string_free(label, last == 0);
    }
}

static PwRuler ruler_along(const PwAxis *axis, const char *label) {
    double unit = axis_unit(axis), low = axis->period > 0 ? 0 : INFINITY;
    double high = axis->period > 0 ? axis->period : -INFINITY;
    for (size_t i = 0; i < axis->length; i++) {
        low = fmin(low, axis->values[i]);
        high = fmax(high, axis->values[i]);
    }
    if (!(high > low))
        return (PwRuler){label, low * unit - 1, low * unit + 1, 0};
    return (PwRuler){label, low * unit, high * unit, unit != 1 ? (high - low) * unit / 4 : 0};
}

static void draw_curves(const Curves *curves, PwPage *page, const char *quantity,
                        const char *title) {
    const PwAxis *axis = curves->axis;
    double unit = axis_unit(axis), lowest = 0, highest = 0;
    for (size_t i = 0; i < curves->count; i++)
        for (size_t j = 0; j < axis->length; j++) {
            lowest = fmin(lowest, curves->starts[i][j * curves->stride] * curves->unit);
            highest = fmax(highest, curves->starts[i][j * curves->stride] * curves->unit);
        }
    g_autofree char *x_label = pw_quantity_label(axis->name, unit);
    g_autofree char *y_label = pw_quantity_label(quantity, curves->unit);
    PwPanel panel = {
        page, 0, 0, 200, 140, ruler_along(axis, x_label), pw_ruler_fit(y_label, lowest, highest)};
    if (lowest < 0)
        pw_panel_curve(&panel, (double[]){panel.x.low, panel.x.high}, (double[]){0, 0}, 2, PW_INK,
                       PW_DASHED);
    size_t points = axis->length + (axis->period > 0); /* a cycle ends where it began */
    g_autofree double *x = g_new(double, points), *y = g_new(double, points);
    for (size_t i = 0; i < curves->count; i++) {
        for (size_t j = 0; j < points; j++) {
            x[j] = unit * (j < axis->length ? axis->values[j] : axis->values[0] + axis->period);
            y[j] = curves->unit * curves->starts[i][j < axis->length ? j * curves->stride : 0];
        }
        pw_panel_curve(&panel, x, y, points, pw_series_colour(i), PW_LINE | PW_DOTS);
        if (curves->labels[i])
            pw_panel_legend(&panel, i, pw_series_colour(i), curves->labels[i]);
    }
    pw_panel_finish(&panel, title);
}

/* The nearest unit to a point; with `responsive`, the nearest of those that respond well. */
static size_t nearest_unit(const PwResult *tuning, double x, double y, bool responsive) {
    const PwAxis *rows = &tuning->axes[tuning->n_axes - 2], *cols = rows + 1;
    size_t units = rows->length * cols->length, count = pw_result_count(tuning, 0), best = 0;
    double enough = 0.5 * pw_scale_fit(PW_RAMP_HEAT, tuning->values, count).high, least = INFINITY;
    for (size_t unit = 0; unit < units; unit++) {
        double distance =
            hypot(cols->values[unit % cols->length] - x, rows->values[unit / cols->length] - y);
        bool wanted = !responsive;
        for (size_t at = unit; !wanted && distance < least && at < count; at += units)
            wanted = tuning->values[at] >= enough;
        if (wanted && distance < least) {
            least = distance;
            best = unit;
        }
    }
    return best;
}

static char *unit_label(const PwResult *tuning, size_t unit) {
    const PwAxis *rows = &tuning->axes[tuning->n_axes - 2], *cols = rows + 1;
    g_autofree char *x = pw_number_label(round(1000 * cols->values[unit % cols->length]) / 1000);
    g_autofree char *y = pw_number_label(round(1000 * rows->values[unit / cols->length]) / 1000);
    return g_strdup_printf("(%s, %s)", x, y);
}

bool pw_draw_tuning(PwChart *chart, PwPage *page, GError **error) {
    PwResult tuning = pw_results_latest(chart->source->results, chart->subject);
    PwMap map = pw_map_of(&tuning);
    double width = map.cols * map.cell, height = map.rows * map.cell;
    double x = chart->positioned ? chart->x : map.left + width / 2;
    double y = chart->positioned ? chart->y : map.top - height / 2;
    if (x < map.left - 1e-6 || x > map.left + width + 1e-6 || y > map.top + 1e-6 ||
        y < map.top - height - 1e-6)
        return pw_bad_input(error, "(%g, %g) is off the sheet %s", x, y, tuning.group);
    int last = tuning.n_axes - 3;
    g_auto(Curves) curves = {&tuning.axes[last], pw_result_count(&tuning, last + 1), .unit = 1};
    g_autofree char *subject = NULL;
    if (last == 0 && !chart->positioned) {
        for (; curves.count < SAMPLED_UNITS; curves.count++) {
            double across = map.left + width * ((double)curves.count + 1) / (SAMPLED_UNITS + 1);
            size_t unit = nearest_unit(&tuning, across, y, true);
            curves.starts[curves.count] = tuning.values + unit;
            curves.labels[curves.count] = unit_label(&tuning, unit);
        }
    } else {
        size_t unit = nearest_unit(&tuning, x, y, !chart->positioned);
        g_autofree char *position = unit_label(&tuning, unit);
        subject = g_strconcat("unit at ", position, NULL);
        add_combinations(&curves, &tuning, last, tuning.values + unit);
    }
    g_autofree char *title = pw_chart_title(tuning.group, subject ? subject : "tuning curves",
                                            chart->source->results->time);
    draw_curves(&curves, page, "peak response", title);
    return true;
}

bool pw_draw_decoded(PwChart *chart, PwPage *page, GError **error) {
    (void)error;
    PwResult decoded = pw_results_latest(chart->source->results, chart->subject);
    int last = decoded.n_axes - 1;
    g_auto(Curves) curves = {&decoded.axes[last], 1, .unit = pw_unit_of(decoded.period)};
    add_combinations(&curves, &decoded, last, decoded.values);
    const char *protocol = g_hash_table_lookup(chart->source->results->notes, "protocol");
    g_autofree char *title =
        pw_chart_title(decoded.group, protocol ? protocol : "", chart->source->results->time);
    draw_curves(&curves, page, decoded.name, title);
    return true;
}
