/* The few operations that ray traversal needs exactly as they are, for each target. */
#pragma once
#include "kernel/lanes/lanes.h"

/* fused rounds once. unfused_product is never merged with a sum. biased_byte is 32768 + a byte of the word, put into a
 * float's mantissa because converting is slow; a GPU has two ways, which run on different units. */
#ifdef __CUDACC__
KERNEL vfloat fused(vfloat a, vfloat b, vfloat c) { return fmaf(a, b, c); }
KERNEL vfloat unfused_product(vfloat a, vfloat b) { return __fmul_rn(a, b); }
KERNEL vuint count_bits(vuint x) { return __popc(x); }
KERNEL vuint shift_in_sign(vuint bits, vfloat x) { return __funnelshift_l(bits_of(x), bits, 1); }
KERNEL vfloat biased_byte(vuint word, int byte, bool by_multiplier) {
    const uint32_t bias = 0x47000000u, weights = byte & 1 ? 256u << 16 : 256u;
    if (!by_multiplier) return from_bits(__byte_perm(word, bias, 0x7404 | byte << 4));
    return from_bits(byte < 2 ? __dp2a_lo(weights, word, bias) : __dp2a_hi(weights, word, bias));
}
#else
KERNEL vfloat unfused_product(vfloat a, vfloat b) {
    vfloat product = a * b;
#ifdef __x86_64__
    __asm__("" : "+v"(product));
#else
    __asm__("" : "+w"(product));
#endif
    return product;
}

KERNEL vuint shift_in_sign(vuint bits, vfloat x) { return bits << 1 | bits_of(x) >> 31; }

#if LANES >= 8
KERNEL vfloat fused(vfloat a, vfloat b, vfloat c) { return INTRINSIC(fmadd_ps)(a, b, c); }
KERNEL vint min_int(vint a, vint b) { return (vint)INTRINSIC(min_epi32)((IntegerRegister)a, (IntegerRegister)b); }
KERNEL vint max_int(vint a, vint b) { return (vint)INTRINSIC(max_epi32)((IntegerRegister)a, (IntegerRegister)b); }

KERNEL IntegerRegister look_up_bytes(vuint table, vuint indices) {
    return INTRINSIC(shuffle_epi8)((IntegerRegister)table, (IntegerRegister)indices);
}

KERNEL vuint count_bits(vuint x) {
    vuint row = lane_numbers() % 4u, counts = 0x02010100u + (row + 1u) / 2u * 0x01010101u;
    IntegerRegister bytes =
        INTRINSIC(add_epi8)(look_up_bytes(counts, x & 0x0f0f0f0fu), look_up_bytes(counts, x >> 4 & 0x0f0f0f0fu));
    return (vuint)INTRINSIC(madd_epi16)(INTRINSIC(maddubs_epi16)(bytes, INTRINSIC(set1_epi8)(1)),
                                        INTRINSIC(set1_epi16)(1));
}

KERNEL vfloat biased_byte(vuint word, int byte, bool by_multiplier) {
    (void)by_multiplier;
    vuint indices = (lane_numbers() % 4u * 4u + (uint32_t)byte) << 8 | 0x80800080u;
#if LANES == 16
    return (vfloat)_mm512_mask_shuffle_epi8(_mm512_set1_epi32(0x47000000), 0x2222222222222222u, (__m512i)word,
                                            (__m512i)indices);
#else
    return from_bits((vuint)look_up_bytes(word, indices) | 0x47000000u);
#endif
}
#else
KERNEL vfloat fused(vfloat a, vfloat b, vfloat c) {
    for (int lane = 0; lane < LANES; lane++) LANE(a, lane) = fmaf(LANE(a, lane), LANE(b, lane), LANE(c, lane));
    return a;
}

KERNEL vuint count_bits(vuint x) {
    for (int lane = 0; lane < LANES; lane++) LANE(x, lane) = (uint32_t)__builtin_popcount(LANE(x, lane));
    return x;
}

KERNEL vfloat biased_byte(vuint word, int byte, bool by_multiplier) {
    (void)by_multiplier;
    return from_bits((word >> 8 * byte & 255u) << 8 | 0x47000000u);
}
#endif
#endif

#if LANES < 8
KERNEL vint min_int(vint a, vint b) { return (vint)choose_uint(a < b, (vuint)a, (vuint)b); }
KERNEL vint max_int(vint a, vint b) { return (vint)choose_uint(a > b, (vuint)a, (vuint)b); }
#endif

/* The lanes of the mask, in their order, followed by anything. */
KERNEL vuint packed_to_front(vmask mask, vuint x) {
#if LANES == 16
    return (vuint)_mm512_maskz_compress_epi32((__mmask16)lane_bits(mask), (__m512i)x);
#elif LANES == 8
    uint64_t order = _pext_u64(0x0706050403020100u, _pdep_u64(lane_bits(mask), 0x0101010101010101u) * 255);
    return (vuint)_mm256_permutevar8x32_epi32((__m256i)x, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)order)));
#else
    vuint packed = x;
    for (uint32_t lane = 0, count = 0; lane < LANES; count += lane_bits(mask) >> lane++ & 1)
        LANE(packed, count) = LANE(x, lane);
    return packed;
#endif
}
