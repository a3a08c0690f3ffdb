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

    bool indexed;       /* whether `index`, `count` and `negative` describe `dense` */
    bool incomplete;    /* other ranks' cells are still on their way */
    int words;          /* for each row, with room for one cell past its end */
    PwIndexWord *index; /* and the start of one more row */
    uint32_t count;     /* of the cells that are not 0 */
    bool negative;      /* whether any is */

    /* Those cells, in raster order. A dense source is summed or convolved without these. */
    bool listed;
    int32_t *cols; /* counted on the sheet */
    float *values;

    /* All the cells that `dense` is an array over: the window, and then any outlying ones. Those
     * are what periodic fields read on the far side of the sheet, and are not in the index. */
    PwRegion cells;

    int users; /* for whoever pools these */
} PwActivity;

/* All silent, indexed and listed. */
PwActivity *pw_activity_new(PwRect window, GError **error);
/* The same, with those of the `held` cells that are outside the window as outlying ones. */
PwActivity *pw_activity_new_holding(PwRect window, const PwRegion *held, GError **error);
void pw_activity_free(PwActivity *activity);

/* Copy the common cells from an array over `cells` into `dense`, or the other way. */
void pw_activity_put(PwActivity *activity, const PwRegion *cells, const float *values);
void pw_activity_get(const PwActivity *activity, const PwRegion *cells, float *values);

/* Whether so many cells are active that it is quicker to go through all than to list those. */
static inline bool pw_activity_is_dense(const PwActivity *activity) {
    return 10 * (size_t)activity->count >= 7 * pw_rect_cells(activity->window);
}

/* Where in `dense` a cell lies, which must be one of its own. */
static inline size_t pw_activity_cell(const PwActivity *activity, int row, int col) {
    const PwRect *rect = activity->cells.rects;
    size_t before = 0;
    while (row < rect->row || row >= rect->row + rect->rows || col < rect->col ||
           col >= rect->col + rect->cols)
        before += pw_rect_cells(*rect++);
    return before + pw_rect_index(*rect, row, col);
}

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

#endif
