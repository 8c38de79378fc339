/* The stages of a scene with fog, which come between tracing a ray and advance_path:
 *
 *     track_fog, sample_fog_light, trace those shadow rays, deliver_light
 *     scatter_in_fog in place of advance_path for the paths that collided
 *
 * A device may queue paths between them, or call cross_fog for all three. */
#pragma once
#include "kernel/medium/fog_light.h"
#include "kernel/medium/halo.h"
#include "kernel/path/shade.h"

KERNEL bool has_fog(const KernelScene *scene) { return scene->fog.node_count > 0; }

/* Fog is among the things whose shadows a catcher takes, so its bare pass has none. */
KERNEL vmask sees_fog(vuint flags) { return invert(is_bare_pass(flags)); }

/* `offset` is that of the path's ray or of its shadow ray. */
KERNEL Segment load_segment(vaddress record, size_t offset) {
    vquad origin = load_quad(record, offset + offsetof(ShadowRay, origin));
    Segment ray = {xyz(origin), xyz(load_quad(record, offset + offsetof(ShadowRay, direction))), origin.w};
    return ray;
}

/* Picks the volume that takes the light sample, in one pass. */
typedef struct LitChoice {
    vuint volume;
    vfloat weight, total, u;
} LitChoice;

KERNEL void offer_volume(LitChoice *choice, vmask mask, vuint volume, vfloat weight) {
    mask &= weight > 0.0f;
    choice->total += choose(mask, weight, 0.0f);
    vfloat u = choice->u;
    vmask is_taken = mask & pick_first(&u, weight / choice->total);
    choice->u = choose(mask, u, choice->u);
    choice->volume = choose_uint(is_taken, volume, choice->volume);
    choice->weight = choose(is_taken, weight, choice->weight);
}

KERNEL_CALL FogEvent find_collision(const KernelScene *scene, vmask mask, const Segment *ray, Sampler sampler) {
    /* A grid that the path gets through can still show a lamp's glow. */
    const float passed_grid = scene->light_node_count ? 0.25f : 0.0f;
    vec3 u = sample_3d(sampler, DIMENSION_FOG);
    FogEvent event = {ray->length, splat_uint(NONE), splat_uint(NONE), splat(0.0f)};
    LitChoice choice = {event.lit, splat(0.0f), splat(0.0f), u.y};
    vmask is_first = mask, in_grid = no_lanes();
    FogWalk walk;
    for (walk.node = 0; next_volume(&scene->fog, mask, ray, &walk); is_first = except(is_first, walk.inside)) {
        vfloat u_depth = u.x, extinction = splat(walk.volume->extent.w), distance;
        if (any_lane(except(walk.inside, is_first)))
            u_depth = choose(is_first, u.x, sample_1d(sampler_keyed(sampler, splat_uint(walk.index)), DIMENSION_FOG));
        offer_volume(&choice, walk.inside, splat_uint(walk.index),
                     walk.volume->bricks ? splat(passed_grid)
                                         : opacity_of(extinction * (walk.span.far - walk.span.near)));
        walk.span.far = vmin(walk.span.far, event.distance);
        if (walk.volume->bricks) {
            vuint stream = hash_with(noise_stream(sampler, DIMENSION_FOG), splat_uint(walk.index));
            distance = track_grid(walk.volume, walk.inside, &walk.span, depth_of(u_depth), stream).distance;
        } else {
            distance = walk.span.near + depth_of(u_depth) / extinction;
        }
        vmask collides = walk.inside & (distance <= walk.span.far);
        event.distance = choose(collides, distance, event.distance);
        event.collided = choose_uint(collides, walk.index, event.collided);
        in_grid = except(in_grid, collides) | (collides & lanes_if(walk.volume->bricks));
    }
    offer_volume(&choice, in_grid, event.collided, splat(1.0f));
    event.lit = choice.volume;
    event.weight = choice.total / choose(in_grid & (event.lit == event.collided), 1 + passed_grid, choice.weight);
    return event;
}

/* What the fog along a ray brings is part of that ray's yield, so the trail must be resumed before it arrives. */
KERNEL_CALL void resume_trail_early(const Kernel *kernel, vmask mask, vuint slot) {
    Path path;
    load_path(kernel, mask, slot, &path);
    resume_trail(kernel, mask, &path);
    write_state(&kernel->scene, mask, path.record, &path);
}

/* To the denoiser's guides, fog is a pale veil: it hides the edges behind it, and smoke keeps its own. */
KERNEL_CALL void veil_guides(const Kernel *kernel, vmask mask, vuint slot, const Segment *ray) {
    Path path;
    load_path(kernel, mask, slot, &path);
    vuint stream = noise_stream(path_sampler(kernel, &path), DIMENSION_FOG_VEIL);
    vfloat transmittance = fog_transmittance(&kernel->scene.fog, mask, ray, splat_uint(NONE), stream);
    gather_light(kernel, mask, &path, grey(0.9f * (1.0f - transmittance) * path.eta_scale));
    path.throughput = scale(path.throughput, transmittance);
    write_state(&kernel->scene, mask, path.record, &path);
}

/* Fog only dims a connection, as it does a shadow ray. */
KERNEL_CALL void veil_connections(const Kernel *kernel, vmask mask, vaddress record, const Segment *ray,
                                  vquad identity) {
    vuint stream = noise_stream(sampler_of(kernel, identity), DIMENSION_FOG);
    vfloat passed = fog_transmittance(&kernel->scene.fog, mask, ray, splat_uint(NONE), stream);
    vquad light = quad_field(record, PathState, throughput);
    PathState scrap;
    store_quad(writable(mask, record, &scrap), offsetof(PathState, throughput),
               with_w(scale(xyz(light), passed), light.w));
}

typedef struct FogOutcome {
    vmask is_lit;   /* goes to sample_fog_light */
    vmask collides; /* goes to scatter_in_fog, and not to advance_path */
} FogOutcome;

KERNEL FogOutcome track_fog(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    vaddress record = locate(mask, kernel->batch.paths, slot);
    Segment ray = load_segment(record, offsetof(PathRecord, state));
    vquad identity = quad_field(record, PathState, identity);
    vuint flags = bits_of(identity.w);
    mask = except(mask & (ray.length > 0.0f) & sees_fog(flags), has_bits(flags, PATH_PROBING | PATH_IN_SUBSURFACE));
    if (has_interiors(scene)) mask &= uint_field(record, PathState, solids) == NONE;
    vmask connections = connections_among(kernel, mask, flags);
    if (any_lane(connections)) veil_connections(kernel, connections, record, &ray, identity);
    mask = except(mask, connections);
    FogOutcome outcome = {no_lanes(), no_lanes()};
    if (!any_lane(mask)) return outcome;
    if (kernel->view.traces_guides) {
        veil_guides(kernel, mask, slot, &ray);
        return outcome;
    }

    if (kernel->plan.is_training && any_lane(mask & has_bits(flags, PATH_TRAIL)))
        resume_trail_early(kernel, mask, slot);
    FogEvent event = find_collision(scene, mask, &ray, sampler_of(kernel, identity));
    PathRecord scrap;
    store_quad(writable(mask, record, &scrap), offsetof(PathRecord, fog),
               make4(event.distance, from_bits(event.collided), from_bits(event.lit), event.weight));
    outcome.collides = event.collided != NONE;
    if (present_groups(scene))
        outcome.is_lit =
            (event.lit != NONE) & (bits_of(quad_field(record, PathState, vertex).w) < kernel->view.bounces);
    return outcome;
}

/* Gives the path its next direction. Returns the phase function over the density of that choice. */
KERNEL vfloat turn_in_fog(const Kernel *kernel, vmask mask, Path *path, vaddress volume, vfloat g, Sampler sampler,
                          vec3 u) {
    Halo halo = halo_about(path->direction, splat(1.0f));
    /* The last ray can find only the lamp itself, which the light sample does better. */
    mask &= path->bounces < kernel->view.bounces;
    if (kernel->scene.light_node_count && any_lane(mask))
        halo = find_halo(&kernel->scene, mask, path, volume, sample_1d(sampler, DIMENSION_LIGHT));
    vmask aims = pick_first(&u.x, halo.share);
    vec3 direction = sample_henyey_greenstein(g, path->direction, u.x, u.y);
    if (any_lane(aims)) direction = choose3(aims, sample_halo(&halo, u.x, u.y), direction);
    /* Light samples are weighted against the phase function alone, so this ray is too. */
    path->density = henyey_greenstein(g, dot(path->direction, direction));
    path->direction = direction;
    return choose(halo.share > 0.0f, path->density / mix(path->density, halo_density(&halo, direction), halo.share),
                  1.0f);
}

/* For paths that have collided at their vertex. Photons bring the first collision's light to the camera themselves. */
KERNEL_CALL void gather_caustics_in_fog(const Kernel *kernel, vmask mask, Path *path, vuint index, vfloat anisotropy) {
    path->flags = flags_after_rough(kernel, mask, path->flags);
    mask = except(mask, (path->step == 0u) & lanes_if(kernel->plan.photons.traces_to_camera));
    if (!any_lane(mask)) return;
    vaddress volume = locate(mask, kernel->scene.fog.volumes, index);
    vfloat extinction = quad_field(volume, FogVolume, extent).w;
    if (kernel->scene.fog.has_grids) {
        Affine to_cube = {{quad_field(volume, FogVolume, to_cube[0]), quad_field(volume, FogVolume, to_cube[1]),
                           quad_field(volume, FogVolume, to_cube[2])}};
        extinction += extinction_in_grids(&kernel->scene.fog, mask & (extinction == 0.0f), index,
                                          affine_point(&to_cube, path->vertex));
    }
    gather_photons_in_fog(kernel, mask, path, index, extinction, anisotropy);
}

/* Returns the slots that have a ray. */
KERNEL vmask scatter_in_fog(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    Path path;
    load_path(kernel, mask, slot, &path);
    vmask parked = take_parked(kernel, mask, &path);
    FogEvent event = load_fog_event(path.record);
    path.distance = event.distance;
    if (scene->has_lamp_area) gather_lamps(kernel, mask, &path);

    vaddress volume = locate(mask, scene->fog.volumes, event.collided);
    vquad albedo = quad_field(volume, FogVolume, albedo);
    vmask goes_on = mask & (path.bounces < kernel->view.bounces);
    path.origin = path.vertex = add_scaled(path.origin, path.direction, event.distance);
    path.normal = grey(0.0f);
    path.distance = splat(ENDLESS);
    path.throughput = mul(path.throughput, xyz(albedo));
    path.bounces += 1u;
    path.flags &= ~(uint32_t)(PATH_FROM_CAMERA | PATH_SEES_BACKDROP | PATH_IS_SHARP | PATH_CHAIN);
    if (has_photons(kernel)) gather_caustics_in_fog(kernel, goes_on, &path, event.collided, albedo.w);
    /* Roulette comes first: a ray aimed at a halo weighs little, but finds much. */
    Sampler sampler = path_sampler(kernel, &path);
    vec3 u = sample_3d(sampler, DIMENSION_SCATTER);
    goes_on = survive_roulette(&path, goes_on, u.z, path_importance(&path) * choose(path.bounces < 2u, 64.0f, 3.0f));
    path.throughput = scale(path.throughput, turn_in_fog(kernel, goes_on, &path, volume, albedo.w, sampler, u));
    goes_on = store_path(kernel, mask, goes_on, &path);
    return any_lane(parked) ? start_connections(kernel, parked, goes_on, slot, FORK_FROM_FOG) : goes_on;
}

/* All three stages at once. Clears in *mask the paths that are not to go to advance_path. */
KERNEL Outcome cross_fog(const Kernel *kernel, vmask *mask, vuint slot) {
    FogOutcome fog = track_fog(kernel, *mask, slot);
    Outcome outcome = {no_lanes(), no_lanes()};
    if (any_lane(fog.is_lit)) outcome.has_shadow_ray = sample_fog_light(kernel, fog.is_lit, slot);
    if (any_lane(fog.collides)) outcome.has_ray = scatter_in_fog(kernel, fog.collides, slot);
    *mask = except(*mask, fog.collides);
    return outcome;
}

/* What fog leaves of the light along these slots' shadow rays. */
KERNEL_CALL vfloat shadow_transmittance(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    vaddress record = locate(mask, kernel->batch.paths, slot);
    Segment ray = load_segment(record, offsetof(PathRecord, shadow));
    vuint stream = splat_uint(0u);
    if (has_interiors(scene))
        mask &= has_bits(bits_of(quad_field(record, PathRecord, shadow.light).w), SHADOW_IN_OPEN_AIR);
    if (scene->has_catchers || scene->fog.has_grids) {
        vquad identity = quad_field(record, PathRecord, shadow.identity);
        mask &= sees_fog(bits_of(identity.w));
        stream = noise_stream(sampler_of(kernel, identity), DIMENSION_FOG_SHADOW);
    }
    return fog_transmittance(&scene->fog, mask, &ray, splat_uint(NONE), stream);
}
