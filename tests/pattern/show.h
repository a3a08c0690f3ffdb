/* A pattern on a sheet of its own. */
#ifndef PW_TESTS_PATTERN_SHOW_H
#define PW_TESTS_PATTERN_SHOW_H

#include "../model/read.h"

enum { SIDE = 30, CELLS = SIDE * SIDE };

/* `more` is further top-level text. */
static inline char *showing_text(const char *pattern, const char *more) {
    return g_strdup_printf("pinwheel: 1\n"
                           "sheets: [{name: S, radius: 0.625, density: 24, input: {pattern: %s}}]\n"
                           "%s",
                           pattern, more);
}

static inline PwModel *showing(const char *pattern, const char *more) {
    g_autofree char *text = showing_text(pattern, more);
    return read_text(text, NULL);
}

static inline float *shown_at(const PwModel *model, double t) {
    return render_at(model, model->sheets[0].input, &model->sheets[0].frame, t);
}

static inline float *show(const char *pattern) {
    g_autoptr(PwModel) model = showing(pattern, "");
    return shown_at(model, 0);
}

/* For patterns that are the same everywhere. */
static inline double level_at(const PwModel *model, double t) {
    g_autofree float *cells = shown_at(model, t);
    return cells[0];
}

static inline double largest_difference(const float *a, const float *b) {
    double largest = 0;
    for (int i = 0; i < CELLS; i++)
        largest = isnan(a[i] - b[i]) ? INFINITY : fmax(largest, fabs((double)a[i] - b[i]));
    return largest;
}

#endif
