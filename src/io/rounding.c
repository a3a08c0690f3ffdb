/* A code is the unscaled weight's bits less the quotient's, from -2 to 1, in two's complement. Byte
 * j of a unit's n holds the codes of weights j, n + j, 2n + j and 3n + j, from its low end, which
 * lets both loops vectorise. */
#include "io/rounding.h"

#include <string.h>

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool pw_rounding_encode(float *weights, size_t count, float scale, uint8_t *rounding) {
    size_t bytes = pw_rounding_bytes(count);
    uint32_t too_far = 0;
    memset(rounding, 0, bytes);
    for (size_t first = 0, shift = 0; first < count; first += bytes, shift += 2) {
        float *quarter = weights + first;
        size_t length = MIN(bytes, count - first);
#pragma omp simd reduction(| : too_far)
        for (size_t i = 0; i < length; i++) {
            float effective = quarter[i] * scale;
            uint32_t steps = bits_of(quarter[i]) - bits_of(effective / scale);
            too_far |= (steps + 2) >> 2;
            rounding[i] |= (uint8_t)((steps & 3) << (unsigned)shift);
            quarter[i] = effective;
        }
    }
    return !too_far;
}

void pw_rounding_decode(float *weights, size_t count, float scale, const uint8_t *rounding) {
    size_t bytes = pw_rounding_bytes(count);
    for (size_t first = 0, shift = 0; first < count; first += bytes, shift += 2) {
        float *quarter = weights + first;
        size_t length = MIN(bytes, count - first);
#pragma omp simd
        for (size_t i = 0; i < length; i++) {
            uint32_t code = ((uint32_t)rounding[i] >> (unsigned)shift) & 3;
            uint32_t bits = bits_of(quarter[i] / scale) + (code ^ 2) - 2;
            memcpy(&quarter[i], &bits, sizeof bits);
        }
    }
}

char *pw_rounding_path(const PwStateArray *weights) {
    g_autofree char *group = g_path_get_dirname(weights->scale->path);
    return g_strconcat(group, "/rounding", NULL);
}

PwDims pw_rounding_dims(const PwStateArray *weights) {
    size_t count = pw_state_array_unit_bytes(weights) / sizeof(float);
    return (PwDims){
        3, {(size_t)weights->frame->rows, (size_t)weights->frame->cols, pw_rounding_bytes(count)}};
}
