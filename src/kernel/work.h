/* The work that is asked of stored weights. reference.c defines its arithmetic. */
#ifndef PW_KERNEL_WORK_H
#define PW_KERNEL_WORK_H

#include "core/random.h"
#include "kernel/activity.h"
#include "kernel/layout.h"

#include <string.h>

/* Every array is over the layout's units. A unit's effective weights are its stored ones times
 * its scale. */
typedef struct {
    PwActivity *source; /* indexed; the storage lists it if it needs to */
    const float *scale;
    /* A dot product gives strength * (scale * sum); a distance gives itself, unflushed. */
    bool distance;
    float strength;
    /* NULL for all. A unit that is not wanted gets its response if that comes free; otherwise it
     * gets 0, or with `keep` is left as it is. */
    const uint8_t *wanted;
    bool keep;
    float *out;
    /* NULL, or a second source with the same window, for the host's dot product without `keep`. */
    PwActivity *next;
    float *next_out;
} PwResponseWork;

/* One tile's learning. No lane is in both sets, and with neither there is nothing to do. */
typedef struct {
    /* w = fma(input, x, w), where x is not 0. The result is by how much the sum of |w| grew. */
    uint16_t added;
    /* w = fma(input, x, fma(keep, w, constant)). The result is the new sum of |w|, or of w^2. */
    uint16_t rewritten;
    bool keep_zeros; /* a weight of 0 stays 0; only the host's kernels do this */
    float input[PW_LANES], keep[PW_LANES], constant[PW_LANES];
    double result[PW_LANES];
    float peak[PW_LANES]; /* the largest weight just written, or 0; only on the host */
    uint64_t key; /* in half precision, for rounding each new w before it counts in the result */
} PwUpdate;

/* Each unit's own key for pw_half_at_random. */
static inline uint32_t pw_rounding_key(uint64_t key, const PwTile *tile, int lane) {
    const int row = tile->corner.row + lane / PW_TILE_SIDE,
              col = tile->corner.col + lane % PW_TILE_SIDE;
    return (uint32_t)pw_random_mix(key, (uint64_t)row << 32 | (uint64_t)col);
}

/* Those of the lanes that change; the others are left as they are. */
static inline void pw_rounding_keys(uint64_t key, const PwTile *tile, unsigned lanes,
                                    uint32_t keys[PW_LANES]) {
    for (; lanes; lanes &= lanes - 1)
        keys[__builtin_ctz(lanes)] = pw_rounding_key(key, tile, __builtin_ctz(lanes));
}

typedef struct {
    PwActivity *source;
    PwUpdate *updates; /* one for each tile */
    bool squares;
    /* No tile but these has anything to do. */
    const uint32_t *tiles;
    uint32_t n_tiles;
} PwLearningWork;

/* Whether any of these units has a non-zero element in `array`, whose elements have `size` bytes.
 */
static inline __attribute__((always_inline)) bool
pw_units_have_bits(PwUnitRect place, const void *array, size_t size, int side) {
    const uint8_t *row = (const uint8_t *)array + place.unit * size;
    const size_t stride = (size_t)place.stride * size, bytes = (size_t)side * size;
    uint64_t any = 0;
    if (place.cols == side && place.rows % PW_TILE_SIDE == 0) {
        /* The usual case, whose inner loops have constant counts. */
        for (int done = 0; done < place.rows; done += PW_TILE_SIDE)
            for (int i = 0; i < PW_TILE_SIDE; i++, row += stride)
                for (size_t at = 0; at < bytes; at += sizeof any) {
                    uint64_t word = 0;
                    memcpy(&word, row + at, MIN(bytes, sizeof word));
                    any |= word;
                }
        return any;
    }
    for (int i = 0; i < place.rows; i++, row += stride)
        for (size_t col = 0; col < (size_t)place.cols; col++) {
            uint32_t element = 0;
            memcpy(&element, row + col * size, size);
            any |= element;
        }
    return any;
}

static inline bool pw_units_are_wanted(PwUnitRect place, const uint8_t *wanted, int side) {
    return !wanted || pw_units_have_bits(place, wanted, 1, side);
}

/* A bit for each of a tile's units that is marked. Without marks, all are. */
static inline uint16_t pw_tile_marks(const PwTile *tile, const uint8_t *marks) {
    const PwUnitRect place = tile->place;
    unsigned lanes = 0;
    for (int row = 0; row < place.rows; row++) {
        const size_t unit = pw_lane_unit(tile, row * PW_TILE_SIDE);
        unsigned bits = 0;
        if (marks && place.cols == PW_TILE_SIDE) {
            /* Sets the top bit of each byte that is not 0, and gathers those four in a product. */
            uint32_t four;
            memcpy(&four, marks + unit, sizeof four);
            four = GUINT32_FROM_LE(four);
            bits = ((((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) & 0x80808080) * 0x00204081 >> 28;
        } else {
            for (int col = 0; col < place.cols; col++)
                bits |= (unsigned)(!marks || marks[unit + (size_t)col]) << col;
        }
        lanes |= bits << row * PW_TILE_SIDE;
    }
    return (uint16_t)lanes;
}

/* Most outputs are 0 already, and writing to them would evict them from other cores' caches. */
static inline void pw_units_clear(PwUnitRect place, float *out, int side) {
    if (!pw_units_have_bits(place, out, sizeof *out, side))
        return;
    out += place.unit;
    for (int row = 0; row < place.rows; row++, out += place.stride)
        memset(out, 0, (size_t)place.cols * sizeof *out);
}

/* Whether to compute a tile or a patch. If not, this zeroes its output unless `keep` is set. */
static inline bool pw_work_includes(const PwResponseWork *work, PwUnitRect place, int side) {
    if (pw_units_are_wanted(place, work->wanted, side))
        return true;
    if (!work->keep)
        pw_units_clear(place, work->out, side);
    return false;
}

/* Ahead of pw_work_write_output. */
static inline void pw_work_prefetch_output(const PwResponseWork *work, PwUnitRect place) {
    for (int row = 0; row < place.rows; row++, place.unit += (size_t)place.stride) {
        __builtin_prefetch(work->scale + place.unit);
        __builtin_prefetch(work->out + place.unit, 1);
    }
}

static inline void pw_emit_row(float *restrict out, const float *restrict scale,
                               const float *restrict sums, float strength, int count) {
#pragma omp simd
    for (int col = 0; col < count; col++)
        out[col] = pw_flush(strength * (scale[col] * sums[col]));
}

/* Writes out the [rows][side] finished chains of a dot product. */
static inline void pw_work_write_output(const PwResponseWork *work, PwUnitRect place,
                                        const float *sums, int side) {
    size_t unit = place.unit;
    for (int row = 0; row < place.rows; row++, unit += (size_t)place.stride, sums += side) {
        /* The first case, with its constant count, becomes a few vector instructions. */
        if (place.cols == side)
            pw_emit_row(work->out + unit, work->scale + unit, sums, work->strength, side);
        else
            pw_emit_row(work->out + unit, work->scale + unit, sums, work->strength, place.cols);
    }
}

/* The source's values under one of a tile's strips, which must not be empty. */
static inline const float *pw_strip_values(const PwTile *tile, int index,
                                           const PwActivity *source) {
    const PwStrip strip = tile->outline->strips[index];
    return source->dense + pw_rect_index(source->window, tile->origin.row + strip.row,
                                         tile->origin.col + strip.col);
}

/* The source's active cells under a strip, as places in its index. The line of the cell in column
 * c is `base + c` from the tile's first, in wrapping arithmetic. */
typedef struct {
    uint32_t first, end, base;
} PwActiveRun;

static inline PwActiveRun pw_strip_active(const PwTile *tile, int index, const PwActivity *source) {
    PwStrip strip = tile->outline->strips[index];
    const PwIndexWord *words = pw_activity_row(source, tile->origin.row + strip.row);
    int col = tile->origin.col + strip.col, offset = col - source->window.col;
    return (PwActiveRun){pw_activity_place(words, offset),
                         pw_activity_place(words, offset + strip.count),
                         strip.line - (uint32_t)col};
}

#endif
