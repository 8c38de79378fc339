/* One kernel source at any width: LANES is 4, 8 or 16 on a CPU, and 1 on a GPU or for a CPU's scalar work.
 *
 * Kernels use the arithmetic and comparison operators as they are, and masks where scalar code would branch. A true
 * comparison is -1 in a vector and 1 in a scalar, so masks meet only &, |, ^ and the helpers here. Lanes outside a mask
 * may hold anything, NaN included. The source keeps to what both C and C++ accept.
 *
 * KERNEL is inlined, KERNEL_CALL is a real function on a CPU, and KERNEL_SHARED is one on a GPU too. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernel/geometry_data.h"

#if LANES == 1
#include "kernel/lanes/scalar.h"
#else
#include "kernel/lanes/vector.h"
#endif

#ifndef __CUDACC__
KERNEL void add_atomically(uint64_t *sum, uint64_t value) { __atomic_fetch_add(sum, value, __ATOMIC_RELAXED); }
KERNEL void raise_atomically(uint64_t *greatest, uint64_t value) {
    uint64_t seen = __atomic_load_n(greatest, __ATOMIC_RELAXED);
    while (value > seen &&
           !__atomic_compare_exchange_n(greatest, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}
/* Writes over a zero only. Returns what was there. */
KERNEL uint64_t claim_atomically(uint64_t *place, uint64_t value) {
    uint64_t seen = __atomic_load_n(place, __ATOMIC_RELAXED);
    if (!seen) __atomic_compare_exchange_n(place, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return seen;
}
#define NOT_UNROLLED
KERNEL void prefetch_for_reading(const void *address) { __builtin_prefetch(address); }
KERNEL void prefetch_for_writing(const void *address) { __builtin_prefetch(address, 1); }
#endif

/* These accept a plain number wherever they take lanes. */
#define choose(mask, a, b) choose_float(mask, splat(a), splat(b))
#define choose_uint(mask, a, b) bits_of(choose_float(mask, from_bits(splat_uint(a)), from_bits(splat_uint(b))))
#define vmin(a, b) min_float(splat(a), splat(b)) /* b if a is NaN */
#define vmax(a, b) max_float(splat(a), splat(b))
#define vclamp(x, low, high) vmin(vmax(x, low), high)
#define mix(a, b, t) mix_float(splat(a), splat(b), splat(t))

KERNEL vfloat mix_float(vfloat a, vfloat b, vfloat t) { return a + (b - a) * t; }
KERNEL vmask no_lanes(void) { return splat_uint(0u) != 0u; }
KERNEL vmask all_lanes(void) { return splat_uint(0u) == 0u; }
KERNEL vmask lanes_if(bool condition) { return splat_uint((uint32_t)condition) != 0u; }
KERNEL vmask except(vmask mask, vmask excluded) { return mask & invert(excluded); }
KERNEL vmask has_bits(vuint word, uint32_t bits) { return (word & bits) != 0u; }
KERNEL vuint set_bits(vmask mask, vuint word, uint32_t bits) { return word | choose_uint(mask, bits, 0u); }
KERNEL vuint clear_bits(vmask mask, vuint word, uint32_t bits) { return word & ~choose_uint(mask, bits, 0u); }

#define FOR_EACH_LANE(lane, mask) \
    for (uint32_t left_ = lane_bits(mask), lane; left_ && (lane = first_bit(left_), true); left_ &= left_ - 1)

/* Memory is read by records: `locate` gives each lane the address of one, and loads take a field from all of them.
 * Lanes outside the mask read zeros, as do those for which `follow` meets a null pointer. */
#define locate(mask, array, index) locate_record(mask, array, splat_uint(index), sizeof *(array))
#define follow(mask, record, Type, pointer, index) \
    follow_pointer(mask, record, offsetof(Type, pointer), splat_uint(index), sizeof *((const Type *)0)->pointer)
#define quad_field(record, Type, field) load_quad(record, offsetof(Type, field))
#define float_field(record, Type, field) load_float(record, offsetof(Type, field))
#define uint_field(record, Type, field) bits_of(float_field(record, Type, field))
#define gather_quad(mask, array, index) load_quad(locate(mask, array, index), 0)
#define gather_float(mask, array, index) load_float(locate(mask, array, index), 0)
#define gather_uint(mask, array, index) bits_of(gather_float(mask, array, index))
