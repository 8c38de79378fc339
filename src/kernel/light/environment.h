/* Light from infinitely far: the environment, distant lights, and the backdrops made from the environment. */
#pragma once
#include "kernel/light/light.h"
#include "kernel/quadtree.h"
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

KERNEL vfloat per_solid_angle(vfloat density, vfloat sine) { return density * (1 / (2 * PI * PI)) / vmax(sine, 1e-7f); }

KERNEL_CALL vfloat environment_density(const KernelEnvironment *environment, vmask mask, vec3 place) {
    vuint cell = quadtree_cell(environment->levels, place.x, place.y);
    return per_solid_angle(quadtree_density(mask, environment->cells, splat_uint(0u), environment->levels, cell),
                           place.z);
}

KERNEL_CALL void sample_environment(const KernelScene *scene, vmask mask, vfloat u, vfloat v, LightSample *sample) {
    const KernelEnvironment *environment = &scene->environment;
    vec3 point = sample_quadtree(mask, environment->cells, splat_uint(0u), environment->levels, u, v);
    vec3 place = make3(point.x, point.y, sin_turns(0.5f * point.y));
    vfloat turns = place.x - (0.5f + environment->rotation);
    vec3 direction = make3(place.z * cos_turns(turns), cos_turns(0.5f * place.y), place.z * sin_turns(turns));
    keep_light_sample(sample, mask, direction, splat(ENDLESS),
                      environment_texel(scene, mask, environment->texture, place), per_solid_angle(point.z, place.z));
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
