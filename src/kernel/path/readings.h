/* The stages of a film that reads surfaces (KernelView.readings). They stand in for those of stages.h:
 *
 *     start_path
 *     while any has a ray:  trace it, read_surface, trace the shadow rays, deliver_light
 *     accumulate_readings
 *
 * Fog is not tracked. */
#pragma once
#include "kernel/bsdf/reflectance.h"
#include "kernel/path/stages.h"

KERNEL bool reads(const Kernel *kernel, uint32_t readings) { return kernel->view.readings.wanted & readings; }

KERNEL void store_reading(const Kernel *kernel, vmask mask, const Path *path, Reading reading, vquad value) {
    const KernelView *view = &kernel->view;
    Quad scrap;
    vaddress output = locate_output(kernel, mask, path->slot, view->readings.planes[reading]);
    store_quad(writable(mask, output, &scrap), 0, value);
}

#define READ_IF_WANTED(reading, value) \
    if (reads(kernel, READS(reading))) store_reading(kernel, mask, path, reading, with_w(value, 1.0f))

/* A panorama has no axis, so its depth is the distance. */
KERNEL vfloat camera_depth(const KernelCamera *camera, vec3 position) {
    vec3 offset = sub(position, broadcast(camera->position));
    return camera->projection == PROJECTION_EQUIRECTANGULAR ? length(offset) : -dot(offset, broadcast(camera->back));
}

/* Half of the samples aim at a light and half go by the cosine, since light samples leave out an even sky. Returns the
 * lanes that have a shadow ray. */
KERNEL_CALL vmask read_shadow(const Kernel *kernel, vmask mask, Path *path, const Hit *hit, Sampler sampler) {
    const KernelScene *scene = &kernel->scene;
    vec3 normal = hit->view.smooth_normal, u = sample_3d(sampler, DIMENSION_LIGHT);
    vmask aims = mask & (u.z < 0.5f), wanders = except(mask, aims);
    u.z = vmin(2.0f * u.z, BELOW_ONE);
    Path lit = *path;
    lit.vertex = hit->surface->position;
    lit.normal = normal;
    lit.flags = splat_uint((uint32_t)PLANE_RADIANCE);
    Receiver receiver = last_receiver(&lit);
    LightSample light;
    sample_lights(scene, aims, &receiver, u, &light);
    vfloat lambert = vmax(dot(normal, light.direction), 0.0f) * (1 / PI);
    vfloat weight =
        choose(light.is_singular | (light.distance < ENDLESS), 1.0f, power_heuristic(light.density, lambert));
    vec3 value = only_where(aims & (light.density > 0.0f), scale(light.radiance, weight * lambert / light.density));
    if (any_lane(wanders)) {
        lit.direction = to_world(frame_around(normal), sample_cosine(u.x, u.y));
        lit.density = dot(normal, lit.direction) * (1 / PI);
        value = choose3(wanders, distant_light(kernel, wanders, &lit, splat(1.0f)), value);
        light.direction = choose3(wanders, lit.direction, light.direction);
        light.distance = choose(wanders, ENDLESS, light.distance);
    }
    value = only_where((dot(light.direction, hit->view.flat_normal) > 0.0f) & (largest(value) < 1e30f), value);
    READ_IF_WANTED(READ_UNSHADOWED_LIGHT, value);
    mask &= largest(value) > 0.0f;
    cast_shadow_ray(mask, &lit, lit.vertex, ray_origin(hit, light.direction, no_lanes()), no_lanes(), &light, value);
    return mask;
}

KERNEL_CALL void read_reflectance(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, Sampler sampler) {
    Bsdf bsdf;
    build_bsdf(&hit->material, &hit->view, grey(1.0f), &bsdf);
    vec3 shift = sample_3d(sampler, DIMENSION_SCATTER);
    READ_IF_WANTED(READ_DIFFUSE_ALBEDO, diffuse_reflectance(&hit->material, &bsdf, mask, shift));
    READ_IF_WANTED(READ_SPECULAR_ALBEDO, specular_reflectance(&bsdf, mask, shift));
}

KERNEL_CALL void read_material(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, Sampler sampler) {
    const Material *material = &hit->material;
    READ_IF_WANTED(READ_NORMAL, mapped_normal(material, &hit->view, MAP_geometry_normal,
                                              offsetof(KernelMaterial, geometry_normal_scale)));
    READ_IF_WANTED(READ_ROUGHNESS, make3(read_specular_roughness(material), read_base_metalness(material), 0.0f));
    READ_IF_WANTED(READ_DIFFUSE_COLOR, diffuse_color_of(material));
    READ_IF_WANTED(READ_SPECULAR_COLOR, specular_color_of(material));
    if (reads(kernel, READS(READ_DIFFUSE_ALBEDO) | READS(READ_SPECULAR_ALBEDO)))
        read_reflectance(kernel, mask, path, hit, sampler);
}

KERNEL void read_place(const Kernel *kernel, vmask mask, const Path *path, const Surface *surface) {
    vfloat number = from_bits(path->instance + 1u);
    READ_IF_WANTED(READ_DEPTH, grey(camera_depth(&kernel->view.camera, surface->position)));
    READ_IF_WANTED(READ_POSITION, surface->position);
    if (reads(kernel, READS(READ_HIT)))
        store_reading(kernel, mask, path, READ_HIT, make4(path->u, path->v, from_bits(path->triangle), number));
    if (reads(kernel, READS(READ_MATTES)))
        store_reading(kernel, mask, path, READ_MATTES,
                      make4(number, from_bits(surface->face.material + 1u), splat(0.0f), splat(0.0f)));
}

/* A shadow catcher is there only for its shadows. */
KERNEL vmask is_unseen(const Kernel *kernel, vmask mask, const Hit *hit) {
    const Material *material = &hit->material;
    vmask is_unseen = hit->view.is_back & lanes_with(material, MATERIAL_HIDES_BACK);
    if (!reads(kernel, READS(READ_LIGHT)))
        is_unseen |= has_bits(material->surface->face.instance_flags, RAY_SEES_CATCHERS);
    if (kernel->view.blends_opacity && any_lane(mask & has_holes(material)))
        is_unseen |= has_holes(material) & (material_opacity(material) < kernel->view.readings.least_opacity);
    return mask & is_unseen;
}

KERNEL Outcome read_surface(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    Path path;
    load_path(kernel, mask, slot, &path);
    Outcome outcome = {no_lanes(), no_lanes()};
    mask &= path.instance != NONE;
    if (!any_lane(mask)) return outcome;

    Surface surface;
    Hit hit;
    open_hit(scene, mask, &path, &surface, &hit);
    hit.ends_walk = no_lanes();
    for (int i = 0; i < SOLID_DEPTH; i++) hit.solids_beyond[i] = splat_uint(NONE);
    vmask passes = is_unseen(kernel, mask, &hit);
    mask = except(mask, passes);

    Sampler sampler = path_sampler(kernel, &path);
    read_place(kernel, mask, &path, &surface);
    look_at_hit(kernel, mask, &path, sampler, &hit);
    read_material(kernel, mask, &path, &hit, sampler);
    if (reads(kernel, READS(READ_LIGHT))) outcome.has_shadow_ray = read_shadow(kernel, mask, &path, &hit, sampler);
    if (!any_lane(passes)) return outcome;
    pass_through(&path, passes, &surface);
    outcome.has_ray = store_path(kernel, passes, passes & (path.step < MOST_STEPS), &path);
    return outcome;
}

/* A pixel has places for the first few things that it sees. */
KERNEL void count_in_matte(Quad *first_plane, size_t plane_size, uint32_t number) {
    for (uint32_t place = 0; number && place < MATTE_PLANES; place++) {
        MatteCounts *counts = (MatteCounts *)(first_plane + place / 2 * plane_size);
        if (counts->numbers[place % 2] && counts->numbers[place % 2] != number) continue;
        counts->numbers[place % 2] = number;
        counts->samples[place % 2]++;
        return;
    }
}

/* The readings that are no means, for one pixel. */
KERNEL void keep_identities(const Kernel *kernel, uint32_t place, uint32_t index) {
    const KernelView *view = &kernel->view;
    size_t plane_size = (size_t)view->width * view->height;
    uint32_t hit = view->readings.planes[READ_HIT], mattes = view->readings.planes[READ_MATTES];
    for (uint32_t sample = 0; sample < kernel->batch.samples; sample++) {
        const Quad *outputs =
            kernel->batch.outputs + (size_t)(place * kernel->batch.samples + sample) * view->plane_count;
        if (reads(kernel, READS(READ_HIT))) kernel->film.planes[hit * plane_size + index] = outputs[hit];
        for (uint32_t half = 0; half < 2 && reads(kernel, READS(READ_MATTES)); half++)
            count_in_matte(kernel->film.planes + (mattes + half * MATTE_PLANES / 2) * plane_size + index, plane_size,
                           ((const MatteCounts *)(outputs + mattes))->numbers[half]);
    }
}

KERNEL void accumulate_readings(const Kernel *kernel, vmask mask, vuint place) {
    const KernelView *view = &kernel->view;
    uint32_t samples = kernel->batch.samples;
    vuint index = film_index(view, gather_uint(mask, kernel->batch.pixels, place));
    vuint count = gather_uint(mask, kernel->film.counts, index) + samples;
    for (uint32_t plane = 0; plane < view->readings.planes[READ_HIT]; plane++) {
        vquad sum = with_w(grey(0.0f), 0.0f);
        for (uint32_t sample = 0; sample < samples; sample++) {
            vquad value = load_output(kernel, mask, place * samples + sample, plane);
            sum = with_w(add(xyz(sum), xyz(value)), sum.w + value.w);
        }
        blend_into_plane(kernel, mask, plane, index, sum, (float)samples / from_index(count));
    }
    FOR_EACH_LANE (lane, mask) {
        if (reads(kernel, READS(READ_HIT) | READS(READ_MATTES)))
            keep_identities(kernel, LANE(place, lane), LANE(index, lane));
        kernel->film.counts[LANE(index, lane)] = LANE(count, lane);
    }
}
