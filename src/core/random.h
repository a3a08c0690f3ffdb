/* Counter-based random numbers. A draw is a function of its key and its element alone, so
 * nothing has a state to save, and nobody's draws depend on anybody else's. */
#ifndef PW_CORE_RANDOM_H
#define PW_CORE_RANDOM_H

#include "core/base.h"

typedef struct {
    uint64_t seed;
    uint64_t path; /* of names in the model, from pw_random_path */
    uint64_t copy; /* which unit, repeat or retry; nest them with pw_random_mix */
    PwTime time;
} PwRandomKey;

/* Extends a path, which starts at 0, by one name. */
uint64_t pw_random_path(uint64_t parent, const char *name);
uint64_t pw_random_mix(uint64_t parent, uint64_t number);

/* One draw in [0, 1) with 53 random bits. */
double pw_random_uniform(PwRandomKey key, uint64_t element);

/* Elements first to first + count - 1 of a second stream, in [0, 1) with 24 random bits each. */
void pw_random_fill(PwRandomKey key, uint64_t first, size_t count, float *out);

#endif
