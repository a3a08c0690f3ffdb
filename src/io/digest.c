#include "io/digest.h"

#include "io/bands.h"
#include <inttypes.h>
#include <string.h>

char *pw_digest_of(const PwEngine *engine, const GPtrArray *arrays, const uint64_t *checksums) {
    g_autoptr(GArray) counters = pw_engine_counters(engine);
    uint64_t digest = pw_checksum(0, 1, counters->len * sizeof(int64_t), counters->data);
    for (guint i = 0; i < arrays->len; i++) {
        const PwStateArray *array = arrays->pdata[i];
        if (array->role != PW_ARRAY_DERIVED)
            digest += pw_checksum(checksums[i], 1, strlen(array->path), array->path);
    }
    return g_strdup_printf("%016" PRIx64, digest);
}

static bool add_array(const PwStateArray *array, int threads, uint64_t *sum, GError **error) {
    PwBands bands = pw_bands(&array->owned, pw_state_array_unit_bytes(array));
    g_autofree void *values = pw_alloc(bands.most_units, bands.unit_bytes, error);
    while (values && pw_bands_next(&bands)) {
        if (!pw_state_array_get(array, bands.rect, values, error))
            return false;
        *sum += pw_band_checksum(array, bands.rect, bands.unit_bytes, values, threads);
    }
    return values != NULL;
}

char *pw_digest(PwEngine *engine, GError **error) {
    g_autoptr(GPtrArray) arrays = pw_engine_arrays(engine);
    g_autofree uint64_t *sums = g_new0(uint64_t, arrays->len);
    GError *failure = NULL;
    for (guint i = 0; i < arrays->len && !failure; i++) {
        const PwStateArray *array = arrays->pdata[i];
        if (array->role != PW_ARRAY_DERIVED)
            add_array(array, pw_engine_threads(engine), &sums[i], &failure);
    }
    if (!pw_comm_agree(pw_engine_comm(engine), failure, error))
        return NULL;
    pw_comm_sum(pw_engine_comm(engine), sums, arrays->len);
    return pw_digest_of(engine, arrays, sums);
}
