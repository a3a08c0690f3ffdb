/* A line as one AVX-512 register. The tests also build this over SIMDe, to run it on any CPU. */
#ifndef PW_KERNEL_AVX512_LANES_H
#define PW_KERNEL_AVX512_LANES_H

typedef __m512 Lanes;
enum { CHAINS = 8 };

static inline Lanes lanes_load(const float *from) {
    return _mm512_loadu_ps(from);
}

static inline void lanes_store(float *to, Lanes a) {
    _mm512_storeu_ps(to, a);
}

static inline Lanes lanes_all(float value) {
    return _mm512_set1_ps(value);
}

static inline Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return _mm512_fmadd_ps(a, b, c);
}

static inline Lanes lanes_add(Lanes a, Lanes b) {
    return _mm512_add_ps(a, b);
}

static inline Lanes lanes_sub(Lanes a, Lanes b) {
    return _mm512_sub_ps(a, b);
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
    return _mm512_max_ps(a, b);
}

static inline Lanes lanes_abs(Lanes a) {
    return _mm512_abs_ps(a);
}

static inline Lanes lanes_select(uint16_t bits, Lanes a, Lanes b) {
    return _mm512_mask_blend_ps(bits, b, a);
}

static inline Lanes lanes_flush(Lanes a) {
    return lanes_select(_mm512_cmp_ps_mask(lanes_abs(a), lanes_all(PW_TINY), _CMP_LT_OQ),
                        lanes_all(0), a);
}

static inline uint16_t lanes_nonzero(Lanes a) {
    return _mm512_cmp_ps_mask(a, lanes_all(0), _CMP_NEQ_UQ);
}

static inline Lanes lanes_where_positive(Lanes test, Lanes a) {
    return lanes_select(lanes_nonzero(test), a, lanes_all(0));
}

typedef uint16_t Picker;

static inline Picker lanes_picker(uint16_t bits) {
    return bits;
}

static inline void store_picked(float *to, Picker picker, Lanes a) {
    lanes_store(to, _mm512_mask_compress_ps(a, picker, a));
}

static inline void store_places(int32_t *to, Picker picker, int first) {
    const __m512i all =
        _mm512_add_epi32(_mm512_set1_epi32(first),
                         _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32(all, picker, all));
}

static inline __m512i words_of(const PwHalf *from) {
    return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from));
}

static inline Lanes halves_load(const PwHalf *from) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(words_of(from), 16));
}

static inline void halves_store(PwHalf *to, Lanes a) {
    _mm256_storeu_si256((void *)to,
                        _mm512_cvtepi32_epi16(_mm512_srli_epi32(_mm512_castps_si512(a), 16)));
}

static inline void copy_picked_halves(PwHalf *to, Picker picker, const PwHalf *from) {
    const __m512i words = words_of(from);
    _mm256_storeu_si256((void *)to,
                        _mm512_cvtepi32_epi16(_mm512_mask_compress_epi32(words, picker, words)));
}

static inline void copy_lines(uint32_t *to, const int32_t *cols, uint32_t base) {
    _mm512_storeu_si512(to,
                        _mm512_add_epi32(_mm512_loadu_si512(cols), _mm512_set1_epi32((int)base)));
}

#endif
