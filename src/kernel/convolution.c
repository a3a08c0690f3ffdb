#include "kernel/convolution.h"

#include <string.h>

PwConvolution *pw_convolution_new(const float *field, const PwFootprint *footprint,
                                  GError **error) {
    PwConvolution *convolution = g_new0(PwConvolution, 1);
    convolution->half = footprint->half;
    const size_t side = 2 * (size_t)footprint->half + 1;
    const size_t height = pw_convolution_height(convolution);
    if (!(convolution->columns = PW_NEW(float, side *height, error)) ||
        !(convolution->reach = PW_NEW(int, side + PW_PATCH_ROWS - 1, error))) {
        pw_convolution_free(convolution);
        return NULL;
    }
    for (size_t row = 0; row < side; row++) {
        for (size_t col = 0; col < side; col++)
            convolution->columns[col * height + PW_PATCH_ROWS - 1 + row] = field[row * side + col];
        for (size_t met = row; met < row + PW_PATCH_ROWS; met++)
            convolution->reach[met] = MAX(convolution->reach[met], footprint->reach[row]);
    }
    return convolution;
}

void pw_convolution_free(PwConvolution *convolution) {
    if (!convolution)
        return;
    g_free(convolution->columns);
    g_free(convolution->reach);
    g_free(convolution->rows);
    g_free(convolution);
}

bool pw_convolution_fit(PwConvolution *convolution, PwRect window, int threads) {
    const size_t stride = (size_t)window.cols + PW_LANES;
    const size_t room = (size_t)window.rows * stride + PW_LANES;
    if (stride != convolution->stride || room > convolution->room ||
        threads > convolution->threads) {
        g_free(convolution->rows);
        convolution->rows = PW_NEW(float, room *(size_t)threads, NULL);
        convolution->room = convolution->rows ? room : 0;
        convolution->stride = stride;
        convolution->threads = threads;
    }
    return convolution->rows;
}

void pw_convolution_take(const PwConvolution *convolution, const PwActivity *source,
                         const PwWorkQueue *queue) {
    const PwRect window = source->window;
    const size_t cols = (size_t)window.cols;
    /* From another core's cache, fewer lines come sooner. */
    const bool from_list = queue->thread > 0 && source->count < pw_rect_cells(window) / 2;
    float *to = pw_convolution_rows(convolution, queue->thread) + PW_LANES;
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
