/* A fingerprint of the whole simulation state, and of nothing else. */
#ifndef PW_IO_DIGEST_H
#define PW_IO_DIGEST_H

#include "engine/state.h"

/* 16 hexadecimal digits, for g_free. Collective. */
char *pw_digest(PwEngine *engine, GError **error);

/* The same for a caller that has been through the arrays already. `checksums` has one for each,
 * summed over the ranks, and taken over the values as the engine gives them. */
char *pw_digest_of(const PwEngine *engine, const GPtrArray *arrays, const uint64_t *checksums);

#endif
