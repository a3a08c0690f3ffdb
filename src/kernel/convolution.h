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

typedef struct {
    int half;
    /* The field column by column, each with PW_PATCH_ROWS - 1 zeros before it and after. */
    float *columns;
    /* For each source row that a patch reads, from its top: the largest of the footprint's reaches
     * that meet that row. */
    int *reach;
    /* For each thread, in a part of `room` floats: the source's rows, less the silent ones unless
     * it is dense, with PW_LANES zeros on either side of each. The first row's own cells start at
     * PW_LANES, and the next row's `stride` later. */
    float *rows;
    size_t stride, room;
    int threads;
} PwConvolution;

static inline size_t pw_convolution_height(const PwConvolution *convolution) {
    return 2 * ((size_t)convolution->half + PW_PATCH_ROWS) - 1;
}

/* `field` is [2 half + 1] squared. */
PwConvolution *pw_convolution_new(const float *field, const PwFootprint *footprint, GError **error);
void pw_convolution_free(PwConvolution *convolution);

/* Makes room for that many threads to take sources with this window. False if there is no memory.
 */
bool pw_convolution_fit(PwConvolution *convolution, PwRect window, int threads);

static inline float *pw_convolution_rows(const PwConvolution *convolution, uint32_t thread) {
    return convolution->rows + thread * convolution->room;
}

/* Copies a source into one thread's rows. */
void pw_convolution_take(const PwConvolution *convolution, const PwActivity *source,
                         const PwWorkQueue *queue);

#endif
