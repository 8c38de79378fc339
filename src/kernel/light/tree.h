/* Choosing among lamps and emissive triangles by a bound on what each subtree can give to a point. */
#pragma once
#include "kernel/light/light.h"

/* cos(max(0, a - b)), from the cosines and the second angle's sine. */
KERNEL vfloat cosine_of_excess(vfloat cos_a, vfloat cos_b, vfloat sin_b) {
    return choose(cos_a >= cos_b, 1.0f, vmax(cos_a * cos_b + other_leg(cos_a) * sin_b, 0.0f));
}

KERNEL_CALL vfloat node_importance(vaddress node, vfloat power, const Receiver *receiver) {
    vquad sphere = quad_field(node, LightNode, sphere), cone = quad_field(node, LightNode, cone);
    vec3 offset = sub(xyz(sphere), receiver->position);
    vfloat radius = vabs(sphere.w), distance_squared = vmax(dot(offset, offset), 1e-30f),
           inverse = 1.0f / vsqrt(distance_squared);
    vfloat sin_size = vmin(radius * inverse, 1.0f), cos_size = other_leg(sin_size), sin_cone = other_leg(cone.w);

    vfloat facing = -dot(xyz(cone), offset) * inverse;
    facing = choose(sphere.w < 0.0f, vabs(facing), facing);
    vfloat cos_spread = cone.w * cos_size - sin_cone * sin_size, sin_spread = sin_cone * cos_size + cone.w * sin_size;
    vfloat leaving = choose(sin_spread < 0.0f, 1.0f, cosine_of_excess(facing, cos_spread, sin_spread));
    vfloat arriving = cosine_of_excess(dot(receiver->normal, offset) * inverse, cos_size, sin_size);
    arriving = choose(dot(receiver->normal, receiver->normal) > 0.0f, arriving, 1.0f);
    return power * choose(sin_size < 1.0f, leaving * arriving, 1.0f) / vmax(distance_squared, 0.25f * radius * radius);
}

KERNEL vfloat tree_importance(const KernelScene *scene, vmask mask, const Receiver *receiver) {
    return node_importance(locate(mask, scene->light_nodes, 0u), splat(scene->light_nodes->power), receiver);
}

/* Walks from the root to a leaf, by `u` or, if that is null, to the given emitter. Returns the probability of that
 * walk, which is 0 where no light can arrive. */
KERNEL_CALL vfloat descend_tree(const KernelScene *scene, vmask mask, const Receiver *receiver, vfloat *u,
                                vuint *emitter) {
    vuint node = splat_uint(0u), right = splat_uint(scene->light_nodes->right), first = node;
    vfloat probability = choose(mask, 1.0f, 0.0f);
    for (vmask going = mask & (right != 0u); any_lane(going); going &= (right != 0u) & (probability > 0.0f)) {
        vaddress a = locate(going, scene->light_nodes, node + 1u), b = locate(going, scene->light_nodes, right);
        vquad links_a = quad_field(a, LightNode, power), links_b = quad_field(b, LightNode, power);
        vfloat importance_a = node_importance(a, links_a.x, receiver),
               importance_b = node_importance(b, links_b.x, receiver);
        vfloat total = importance_a + importance_b;
        vmask goes_left =
            u ? pick_first(u, choose(importance_b > 0.0f, importance_a / total, 1.0f)) : *emitter < bits_of(links_b.w);
        probability *= choose(going, safe_ratio(choose(goes_left, importance_a, importance_b), total), 1.0f);
        node = choose_uint(goes_left, node + 1u, right);
        right = bits_of(choose(goes_left, links_a.y, links_b.y));
        first = choose_uint(except(going, goes_left), bits_of(links_b.w), first);
    }
    *emitter = first;
    return probability;
}
