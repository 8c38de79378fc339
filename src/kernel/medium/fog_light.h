/* The light that one volume scatters into a ray, wherever along it the path itself goes on.
 *
 * A few points are drawn, by transmittance and about a nearby light, and weighted by the balance heuristic. Each takes
 * an ordinary light sample, weighted against the phase function. One of them, picked by what it would bring, gets the
 * shadow ray. In a grid the point drawn by transmittance is the path's own collision. */
#pragma once
#include "kernel/light/lights.h"
#include "kernel/medium/equiangular.h"
#include "kernel/medium/phase.h"
#include "kernel/path/connection.h"

/* Tilts the heuristic towards the fan, which is near to perfect where it matters. */
#define FLIGHT_BALANCE 0.5f

/* What tracking leaves in PathRecord.fog. */
typedef struct FogEvent {
    vfloat distance; /* to the collision */
    vuint collided;  /* its volume, or NONE */
    vuint lit;       /* the volume that takes the light sample */
    vfloat weight;   /* 1 / the probability of that */
} FogEvent;

KERNEL FogEvent load_fog_event(vaddress record) {
    vquad quad = quad_field(record, PathRecord, fog);
    FogEvent event = {quad.x, bits_of(quad.y), bits_of(quad.z), quad.w};
    return event;
}

/* The part of a path's ray that lies in the lit volume. */
typedef struct Stretch {
    FogSpan span;
    Segment ray; /* starts where the span does */
    vquad albedo;
    vfloat extinction, opacity; /* of a box */
    vmask is_grid, has_fan;
    Fan fan;
} Stretch;

KERNEL void open_stretch(const KernelScene *scene, vmask mask, const Path *path, vuint volume, vfloat u,
                         Stretch *stretch) {
    vaddress record = locate(mask, scene->fog.volumes, volume);
    Segment whole = {path->origin, path->direction, path->distance};
    FogSpan span = span_in_volume(record, &whole);
    Segment ray = {add_scaled(path->origin, path->direction, span.near), path->direction,
                   vmax(span.far - span.near, 0.0f)};
    stretch->span = span;
    stretch->albedo = quad_field(record, FogVolume, albedo);
    stretch->extinction = quad_field(record, FogVolume, extent).w;
    stretch->is_grid = stretch->extinction == 0.0f;
    /* Nothing comes from deeper than this. */
    ray.length = choose(stretch->is_grid, ray.length, vmin(ray.length, 40.0f / stretch->extinction));
    stretch->ray = ray;
    stretch->opacity = opacity_of(stretch->extinction * ray.length);
    stretch->has_fan = no_lanes();
    stretch->fan.foot = stretch->fan.height = stretch->fan.angle = splat(1.0f);
    if (!scene->light_node_count) return;
    stretch->fan = fan_from(pick_guide_light(scene, mask, &ray, u).sphere, &ray);
    /* In a grid the fan costs a second tracking, which only a light close by repays. */
    stretch->has_fan = mask & (stretch->fan.angle > choose(stretch->is_grid, 2.0f, 1e-4f));
}

KERNEL vfloat extinction_in_grids(const KernelFog *fog, vmask mask, vuint volume, vec3 point) {
    vfloat extinction = splat(0.0f);
    while (any_lane(mask)) {
        uint32_t index = LANE(volume, first_bit(lane_bits(mask)));
        vmask same = mask & (volume == index);
        extinction = choose(same, grid_extinction(&fog->volumes[index], same, point), extinction);
        mask = except(mask, same);
    }
    return extinction;
}

/* The collisions that a point at `distance` stands for, when each way draws one point. A grid's transmittance is left
 * out of both the integrand and the heuristic. */
KERNEL vfloat point_weight(const KernelFog *fog, vmask mask, const Stretch *stretch, vuint volume, vfloat distance) {
    vfloat collisions = stretch->extinction * vexp(-stretch->extinction * distance);
    vfloat density = collisions / stretch->opacity;
    vmask looks_up = mask & stretch->is_grid & stretch->has_fan;
    if (any_lane(looks_up)) {
        vec3 point = add_scaled(stretch->span.origin, stretch->span.direction, stretch->span.near + distance);
        collisions = choose(looks_up, extinction_in_grids(fog, looks_up, volume, point), collisions);
        density = choose(looks_up, collisions, density);
    }
    return choose(stretch->has_fan,
                  safe_ratio(collisions, FLIGHT_BALANCE * density + fan_density(&stretch->fan, distance)),
                  choose(stretch->is_grid, 1.0f, stretch->opacity));
}

/* The light sample that is kept of all those offered. */
typedef struct FogLight {
    LightSample sample; /* its radiance is what it brings, over its own weight */
    vfloat distance, total, u;
    vmask is_collision;
} FogLight;

KERNEL_CALL vmask offer_point(const KernelScene *scene, vmask mask, const Path *path, const Stretch *stretch,
                              vfloat distance, vfloat weight, vec3 u, FogLight *kept) {
    Receiver receiver = {add_scaled(stretch->ray.origin, path->direction, distance), grey(0.0f), path->time};
    LightSample light;
    sample_lights(scene, mask, &receiver, u, &light);
    vfloat phase = henyey_greenstein(stretch->albedo.w, dot(path->direction, light.direction));
    weight *= phase * choose(light.is_singular, 1.0f, power_heuristic(light.density, phase)) / light.density;
    vfloat brightness = average(light.radiance);
    weight *= brightness;
    mask &= (light.density > 0.0f) & (weight > 0.0f);

    kept->total += choose(mask, weight, 0.0f);
    mask &= pick_first(&kept->u, choose(mask, weight / kept->total, 0.0f));
    keep_light_sample(&kept->sample, mask, light.direction, light.distance, scale(light.radiance, 1.0f / brightness),
                      light.density);
    kept->sample.clearance = choose3(mask, light.clearance, kept->sample.clearance);
    kept->sample.light_group = choose_uint(mask, light.light_group, kept->sample.light_group);
    kept->distance = choose(mask, distance, kept->distance);
    return mask;
}

/* Light that is faint beside what the sample has gathered so far plays roulette for its shadow ray. */
KERNEL vfloat shadow_ray_chance(const Kernel *kernel, vmask mask, const Path *path, vec3 value) {
    vfloat gathered = luminance(xyz(load_output(kernel, mask, path->slot, path_plane(path->flags))));
    return vmin(largest(mul(value, path->throughput)) / vmax(0.5f * gathered, TINY), 1.0f);
}

/* Spoils `path`. The stage that takes the path on starts the connection. */
KERNEL_CALL void connect_from_fog(const Kernel *kernel, vmask mask, Path *path) {
    PathState scrap;
    path->flags |= (uint32_t)PATH_HAS_PARKED;
    store_quad(writable(mask, path->record, &scrap), offsetof(PathState, identity),
               path->quads[offsetof(PathState, identity) / sizeof(Quad)]);
    path->bounces += 1u;
    park_connection(kernel, mask, path, FORK_FROM_FOG);
}

/* Returns the lanes that have a shadow ray. */
KERNEL_SHARED vmask sample_fog_light(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    Path path;
    load_path(kernel, mask, slot, &path);
    FogEvent event = load_fog_event(path.record);
    Sampler sampler = path_sampler(kernel, &path);
    vec3 u = sample_3d(sampler, DIMENSION_FOG_POINT), u_light = sample_3d(sampler, DIMENSION_FOG_LIGHT);
    Stretch stretch;
    open_stretch(scene, mask, &path, event.lit, u.z, &stretch);
    vmask flies = except(mask, stretch.is_grid & (event.collided != event.lit));
    if (!any_lane(flies | stretch.has_fan)) return no_lanes();

    FogLight kept;
    kept.sample.lesson = kept.sample.light_group = splat_uint(0u);
    kept.sample.direction = kept.sample.clearance = kept.sample.radiance = grey(0.0f);
    kept.sample.distance = kept.sample.density = kept.distance = kept.total = splat(0.0f);
    kept.u = u.y;
    kept.is_collision = no_lanes();
    if (any_lane(flies)) {
        vfloat distance = choose(stretch.is_grid, event.distance - stretch.span.near,
                                 depth_of(u.x * stretch.opacity) / stretch.extinction);
        vfloat weight = point_weight(&scene->fog, flies, &stretch, event.lit, distance) *
                        choose(stretch.has_fan, FLIGHT_BALANCE, 1.0f);
        kept.is_collision =
            offer_point(scene, flies, &path, &stretch, distance, weight, u_light, &kept) & stretch.is_grid;
    }
    if (any_lane(stretch.has_fan)) {
        vfloat distance =
            vclamp(sample_fan(&stretch.fan, choose(u.x < 0.5f, u.x + 0.5f, u.x - 0.5f)), 0.0f, stretch.ray.length);
        vfloat weight = point_weight(&scene->fog, stretch.has_fan, &stretch, event.lit, distance);
        kept.is_collision = except(
            kept.is_collision, offer_point(scene, stretch.has_fan, &path, &stretch, distance, weight, u_light, &kept));
    }

    vfloat weight = kept.total * event.weight;
    vmask is_veiled = except(mask & (weight > 0.0f), kept.is_collision);
    if ((scene->fog.node_count > 1 || scene->fog.has_grids) && any_lane(is_veiled)) {
        Segment before = {path.origin, path.direction, stretch.span.near + kept.distance};
        weight *= fog_transmittance(&scene->fog, is_veiled, &before, choose_uint(stretch.is_grid, NONE, event.lit),
                                    noise_stream(sampler, DIMENSION_FOG_VEIL));
    }
    vec3 value = scale(mul(kept.sample.radiance, xyz(stretch.albedo)), weight);
    vfloat chance = shadow_ray_chance(kernel, mask, &path, value);
    vec3 point = add_scaled(stretch.ray.origin, path.direction, kept.distance);
    mask &= kept.u < chance;
    cast_shadow_ray(mask, &path, point, point, no_lanes(), &kept.sample, scale(value, 1.0f / chance));
    vmask connects = has_panes(kernel) ? heads_for_panes(kernel, mask, &path, point, &kept.sample) : no_lanes();
    if (any_lane(connects)) connect_from_fog(kernel, connects, &path);
    return except(mask, connects);
}
