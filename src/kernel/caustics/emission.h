/* Where photons start: at a point of a caster, with an ordinary light sample for that point. So every kind of light
 * aims at the casters. The first ray runs back to the light, to see that nothing is in the way. */
#pragma once
#include "kernel/caustics/partition.h"
#include "kernel/light/lights.h"

/* A place on the line of casters needs more digits than a float has. */
typedef struct Draw {
    double u, probability;
} Draw;

/* `ends` rise to 1. Returns the part that the draw falls in, and stretches that to be the whole. */
KERNEL uint32_t draw_part(const double *ends, uint32_t count, Draw *draw) {
    uint32_t part = 0;
    for (; count > 1; count -= count / 2) part += ends[part + count / 2 - 1] <= draw->u ? count / 2 : 0;
    double start = part ? ends[part - 1] : 0, share = ends[part] - start, u = (draw->u - start) / share;
    draw->u = u < 1 - 1e-12 ? u : 1 - 1e-12;
    draw->probability *= share;
    return part;
}

/* Sierpiński's curve, which fills the triangle by halving it: near numbers give near points. */
KERNEL vec3 along_triangle(vuint digits) {
    vec3 entry = make3(1.0f, 0.0f, 0.0f), corner = grey(0.0f), exit = make3(0.0f, 1.0f, 0.0f);
    for (int bit = 29; bit >= 0; bit--) {
        vmask is_second = has_bits(digits, 1u << bit);
        vec3 middle = scale(add(entry, exit), 0.5f);
        entry = choose3(is_second, corner, entry);
        exit = choose3(is_second, exit, corner);
        corner = middle;
    }
    return scale(add(add(entry, exit), corner), 1.0f / 3);
}

/* Sets the path's hit. Returns 1 over the number of photons that its triangle would have at this density. */
KERNEL vfloat place_photon(const Kernel *kernel, vmask mask, Path *path, vfloat jitter, vuint *bin) {
    const KernelLearning *learning = &kernel->learning;
    const PhotonPlan *plan = &kernel->plan.photons;
    vuint digits = splat_uint(0u);
    vfloat weight = splat(0.0f);
    FOR_EACH_LANE (lane, mask) {
        Draw draw = {((double)LANE(path->index, lane) + (double)LANE(jitter, lane)) / plan->count,
                     (double)plan->count * PHOTON_BINS};
        LANE(*bin, lane) = draw_part(learning->bin_shares, PHOTON_BINS, &draw);
        draw.u = (LANE(*bin, lane) + draw.u) / PHOTON_BINS;
        const Caster *caster = &learning->casters[draw_part(learning->caster_shares, plan->caster_count, &draw)];
        LANE(path->instance, lane) = caster->instance;
        LANE(path->triangle, lane) =
            draw_part(learning->triangle_shares + caster->first_share, caster->triangle_count, &draw);
        LANE(digits, lane) = (uint32_t)(draw.u * (1 << 30));
        LANE(weight, lane) = (float)(1 / draw.probability);
    }
    vec3 point = along_triangle(digits);
    path->u = point.x;
    path->v = point.y;
    return weight;
}

/* A photon has no use for its record's probes and fog. They hold its first hit, and this. */
typedef struct PhotonNotes {
    vuint bin;
    vuint pixel; /* that its shadow ray is for */
    vuint light_group;
} PhotonNotes;

KERNEL void store_notes(vmask mask, vaddress record, PhotonNotes notes) {
    PathRecord scrap;
    store_quad(writable(mask, record, &scrap), offsetof(PathRecord, fog),
               make4(from_bits(notes.bin), from_bits(notes.pixel), from_bits(notes.light_group), splat(0.0f)));
}

KERNEL PhotonNotes load_notes(vaddress record) {
    vquad quad = quad_field(record, PathRecord, fog);
    PhotonNotes notes = {bits_of(quad.x), bits_of(quad.y), bits_of(quad.z)};
    return notes;
}

KERNEL void clear_photon_output(const Kernel *kernel, vmask mask, vuint slot) {
    Quad scrap;
    store_quad(writable(mask, locate_output(kernel, mask, slot, (uint32_t)PLANE_RADIANCE), &scrap), 0,
               with_w(grey(0.0f), 0.0f));
}

/* A photon's throughput is its flux. Returns the slots that have a ray. */
KERNEL vmask start_photon(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    Path path;
    FOR_EACH_PATH_QUAD (i) path.quads[i] = with_w(grey(0.0f), 0.0f);
    path.pixel = splat_uint(kernel->plan.photons.identity);
    path.index = kernel->batch.first + slot;
    path.record = locate(mask, kernel->batch.paths, slot);
    Sampler sampler = path_sampler(kernel, &path);
    vec3 u = noise_3d(sampler, DIMENSION_BEVEL);
    path.time = scene->motions ? u.y : splat(0.0f);
    PhotonNotes notes = {splat_uint(0u), splat_uint(0u), splat_uint(0u)};
    vfloat weight = place_photon(kernel, mask, &path, u.x, &notes.bin);
    clear_photon_output(kernel, mask, slot);

    Surface surface;
    load_triangle(scene, mask, path.instance, path.triangle, path.time, &surface);
    place_on_triangle(&surface, path.u, path.v);
    Receiver receiver = {surface.position, grey(0.0f), path.time};
    LightSample light;
    sample_lights(scene, mask, &receiver, sample_3d(sampler, DIMENSION_LIGHT), &light);
    notes.light_group = light.light_group;
    store_notes(mask, path.record, notes);
    vec3 area = cross(sub(surface.corners[1], surface.corners[0]), sub(surface.corners[2], surface.corners[0]));
    path.throughput = scale(light.radiance, 0.5f * vabs(dot(area, light.direction)) * weight / light.density);
    mask &= (light.density > 0.0f) & emits_photons(kernel, &light) & (largest(path.throughput) > 0.0f);

    vfloat offset = with_sign(surface.error, dot(light.direction, surface.normal));
    cast_shadow_ray(mask, &path, surface.position, add_scaled(surface.position, surface.normal, offset), no_lanes(),
                    &light, grey(1.0f));
    path.quads[0] = quad_field(path.record, PathRecord, shadow.origin);
    path.quads[1] = quad_field(path.record, PathRecord, shadow.direction);
    path.eta_scale = 1.0f / largest(path.throughput); /* so that its importance starts at 1 */
    for (int i = 0; i < SOLID_DEPTH; i++) path.solids[i] = splat_uint(NONE);
    PathRecord scrap;
    store_quad(writable(mask, path.record, &scrap), offsetof(PathRecord, bevel),
               path.quads[offsetof(PathState, hit) / sizeof(Quad)]);
    write_state(scene, mask, path.record, &path);
    return mask;
}
