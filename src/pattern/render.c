/* From an evaluated pattern to cells. Every choice of method depends on the evaluated pattern and
 * the whole canvas, and never on the part that is asked for. */
#include "pattern/classes.h"
#include "pattern/copies.h"
#include "pattern/formula.h"
#include "pattern/gaussian_max.h"
#include "pattern/part.h"
#include "pattern/reach.h"

#include <string.h>

/* A block of a canvas, and its values, row-major. */
typedef struct {
    const PwCanvas *canvas;
    PwRect part;
    double *values;
    GError **error; /* is left alone when memory runs out */
} Block;

static bool render_layer(const PwLayer *layer, const Block *block);

static double *row_of(const Block *block, int row) {
    return block->values + pw_rect_index(block->part, row, block->part.col);
}

static double sample(const PwLayer *layer, double x, double y) {
    double u, v;
    pw_figure_locate(&layer->figure, x, y, &u, &v);
    return pw_pattern_class(layer->pattern)->value(&layer->figure, u, v);
}

/* ---- The function f ---- */

static bool fill_separable(const PwLayer *layer, const Block *block) {
    const PwFigure *figure = &layer->figure;
    const PwPatternClass *type = pw_pattern_class(layer->pattern);
    PwRect part = block->part;
    g_autofree double *along = g_try_new(double, part.cols);
    if (!along)
        return false;
    for (int j = 0; j < part.cols; j++)
        along[j] = type->value(figure, block->canvas->x[part.col + j] - figure->x, 0);
    for (int row = part.row; row < part.row + part.rows; row++) {
        double across = type->value(figure, 0, block->canvas->y[row] - figure->y);
        double *f = row_of(block, row);
        for (int j = 0; j < part.cols; j++)
            f[j] = along[j] * across;
    }
    return true;
}

/* Calls `value` for each cell in reach, and folds `scale` times the result into the block. */
static void fold_in_reach(const PwLayer *layer, double scale, bool larger, const Block *block) {
    const PwCanvas *canvas = block->canvas;
    PwRect part = block->part;
    PwReach reach = pw_reach_of(layer);
    int top = part.row, bottom = part.row + part.rows;
    pw_clip_axis(canvas->y, canvas->rows, layer->figure.y, reach.height, &top, &bottom);
    for (int row = top; row < bottom; row++) {
        int first = part.col, end = part.col + part.cols;
        pw_clip_row(&reach, &layer->figure, canvas, row, &first, &end);
        double *cell = row_of(block, row) + (first - part.col);
        for (int col = first; col < end; col++, cell++) {
            double value = scale * sample(layer, canvas->x[col], canvas->y[row]);
            *cell = larger ? MAX(*cell, value) : *cell + value;
        }
    }
}

static void fill_sampled(const PwLayer *layer, const Block *block) {
    const PwCanvas *canvas = block->canvas;
    PwRect part = block->part;
    double *f = block->values;
    for (int row = part.row; row < part.row + part.rows; row++)
        for (int col = part.col; col < part.col + part.cols; col++)
            *f++ = sample(layer, canvas->x[col], canvas->y[row]);
}

static void clear(const Block *block) {
    memset(block->values, 0, pw_rect_cells(block->part) * sizeof(double));
}

static void multiply_by_noise(const PwFigure *figure, const Block *block) {
    enum { BATCH = 1000 };
    PwRect part = block->part, whole = {0, 0, block->canvas->rows, block->canvas->cols};
    PwRandomKey key = pw_nth_key(pw_figure_key(figure, figure->drawn), block->canvas->unit);
    /* Whole rows are one run of the stream. */
    int rows_in_run = part.cols == whole.cols ? part.rows : 1;
    size_t run = (size_t)rows_in_run * (size_t)part.cols;
    for (int row = part.row; row < part.row + part.rows; row += rows_in_run)
        for (size_t done = 0; done < run; done += BATCH) {
            float noise[BATCH];
            size_t count = MIN(BATCH, run - done);
            pw_random_fill(key, pw_rect_index(whole, row, part.col) + done, count, noise);
            double *f = row_of(block, row) + done;
            for (size_t i = 0; i < count; i++)
                f[i] *= noise[i];
        }
}

static bool fill_figure(const PwLayer *layer, const Block *block) {
    const PwPatternClass *type = pw_pattern_class(layer->pattern);
    if (layer->pattern->formula)
        return pw_formula_pattern_fill(layer, block->canvas, block->part, block->values,
                                       block->error);
    if (type->fill) {
        const PwCanvas *canvas = block->canvas;
        PwRect part = block->part;
        PwCells cells = {canvas->x, canvas->y, canvas->rows, canvas->cols, canvas->density,
                         part.row,  part.col,  part.rows,    part.cols};
        if (!type->fill(&layer->figure, &cells, block->values))
            return false;
    } else if (type->separable && layer->figure.orientation == 0) {
        if (!fill_separable(layer, block))
            return false;
    } else if (type->reach) {
        clear(block);
        fold_in_reach(layer, 1, false, block);
    } else {
        fill_sampled(layer, block);
    }
    if (type->noisy)
        multiply_by_noise(&layer->figure, block);
    return true;
}

/* ---- Composites ---- */

static void fold_block(PwFold fold, double *restrict into, const double *restrict part,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        switch (fold) {
        case PW_FOLD_MAX:
            into[i] = MAX(into[i], part[i]);
            break;
        case PW_FOLD_MIN:
            into[i] = MIN(into[i], part[i]);
            break;
        case PW_FOLD_ADD:
            into[i] += part[i];
            break;
        case PW_FOLD_SUBTRACT:
            into[i] -= part[i];
            break;
        case PW_FOLD_MULTIPLY:
            into[i] *= part[i];
            break;
        }
}

static bool fill_composite(const PwLayer *layer, const Block *block) {
    const PwLayer *first = layer + 1, *end = layer + layer->extent;
    if (first == end) {
        clear(block);
        return true;
    }
    if (!render_layer(first, block))
        return false;
    PwFold fold = layer->pattern->fold;
    size_t cells = pw_rect_cells(block->part);
    g_autofree double *scratch = NULL;
    /* A part that is 0 nearly everywhere changes little, unless `max` meets negative values. */
    bool zero_is_neutral = fold == PW_FOLD_ADD || fold == PW_FOLD_SUBTRACT;
    for (const PwLayer *last = first, *part = first + first->extent; part < end;
         last = part, part += part->extent) {
        zero_is_neutral |= fold == PW_FOLD_MAX && pw_layer_is_local(last) && last->scale >= 0;
        if (zero_is_neutral && pw_layer_is_local(part)) {
            fold_in_reach(part, fold == PW_FOLD_SUBTRACT ? -part->scale : part->scale,
                          fold == PW_FOLD_MAX, block);
            continue;
        }
        if (!scratch && !(scratch = g_try_new0(double, cells)))
            return false;
        if (!render_layer(part, &(Block){block->canvas, block->part, scratch, block->error}))
            return false;
        fold_block(fold, block->values, scratch, cells);
    }
    return true;
}

/* ---- Scale, offset and normalisation ---- */

static bool render_unnormalised(const PwLayer *layer, const Block *block) {
    if (!(layer->pattern->parts ? fill_composite(layer, block) : fill_figure(layer, block)))
        return false;
    double scale = layer->scale, offset = layer->offset;
    if (scale != 1 || offset != 0)
        for (size_t i = 0, cells = pw_rect_cells(block->part); i < cells; i++)
            block->values[i] = offset + scale * block->values[i];
    return true;
}

/* A norm's bits depend on the order of its sum, which is that of the canvas's cells. */
static double add_powers(int power, double sum, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        sum += power == 1 ? fabs(values[i]) : values[i] * values[i];
    return sum;
}

static void divide(const Block *block, double norm) {
    for (size_t i = 0, cells = pw_rect_cells(block->part); norm > 0 && i < cells; i++)
        block->values[i] /= norm;
}

static void normalise(int power, const Block *whole) {
    const uint8_t *shape = whole->canvas->shape;
    const size_t cells = pw_rect_cells(whole->part);
    for (size_t i = 0; shape && i < cells; i++)
        whole->values[i] = shape[i] ? whole->values[i] : 0;
    const double sum = add_powers(power, 0, whole->values, cells);
    divide(whole, power == 1 ? sum : sqrt(sum));
}

static bool render_layer(const PwLayer *layer, const Block *block) {
    if (!layer->pattern->norm || !isnan(layer->norm)) {
        if (!render_unnormalised(layer, block))
            return false;
        divide(block, layer->norm);
        return true;
    }
    PwRect all = {0, 0, block->canvas->rows, block->canvas->cols};
    g_autofree double *values = g_try_new0(double, pw_rect_cells(all));
    Block whole = {block->canvas, all, values, block->error};
    if (!values || !render_unnormalised(layer, &whole))
        return false;
    normalise(layer->pattern->norm, &whole);
    pw_rect_copy(block->part, block->values, all, values, sizeof *values);
    return true;
}

/* The cells outside which a layer is exactly 0. */
static PwRect support_of(const PwLayer *layer, const PwCanvas *canvas) {
    int top = 0, bottom = canvas->rows, left = 0, right = canvas->cols;
    if (pw_pattern_class(layer->pattern) == &pw_gaussian_pattern && layer->offset == 0) {
        const double radius = pw_layer_radius(layer);
        pw_clip_axis(canvas->y, canvas->rows, layer->figure.y, radius, &top, &bottom);
        pw_clip_axis(canvas->x, canvas->cols, layer->figure.x, radius, &left, &right);
    }
    return (PwRect){top, left, bottom - top, right - left};
}

/* Threads draw a band each, and the bands are then added in order. NaN on failure. */
static double find_norm(const PwLayer *layer, const PwCanvas *canvas, int threads) {
    enum { BAND_CELLS = 1 << 14 };
    const PwRect box = support_of(layer, canvas);
    if (!pw_rect_cells(box))
        return 0;
    const int height = MAX(1, BAND_CELLS / box.cols), power = layer->pattern->norm;
    double sum = 0;
#pragma omp parallel for ordered schedule(static, 1) num_threads(box.rows > height ? threads : 1)
    for (int row = 0; row < box.rows; row += height) {
        const PwRect band = {box.row + row, box.col, MIN(height, box.rows - row), box.cols};
        g_autofree double *values = g_try_new0(double, pw_rect_cells(band));
        const bool drawn =
            values && render_unnormalised(layer, &(Block){canvas, band, values, NULL});
#pragma omp ordered
        sum = drawn ? add_powers(power, sum, values, pw_rect_cells(band)) : NAN;
    }
    return power == 1 ? sum : sqrt(sum);
}

void pw_evaluated_pattern_find_norms(PwEvaluatedPattern *evaluated, const PwCanvas *canvas,
                                     int threads) {
    /* Backwards, so that a composite finds its parts' norms ready. */
    for (guint i = evaluated->layers->len; i-- > 0;) {
        PwLayer *layer = &g_array_index(evaluated->layers, PwLayer, i);
        if (layer->pattern->norm)
            layer->norm = find_norm(layer, canvas, threads);
    }
}

static void store_row(const double *restrict values, const uint8_t *restrict shape,
                      float *restrict out, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = pw_flush((float)values[i]);
    if (shape)
        for (size_t i = 0; i < count; i++)
            out[i] = shape[i] ? out[i] : 0.0f;
}

static bool render_part(const PwLayer *root, const PwCanvas *canvas, PwRect part, float *out) {
    g_autofree double *values = g_try_new0(double, pw_rect_cells(part));
    Block block = {canvas, part, values, NULL};
    if (!values || !render_layer(root, &block))
        return false;
    PwRect whole = {0, 0, canvas->rows, canvas->cols};
    int rows_in_run = part.cols == whole.cols ? part.rows : 1;
    for (int row = part.row; row < part.row + part.rows; row += rows_in_run)
        store_row(row_of(&block, row),
                  canvas->shape ? canvas->shape + pw_rect_index(whole, row, part.col) : NULL,
                  out + pw_rect_index(part, row, part.col),
                  (size_t)rows_in_run * (size_t)part.cols);
    return true;
}

bool pw_evaluated_pattern_render(const PwEvaluatedPattern *evaluated, const PwCanvas *canvas,
                                 PwRect part, float *out) {
    const PwLayer *root = &g_array_index(evaluated->layers, PwLayer, 0);
    if (!pw_rect_cells(part))
        return true;
    if (!pw_gaussian_max_suits(root) || canvas->shape)
        return render_part(root, canvas, part, out);
    return pw_gaussian_max_render(root, canvas, part, out, render_part);
}

bool pw_evaluated_pattern_check(const PwEvaluatedPattern *evaluated, const PwCanvas *canvas,
                                PwRect part, GError **error) {
    g_autofree double *values = g_try_new0(double, pw_rect_cells(part));
    GError *failure = NULL;
    Block block = {canvas, part, values, &failure};
    if (values && render_layer(&g_array_index(evaluated->layers, PwLayer, 0), &block))
        return true;
    if (!failure)
        return pw_fail(error, "out of memory while drawing a pattern");
    g_propagate_error(error, failure);
    return false;
}
