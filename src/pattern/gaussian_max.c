#include "pattern/gaussian_max.h"

#include "pattern/classes.h"
#include "pattern/gaussian.h"
#include "pattern/reach.h"

#include <string.h>

/* exp(-FAINT) is far under PW_TINY. */
static const double FAINT = 64;
/* Several times the relative error. */
static const double DOUBT = 0x1p-37;

static bool is_plain(const PwLayer *layer) {
    return !layer->pattern->norm && layer->offset == 0 && layer->scale >= 0x1p-40 &&
           layer->scale <= 0x1p40;
}

bool pw_gaussian_max_suits(const PwLayer *root) {
    bool suits = pw_pattern_class(root->pattern) == &pw_composite_pattern &&
                 root->pattern->fold == PW_FOLD_MAX && is_plain(root);
    for (const PwLayer *layer = root + 1; suits && layer < root + root->extent; layer++)
        suits = pw_pattern_class(layer->pattern) == &pw_gaussian_pattern && is_plain(layer);
    return suits;
}

PW_WIDE static void lower_exponents(const PwFigure *restrict figure, double log_scale,
                                    const double *restrict x, double y, double *restrict exponents,
                                    int count) {
#ifndef __clang__ /* which warns that it cannot, when it optimises little */
#pragma omp simd
#endif
    for (int i = 0; i < count; i++) {
        double u, v;
        pw_figure_locate(figure, x[i], y, &u, &v);
        const double exponent = pw_gaussian_exponent(figure, u, v) - log_scale;
        exponents[i] = exponent < exponents[i] ? exponent : exponents[i];
    }
}

/* exp(x) = 2^k exp(r), for the whole k that leaves |r| at most ln(2) / 2, where ten terms of the
 * series are right to 4e-13. |x| must be under 700. */
static inline double near_exp(double x) {
    /* Adding this rounds to a whole number, which lands in the lowest bits. */
    const double rounder = 0x1.8p52, shifted = x * (1 / G_LN2) + rounder;
    const double r = x - (shifted - rounder) * G_LN2, r2 = r * r, r4 = r2 * r2;
    const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
    const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    const double high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800);
    double result = low + r4 * (middle + r4 * high);
    uint64_t bits, k;
    memcpy(&bits, &result, sizeof bits);
    memcpy(&k, &shifted, sizeof k);
    bits += k << 52;
    memcpy(&result, &bits, sizeof result);
    return result;
}

/* Gives NaN where the rounding is in doubt, and returns whether it is anywhere. */
PW_WIDE static int exponentiate(const double *restrict exponents, float *restrict out, int count) {
    int in_doubt = 0;
#ifndef __clang__
#pragma omp simd reduction(| : in_doubt)
#endif
    for (int i = 0; i < count; i++) {
        const double value = near_exp(-exponents[i]);
        const float least = pw_flush((float)(value * (1 - DOUBT)));
        const float most = pw_flush((float)(value * (1 + DOUBT)));
        in_doubt |= least == most ? 0 : -1;
        out[i] = least == most ? least : NAN;
    }
    return in_doubt;
}

/* The columns of a row whose exponents have been set, from the part's left. */
typedef struct {
    int first, end;
} Span;

/* Widens a span to hold those columns, and makes the new ones faint. */
static void widen(Span *span, int first, int end, double *exponents) {
    if (span->first == span->end)
        *span = (Span){first, first};
    for (; span->first > first; span->first--)
        exponents[span->first - 1] = FAINT;
    for (; span->end < end; span->end++)
        exponents[span->end] = FAINT;
}

static void add_gaussian(const PwLayer *layer, double scale, const PwCanvas *canvas, PwRect part,
                         Span *spans, double *exponents) {
    const PwReach reach = pw_reach_of(layer);
    const double log_scale = log(scale * layer->scale);
    int top = part.row, bottom = part.row + part.rows;
    pw_clip_axis(canvas->y, canvas->rows, layer->figure.y, reach.height, &top, &bottom);
    for (int row = top; row < bottom; row++) {
        int first = part.col, end = part.col + part.cols;
        pw_clip_row(&reach, &layer->figure, canvas, row, &first, &end);
        if (first >= end)
            continue;
        double *own = exponents + pw_rect_index(part, row, part.col);
        widen(&spans[row - part.row], first - part.col, end - part.col, own);
        lower_exponents(&layer->figure, log_scale, canvas->x + first, canvas->y[row],
                        own + (first - part.col), end - first);
    }
}

bool pw_gaussian_max_render(const PwLayer *root, const PwCanvas *canvas, PwRect part, float *out,
                            PwRenderPart exact) {
    g_autofree Span *spans = g_try_new0(Span, part.rows);
    g_autofree double *exponents = g_try_new(double, pw_rect_cells(part));
    if (!spans || !exponents)
        return false;
    for (const PwLayer *layer = root + 1; layer < root + root->extent; layer++)
        add_gaussian(layer, root->scale, canvas, part, spans, exponents);
    memset(out, 0, pw_rect_cells(part) * sizeof *out);
    for (int row = 0; row < part.rows; row++, out += part.cols) {
        const Span span = spans[row];
        const double *own = exponents + (size_t)row * (size_t)part.cols;
        if (!exponentiate(own + span.first, out + span.first, span.end - span.first))
            continue;
        for (int col = span.first; col < span.end; col++)
            if (isnan(out[col]) &&
                !exact(root, canvas, (PwRect){part.row + row, part.col + col, 1, 1}, out + col))
                return false;
    }
    return true;
}
