/* Distributions over the unit square. Level by level, each quad holds the probabilities of a cell's four parts, so the
 * last level lists the smallest cells in Morton order. */
#pragma once
#include "kernel/sampler.h"
#include "kernel/warp.h"

KERNEL uint32_t quads_above(uint32_t level) { return ((1u << 2 * level) - 1) / 3; }

KERNEL vuint quadtree_cell(uint32_t levels, vfloat u, vfloat v) {
    float side = (float)(1u << levels);
    return spread_bits(to_index(vclamp(u * side, 0.0f, side - 1))) |
           spread_bits(to_index(vclamp(v * side, 0.0f, side - 1))) << 1;
}

/* Each lane's tree starts at quads[root]. */
KERNEL vfloat quadtree_density(vmask mask, const Quad *quads, vuint root, uint32_t levels, vuint cell) {
    return gather_float(mask, &quads[quads_above(levels - 1)].x, root * 4u + cell) * (float)(1u << 2 * levels);
}

/* Hierarchical warping (Clarberg et al. 2005), which keeps the points' stratification. z is the density. */
KERNEL_CALL vec3 sample_quadtree(vmask mask, const Quad *quads, vuint root, uint32_t levels, vfloat u, vfloat v) {
    vuint cell = splat_uint(0u);
    vfloat x = splat(0.0f), y = x, probability = x;
    for (uint32_t level = 0; level < levels; level++) {
        vquad parts = gather_quad(mask, quads + quads_above(level), root + cell);
        vfloat left = parts.x + parts.z, right = parts.y + parts.w;
        vmask is_left = pick_first(&u, choose(right > 0.0f, left / (left + right), 1.0f));
        vfloat top = choose(is_left, parts.x, parts.y), bottom = choose(is_left, parts.z, parts.w);
        vmask is_top = pick_first(&v, choose(bottom > 0.0f, top / (top + bottom), 1.0f));
        probability = choose(is_top, top, bottom);
        cell = cell * 4u + choose_uint(is_left, 0u, 1u) + choose_uint(is_top, 0u, 2u);
        x = 2.0f * x + choose(is_left, 0.0f, 1.0f);
        y = 2.0f * y + choose(is_top, 0.0f, 1.0f);
    }
    float side = (float)(1u << levels);
    return make3((x + u) * (1 / side), (y + v) * (1 / side), probability * (side * side));
}
