#include "kernel/convolution.h"

#include <string.h>

static int count_rows(const PwConvolution *convolution) {
    return 2 * convolution->half + convolution->chains;
}

static void count_steps(PwConvolution *convolution, const PwFootprint *footprint) {
    for (int row = 0; row <= 2 * footprint->half; row++)
        for (int met = row; met < row + convolution->chains; met++)
            convolution->reach[met] = MAX(convolution->reach[met], footprint->reach[row]);
    for (int row = 0; row < count_rows(convolution); row++)
        convolution->first_step[row + 1] =
            convolution->first_step[row] + 2 * convolution->reach[row] + 1;
}

static void fill_weights(PwConvolution *convolution, const float *field) {
    const int half = convolution->half, side = 2 * half + 1;
    float *weight = convolution->weights;
    for (int row = 0; row < count_rows(convolution); row++)
        for (int col = half - convolution->reach[row]; col <= half + convolution->reach[row]; col++)
            for (int own = row; own > row - convolution->chains; own--)
                *weight++ = own >= 0 && own < side ? field[(ptrdiff_t)own * side + col] : 0;
}

static void fill_offsets(PwConvolution *convolution) {
    const int half = convolution->half;
    ptrdiff_t *offset = convolution->offsets;
    for (int row = 0; row < count_rows(convolution); row++)
        for (int col = half - convolution->reach[row]; col <= half + convolution->reach[row]; col++)
            *offset++ = row * (ptrdiff_t)convolution->stride + col;
}

PwConvolution *pw_convolution_new(const float *field, const PwFootprint *footprint, int chains,
                                  GError **error) {
    PwConvolution *convolution = g_new(PwConvolution, 1);
    *convolution = (PwConvolution){.half = footprint->half, .chains = chains};
    const int rows = count_rows(convolution);
    const bool narrow = pw_convolution_is_narrow(convolution);
    convolution->reach = g_new0(int, rows);
    convolution->first_step = g_new0(int, rows + 1);
    convolution->margin = PW_LANES + (narrow ? 2 * (size_t)footprint->half : 0);
    count_steps(convolution, footprint);
    const size_t steps = (size_t)convolution->first_step[rows];
    if (!(convolution->weights = PW_NEW(float, steps *(size_t)chains, error)) ||
        (narrow && !(convolution->offsets = PW_NEW(ptrdiff_t, steps, error)))) {
        pw_convolution_free(convolution);
        return NULL;
    }
    fill_weights(convolution, field);
    return convolution;
}

void pw_convolution_free(PwConvolution *convolution) {
    if (!convolution)
        return;
    g_free(convolution->reach);
    g_free(convolution->first_step);
    g_free(convolution->weights);
    g_free(convolution->offsets);
    g_free(convolution->copies);
    g_free(convolution);
}

bool pw_convolution_fit(PwConvolution *convolution, PwRect window, int threads) {
    const size_t stride = (size_t)window.cols + convolution->margin;
    const size_t room = (size_t)window.rows * stride + convolution->margin;
    if (stride != convolution->stride || room > convolution->room ||
        threads > convolution->threads) {
        g_free(convolution->copies);
        convolution->copies = PW_NEW(float, room *(size_t)threads, NULL);
        convolution->room = convolution->copies ? room : 0;
        convolution->stride = stride;
        convolution->threads = threads;
        if (convolution->offsets)
            fill_offsets(convolution);
    }
    return convolution->copies;
}

void pw_convolution_take(const PwConvolution *convolution, const PwActivity *source,
                         const PwWorkQueue *queue) {
    const PwRect window = source->window;
    const size_t cols = (size_t)window.cols;
    /* From another core's cache, fewer lines come sooner. */
    const bool from_list =
        queue->thread > 0 && source->listed && source->count < pw_rect_cells(window) / 2;
    float *to = pw_convolution_copy(convolution, queue->thread) + convolution->margin;
    for (int row = 0; row < window.rows; row++, to += convolution->stride) {
        const uint32_t first = pw_activity_before(source, window.row + row),
                       end = pw_activity_before(source, window.row + row + 1);
        if (first == end && !pw_activity_is_dense(source))
            continue;
        if (!from_list) {
            memcpy(to, source->dense + (size_t)row * cols, cols * sizeof *to);
            continue;
        }
        memset(to, 0, cols * sizeof *to);
        for (uint32_t i = first; i < end; i++)
            to[source->cols[i] - window.col] = source->values[i];
    }
}
