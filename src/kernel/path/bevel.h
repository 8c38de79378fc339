/* Rounded edges in shading: the normal is a weighted mean of those around the hit. Probe rays find them, as for a
 * BSSRDF (King et al. 2013), while the path waits as a fork. A probing path keeps the hit in `vertex` and `normal`,
 * its instance in `bounces`, the radius in `density` and its step in `eta_scale`. */
#pragma once
#include "kernel/material.h"
#include "kernel/path/path.h"

/* Both the weight of a normal by its distance, and the density of probes across a disk, up to a factor. */
KERNEL vfloat bevel_falloff(vfloat distance_over_radius) {
    return square(vmax(1.0f - distance_over_radius, 0.0f)) / vmax(distance_over_radius, 1e-4f);
}

/* Aims a probe through the sphere around the hit: along the normal or, half as often each, one of the tangents. */
KERNEL void aim_probe(const Kernel *kernel, vmask mask, Path *path, vuint probes_left) {
    uint32_t count = kernel->view.bevel_samples;
    vec3 u = sample_3d(sampler_for(&kernel->view.sampler, path->pixel, path->index, bits_of(path->eta_scale)),
                       DIMENSION_BEVEL);
    vfloat shift = from_index(probes_left), axis_choice = (shift - u.z) / (float)count, along = u.x + shift * 0.618034f;
    Frame frame = frame_around(path->normal);
    vec3 axis = choose3(axis_choice < 0.5f, frame.z, choose3(axis_choice < 0.75f, frame.x, frame.y));
    vfloat across = 1.0f - vpow(1.0f - (along - vfloor(along)), splat(1.0f / 3)),
           half_length = other_leg(across) * path->density;
    vec3 offset =
        to_world(frame_around(axis), scale(from_polar(splat(0.0f), u.y + shift * 0.414214f), across * path->density));
    path->origin = choose3(mask, add_scaled(add(path->vertex, offset), axis, half_length), path->origin);
    path->direction = choose3(mask, negate(axis), path->direction);
    path->distance = choose(mask, 2.0f * half_length, path->distance);
}

KERNEL void store_bevel(vmask mask, const Path *path, vec3 sum, vuint probes_left) {
    PathRecord scrap;
    store_quad(writable(mask, path->record, &scrap), offsetof(PathRecord, bevel), with_w(sum, from_bits(probes_left)));
}

KERNEL_CALL void start_bevel(const Kernel *kernel, vmask mask, Path *path, const Material *material) {
    Path waiting = path_at_hit(path);
    waiting.flags |= (uint32_t)PATH_BEVELLED;
    fork_path(kernel, mask, path, &waiting);
    path->flags = set_bits(mask, path->flags, PATH_PROBING);
    path->vertex = choose3(mask, material->surface->position, path->vertex);
    path->normal = choose3(mask, material->surface->normal, path->normal);
    path->bounces = choose_uint(mask, path->instance, path->bounces);
    path->density = choose(mask, read_constant(material, bevel_radius), path->density);
    path->eta_scale = choose(mask, from_bits(path->step), path->eta_scale);
    store_bevel(mask, path, grey(0.0f), splat_uint(kernel->view.bevel_samples));
    aim_probe(kernel, mask, path, splat_uint(kernel->view.bevel_samples));
}

/* The density of finding a point with this normal, summed over the three axes. */
KERNEL vfloat probe_density(Frame frame, vec3 offset_over_radius, vec3 normal) {
    vec3 d = to_local(frame, offset_over_radius), n = abs3(to_local(frame, normal));
    return 0.25f * n.x * bevel_falloff(vsqrt(d.y * d.y + d.z * d.z)) +
           0.25f * n.y * bevel_falloff(vsqrt(d.x * d.x + d.z * d.z)) +
           0.5f * n.z * bevel_falloff(vsqrt(d.x * d.x + d.y * d.y));
}

/* Takes in a probe's hit, and goes on through it or starts the next probe. Returns the lanes that are not done. */
KERNEL_CALL vmask continue_bevel(const Kernel *kernel, vmask mask, Path *path) {
    vquad state = quad_field(path->record, PathRecord, bevel);
    vec3 sum = xyz(state);
    vmask has_hit = mask & (path->instance != NONE), goes_through = no_lanes();
    if (any_lane(has_hit)) {
        Surface surface;
        SmoothSurface smooth;
        load_triangle(&kernel->scene, has_hit, path->instance, path->triangle, path->time, &surface);
        place_on_triangle(&surface, path->u, path->v);
        smooth_surface(&surface, &smooth);
        vec3 offset = scale(sub(surface.position, path->vertex), 1.0f / path->density);
        vfloat weight = safe_ratio(bevel_falloff(length(offset)),
                                   probe_density(frame_around(path->normal), offset, surface.normal));
        sum = add(sum, only_where(has_hit & (path->instance == path->bounces), scale(smooth.normal, weight)));

        vec3 aside = reject(offset, path->direction);
        vfloat rest = (safe_sqrt(1.0f - dot(aside, aside)) - dot(offset, path->direction)) * path->density;
        vec3 beyond = add_scaled(surface.position, surface.normal,
                                 with_sign(surface.error, dot(path->direction, surface.normal)));
        goes_through =
            has_hit & (rest > 0.0f) & (path->step - bits_of(path->eta_scale) < 64u * kernel->view.bevel_samples);
        path->origin = choose3(goes_through, add_scaled(beyond, path->direction, surface.error), path->origin);
        path->distance = choose(goes_through, rest, path->distance);
    }
    vuint probes_left = bits_of(state.w) - choose_uint(goes_through, 0u, 1u);
    store_bevel(mask, path, sum, probes_left);
    aim_probe(kernel, except(mask, goes_through), path, probes_left);
    return mask & (probes_left != 0u);
}

/* On the triangle's front. Where the probes found nothing, or a thin part's two sides cancel, the normal stays. */
KERNEL vec3 bevelled_normal(const Path *path, vmask mask, vec3 normal) {
    vec3 mean = normalize(xyz(quad_field(path->record, PathRecord, bevel)));
    return choose3(mask & (dot(mean, normal) > 0.05f), mean, normal);
}
