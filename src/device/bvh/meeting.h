/* Where rays meet the nodes, triangles and instances of the wide BVH, at any width. The order in which they are visited
 * is each device's own. */
#pragma once
#include "device/bvh/layout.h"
#include "kernel/lanes/bits.h"
#include "kernel/surface.h"

#define LEAF_BITS ((1u << FIRST_NODE_BIT) - 1)

/* A ray that is not finite could walk the whole tree. */
KERNEL vmask is_traceable(vec3 origin, vec3 direction, vfloat reach) {
    return (reach >= 0.0f) & (average(add(abs3(origin), abs3(direction))) < 1e17f);
}

KERNEL vfloat inverse_of(vfloat x, vfloat least) { return 1.0f / with_sign(vmax(vabs(x), least), x); }

KERNEL vec3 inverse_direction(vec3 direction) {
    vfloat least = 1e-12f * largest(abs3(direction));
    return make3(inverse_of(direction.x, least), inverse_of(direction.y, least), inverse_of(direction.z, least));
}

/* `sign` has its top bit set for a ray that runs towards the low side. */
KERNEL vuint prefer(vuint bits, uint32_t low_side, vuint sign) {
    vuint preferred = bits & (low_side ^ (vuint)((vint)sign >> 31));
    return choose_uint(preferred != 0u, preferred, bits);
}

/* Of some of a node's bits, those of the slot that the ray is likely to meet first. */
KERNEL vuint nearest_slot(vuint bits, vuint sign_x, vuint sign_y, vuint sign_z) {
    return prefer(prefer(prefer(bits, 0x0f0f0f0fu, sign_z), 0x33333333u, sign_y), 0x55555555u, sign_x);
}

/* The distances to a node's planes on one axis: step × biased_byte + base. */
typedef struct Slabs {
    vfloat step, base;
    vuint near[2], far[2];
} Slabs;

KERNEL Slabs slabs_of(vquad planes, vfloat offset, vfloat step, vfloat inverse) {
    vmask flips = inverse < 0.0f;
    Slabs slabs = {step * inverse,
                   fused(step * inverse, splat(-32768.0f), offset * inverse),
                   {bits_of(choose(flips, planes.z, planes.x)), bits_of(choose(flips, planes.w, planes.y))},
                   {bits_of(choose(flips, planes.x, planes.z)), bits_of(choose(flips, planes.y, planes.w))}};
    return slabs;
}

#define SLAB_SLACK 1.000002f

/* The node's bits for the slots whose box the ray meets. Distances are compared as integers, which orders all but the
 * negative ones. The builder's margin covers the rounding that grows with the node, and SLAB_SLACK what grows with the
 * distance. */
KERNEL vuint slots_met(const vquad node[NODE_QUADS], vec3 origin, vec3 inverse, vfloat reach) {
    vec3 offset = sub(xyz(node[0]), origin);
    const Slabs slabs[3] = {slabs_of(node[2], offset.x, from_bits(bits_of(node[1].x) & 0xffff0000u), inverse.x),
                            slabs_of(node[3], offset.y, from_bits(bits_of(node[1].x) << 16), inverse.y),
                            slabs_of(node[4], offset.z, node[0].w, inverse.z)};
    vuint misses = splat_uint(0u);
    UNROLLED for (int slot = WIDTH - 1; slot >= 0; slot--) {
        vint enters = (vint)splat_uint(0u), exits = (vint)bits_of(reach);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            const Slabs *s = &slabs[axis];
            enters = max_int(
                enters, (vint)bits_of(fused(biased_byte(s->near[slot / 4], slot % 4, axis < 2), s->step, s->base)));
            exits = min_int(exits,
                            (vint)bits_of(fused(biased_byte(s->far[slot / 4], slot % 4, axis < 2), s->step, s->base)));
        }
        misses = shift_in_sign(misses, fused(from_bits((vuint)exits), splat(SLAB_SLACK), -from_bits((vuint)enters)));
    }
    return (misses ^ 255u) * 0x01010101u & bits_of(node[1].y);
}

/* Shears space so that a ray is its third axis. */
typedef struct Shear {
    vec3 across, upward;
} Shear;

KERNEL Shear shear_along(vec3 direction) {
    vec3 size = abs3(direction);
    vfloat longest = largest(size);
    vmask along_x = size.x == longest, along_y = size.y == longest;
    vec3 slope = scale(direction, -1.0f / choose(along_x, direction.x, choose(along_y, direction.y, direction.z)));
    Shear shear = {choose3(along_x, make3(slope.y, 1.0f, 0.0f),
                           choose3(along_y, make3(0.0f, slope.z, 1.0f), make3(1.0f, 0.0f, slope.x))),
                   choose3(along_x, make3(slope.z, 0.0f, 1.0f),
                           choose3(along_y, make3(1.0f, slope.x, 0.0f), make3(0.0f, 1.0f, slope.y)))};
    return shear;
}

/* These two round alike for every triangle that shares a vertex or an edge, so no ray slips between them (Woop, Benthin
 * and Wald 2013, "Watertight Ray/Triangle Intersection"). */
KERNEL vfloat sheared(vec3 point, vec3 axis) {
    return fused(point.x, axis.x, fused(point.y, axis.y, unfused_product(point.z, axis.z)));
}
KERNEL vfloat edge_side(vfloat ax, vfloat ay, vfloat bx, vfloat by) {
    return unfused_product(ax, by) - unfused_product(ay, bx);
}

/* The corners' weights at the ray's line, up to a factor. */
KERNEL vec3 corner_weights(const vquad leaf[LEAF_QUADS], vec3 origin, Shear shear) {
    vec3 a = sub(xyz(leaf[0]), origin), b = sub(xyz(leaf[1]), origin), c = sub(xyz(leaf[2]), origin);
    vfloat ax = sheared(a, shear.across), bx = sheared(b, shear.across), cx = sheared(c, shear.across);
    vfloat ay = sheared(a, shear.upward), by = sheared(b, shear.upward), cy = sheared(c, shear.upward);
    return make3(edge_side(bx, by, cx, cy), edge_side(cx, cy, ax, ay), edge_side(ax, ay, bx, by));
}

KERNEL vmask is_within_edges(vec3 weights) { return (smallest(weights) >= 0.0f) | (largest(weights) <= 0.0f); }

/* a b - c d, without cancellation. */
KERNEL vfloat product_difference(vfloat a, vfloat b, vfloat c, vfloat d) {
    vfloat product = unfused_product(c, d);
    return fused(a, b, -product) - fused(c, d, -product);
}

/* u, v and the distance, which is 0 unless the hit lies ahead and within reach. Taken from the plane, the distance
 * stays right for slivers, which rays would otherwise meet again as they leave. */
KERNEL vec3 place_hit(const vquad leaf[LEAF_QUADS], vec3 origin, vec3 direction, vfloat reach, vec3 weights) {
    vec3 p = sub(xyz(leaf[1]), xyz(leaf[0])), q = sub(xyz(leaf[2]), xyz(leaf[0]));
    vec3 normal = make3(product_difference(p.y, q.z, p.z, q.y), product_difference(p.z, q.x, p.x, q.z),
                        product_difference(p.x, q.y, p.y, q.x));
    vfloat sum = weights.x + weights.y + weights.z,
           distance = dot(sub(xyz(leaf[0]), origin), normal) / dot(direction, normal);
    return make3(weights.y / sum, weights.z / sum,
                 choose((distance > 0.0f) & (distance < reach) & (sum != 0.0f), distance, 0.0f));
}

/* Puts the corners that a drifting triangle has at a time in place of its leaf's box. */
KERNEL void place_drifting(const KernelScene *scene, vmask mask, vuint instance, vfloat time, vquad leaf[LEAF_QUADS]) {
    Face face;
    find_face(scene, mask, instance, bits_of(leaf[0].w), &face);
    for (int i = 0; i < 3; i++)
        leaf[i] =
            choose4(mask, with_w(xyz(vertex_at(scene, mask, face.mesh, face.corners[i], time)), leaf[i].w), leaf[i]);
}

/* Takes a ray into an instance's space. That fails for a moving one, at a moment when it is flat. */
KERNEL vmask enter_space(const KernelScene *scene, vmask mask, vuint instance, vfloat time, vec3 *origin,
                         vec3 *direction) {
    vaddress record = locate(mask, scene->instances, instance);
    Affine m = instance_transform(scene, mask, record,
                                  scene->motions ? uint_field(record, KernelInstance, motion) : splat_uint(NONE), time);
    vec3 x = make3(m.rows[0].x, m.rows[1].x, m.rows[2].x), y = make3(m.rows[0].y, m.rows[1].y, m.rows[2].y),
         z = make3(m.rows[0].z, m.rows[1].z, m.rows[2].z);
    Affine adjugate = {{with_w(cross(y, z), 0.0f), with_w(cross(z, x), 0.0f), with_w(cross(x, y), 0.0f)}};
    vfloat shrink = 1.0f / dot(x, xyz(adjugate.rows[0]));
    *origin = scale(affine_direction(&adjugate, sub(*origin, affine_origin(&m))), shrink);
    *direction = scale(affine_direction(&adjugate, *direction), shrink);
    return mask & (vabs(shrink) < 1e36f);
}
