/* The shim for one lane: a CUDA thread, or plain C. */
#pragma once

typedef float vfloat;
typedef int32_t vint;
typedef uint32_t vuint;
typedef int32_t vmask;
typedef Quad vquad;
typedef struct vaddress {
    char *pointer; /* null reads as zeros */
} vaddress;

#ifdef __CUDACC__
#define KERNEL static __device__ __forceinline__
#define KERNEL_CALL static __device__ __forceinline__
#ifndef KERNEL_SHARED
#define KERNEL_SHARED static __device__ __noinline__
#endif

KERNEL vuint bits_of(vfloat x) { return __float_as_uint(x); }
KERNEL vfloat from_bits(vuint x) { return __uint_as_float(x); }
KERNEL vfloat min_float(vfloat a, vfloat b) { return fminf(a, b); }
KERNEL vfloat max_float(vfloat a, vfloat b) { return fmaxf(a, b); }
KERNEL uint32_t first_bit(uint32_t x) { return __ffs(x) - 1; }
#define UNROLLED _Pragma("unroll")
KERNEL void add_atomically(uint64_t *sum, uint64_t value) { atomicAdd((unsigned long long *)sum, value); }
KERNEL void raise_atomically(uint64_t *greatest, uint64_t value) { atomicMax((unsigned long long *)greatest, value); }
KERNEL uint64_t claim_atomically(uint64_t *place, uint64_t value) {
    return atomicCAS((unsigned long long *)place, 0, value);
}
#define NOT_UNROLLED _Pragma("unroll 1")
KERNEL void prefetch_for_reading(const void *address) { (void)address; }
KERNEL void prefetch_for_writing(const void *address) { (void)address; }
#define HAS_REVERSE_BITS
KERNEL vuint reverse_bits(vuint x) { return __brev(x); }
#else
#define KERNEL static inline __attribute__((always_inline))
#define KERNEL_CALL static inline
#ifndef KERNEL_SHARED
#define KERNEL_SHARED static __attribute__((noinline, unused))
#endif

#define UNROLLED _Pragma("GCC unroll 16")

typedef union Word {
    float number;
    uint32_t bits;
} Word;
KERNEL vuint bits_of(vfloat x) { return (Word){.number = x}.bits; }
KERNEL vfloat from_bits(vuint x) { return (Word){.bits = x}.number; }
KERNEL vfloat min_float(vfloat a, vfloat b) { return a < b ? a : b; }
KERNEL vfloat max_float(vfloat a, vfloat b) { return a > b ? a : b; }
KERNEL uint32_t first_bit(uint32_t x) { return (uint32_t)__builtin_ctz(x); }
#endif

#define splat(x) ((vfloat)(x))
#define splat_uint(x) ((vuint)(x))
#define LANE(lanes, lane) ((&(lanes))[(lane)*0])

KERNEL vfloat choose_float(vmask mask, vfloat a, vfloat b) { return mask ? a : b; }
KERNEL vmask invert(vmask mask) { return !mask; }
KERNEL bool any_lane(vmask mask) { return mask; }
KERNEL uint32_t lane_bits(vmask mask) { return mask != 0; }
KERNEL vuint lane_numbers(void) { return 0; }
KERNEL uint32_t bits_in_any_lane(vuint x) { return x; }
KERNEL vfloat vsqrt(vfloat x) { return sqrtf(x); }
KERNEL vfloat vfloor(vfloat x) { return floorf(x); }
KERNEL vfloat to_float(vint x) { return (float)x; }
KERNEL vint to_int(vfloat x) { return (int32_t)x; }

KERNEL vaddress locate_record(vmask mask, const void *array, vuint index, size_t size) {
    vaddress record = {mask && array ? (char *)array + index * size : NULL};
    return record;
}

KERNEL vaddress follow_pointer(vmask mask, vaddress record, size_t offset, vuint index, size_t size) {
    return locate_record(mask, mask && record.pointer ? *(const void **)(record.pointer + offset) : NULL, index, size);
}

KERNEL vquad load_quad(vaddress record, size_t offset) {
    vquad zeros = {0, 0, 0, 0};
    return record.pointer ? *(const Quad *)(record.pointer + offset) : zeros;
}

KERNEL vfloat load_float(vaddress record, size_t offset) {
    return record.pointer ? *(const float *)(record.pointer + offset) : 0.0f;
}

KERNEL vquad load_pair(vaddress record, size_t offset) {
    vquad pair = {load_float(record, offset), load_float(record, offset + sizeof(float)), 0, 0};
    return pair;
}

KERNEL vaddress writable(vmask mask, vaddress record, void *scrap) {
    (void)scrap;
    vaddress target = {mask ? record.pointer : NULL};
    return target;
}

KERNEL void store_quad(vaddress target, size_t offset, vquad value) {
    if (target.pointer) *(Quad *)(target.pointer + offset) = value;
}
