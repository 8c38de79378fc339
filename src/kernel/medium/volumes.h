/* The volumes along a ray. Each is a process of its own, so where they overlap transmittances multiply, and the nearest
 * of their collisions is that of their sum. */
#pragma once
#include "kernel/medium/grid.h"

typedef struct Segment {
    vec3 origin, direction;
    vfloat length;
} Segment;

KERNEL void clip_to_slab(FogSpan *span, vfloat origin, vfloat direction) {
    vfloat pace = 1.0f / with_sign(vmax(vabs(direction), 1e-30f), direction);
    vfloat low = -origin * pace, high = (1.0f - origin) * pace;
    span->near = vmax(vmin(low, high), span->near);
    span->far = vmin(vmax(low, high), span->far);
}

KERNEL FogSpan span_in_cube(vquad x, vquad y, vquad z, const Segment *ray) {
    Frame rows = {xyz(x), xyz(y), xyz(z)};
    FogSpan span = {add(to_local(rows, ray->origin), make3(x.w, y.w, z.w)), to_local(rows, ray->direction), splat(0.0f),
                    ray->length};
    clip_to_slab(&span, span.origin.x, span.direction.x);
    clip_to_slab(&span, span.origin.y, span.direction.y);
    clip_to_slab(&span, span.origin.z, span.direction.z);
    return span;
}

KERNEL FogSpan span_in_volume(vaddress volume, const Segment *ray) {
    return span_in_cube(quad_field(volume, FogVolume, to_cube[0]), quad_field(volume, FogVolume, to_cube[1]),
                        quad_field(volume, FogVolume, to_cube[2]), ray);
}

KERNEL vfloat distance_squared_to(const Segment *ray, vec3 point) {
    vec3 offset = sub(point, ray->origin);
    vec3 aside = add_scaled(offset, ray->direction, -vclamp(dot(offset, ray->direction), 0.0f, ray->length));
    return dot(aside, aside);
}

/* All lanes walk the tree together, so each meets its own volumes in the same order whatever the others do. */
typedef struct FogWalk {
    uint32_t node, index;
    const FogVolume *volume;
    vmask inside;
    FogSpan span;
} FogWalk;

/* Goes on to the next volume that some lane's ray is in. Start with node 0. */
KERNEL bool next_volume(const KernelFog *fog, vmask mask, const Segment *ray, FogWalk *walk) {
    while (walk->node < fog->node_count) {
        const LightNode *node = &fog->nodes[walk->node++];
        if (node->right) {
            vfloat apart = distance_squared_to(ray, xyz(broadcast_quad(node->sphere)));
            if (!any_lane(mask & (apart <= node->sphere.w * node->sphere.w))) walk->node = node->next;
            continue;
        }
        walk->index = node->first_emitter;
        walk->volume = &fog->volumes[walk->index];
        const Quad *rows = walk->volume->to_cube;
        walk->span = span_in_cube(broadcast_quad(rows[0]), broadcast_quad(rows[1]), broadcast_quad(rows[2]), ray);
        walk->inside = mask & (walk->span.near < walk->span.far);
        if (any_lane(walk->inside)) return true;
    }
    return false;
}

/* 1 - e^-depth, precise also for thin fog. */
KERNEL vfloat opacity_of(vfloat depth) {
    return choose(depth < 0.02f, depth * (1.0f - depth * (0.5f - depth * (1.0f / 6))), 1.0f - vexp(-depth));
}

/* Its inverse. */
KERNEL vfloat depth_of(vfloat opacity) {
    return choose(opacity < 0.02f, opacity * (1.0f + opacity * (0.5f + opacity * (1.0f / 3))), exponential(opacity));
}

/* Through all volumes but `skipped`. The stream is used only for grids, in which a faint ray plays roulette. */
KERNEL_CALL vfloat fog_transmittance(const KernelFog *fog, vmask mask, const Segment *ray, vuint skipped,
                                     vuint stream) {
    const float faint_depth = 2.0f;
    vfloat depth = splat(0.0f);
    FogWalk walk;
    for (walk.node = 0; next_volume(fog, mask, ray, &walk);) {
        vmask inside = walk.inside & (skipped != walk.index);
        vfloat added = walk.volume->extent.w * (walk.span.far - walk.span.near);
        if (walk.volume->bricks && any_lane(inside)) {
            vuint own = hash_with(stream, splat_uint(walk.index));
            vfloat limit = faint_depth + exponential(unit_float(own));
            Flight flight = track_grid(walk.volume, inside, &walk.span, limit, own);
            added = choose(flight.distance < ENDLESS, ENDLESS, vmin(flight.depth, faint_depth));
        }
        depth += choose(inside, added, 0.0f);
    }
    return vexp(-depth);
}
