/* The kernel for 64-bit Arm: a line is four NEON registers. */
#include "kernel/kernel.h"

#ifdef __AARCH64EL__
#include <arm_neon.h>

extern const PwKernel pw_kernel_neon_half;

/* NEON and its fused multiply-add are part of the architecture. */
static bool available(void) {
    return true;
}

/* Not float32x4x4_t, whose registers must be neighbours: that costs many moves. */
typedef struct {
    float32x4_t q0, q1, q2, q3;
} Lanes;
enum { CHAINS = 4 };

static inline Lanes lanes_load(const float *from) {
    return (Lanes){vld1q_f32(from), vld1q_f32(from + 4), vld1q_f32(from + 8), vld1q_f32(from + 12)};
}

static inline void lanes_store(float *to, Lanes a) {
    vst1q_f32(to, a.q0);
    vst1q_f32(to + 4, a.q1);
    vst1q_f32(to + 8, a.q2);
    vst1q_f32(to + 12, a.q3);
}

static inline Lanes lanes_all(float value) {
    const float32x4_t all = vdupq_n_f32(value);
    return (Lanes){all, all, all, all};
}

static inline Lanes lanes_fma(Lanes a, Lanes b, Lanes c) {
    return (Lanes){vfmaq_f32(c.q0, a.q0, b.q0), vfmaq_f32(c.q1, a.q1, b.q1),
                   vfmaq_f32(c.q2, a.q2, b.q2), vfmaq_f32(c.q3, a.q3, b.q3)};
}

static inline Lanes lanes_add(Lanes a, Lanes b) {
    return (Lanes){a.q0 + b.q0, a.q1 + b.q1, a.q2 + b.q2, a.q3 + b.q3};
}

static inline Lanes lanes_sub(Lanes a, Lanes b) {
    return (Lanes){a.q0 - b.q0, a.q1 - b.q1, a.q2 - b.q2, a.q3 - b.q3};
}

static inline Lanes lanes_max(Lanes a, Lanes b) {
    return (Lanes){vmaxq_f32(a.q0, b.q0), vmaxq_f32(a.q1, b.q1), vmaxq_f32(a.q2, b.q2),
                   vmaxq_f32(a.q3, b.q3)};
}

static inline Lanes lanes_abs(Lanes a) {
    return (Lanes){vabsq_f32(a.q0), vabsq_f32(a.q1), vabsq_f32(a.q2), vabsq_f32(a.q3)};
}

static inline float32x4_t flush_four(float32x4_t a) {
    const uint32x4_t tiny = vcaltq_f32(a, vdupq_n_f32(PW_TINY));
    return vreinterpretq_f32_u32(vbicq_u32(vreinterpretq_u32_f32(a), tiny));
}

static inline Lanes lanes_flush(Lanes a) {
    return (Lanes){flush_four(a.q0), flush_four(a.q1), flush_four(a.q2), flush_four(a.q3)};
}

/* The bits that stand for four lanes, from `first` on. */
static inline uint32x4_t bits_of_four(unsigned first) {
    return (uint32x4_t){1u << first, 2u << first, 4u << first, 8u << first};
}

static inline Lanes lanes_select(uint16_t bits, Lanes a, Lanes b) {
    const uint32x4_t all = vdupq_n_u32(bits);
    return (Lanes){vbslq_f32(vtstq_u32(all, bits_of_four(0)), a.q0, b.q0),
                   vbslq_f32(vtstq_u32(all, bits_of_four(4)), a.q1, b.q1),
                   vbslq_f32(vtstq_u32(all, bits_of_four(8)), a.q2, b.q2),
                   vbslq_f32(vtstq_u32(all, bits_of_four(12)), a.q3, b.q3)};
}

static inline float32x4_t four_where_positive(float32x4_t test, float32x4_t a) {
    return vreinterpretq_f32_u32(vandq_u32(vreinterpretq_u32_f32(a), vcgtzq_f32(test)));
}

static inline Lanes lanes_where_positive(Lanes test, Lanes a) {
    return (Lanes){four_where_positive(test.q0, a.q0), four_where_positive(test.q1, a.q1),
                   four_where_positive(test.q2, a.q2), four_where_positive(test.q3, a.q3)};
}

static inline uint32x4_t nonzero_of_four(float32x4_t a, unsigned first) {
    return vbicq_u32(bits_of_four(first), vceqzq_f32(a));
}

static inline uint16_t lanes_nonzero(Lanes a) {
    return (uint16_t)vaddvq_u32(nonzero_of_four(a.q0, 0) | nonzero_of_four(a.q1, 4) |
                                nonzero_of_four(a.q2, 8) | nonzero_of_four(a.q3, 12));
}

/* Each register's picked lanes are moved to its front by a table lookup of their bytes. */
typedef struct {
    uint8x16_t bytes;
    size_t before; /* picked lanes in the registers before this one */
} PickerOfFour;

typedef struct {
    PickerOfFour q0, q1, q2, q3;
} Picker;

static inline PickerOfFour picker_of_four(unsigned bits, unsigned first) {
    enum { A = 0x03020100, B = 0x07060504, C = 0x0b0a0908, D = 0x0f0e0d0c };
    static const uint32_t bytes[16][4] = {
        {0}, {A},    {B},    {A, B},    {C},    {A, C},    {B, C},    {A, B, C},
        {D}, {A, D}, {B, D}, {A, B, D}, {C, D}, {A, C, D}, {B, C, D}, {A, B, C, D}};
    return (PickerOfFour){vreinterpretq_u8_u32(vld1q_u32(bytes[bits >> first & 15])),
                          pw_count_lanes(bits & ((1u << first) - 1))};
}

static inline Picker lanes_picker(uint16_t bits) {
    return (Picker){picker_of_four(bits, 0), picker_of_four(bits, 4), picker_of_four(bits, 8),
                    picker_of_four(bits, 12)};
}

static inline void store_picked_four(float *to, PickerOfFour picker, float32x4_t a) {
    const uint8x16_t picked = vqtbl1q_u8(vreinterpretq_u8_f32(a), picker.bytes);
    vst1q_f32(to + picker.before, vreinterpretq_f32_u8(picked));
}

static inline void store_picked(float *to, Picker picker, Lanes a) {
    store_picked_four(to, picker.q0, a.q0);
    store_picked_four(to, picker.q1, a.q1);
    store_picked_four(to, picker.q2, a.q2);
    store_picked_four(to, picker.q3, a.q3);
}

static inline void store_places_four(int32_t *to, PickerOfFour picker, int first) {
    /* The last of lane n's bytes is number 4n + 3. */
    const int32x4_t places = vshrq_n_s32(vreinterpretq_s32_u8(picker.bytes), 26);
    vst1q_s32(to + picker.before, places + vdupq_n_s32(first));
}

static inline void store_places(int32_t *to, Picker picker, int first) {
    store_places_four(to, picker.q0, first);
    store_places_four(to, picker.q1, first + 4);
    store_places_four(to, picker.q2, first + 8);
    store_places_four(to, picker.q3, first + 12);
}

static inline float32x4_t widen_four(uint16x4_t halves) {
    return vreinterpretq_f32_u32(vshll_n_u16(halves, 16));
}

G_GNUC_UNUSED static inline Lanes halves_load(const PwHalf *from) {
    const uint16x8_t low = vld1q_u16(from), high = vld1q_u16(from + 8);
    return (Lanes){widen_four(vget_low_u16(low)), vreinterpretq_f32_u32(vshll_high_n_u16(low, 16)),
                   widen_four(vget_low_u16(high)),
                   vreinterpretq_f32_u32(vshll_high_n_u16(high, 16))};
}

G_GNUC_UNUSED static inline void halves_store(PwHalf *to, Lanes a) {
    vst1q_u16(to, vuzp2q_u16(vreinterpretq_u16_f32(a.q0), vreinterpretq_u16_f32(a.q1)));
    vst1q_u16(to + 8, vuzp2q_u16(vreinterpretq_u16_f32(a.q2), vreinterpretq_u16_f32(a.q3)));
}

static inline void copy_picked_four(PwHalf *to, PickerOfFour picker, const PwHalf *from) {
    const uint8x16_t wide = vreinterpretq_u8_u32(vmovl_u16(vld1_u16(from)));
    vst1_u16(to + picker.before, vmovn_u32(vreinterpretq_u32_u8(vqtbl1q_u8(wide, picker.bytes))));
}

G_GNUC_UNUSED static inline void copy_picked_halves(PwHalf *to, Picker picker, const PwHalf *from) {
    copy_picked_four(to, picker.q0, from);
    copy_picked_four(to, picker.q1, from + 4);
    copy_picked_four(to, picker.q2, from + 8);
    copy_picked_four(to, picker.q3, from + 12);
}

static inline void copy_lines(uint32_t *to, const int32_t *cols, uint32_t base) {
    uint32x4_t lines[4];
    for (size_t i = 0; i < 4; i++)
        lines[i] = vreinterpretq_u32_s32(vld1q_s32(cols + 4 * i)) + vdupq_n_u32(base);
    for (size_t i = 0; i < 4; i++)
        vst1q_u32(to + 4 * i, lines[i]);
}

#include "kernel/tuned.h"

const PwKernel KERNEL_SYMBOL(pw_kernel_neon) = TUNED_KERNEL("neon", available,
                                                            &pw_kernel_neon_half);
#endif
