/* Upper bounds on a response, without reading a weight. If no source in a unit's field has risen by
 * more than d, its response has risen by at most d times the sum of its weights. */
#include "projection/tiled.h"

#include "core/threads.h"

typedef struct {
    const PwTiledProjection *tiled;
    const PwActivity *before, *after;
    float strength;
    float *ceilings;
} Raising;

/* In source cells. Tiles side by side read the same rows, and share one search down them. */
enum { BAND_COLS = 2048 };

typedef struct {
    PwRect cells;
    /* The largest in each column, or 0. These are the bits of floats, which have the same order as
     * the floats do unless both are negative, and whose maximum vectorises. */
    int32_t rises[BAND_COLS];
} Band;

PW_WIDE static void search_band(const Raising *raising, Band *band) {
    const PwRect cells = band->cells, window = raising->after->window;
    int32_t *restrict rises = band->rises;
    memset(rises, 0, (size_t)cells.cols * sizeof *rises);
    for (int row = cells.row; row < cells.row + cells.rows; row++) {
        const size_t first = pw_rect_index(window, row, cells.col);
        const float *before = raising->before->dense + first;
        const float *after = raising->after->dense + first;
#pragma omp simd
        for (int col = 0; col < cells.cols; col++) {
            const float rise = after[col] - before[col];
            int32_t bits;
            memcpy(&bits, &rise, sizeof bits);
            rises[col] = MAX(bits, rises[col]);
        }
    }
}

/* The last vector overlaps the one before it. */
static inline int32_t largest_of(const int32_t *values, int count) {
    enum { WIDTH = 8 };
    int32_t most[WIDTH] = {0}, largest = 0;
    for (int done = 0; count >= WIDTH && done < count; done += WIDTH) {
        const int32_t *some = values + MIN(done, count - WIDTH);
#pragma omp simd
        for (int i = 0; i < WIDTH; i++)
            most[i] = MAX(most[i], some[i]);
    }
    for (int i = 0; i < WIDTH; i++)
        largest = MAX(largest, most[i]);
    for (int i = 0; count < WIDTH && i < count; i++)
        largest = MAX(largest, values[i]);
    return largest;
}

static inline float largest_rise(const Raising *raising, const PwTile *tile, Band *band) {
    const PwRect window = raising->after->window;
    const int rows = tile->outline->rows, end = tile->origin.col + tile->outline->cols;
    int32_t largest = 0;
    for (int col = tile->origin.col; rows && col < end;) {
        PwRect *cells = &band->cells;
        if (cells->row != tile->origin.row || cells->rows != rows || col < cells->col ||
            col >= cells->col + cells->cols) {
            *cells = (PwRect){tile->origin.row, col, rows,
                              MIN(BAND_COLS, window.col + window.cols - col)};
            search_band(raising, band);
        }
        const int stop = MIN(end, cells->col + cells->cols);
        const int32_t bits = largest_of(band->rises + (col - cells->col), stop - col);
        largest = MAX(largest, bits);
        col = stop;
    }
    float rise;
    memcpy(&rise, &largest, sizeof rise);
    return rise;
}

static inline void raise_row(float *restrict ceilings, const float *scale, const double *sum,
                             float gain, float flushed, float margin, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++)
        ceilings[i] = margin * (ceilings[i] + gain * (scale[i] * (float)sum[i])) + flushed;
}

PW_WIDE static void raise_tiles(const Raising *raising, size_t first, size_t end) {
    const PwLayout *layout = raising->tiled->storage->layout;
    const PwUnitValues values = raising->tiled->values;
    /* A chain of n terms of one sign is off by at most n parts in 2^24. Three count here: the old
     * response, the new one and the sum of the weights. */
    const float margin = expf(0x1p-22f * (float)(layout->most_lines + 16));
    Band band;
    band.cells = (PwRect){0};
    for (const PwTile *tile = layout->tiles + first; tile < layout->tiles + end; tile++) {
        const float rise = largest_rise(raising, tile, &band), gain = raising->strength * rise;
        /* Rounding keeps order, so a sum cannot rise unless a source has. */
        if (rise == 0)
            continue;
        /* The old response may have been stored as 0. */
        const float flushed = copysignf(4 * PW_TINY, gain);
        size_t unit = tile->place.unit;
        for (int row = 0; row < tile->place.rows; row++, unit += (size_t)tile->place.stride)
            if (tile->place.cols == PW_TILE_SIDE)
                raise_row(raising->ceilings + unit, values.scale + unit, values.sum + unit, gain,
                          flushed, margin, PW_TILE_SIDE);
            else
                raise_row(raising->ceilings + unit, values.scale + unit, values.sum + unit, gain,
                          flushed, margin, tile->place.cols);
    }
}

static uint64_t raise_on_thread(const void *data, uint32_t thread, uint32_t threads) {
    const Raising *raising = data;
    const uint32_t count = raising->tiled->storage->layout->n_tiles;
    raise_tiles(raising, pw_part_start(count, thread, threads),
                pw_part_start(count, thread + 1, threads));
    return 0;
}

void pw_tiled_raise_ceilings(const PwProjection *base, const PwActivity *before,
                             const PwActivity *after, float strength, float *ceilings) {
    const PwTiledProjection *tiled = (const PwTiledProjection *)base;
    pw_run_on_threads(pw_light_threads(tiled->count, tiled->plan.backend->threads), raise_on_thread,
                      &(Raising){tiled, before, after, strength, ceilings});
}
