/* The shim for CPU vectors, on GCC's vector types. What needs an instruction of its own is in x86.h or neon.h. */
#pragma once

#define KERNEL static inline __attribute__((always_inline))
#define KERNEL_CALL static __attribute__((noinline, unused))
#define KERNEL_SHARED KERNEL_CALL
#define UNROLLED _Pragma("GCC unroll 16")

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
typedef int32_t vmask __attribute__((vector_size(4 * LANES)));
typedef struct vquad {
    vfloat x, y, z, w;
} vquad;

/* Addresses are used one by one, so they live in memory; they are worked out half a vector at a time. */
typedef uint64_t half_addresses __attribute__((vector_size(4 * LANES)));
typedef union vaddress {
    char *lanes[LANES];
    half_addresses halves[2];
} vaddress;

#define splat(x) ((x) - (vfloat){0})
#define splat_uint(x) ((x) | (vuint){0})
#define LANE(lanes, lane) ((lanes)[lane])

#ifdef __x86_64__
#include "kernel/lanes/x86.h"
#else
#include "kernel/lanes/neon.h"
#endif

KERNEL vuint bits_of(vfloat x) { return (vuint)x; }
KERNEL vfloat from_bits(vuint x) { return (vfloat)x; }
KERNEL vmask invert(vmask mask) { return ~mask; }
KERNEL bool any_lane(vmask mask) { return lane_bits(mask) != 0; }
KERNEL uint32_t first_bit(uint32_t x) { return (uint32_t)__builtin_ctz(x); }
KERNEL vfloat to_float(vint x) { return __builtin_convertvector(x, vfloat); }
KERNEL vint to_int(vfloat x) { return __builtin_convertvector(x, vint); }

KERNEL vuint lane_numbers(void) {
    vuint numbers = {0};
    UNROLLED for (uint32_t lane = 0; lane < LANES; lane++) numbers[lane] = lane;
    return numbers;
}

KERNEL uint32_t bits_in_any_lane(vuint x) {
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= x[lane];
    return bits;
}

/* Where idle lanes read. No record is longer. */
static const Quad ZERO_RECORD[64];

/* Else the compiler keeps the halves in registers and extracts each address, which is slower than loading it. */
#define KEEP_IN_MEMORY(record) __asm__("" : "+m"(record))

KERNEL half_addresses address_or(half_addresses keep, half_addresses address, const void *otherwise) {
    return (address & keep) | ((uintptr_t)otherwise & ~keep);
}

KERNEL vaddress locate_record(vmask mask, const void *array, vuint index, size_t size) {
    vaddress record;
    for (int half = 0; half < 2; half++)
        record.halves[half] =
            address_or(widen_mask(mask, half), (uintptr_t)array + byte_offsets(index, half, size), ZERO_RECORD);
    KEEP_IN_MEMORY(record);
    return record;
}

KERNEL vaddress follow_pointer(vmask mask, vaddress record, size_t offset, vuint index, size_t size) {
    vaddress item;
    for (int half = 0; half < 2; half++) {
        half_addresses arrays = {0};
        UNROLLED for (int lane = 0; lane < LANES / 2; lane++) arrays[lane] =
            *(const uintptr_t *)(record.lanes[half * LANES / 2 + lane] + offset);
        half_addresses keep = widen_mask(mask, half) & (half_addresses)(arrays != 0);
        item.halves[half] = address_or(keep, arrays + byte_offsets(index, half, size), ZERO_RECORD);
    }
    KEEP_IN_MEMORY(item);
    return item;
}

/* Addresses to store to. Idle lanes write into `scrap`, as long as the record: that is cheaper than a branch. */
KERNEL vaddress writable(vmask mask, vaddress record, void *scrap) {
    for (int half = 0; half < 2; half++)
        record.halves[half] = address_or(widen_mask(mask, half), record.halves[half], scrap);
    KEEP_IN_MEMORY(record);
    return record;
}

/* Loading rows and transposing them beats the gather instructions on current processors. */
KERNEL vquad load_quad(vaddress record, size_t offset) {
    vquad rows = {load_rows(record.lanes, offset), load_rows(record.lanes + 1, offset),
                  load_rows(record.lanes + 2, offset), load_rows(record.lanes + 3, offset)};
    return transpose(rows);
}

KERNEL void store_quad(vaddress target, size_t offset, vquad value) {
    vquad rows = transpose(value);
    store_rows(target.lanes, offset, rows.x);
    store_rows(target.lanes + 1, offset, rows.y);
    store_rows(target.lanes + 2, offset, rows.z);
    store_rows(target.lanes + 3, offset, rows.w);
}

/* These read a whole row; every allocation has room for that past its end. */
KERNEL vquad load_pair(vaddress record, size_t offset) {
    vquad row = load_quad(record, offset);
    row.z = row.w = splat(0.0f);
    return row;
}
KERNEL vfloat load_float(vaddress record, size_t offset) { return load_quad(record, offset).x; }
