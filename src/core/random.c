#include "core/random.h"

#include <Random123/philox.h>
#include <string.h>
#include <xxhash.h>

enum { SINGLE_STREAM, FILL_STREAM };
enum { FLOATS_PER_BLOCK = 10 }; /* 24 bits each, of a block's 256 */

uint64_t pw_random_path(uint64_t parent, const char *name) {
    return XXH3_64bits_withSeed(name, strlen(name), parent);
}

uint64_t pw_random_mix(uint64_t parent, uint64_t number) {
    uint64_t bytes = GUINT64_TO_LE(number);
    return XXH3_64bits_withSeed(&bytes, sizeof bytes, parent);
}

/* Seven rounds are the fewest with which Philox passes BigCrush (Salmon et al. 2011). */
static inline philox4x64_ctr_t block(PwRandomKey key, uint64_t stream, uint64_t index) {
    return philox4x64_R(7, (philox4x64_ctr_t){{index, key.copy, (uint64_t)key.time, stream}},
                        (philox4x64_key_t){{key.seed, key.path}});
}

double pw_random_uniform(PwRandomKey key, uint64_t element) {
    return (double)(block(key, SINGLE_STREAM, element).v[0] >> 11) * 0x1p-53;
}

static inline void fill_block(PwRandomKey key, uint64_t index, float out[FLOATS_PER_BLOCK]) {
    philox4x64_ctr_t bits = block(key, FILL_STREAM, index);
    uint64_t spare = 0;
    for (size_t i = 0; i < 4; i++) {
        out[2 * i] = (float)(int32_t)(bits.v[i] & 0xffffff) * 0x1p-24f;
        out[2 * i + 1] = (float)(int32_t)(bits.v[i] >> 24 & 0xffffff) * 0x1p-24f;
        spare = spare << 16 | bits.v[i] >> 48;
    }
    out[8] = (float)(int32_t)(spare & 0xffffff) * 0x1p-24f;
    out[9] = (float)(int32_t)(spare >> 24 & 0xffffff) * 0x1p-24f;
}

void pw_random_fill(PwRandomKey key, uint64_t first, size_t count, float *out) {
    uint64_t index = first / FLOATS_PER_BLOCK;
    size_t skip = first % FLOATS_PER_BLOCK;
    for (size_t done = 0; done < count; index++, skip = 0) {
        size_t take = MIN(FLOATS_PER_BLOCK - skip, count - done);
        if (take == FLOATS_PER_BLOCK) {
            fill_block(key, index, out + done);
        } else {
            float whole[FLOATS_PER_BLOCK];
            fill_block(key, index, whole);
            memcpy(out + done, whole + skip, take * sizeof *out);
        }
        done += take;
    }
}
