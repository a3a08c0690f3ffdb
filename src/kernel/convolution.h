/* Where all units have the same weights, the response is a convolution. Its vector lanes are 16
 * neighbouring units of a row, so one weight is multiplied by 16 neighbouring source cells. Silent
 * cells add 0 to a sum, so the bits are the same as from tiles.
 *
 * Each thread copies the source for itself. Reading one copy that another core has just written
 * costs more than copying it. */
#ifndef PW_KERNEL_CONVOLUTION_H
#define PW_KERNEL_CONVOLUTION_H

#include "kernel/activity.h"
#include "kernel/layout.h"
#include "kernel/work_stealing.h"

/* A kernel takes `chains` rows of units at a time. The rows of the source that they read are its
 * "rows" here, and count from the top. A "step" is one column of the field in one of those rows:
 * one load of the source, which serves every chain. Steps are in raster order. */
typedef struct {
    int half, chains;
    int *reach;      /* for each row: the columns on either side of the centre that have steps */
    int *first_step; /* for each row, and one more */
    float *weights;  /* [step][chain] */
    /* Only if it is narrow: for each step, its place in `copies` from that of row 0, column 0. */
    ptrdiff_t *offsets;

    /* For each thread, in a part of `room` floats: the source's rows, less the silent ones unless
     * it is dense, with `margin` zeros on either side of each. The first row's own cells start at
     * `margin`, and the next row's `stride` later. */
    float *copies;
    size_t margin, stride, room;
    int threads;
} PwConvolution;

/* Going along the whole of a narrow field's rows is quicker than finding which part of each meets
 * an active cell. */
static inline bool pw_convolution_is_narrow(const PwConvolution *convolution) {
    enum { NARROW_HALF = 9 };
    return convolution->half <= NARROW_HALF;
}

/* `field` is [2 half + 1] squared. */
PwConvolution *pw_convolution_new(const float *field, const PwFootprint *footprint, int chains,
                                  GError **error);
void pw_convolution_free(PwConvolution *convolution);

/* Makes room for that many threads to take sources with this window. False if there is no memory.
 */
bool pw_convolution_fit(PwConvolution *convolution, PwRect window, int threads);

static inline float *pw_convolution_copy(const PwConvolution *convolution, uint32_t thread) {
    return convolution->copies + thread * convolution->room;
}

/* Copies a source for one thread. */
void pw_convolution_take(const PwConvolution *convolution, const PwActivity *source,
                         const PwWorkQueue *queue);

#endif
