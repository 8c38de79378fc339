/* Light from infinitely far: the environment, distant lights, and the backdrops made from the environment. */
#pragma once
#include "kernel/light/light.h"
#include "kernel/sampler.h"
#include "kernel/texture.h"

/* u, v, and the sine of the angle from +Y. */
KERNEL vec3 environment_coordinates(const KernelEnvironment *environment, vec3 direction) {
    vfloat u = vatan2(direction.z, direction.x) * (0.5f / PI) + (0.5f + environment->rotation);
    vfloat sine = vsqrt(square(direction.x) + square(direction.z));
    return make3(u - vfloor(u), vatan2(sine, direction.y) * (1 / PI), sine);
}

KERNEL vec3 environment_texel(const KernelScene *scene, vmask mask, uint32_t texture, vec3 place) {
    vec3 color = broadcast(scene->environment.color);
    if (texture == NONE) return color;
    return mul(color, xyz(texture_lookup(scene->textures, mask, splat_uint(texture),
                                         make4(place.x, place.y, place.x, place.y))));
}

KERNEL vfloat cell_density(const KernelEnvironment *environment, vfloat probability, vfloat sine) {
    return probability * ((float)(1u << 2 * environment->levels) / (2 * PI * PI)) / vmax(sine, 1e-7f);
}

KERNEL uint32_t first_cell_of_level(uint32_t level) { return ((1u << 2 * level) - 1) / 3; }

KERNEL_CALL vfloat environment_density(const KernelEnvironment *environment, vmask mask, vec3 place) {
    float side = (float)(1u << environment->levels);
    vuint x = to_index(vclamp(place.x * side, 0.0f, side - 1)), y = to_index(vclamp(place.y * side, 0.0f, side - 1));
    const float *leaves = &environment->cells[first_cell_of_level(environment->levels - 1)].x;
    return cell_density(environment, gather_float(mask, leaves, spread_bits(x) | spread_bits(y) << 1), place.z);
}

/* Hierarchical warping (Clarberg et al. 2005), which keeps the points' stratification. */
KERNEL_CALL void sample_environment(const KernelScene *scene, vmask mask, vfloat u, vfloat v, LightSample *sample) {
    const KernelEnvironment *environment = &scene->environment;
    vuint cell = splat_uint(0u);
    vfloat x = splat(0.0f), y = x, probability = x;
    for (uint32_t level = 0; level < environment->levels; level++) {
        vquad parts = gather_quad(mask, environment->cells + first_cell_of_level(level), cell);
        vfloat left = parts.x + parts.z, right = parts.y + parts.w;
        vmask is_left = pick_first(&u, choose(right > 0.0f, left / (left + right), 1.0f));
        vfloat top = choose(is_left, parts.x, parts.y), bottom = choose(is_left, parts.z, parts.w);
        vmask is_top = pick_first(&v, choose(bottom > 0.0f, top / (top + bottom), 1.0f));
        probability = choose(is_top, top, bottom);
        cell = cell * 4u + choose_uint(is_left, 0u, 1u) + choose_uint(is_top, 0u, 2u);
        x = 2.0f * x + choose(is_left, 0.0f, 1.0f);
        y = 2.0f * y + choose(is_top, 0.0f, 1.0f);
    }
    float size = 1.0f / (float)(1u << environment->levels);
    vec3 place = make3((x + u) * size, (y + v) * size, sin_turns(0.5f * (y + v) * size));
    vfloat turns = place.x - (0.5f + environment->rotation);
    vec3 direction = make3(place.z * cos_turns(turns), cos_turns(0.5f * place.y), place.z * sin_turns(turns));
    keep_light_sample(sample, mask, direction, splat(ENDLESS),
                      environment_texel(scene, mask, environment->texture, place),
                      cell_density(environment, probability, place.z));
    sample->is_sky |= mask;
}

KERNEL vec3 distant_radiance(const DistantLight *light) {
    return scale(broadcast(light->irradiance), light->cone > 0 ? 1 / (PI * light->cone * (2 - light->cone)) : 1.0f);
}

KERNEL float distant_density(const DistantLight *light) { return light->cone > 0 ? 0.5f / (PI * light->cone) : 1.0f; }

KERNEL vmask meets_distant(const DistantLight *light, vec3 direction) {
    vec3 chord = sub(direction, broadcast(light->direction));
    return 0.5f * dot(chord, chord) < light->cone;
}

KERNEL void sample_distant(const DistantLight *light, vmask mask, vfloat u, vfloat v, LightSample *sample) {
    vec3 direction = to_world(frame_around(broadcast(light->direction)), sample_cap(u, v, splat(light->cone)));
    keep_light_sample(sample, mask, direction, splat(ENDLESS), distant_radiance(light), splat(distant_density(light)));
    if (light->cone == 0) sample->is_singular |= mask;
    if (light->is_in_sky) sample->is_sky |= mask;
}

/* The direction in which the environment's camera saw the point where a ray meets the floor or the dome over it. */
KERNEL vec3 grounded_direction(const KernelEnvironment *environment, vec3 origin, vec3 direction) {
    vec3 start = sub(origin, broadcast(environment->ground_centre)), aside = reject(start, direction);
    vfloat chord_squared = environment->ground_radius * environment->ground_radius - dot(aside, aside);
    vfloat to_dome = safe_sqrt(chord_squared) - dot(start, direction),
           to_floor = -(start.y + environment->ground_height) / direction.y;
    vfloat distance =
        choose((direction.y < 0.0f) & (to_floor > -environment->ground_radius), vmin(to_floor, to_dome), to_dome);
    return choose3((chord_squared > 0.0f) & (to_dome > 0.0f), normalize(add_scaled(start, direction, distance)),
                   direction);
}

/* What the camera sees behind the scene, unless that is a layer of the display. */
KERNEL_CALL vec3 backdrop_radiance(const KernelScene *scene, vmask mask, vec3 origin, vec3 direction) {
    const KernelEnvironment *environment = &scene->environment;
    if (environment->backdrop == BACKDROP_GROUND) direction = grounded_direction(environment, origin, direction);
    return environment_texel(scene, mask, environment->backdrop_texture,
                             environment_coordinates(environment, direction));
}
