/* SSE4.2, AVX2 and AVX-512 under vector.h. A row is 16 bytes; a vector holds those of every fourth lane. */
#pragma once
#include <immintrin.h>

#define ROW(lanes, lane, offset) ((float *)((lanes)[lane] + (offset)))

#if LANES == 16
#define INTRINSIC(name) _mm512_##name
typedef __m512i IntegerRegister;

KERNEL uint32_t lane_bits(vmask mask) { return _mm512_movepi32_mask((__m512i)mask); }
/* Written so, the compiler keeps a comparison in a mask register. */
KERNEL vfloat choose_float(vmask mask, vfloat a, vfloat b) { return (vfloat)((mask & (vmask)a) | (~mask & (vmask)b)); }
KERNEL __m256i half_of(vint x, int half) {
    return half ? _mm512_extracti64x4_epi64((__m512i)x, 1) : _mm512_castsi512_si256((__m512i)x);
}
KERNEL vfloat load_rows(char *const *lanes, size_t offset) {
    __m512 rows = _mm512_broadcast_f32x4(_mm_loadu_ps(ROW(lanes, 0, offset)));
    rows = _mm512_insertf32x4(rows, _mm_loadu_ps(ROW(lanes, 4, offset)), 1);
    rows = _mm512_insertf32x4(rows, _mm_loadu_ps(ROW(lanes, 8, offset)), 2);
    return _mm512_insertf32x4(rows, _mm_loadu_ps(ROW(lanes, 12, offset)), 3);
}
KERNEL void store_rows(char *const *lanes, size_t offset, vfloat rows) {
    _mm_storeu_ps(ROW(lanes, 0, offset), _mm512_castps512_ps128(rows));
    _mm_storeu_ps(ROW(lanes, 4, offset), _mm512_extractf32x4_ps(rows, 1));
    _mm_storeu_ps(ROW(lanes, 8, offset), _mm512_extractf32x4_ps(rows, 2));
    _mm_storeu_ps(ROW(lanes, 12, offset), _mm512_extractf32x4_ps(rows, 3));
}
#elif LANES == 8
#define INTRINSIC(name) _mm256_##name
typedef __m256i IntegerRegister;

KERNEL __m128i half_of(vint x, int half) {
    return half ? _mm256_extracti128_si256((__m256i)x, 1) : _mm256_castsi256_si128((__m256i)x);
}
KERNEL vfloat load_rows(char *const *lanes, size_t offset) {
    return _mm256_loadu2_m128(ROW(lanes, 4, offset), ROW(lanes, 0, offset));
}
KERNEL void store_rows(char *const *lanes, size_t offset, vfloat rows) {
    _mm256_storeu2_m128(ROW(lanes, 4, offset), ROW(lanes, 0, offset), rows);
}
#else
#define INTRINSIC(name) _mm_##name
typedef __m128i IntegerRegister;

KERNEL __m128i half_of(vint x, int half) { return half ? _mm_srli_si128((__m128i)x, 8) : (__m128i)x; }
KERNEL vfloat load_rows(char *const *lanes, size_t offset) { return _mm_loadu_ps(ROW(lanes, 0, offset)); }
KERNEL void store_rows(char *const *lanes, size_t offset, vfloat rows) { _mm_storeu_ps(ROW(lanes, 0, offset), rows); }
#endif

#if LANES != 16
KERNEL uint32_t lane_bits(vmask mask) { return (uint32_t)INTRINSIC(movemask_ps)((vfloat)mask); }
KERNEL vfloat choose_float(vmask mask, vfloat a, vfloat b) { return INTRINSIC(blendv_ps)(b, a, (vfloat)mask); }
#endif

KERNEL vfloat min_float(vfloat a, vfloat b) { return INTRINSIC(min_ps)(a, b); }
KERNEL vfloat max_float(vfloat a, vfloat b) { return INTRINSIC(max_ps)(a, b); }
KERNEL vfloat vsqrt(vfloat x) { return INTRINSIC(sqrt_ps)(x); }
KERNEL vfloat vfloor(vfloat x) { return INTRINSIC(floor_ps)(x); }

KERNEL half_addresses widen_mask(vmask mask, int half) {
    return (half_addresses)INTRINSIC(cvtepi32_epi64)(half_of(mask, half));
}
KERNEL half_addresses byte_offsets(vuint index, int half, size_t size) {
    IntegerRegister wide = INTRINSIC(cvtepu32_epi64)(half_of((vint)index, half));
    return (half_addresses)INTRINSIC(mul_epu32)(wide, INTRINSIC(set1_epi32)((int)size));
}

KERNEL vquad transpose(vquad in) {
    vfloat low_xy = INTRINSIC(unpacklo_ps)(in.x, in.y), high_xy = INTRINSIC(unpackhi_ps)(in.x, in.y);
    vfloat low_zw = INTRINSIC(unpacklo_ps)(in.z, in.w), high_zw = INTRINSIC(unpackhi_ps)(in.z, in.w);
    vquad out = {INTRINSIC(shuffle_ps)(low_xy, low_zw, 0x44), INTRINSIC(shuffle_ps)(low_xy, low_zw, 0xee),
                 INTRINSIC(shuffle_ps)(high_xy, high_zw, 0x44), INTRINSIC(shuffle_ps)(high_xy, high_zw, 0xee)};
    return out;
}
