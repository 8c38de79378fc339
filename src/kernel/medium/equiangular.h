/* Distances along a ray, spread evenly in angle as a light sees them, which cancels its inverse square (Kulla and
 * Fajardo 2012). */
#pragma once
#include "kernel/medium/volumes.h"
#include "kernel/warp.h"

/* Roughly the integral of the inverse square along the ray, times the node's power. */
KERNEL vfloat node_pull(vquad sphere, vfloat power, const Segment *ray) {
    vfloat distance = vsqrt(vmax(distance_squared_to(ray, xyz(sphere)) + 0.25f * square(sphere.w), 1e-30f));
    return power / (distance * (distance + ray->length * (1 / PI)));
}

typedef struct GuideLight {
    vquad sphere; /* bounds it */
    vfloat probability;
} GuideLight;

/* One light of the tree, picked for the ray as a whole. */
KERNEL_CALL GuideLight pick_guide_light(const KernelScene *scene, vmask mask, const Segment *ray, vfloat u) {
    vuint node = splat_uint(0u), right = splat_uint(scene->light_nodes->right);
    GuideLight guide = {broadcast_quad(scene->light_nodes->sphere), splat(1.0f)};
    for (vmask going = mask & (right != 0u); any_lane(going); going &= right != 0u) {
        vaddress a = locate(going, scene->light_nodes, node + 1u), b = locate(going, scene->light_nodes, right);
        vquad sphere_a = quad_field(a, LightNode, sphere), links_a = quad_field(a, LightNode, power);
        vquad sphere_b = quad_field(b, LightNode, sphere), links_b = quad_field(b, LightNode, power);
        vfloat pull_a = node_pull(sphere_a, links_a.x, ray), pull_b = node_pull(sphere_b, links_b.x, ray);
        vfloat share = choose(pull_b > 0.0f, pull_a / (pull_a + pull_b), 1.0f);
        vmask goes_left = pick_first(&u, share);
        guide.sphere = choose4(going, choose4(goes_left, sphere_a, sphere_b), guide.sphere);
        guide.probability *= choose(going, choose(goes_left, share, 1.0f - share), 1.0f);
        node = choose_uint(goes_left, node + 1u, right);
        right = bits_of(choose(goes_left, links_a.y, links_b.y));
    }
    return guide;
}

typedef struct Fan {
    vfloat foot;   /* where the ray is nearest to the light */
    vfloat height; /* the distance there, widened by the light's size */
    vfloat angle;  /* that the whole ray takes up */
} Fan;

KERNEL Fan fan_from(vquad sphere, const Segment *ray) {
    vec3 offset = sub(xyz(sphere), ray->origin), aside = reject(offset, ray->direction);
    vfloat foot = dot(offset, ray->direction);
    vfloat height = vsqrt(dot(aside, aside) + 0.25f * square(sphere.w) + 1e-8f * square(foot) + 1e-30f);
    Fan fan = {foot, height, vatan2(ray->length * height, square(height) - foot * (ray->length - foot))};
    return fan;
}

KERNEL vfloat sample_fan(const Fan *fan, vfloat u) {
    vfloat sine = vsin(u * fan->angle), cosine = vcos(u * fan->angle);
    return (square(fan->height) + square(fan->foot)) * sine / vmax(fan->height * cosine + fan->foot * sine, TINY);
}

KERNEL vfloat fan_density(const Fan *fan, vfloat distance) {
    return fan->height / vmax(fan->angle * (square(fan->height) + square(distance - fan->foot)), TINY);
}
