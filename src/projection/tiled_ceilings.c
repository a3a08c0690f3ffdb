/* Upper bounds on a response, without reading a weight. It has risen by at most the unit's largest
 * weight times the sum of all the rises around its field. */
#include "projection/tiled.h"

#include "core/threads.h"

typedef struct {
    const PwTiledProjection *tiled;
    const PwActivity *before, *after;
    float strength;
    float *ceilings;
} Raising;

/* In source cells. Tiles side by side read the same rows, and share one sum down them. */
enum { BAND_COLS = 2048, STEP = 16 };

typedef struct {
    PwRect cells;                      /* those that have been summed */
    float rises[BAND_COLS + 2 * STEP]; /* for each of their columns */
} Band;

/* Widens the band by STEP columns, of which any past the window's edge mean nothing. */
static inline void widen(const Raising *raising, Band *band) {
    const PwRect window = raising->after->window;
    size_t cell = pw_rect_index(window, band->cells.row, band->cells.col + band->cells.cols);
    const float *before = raising->before->dense, *after = raising->after->dense;
    float sums[STEP] = {0};
    for (int row = 0; row < band->cells.rows; row++, cell += (size_t)window.cols)
#pragma omp simd
        for (size_t i = 0; i < STEP; i++) {
            const float rise = after[cell + i] - before[cell + i];
            sums[i] += rise > 0 ? rise : 0;
        }
    memcpy(band->rises + band->cells.cols, sums, sizeof sums);
    band->cells.cols += STEP;
}

/* The sum of the rises in the box around a tile's fields. */
static inline float total_rise(const Raising *raising, const PwTile *tile, Band *band) {
    const int rows = tile->outline->rows, end = tile->origin.col + tile->outline->cols;
    PwRect *cells = &band->cells;
    float total = 0;
    for (int col = tile->origin.col; rows && col < end; col += STEP) {
        if (cells->row != tile->origin.row || cells->rows != rows || col < cells->col ||
            col > cells->col + cells->cols || col >= cells->col + BAND_COLS)
            *cells = (PwRect){tile->origin.row, col, rows, 0};
        const int count = MIN(STEP, end - col);
        if (col + count > cells->col + cells->cols)
            widen(raising, band);
        const float *rises = band->rises + (col - cells->col);
        float part[STEP];
#pragma omp simd
        for (int i = 0; i < STEP; i++) {
            const float rise = rises[i];
            part[i] = i < count ? rise : 0;
        }
        float four[4];
#pragma omp simd
        for (int i = 0; i < 4; i++)
            four[i] = (part[i] + part[i + 8]) + (part[i + 4] + part[i + 12]);
        total += (four[0] + four[2]) + (four[1] + four[3]);
    }
    return total;
}

static inline void raise_row(float *restrict ceilings, const float *scale, const float *peak,
                             float gain, float flushed, float margin, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++)
        ceilings[i] = margin * (ceilings[i] + gain * (scale[i] * peak[i])) + flushed;
}

PW_WIDE static void raise_tiles(const Raising *raising, size_t first, size_t end) {
    const PwLayout *layout = raising->tiled->storage->layout;
    const PwUnitValues values = raising->tiled->values;
    const PwRect window = raising->after->window;
    /* A chain of n terms of one sign is off by at most n parts in 2^24. Three count here: the old
     * response, the new one and the sum of the rises. */
    const float margin =
        expf(0x1p-24f * (2 * (float)layout->most_lines + (float)(window.rows + window.cols + 64)));
    Band band;
    band.cells = (PwRect){0};
    for (const PwTile *tile = layout->tiles + first; tile < layout->tiles + end; tile++) {
        const float rise = total_rise(raising, tile, &band), gain = raising->strength * rise;
        /* Rounding keeps order, so a sum cannot rise unless a source has. */
        if (rise == 0)
            continue;
        /* The old response may have been stored as 0. */
        const float flushed = copysignf(4 * PW_TINY, gain);
        size_t unit = tile->place.unit;
        for (int row = 0; row < tile->place.rows; row++, unit += (size_t)tile->place.stride)
            if (tile->place.cols == PW_TILE_SIDE)
                raise_row(raising->ceilings + unit, values.scale + unit, values.peak + unit, gain,
                          flushed, margin, PW_TILE_SIDE);
            else
                raise_row(raising->ceilings + unit, values.scale + unit, values.peak + unit, gain,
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
