/* Loading cache lines as fast as one thread can, and doing next to nothing with them. */
#ifndef PW_BENCH_LOADS_H
#define PW_BENCH_LOADS_H

#include "kernel/layout.h"

enum { AHEAD = 192, LINE_BYTES = PW_LANES * sizeof(float) };

/* Loads one word of each listed line of the memory. The list has AHEAD entries to spare. Scattered
 * lines come quickest if they are prefetched from afar into L2, and the others into L1. */
static inline void load_lines(const void *memory, const uint32_t *lines, size_t count,
                              bool scattered) {
    const uint32_t *words = memory;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        if (scattered)
            __builtin_prefetch(words + (size_t)lines[i + AHEAD] * PW_LANES, 0, 2);
        else
            __builtin_prefetch(words + (size_t)lines[i + AHEAD / 4] * PW_LANES);
        (void)*(const volatile uint32_t *)(words + (size_t)lines[i] * PW_LANES);
    }
}

#endif
