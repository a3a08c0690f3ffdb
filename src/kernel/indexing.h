/* The loops that index and list an activity. Each kernel gives them its own inner step, which the
 * compiler inlines. */
#ifndef PW_KERNEL_INDEXING_H
#define PW_KERNEL_INDEXING_H

#include "kernel/activity.h"

#include <string.h>

/* A bit for each of 64 values, set if it is not 0. */
typedef uint64_t (*PwMarkCells)(const float *dense);
/* Lists those of 64 values whose bits are set, with their columns counted from `col`. It may write
 * up to PW_OVERRUN past the last. */
typedef void (*PwListCells)(const float *dense, uint64_t bits, int col, int32_t *cols,
                            float *values);

/* No activity is -0. */
static inline __attribute__((always_inline)) bool pw_any_sign_bit(const float *values,
                                                                  size_t count) {
    uint32_t all = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        all |= bits;
    }
    return all >> 31;
}

static inline __attribute__((always_inline)) void pw_activity_index_with(PwActivity *activity,
                                                                         PwMarkCells mark) {
    const PwRect window = activity->window;
    const uint64_t in_last_word = (UINT64_C(1) << window.cols % 64) - 1;
    PwIndexWord *word = activity->index;
    const float *dense = activity->dense;
    uint32_t count = 0;
    for (int row = 0; row < window.rows; row++, dense += window.cols)
        for (int start = 0; start <= window.cols; start += 64) {
            const uint64_t bits =
                mark(dense + start) & (start + 64 > window.cols ? in_last_word : UINT64_MAX);
            *word++ = (PwIndexWord){bits, count};
            count += (uint32_t)__builtin_popcountll(bits);
        }
    *word = (PwIndexWord){0, count};
    activity->count = count;
    activity->negative = pw_any_sign_bit(activity->dense, pw_rect_cells(window));
    activity->indexed = true;
    activity->listed = false;
}

static inline __attribute__((always_inline)) void pw_activity_list_with(PwActivity *activity,
                                                                        PwListCells list) {
    const PwRect window = activity->window;
    int32_t *cols = activity->cols;
    float *values = activity->values;
    const PwIndexWord *word = activity->index;
    const float *dense = activity->dense;
    for (int row = 0; row < window.rows; row++, dense += window.cols)
        for (int start = 0; start <= window.cols; start += 64, word++)
            list(dense + start, word->bits, window.col + start, cols + word->before,
                 values + word->before);
    activity->listed = true;
}

#endif
