/* Small things that every folder needs. */
#ifndef PW_CORE_BASE_H
#define PW_CORE_BASE_H

#include <math.h>
#include <pinwheel/base.h>

/* Each sets `error` and returns false. */
bool pw_bad_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool pw_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Zeroed memory of a size that a model decides, for g_free. Never NULL on success, even for a
 * count of 0. Does nothing once *error is set, so that a series needs one check at its end. */
void *pw_alloc(size_t count, size_t size, GError **error);
#define PW_NEW(type, count, error) ((type *)pw_alloc((count), sizeof(type), (error)))

/* "10.35" in any locale, for g_free. */
char *pw_time_text(PwTime time);

/* For a static function whose loops gain from wider vectors: the loader picks a version for the
 * CPU. Each does the same operations on each element, and so gives the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define PW_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define PW_WIDE
#endif

/* Weights and activities under this size are stored as +0. Skipping a silent source then changes
 * no bit, and no product of two stored values is denormal. */
#define PW_TINY 0x1p-60f

static inline float pw_flush(float value) {
    return fabsf(value) < PW_TINY ? 0.0f : value;
}

#endif
