/* An activity matrix as projections read it: the part that one rank needs, with an index of the
 * cells that are not silent. */
#ifndef PW_KERNEL_ACTIVITY_H
#define PW_KERNEL_ACTIVITY_H

#include "core/region.h"

/* Vector loops may read this many elements past the end of `dense`, `cols` and `values`. */
#define PW_OVERRUN 64

typedef struct {
    uint64_t bits;   /* one for each of 64 cells, set if it is not 0 */
    uint32_t before; /* how many such cells precede these, in raster order */
} PwIndexWord;

typedef struct {
    PwRect window; /* in the source sheet's cells */
    float *dense;  /* row-major over the window; every value finite and flushed */

    bool indexed;       /* whether the rest describes `dense` */
    bool incomplete;    /* other ranks' cells are still on their way */
    int words;          /* for each row, with room for one cell past its end */
    PwIndexWord *index; /* and the start of one more row */
    uint32_t count;
    int32_t *cols; /* of the cells that are not 0, in raster order, counted on the sheet */
    float *values;
    bool negative; /* whether any is */

    int users; /* for whoever pools these */
} PwActivity;

/* All silent, and indexed. */
PwActivity *pw_activity_new(PwRect window, GError **error);
void pw_activity_free(PwActivity *activity);

static inline const PwIndexWord *pw_activity_row(const PwActivity *activity, int row) {
    return activity->index + (ptrdiff_t)(row - activity->window.row) * activity->words;
}

/* How many listed cells lie above a row, which may be one past the window's last. */
static inline uint32_t pw_activity_before(const PwActivity *activity, int row) {
    return pw_activity_row(activity, row)->before;
}

/* The place in `cols` and `values` of a row's first listed cell at or after `offset`, which counts
 * from the window's left and may be one past its right. */
static inline uint32_t pw_activity_place(const PwIndexWord *row, int offset) {
    const PwIndexWord *word = row + ((unsigned)offset >> 6);
    uint64_t earlier = word->bits & ((UINT64_C(1) << (offset & 63)) - 1);
    return word->before + (uint32_t)__builtin_popcountll(earlier);
}

/* Builds the index, given a function for the bits of 64 consecutive values. Each kernel has its
 * own, which the compiler inlines here. */
static inline __attribute__((always_inline)) void
pw_activity_index_with(PwActivity *activity, uint64_t (*nonzero)(const float *values)) {
    const PwRect window = activity->window;
    int32_t *restrict cols = activity->cols;
    float *restrict values = activity->values;
    PwIndexWord *word = activity->index;
    uint32_t count = 0;
    for (int row = 0; row < window.rows; row++) {
        const float *dense = activity->dense + (ptrdiff_t)row * window.cols;
        for (int start = 0; start <= window.cols; start += 64, word++) {
            uint64_t bits = nonzero(dense + start);
            if (window.cols - start < 64)
                bits &= (UINT64_C(1) << (window.cols - start)) - 1;
            *word = (PwIndexWord){bits, count};
            for (; bits; bits &= bits - 1, count++) {
                int offset = start + __builtin_ctzll(bits);
                cols[count] = window.col + offset;
                values[count] = dense[offset];
            }
        }
    }
    *word = (PwIndexWord){0, count};
    int negative = 0;
    for (uint32_t i = 0; i < count; i++)
        negative |= values[i] < 0;
    activity->count = count;
    activity->negative = negative;
    activity->indexed = true;
}

#endif
