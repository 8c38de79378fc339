/* Emissive triangles as lights. */
#pragma once
#include "kernel/bsdf/coverings.h"
#include "kernel/light/light.h"

typedef struct SphericalTriangle {
    vec3 corners[3];
    vfloat volume; /* the corners' triple product */
    vfloat solid_angle;
    vfloat area; /* of the flat triangle */
} SphericalTriangle;

/* Van Oosterom and Strackee 1983. */
KERNEL_CALL void project_triangle(const Surface *surface, vec3 point, SphericalTriangle *seen) {
    vec3 *c = seen->corners;
    for (int i = 0; i < 3; i++) c[i] = normalize(sub(surface->corners[i], point));
    seen->volume = vabs(dot(c[0], cross(sub(c[1], c[0]), sub(c[2], c[0]))));
    seen->solid_angle = 2.0f * vatan2(seen->volume, 1.0f + dot(c[0], c[1]) + dot(c[0], c[2]) + dot(c[1], c[2]));
    vec3 first = sub(surface->corners[1], surface->corners[0]), second = sub(surface->corners[2], surface->corners[0]);
    seen->area = 0.5f * vabs(dot(cross(first, second), surface->normal));
}

KERNEL vmask uses_solid_angle(const SphericalTriangle *seen) {
    return (seen->solid_angle > LEAST_SOLID_ANGLE) & (seen->solid_angle < 6.2f);
}

/* Arvo 1995, in the form of Peters 2021: cut off the right area, then move along the cut. */
KERNEL vec3 sample_spherical_triangle(const SphericalTriangle *seen, vfloat u, vfloat v) {
    const vec3 *c = seen->corners;
    vfloat turns = u * seen->solid_angle * (0.25f / PI), sine = sin_turns(turns);
    vec3 axis = add_scaled(scale(c[0], seen->volume * cos_turns(turns) - (dot(c[0], c[2]) + dot(c[1], c[2])) * sine),
                           c[2], (1.0f + dot(c[0], c[1])) * sine);
    vec3 cut = reflect(c[0], normalize(axis)), chord = sub(cut, c[1]);
    vfloat drop = 0.5f * dot(chord, chord), along = safe_sqrt(v * (2.0f - v * drop) / vmax(2.0f - drop, 1e-7f));
    return add_scaled(scale(c[1], 1.0f - v * drop - along * (1.0f - drop)), cut, along);
}

/* Where a ray meets the triangle, or the nearest edge. */
KERNEL void aim_at_triangle(const Surface *surface, vec3 origin, vec3 direction, vfloat *u, vfloat *v) {
    vec3 first = sub(surface->corners[1], surface->corners[0]), second = sub(surface->corners[2], surface->corners[0]);
    vec3 offset = sub(origin, surface->corners[0]), across = cross(direction, second);
    vfloat inverse = 1.0f / dot(first, across);
    *u = saturate(dot(offset, across) * inverse);
    *v = vclamp(dot(direction, cross(offset, first)) * inverse, 0.0f, 1.0f - *u);
}

/* Per solid angle, of the surface's point. */
KERNEL vfloat triangle_density(const Surface *surface, const SphericalTriangle *seen, vec3 point) {
    vec3 offset = sub(surface->position, point);
    vfloat by_area = safe_ratio(dot(offset, offset), seen->area * vabs(dot(normalize(offset), surface->normal)));
    return choose(uses_solid_angle(seen), 1.0f / seen->solid_angle, by_area);
}

KERNEL vmask emits_towards(const Material *material, vmask is_back) {
    return except(lanes_with(material, MATERIAL_EMISSION),
                  except(is_back, lanes_with(material, MATERIAL_EMITS_BOTH_SIDES)));
}

KERNEL_CALL void sample_triangle(const KernelScene *scene, vmask mask, const Receiver *receiver, vuint instance,
                                 vuint triangle, vec3 random, LightSample *sample) {
    Surface surface;
    SphericalTriangle seen;
    load_triangle(scene, mask, instance, triangle, receiver->time, &surface);
    project_triangle(&surface, receiver->position, &seen);
    vfloat root = vsqrt(random.y), u = 1.0f - root, v = root * random.x;
    vmask is_near = mask & uses_solid_angle(&seen);
    if (any_lane(is_near)) {
        vfloat near_u, near_v;
        aim_at_triangle(&surface, receiver->position, sample_spherical_triangle(&seen, random.x, random.y), &near_u,
                        &near_v);
        u = choose(is_near, near_u, u);
        v = choose(is_near, near_v, v);
    }
    place_on_triangle(&surface, u, v);

    vec3 offset = sub(surface.position, receiver->position), direction = normalize(offset);
    vfloat distance = length(offset), cosine = -dot(direction, surface.normal);
    Material material;
    open_material(scene, mask, surface.face.material, &surface, &material);
    vec3 radiance = emitted_radiance(&material, vabs(cosine));
    if (any_lane(has_holes(&material))) radiance = scale(radiance, material_opacity(&material));
    /* A point in the triangle's own plane sees none of it. */
    mask &= emits_towards(&material, cosine < 0.0f) & (vabs(cosine) * distance > 2.0f * surface.error);
    keep_light_sample(sample, mask, direction, distance, radiance,
                      triangle_density(&surface, &seen, receiver->position));
    vec3 clearance = scale(surface.normal, with_sign(surface.error + SURFACE_ERROR * distance, cosine));
    sample->clearance = choose3(mask, clearance, sample->clearance);
    if (scene->has_light_groups)
        sample->light_group = choose_uint(mask, bits_of(read_constant(&material, light_group)), sample->light_group);
    sample->is_object |= mask & has_bits(surface.face.instance_flags, RAY_SEES_OBJECTS);
}
