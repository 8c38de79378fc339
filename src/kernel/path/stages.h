/* The stages that a device runs on a batch:
 *
 *     start_path
 *     while any has a ray:  trace it, sort by shading_key, advance_path, trace the shadow rays, deliver_light
 *     accumulate_pixel
 *
 * Tracing a ray reads `origin`, `direction` and ray_mask, writes `hit`, and writes the distance of a hit over the
 * reach. A ray of negative reach is left alone. Sorting changes no result. A scene with fog has the stages of
 * medium/fog.h after tracing. */
#pragma once
#include "kernel/camera.h"
#include "kernel/medium/fog.h"
#include "kernel/path/accumulate.h"
#include "kernel/path/shade.h"
#include "kernel/survey.h"

/* No path takes more steps; roulette has ended all but one in a thousand of the longest walks well before. */
#define MOST_STEPS (1u << 20)

/* Which instances a ray or shadow ray with these flags can meet. */
KERNEL vuint ray_mask(vuint flags) {
    return choose_uint(is_bare_pass(flags), (uint32_t)RAY_SEES_CATCHERS, (uint32_t)RAY_SEES_ALL);
}

KERNEL void start_shadow_layers(ShadowLayers *layers) {
    layers->transmittance = 1;
    layers->count = 0;
}

/* `state` is the slot's, or one that the device will copy there. */
KERNEL void start_path_in(const Kernel *kernel, vmask mask, vuint slot, vaddress state) {
    const KernelView *view = &kernel->view;
    vuint place = quotient(slot, kernel->batch.samples);
    Path path;
    FOR_EACH_PATH_QUAD (i) path.quads[i] = with_w(grey(0.0f), 0.0f);
    path.pixel = gather_uint(mask, kernel->batch.pixels, place);
    path.index = view->sequence_offset + kernel->plan.skipped +
                 gather_uint(mask, kernel->film.counts, film_index(view, path.pixel)) + slot -
                 place * kernel->batch.samples;
    path.flags = splat_uint((uint32_t)(PATH_FROM_CAMERA | PATH_SEES_BACKDROP | PATH_IS_SHARP));
    Ray ray = camera_ray(&view->camera, path.pixel, path_sampler(kernel, &path), kernel->scene.motions);
    path.origin = path.vertex = ray.origin;
    path.direction = ray.direction;
    path.time = ray.time;
    path.distance = splat(ENDLESS);
    path.throughput = grey(1.0f);
    path.eta_scale = splat(1.0f);
    for (int i = 0; i < SOLID_DEPTH; i++) path.solids[i] = splat_uint(view->camera.solids[i]);
    if (view->camera.solids[0] != NONE) {
        restore_medium(&kernel->scene, &path, mask);
        limit_to_free_path(&path, mask, sampler_keyed(path_sampler(kernel, &path), splat_uint(0u)));
    }
    write_state(&kernel->scene, mask, state, &path);

    if (kernel->plan.is_training) clear_trail(kernel, mask, slot);
    Quad scrap[MOST_PLANES];
    vaddress outputs = writable(mask, locate_output(kernel, mask, slot, (uint32_t)PLANE_RADIANCE), scrap);
    for (size_t plane = 0; plane < view->plane_count; plane++)
        store_quad(outputs, plane * sizeof(Quad), with_w(grey(0.0f), 0.0f));
    if (kernel->plan.photons.traces_to_camera) store_quad(outputs, 0, traced_light(kernel, mask, path.pixel));
    if (kernel->plan.photons.traces_to_camera && view->light_group_count)
        gather_group_cells(kernel, mask, slot, splat_uint((uint32_t)PLANE_RADIANCE), pixel_key(path.pixel), grey(1.0f));
}

KERNEL void start_path(const Kernel *kernel, vmask mask, vuint slot) {
    start_path_in(kernel, mask, slot, locate(mask, kernel->batch.paths, slot));
}

/* Below KEY_COUNT. */
KERNEL vuint shading_key(const Kernel *kernel, vmask mask, vuint slot) {
    vaddress record = locate(mask, kernel->batch.paths, slot);
    vquad hit = quad_field(record, PathState, hit);
    vmask has_hit = mask & (bits_of(hit.w) != NONE);
    vuint key = splat_uint((uint32_t)KEY_MISS);
    if (any_lane(has_hit)) {
        Face face;
        find_face(&kernel->scene, has_hit, bits_of(hit.w), bits_of(hit.z), &face);
        key = bits_of(quad_field(locate(has_hit, kernel->scene.materials, face.material), KernelMaterial, flags).w);
    }
    if (!scene_has(&kernel->scene, MATERIAL_BEVEL)) return key;
    return choose_uint(has_bits(bits_of(quad_field(record, PathState, identity).w), PATH_PROBING), (uint32_t)KEY_PROBE,
                       key);
}

/* One step of a random walk inside a solid. It is no bounce, and takes no light sample: the boundary would block it. */
KERNEL_CALL vmask scatter_inside(vmask mask, Path *path, Sampler sampler) {
    vec3 u = sample_3d(sampler, DIMENSION_SCATTER);
    vec3 point = add_scaled(path->origin, path->direction, path->distance);
    path->origin = choose3(mask, point, path->origin);
    path->vertex = choose3(mask, point, path->vertex);
    path->direction =
        choose3(mask, sample_henyey_greenstein(path->anisotropy, path->direction, u.x, u.y), path->direction);
    path->density = choose(mask, 0.0f, path->density);
    path->flags = clear_bits(mask, path->flags,
                             PATH_FROM_CAMERA | PATH_SEES_BACKDROP | PATH_IS_SHARP | PATH_CHAIN | PATH_CAUSTIC);
    /* A walk that absorbs nothing may never end, so from step 1024 on, half of them go with each doubling. */
    vmask doubled = (path->step >= 1024u) & ((path->step & (path->step - 1u)) == 0u);
    return survive_roulette(path, mask, u.z, choose(doubled, 0.5f, 2.0f * path_importance(path)));
}

/* Takes paths from the end of one ray to the start of the next. */
KERNEL Outcome advance_path(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    Path path;
    load_path(kernel, mask, slot, &path);
    if (kernel->plan.is_training) resume_trail(kernel, mask, &path);
    Sampler sampler = path_sampler(kernel, &path);
    Outcome outcome = {no_lanes(), no_lanes()};
    vmask is_new = path.distance >= 0.0f, probes = no_lanes(), walks = no_lanes();
    path.distance = vabs(path.distance);
    if (scene_has(scene, MATERIAL_BEVEL)) probes = mask & has_bits(path.flags, PATH_PROBING);

    vmask travels = except(mask, probes), misses = travels & (path.instance == NONE), hits = except(travels, misses);
    vmask connections = connections_among(kernel, travels, path.flags),
          parked_in_fog = take_parked(kernel, mask, &path);
    if (has_media(scene) && any_lane(connections)) dim_connections(connections, &path);
    travels = except(travels, connections);
    if (scene->has_lamp_area && !kernel->view.traces_guides) gather_lamps(kernel, travels & is_new, &path);
    if (has_media(scene) && any_lane(travels & has_bits(path.flags, PATH_IN_MEDIUM))) {
        walks = travels & misses & (path.distance < ENDLESS);
        /* A ray that escapes from a tinted solid has left through an opening in it. */
        vmask is_dimmed = travels & is_new & (hits | in_scattering_medium(&path));
        path.throughput =
            choose3(is_dimmed, mul(path.throughput, medium_weight(&path, path.distance, walks)), path.throughput);
    }

    misses = except(misses, walks);
    if (scene_has(scene, MATERIAL_SOLID)) leave_through_opening(scene, misses, &path);
    if (has_panes(kernel) && any_lane(misses)) end_chains(kernel, misses, &path);
    if (any_lane(misses & travels)) escape(kernel, misses & travels, &path);
    if (any_lane(hits)) outcome = shade_surface(kernel, hits, is_new, &path, sampler);
    if (any_lane(walks)) outcome.has_ray |= scatter_inside(walks, &path, sampler);
    if (any_lane(probes)) outcome.has_ray |= continue_bevel(kernel, probes, &path);

    if (has_media(scene))
        limit_to_free_path(&path, except(outcome.has_ray, has_bits(path.flags, PATH_PROBING | PATH_IS_CONNECTION)),
                           sampler);
    vmask parked = take_parked(kernel, mask, &path);
    outcome.has_ray = store_path(kernel, mask, outcome.has_ray & (path.step < MOST_STEPS), &path);
    if (any_lane(parked)) outcome.has_ray = start_connections(kernel, parked, outcome.has_ray, slot, FORK_FROM_SURFACE);
    if (any_lane(parked_in_fog))
        outcome.has_ray = start_connections(kernel, parked_in_fog, outcome.has_ray, slot, FORK_FROM_FOG);
    return outcome;
}

/* For the shadow rays that nothing stopped. */
KERNEL void deliver_light(const Kernel *kernel, vmask mask, vuint slot, vfloat transmittance) {
    vaddress record = locate(mask, kernel->batch.paths, slot);
    vuint plane = splat_uint((uint32_t)PLANE_RADIANCE);
    if (kernel->scene.has_catchers) plane = path_plane(bits_of(quad_field(record, PathRecord, shadow.identity).w));
    if (has_fog(&kernel->scene)) transmittance *= shadow_transmittance(kernel, mask, slot);
    vquad light = quad_field(record, PathRecord, shadow.light);
    add_to_plane(kernel, mask, slot, plane, scale(xyz(light), transmittance));
    if (kernel->view.light_group_count)
        add_to_light_group(kernel, mask, slot, plane,
                           bits_of(quad_field(record, PathRecord, shadow.identity).w) >> SHADOW_GROUP_SHIFT,
                           scale(xyz(light), transmittance));
    if (kernel->plan.is_training && advises_lights(kernel))
        learn_from_light(kernel, mask, bits_of(light.w) & ~SHADOW_IN_OPEN_AIR,
                         bits_of(quad_field(record, PathRecord, shadow.identity).x), scale(xyz(light), transmittance));
}
