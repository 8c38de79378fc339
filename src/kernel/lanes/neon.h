/* 64-bit Arm under vector.h, at 4 lanes. */
#pragma once
#include <arm_neon.h>

KERNEL uint32_t lane_bits(vmask mask) { return vaddvq_u32((uint32x4_t)(mask & (vmask){1, 2, 4, 8})); }
KERNEL vfloat choose_float(vmask mask, vfloat a, vfloat b) { return vbslq_f32((uint32x4_t)mask, a, b); }
KERNEL vfloat min_float(vfloat a, vfloat b) { return vminnmq_f32(a, b); }
KERNEL vfloat max_float(vfloat a, vfloat b) { return vmaxnmq_f32(a, b); }
KERNEL vfloat vsqrt(vfloat x) { return vsqrtq_f32(x); }
KERNEL vfloat vfloor(vfloat x) { return vrndmq_f32(x); }

KERNEL half_addresses widen_mask(vmask mask, int half) {
    return (half_addresses)vmovl_s32(half ? vget_high_s32(mask) : vget_low_s32(mask));
}
KERNEL half_addresses byte_offsets(vuint index, int half, size_t size) {
    return vmull_n_u32(half ? vget_high_u32(index) : vget_low_u32(index), (uint32_t)size);
}

KERNEL vfloat load_rows(char *const *lanes, size_t offset) { return vld1q_f32((const float *)(lanes[0] + offset)); }
KERNEL void store_rows(char *const *lanes, size_t offset, vfloat rows) {
    vst1q_f32((float *)(lanes[0] + offset), rows);
}

KERNEL vquad transpose(vquad in) {
    float32x4x2_t xz = vzipq_f32(in.x, in.z), yw = vzipq_f32(in.y, in.w);
    float32x4x2_t low = vzipq_f32(xz.val[0], yw.val[0]), high = vzipq_f32(xz.val[1], yw.val[1]);
    vquad out = {low.val[0], low.val[1], high.val[0], high.val[1]};
    return out;
}
