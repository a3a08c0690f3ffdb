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

bool pw_convolution_take(PwConvolution *convolution, const PwActivity *source) {
    const size_t rows = (size_t)source->window.rows, cols = (size_t)source->window.cols;
    const size_t stride = cols + PW_LANES, room = rows * stride + PW_LANES;
    if (stride != convolution->stride || room > convolution->room) {
        g_free(convolution->rows);
        convolution->rows = PW_NEW(float, room, NULL);
        convolution->room = convolution->rows ? room : 0;
        convolution->stride = stride;
    }
    if (!convolution->rows)
        return false;
    for (size_t row = 0; row < rows; row++) {
        const int on_sheet = source->window.row + (int)row;
        if (pw_activity_before(source, on_sheet + 1) != pw_activity_before(source, on_sheet))
            memcpy(convolution->rows + PW_LANES + row * stride, source->dense + row * cols,
                   cols * sizeof(float));
    }
    return true;
}
