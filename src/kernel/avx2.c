/* The kernel for AVX2 with FMA: a line is two registers. */
#include "kernel/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

static bool available(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi,bmi2,popcnt"))),                  \
                             apply_to = function)
#else
#pragma GCC target("avx2,fma,bmi,bmi2,popcnt")
#endif

typedef struct {
    __m256 low, high;
} Lanes;
enum { CHAINS = 4 };

static inline Lanes lanes_load(const float *from) {
    return (Lanes){_mm256_loadu_ps(from), _mm256_loadu_ps(from + 8)};
}

static inline void lanes_store(float *to, Lanes a) {
    _mm256_storeu_ps(to, a.low);
    _mm256_storeu_ps(to + 8, a.high);
}

static inline Lanes lanes_all(float value) {
    return (Lanes){_mm256_set1_ps(value), _mm256_set1_ps(value)};
}

static inline Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return (Lanes){_mm256_fmadd_ps(a.low, b.low, c.low), _mm256_fmadd_ps(a.high, b.high, c.high)};
}

static inline Lanes lanes_add(Lanes a, Lanes b) {
    return (Lanes){_mm256_add_ps(a.low, b.low), _mm256_add_ps(a.high, b.high)};
}

static inline Lanes lanes_sub(Lanes a, Lanes b) {
    return (Lanes){_mm256_sub_ps(a.low, b.low), _mm256_sub_ps(a.high, b.high)};
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
    return (Lanes){_mm256_max_ps(a.low, b.low), _mm256_max_ps(a.high, b.high)};
}

static inline Lanes lanes_abs(Lanes a) {
    const __m256 sign = _mm256_set1_ps(-0.0f);
    return (Lanes){_mm256_andnot_ps(sign, a.low), _mm256_andnot_ps(sign, a.high)};
}

static inline Lanes lanes_flush(Lanes a) {
    const __m256 tiny = _mm256_set1_ps(PW_TINY);
    Lanes size = lanes_abs(a);
    return (Lanes){_mm256_andnot_ps(_mm256_cmp_ps(size.low, tiny, _CMP_LT_OQ), a.low),
                   _mm256_andnot_ps(_mm256_cmp_ps(size.high, tiny, _CMP_LT_OQ), a.high)};
}

/* The 256 entries of a table that a byte looks up. */
#define FOR_4(f, n) f(n), f((n) + 1), f((n) + 2), f((n) + 3)
#define FOR_16(f, n) FOR_4(f, n), FOR_4(f, (n) + 4), FOR_4(f, (n) + 8), FOR_4(f, (n) + 12)
#define FOR_64(f, n) FOR_16(f, n), FOR_16(f, (n) + 16), FOR_16(f, (n) + 32), FOR_16(f, (n) + 48)
#define FOR_EACH_BYTE(f) FOR_64(f, 0), FOR_64(f, 64), FOR_64(f, 128), FOR_64(f, 192)

#define LANE(n, i) (-((n) >> (i)&1))
#define MASK(n)                                                                                    \
    {                                                                                              \
        LANE(n, 0), LANE(n, 1), LANE(n, 2), LANE(n, 3), LANE(n, 4), LANE(n, 5), LANE(n, 6),        \
            LANE(n, 7)                                                                             \
    }

/* Learning is short of vector units and not of loads, so the masks are looked up. */
static inline __m256 select_eight(unsigned bits, __m256 a, __m256 b) {
    typedef int32_t Words __attribute__((vector_size(32)));
    static const Words masks[256] = {FOR_EACH_BYTE(MASK)};
    return (__m256)(((Words)a & masks[bits]) | ((Words)b & ~masks[bits]));
}

static inline Lanes lanes_select(uint16_t bits, Lanes a, Lanes b) {
    return (Lanes){select_eight(bits & 0xffu, a.low, b.low),
                   select_eight(bits >> 8u, a.high, b.high)};
}

static inline __m256 eight_where_positive(__m256 test, __m256 a) {
    return (__m256)_mm256_sign_epi32((__m256i)a, (__m256i)test);
}

static inline Lanes lanes_where_positive(Lanes test, Lanes a) {
    return (Lanes){eight_where_positive(test.low, a.low), eight_where_positive(test.high, a.high)};
}

static inline uint16_t lanes_nonzero(Lanes a) {
    const __m256 zero = _mm256_setzero_ps();
    return (uint16_t)(_mm256_movemask_ps(_mm256_cmp_ps(a.low, zero, _CMP_NEQ_UQ)) |
                      _mm256_movemask_ps(_mm256_cmp_ps(a.high, zero, _CMP_NEQ_UQ)) << 8);
}

typedef struct {
    __m256i low, high; /* the places, within each half, of its picked lanes */
    size_t in_low;
} Picker;

/* The places of a number's set bits, a byte each. */
#define PLACE(n, i)                                                                                \
    ((uint64_t)((n) >> (i)&1) * (i) << 8 * __builtin_popcount((n) & ((1 << (i)) - 1)))
#define PLACES(n)                                                                                  \
    (PLACE(n, 1) | PLACE(n, 2) | PLACE(n, 3) | PLACE(n, 4) | PLACE(n, 5) | PLACE(n, 6) |           \
     PLACE(n, 7))

static inline __m256i places_of(unsigned bits) {
    static const uint64_t places[256] = {FOR_EACH_BYTE(PLACES)};
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&places[bits]));
}

static inline Picker lanes_picker(uint16_t bits) {
    return (Picker){places_of(bits & 0xffu), places_of(bits >> 8u), pw_count_lanes(bits & 0xffu)};
}

static inline void store_picked(float *to, Picker picker, Lanes a) {
    _mm256_storeu_ps(to, _mm256_permutevar8x32_ps(a.low, picker.low));
    _mm256_storeu_ps(to + picker.in_low, _mm256_permutevar8x32_ps(a.high, picker.high));
}

static inline void store_places(int32_t *to, Picker picker, int first) {
    _mm256_storeu_si256((__m256i *)to, _mm256_add_epi32(picker.low, _mm256_set1_epi32(first)));
    _mm256_storeu_si256((__m256i *)(to + picker.in_low),
                        _mm256_add_epi32(picker.high, _mm256_set1_epi32(first + 8)));
}

static inline __m256 widen_eight(const PwHalf *from) {
    const __m256i upper = _mm256_setr_epi16(-1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706, -1, 0x908,
                                            -1, 0xb0a, -1, 0xd0c, -1, 0xf0e);
    return _mm256_castsi256_ps(_mm256_shuffle_epi8(
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from)), upper));
}

G_GNUC_UNUSED static inline Lanes halves_load(const PwHalf *from) {
    return (Lanes){widen_eight(from), widen_eight(from + 8)};
}

/* Packing works within each half of a register, so the middle quarters change places. */
static inline __m256i pack_words(__m256i low, __m256i high) {
    return _mm256_permute4x64_epi64(_mm256_packus_epi32(low, high), 0xd8);
}

G_GNUC_UNUSED static inline void halves_store(PwHalf *to, Lanes a) {
    _mm256_storeu_si256((void *)to, pack_words(_mm256_srli_epi32(_mm256_castps_si256(a.low), 16),
                                               _mm256_srli_epi32(_mm256_castps_si256(a.high), 16)));
}

G_GNUC_UNUSED static inline void copy_picked_halves(PwHalf *to, Picker picker, const PwHalf *from) {
    /* Place p has the bytes 2 p and 2 p + 1. */
    const __m256i bytes = _mm256_add_epi16(
        _mm256_mullo_epi16(pack_words(picker.low, picker.high), _mm256_set1_epi16(0x202)),
        _mm256_set1_epi16(0x100));
    const __m256i picked = _mm256_shuffle_epi8(_mm256_loadu_si256((const void *)from), bytes);
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(picked));
    _mm_storeu_si128((void *)(to + picker.in_low), _mm256_extracti128_si256(picked, 1));
}

static inline void copy_lines(uint32_t *to, const int32_t *cols, uint32_t base) {
    const __m256i bases = _mm256_set1_epi32((int)base);
    for (size_t i = 0; i < PW_LANES; i += 8)
        _mm256_storeu_si256(
            (__m256i *)(to + i),
            _mm256_add_epi32(_mm256_loadu_si256((const __m256i *)(cols + i)), bases));
}

#include "kernel/tuned.h"

#ifdef __clang__
#pragma clang attribute pop
#endif

const PwKernel KERNEL_SYMBOL(pw_kernel_avx2) = TUNED_KERNEL("avx2", available,
                                                            &pw_kernel_avx2_half);
#endif
