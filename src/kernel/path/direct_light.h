/* A light sample for a hit, which leaves a shadow ray or a connection. */
#pragma once
#include "kernel/path/connection.h"
#include "kernel/path/found_light.h"
#include "kernel/path/hit.h"
#include "kernel/path/lessons.h"

KERNEL_CALL void connect_from_surface(const Kernel *kernel, vmask mask, Path *path, const Hit *hit, vmask from_behind) {
    Path connection = *path;
    if (has_interiors(&kernel->scene) && any_lane(mask & from_behind)) {
        BsdfSample through;
        through.is_refracted = except(from_behind, hit->ends_walk);
        through.starts_walk = no_lanes();
        change_medium(&kernel->scene, &connection, hit, &through, mask & from_behind);
    }
    connection.bounces += choose_uint(hit->ends_walk, 0u, 1u);
    park_connection(kernel, mask, &connection, FORK_FROM_SURFACE);
    path->flags = set_bits(mask, path->flags, PATH_HAS_PARKED);
}

/* A light sample with what it would add to the path, if nothing is in the way. */
typedef struct LightChoice {
    LightSample light;
    vmask from_behind;
    vec3 value; /* zeros for none */
} LightChoice;

KERNEL_CALL void take_light_sample(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, const Bsdf *bsdf,
                                   vec3 u, LightChoice *choice) {
    const KernelScene *scene = &kernel->scene;
    Receiver receiver = last_receiver(path);
    LightSample *light = &choice->light;
    vquad advice = with_w(grey(0.0f), 0.0f);
    if (advises_lights(kernel) && kernel->plan.has_regions) advice = light_advice(kernel, &hit->guidance);
    sample_advised_lights(scene, mask, &receiver, advises_lights(kernel) ? &advice : NULL, u, light);
    mask &= light->density > 0.0f;
    if (scene->has_catchers) mask = except(mask, light->is_object & is_bare_pass(path->flags));
    choice->from_behind = is_lit_from_behind(hit, bsdf, light->direction);
    choice->value = grey(0.0f);
    if (!any_lane(mask)) return;

    Scattering scattering = evaluate_bsdf(bsdf, mask, light->direction, choice->from_behind);
    scattering.density += choose(choice->from_behind, 0.0f, unguided_density(&hit->guidance, bsdf, light->direction));
    vfloat weight = choose(light->is_singular, 1.0f, power_heuristic(light->density, scattering.density)) /
                    (light->density * light->oversampling);
    weight *=
        choose(light->is_sky, sky_share(&scene->environment, scattered_flags(path, bsdf, choice->from_behind)), 1.0f);
    vmask is_caustic = mask & has_bits(path->flags, PATH_HAS_GATHERED) & emits_photons(kernel, light);
    if (any_lane(is_caustic))
        weight *=
            rough_part(&hit->material, bsdf, is_caustic, light->direction, choice->from_behind, scattering.density);
    choice->value = only_where(mask, scale(mul(scattering.value, light->radiance), weight));
}

KERNEL void replace_choice(LightChoice *kept, vmask mask, const LightChoice *other) {
    typedef union Words {
        LightChoice choice;
        vfloat words[sizeof(LightChoice) / sizeof(vfloat)];
    } Words;
    Words a = {*kept}, b = {*other};
    UNROLLED for (size_t i = 0; i < sizeof a.words / sizeof *a.words; i++) a.words[i] =
        choose(mask, b.words[i], a.words[i]);
    *kept = a.choice;
}

/* Resampled importance sampling (Talbot et al. 2005), by the sum of the channels. The candidates share their point and
 * split the choice of light evenly, so with one light they are all the same, and as well stratified as a single one. */
KERNEL_CALL void resample_lights(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, const Bsdf *bsdf,
                                 Sampler sampler, LightChoice *kept) {
    uint32_t count = kernel->view.light_candidates;
    vec3 u = sample_3d(sampler, DIMENSION_LIGHT);
    vfloat pick = count > 1 ? sample_1d(sampler, DIMENSION_CANDIDATE) : splat(0.0f), total = splat(0.0f);
    for (uint32_t i = 0; i < count; i++) {
        LightChoice next;
        take_light_sample(kernel, mask, path, hit, bsdf,
                          make3(u.x, u.y, vmin((u.z + (float)i) / (float)count, BELOW_ONE)), &next);
        vfloat worth = dot(next.value, path->throughput);
        total += worth;
        if (i == 0)
            *kept = next;
        else
            replace_choice(kept, pick_first(&pick, safe_ratio(worth, total)), &next);
    }
    if (count > 1)
        kept->value = scale(kept->value, safe_ratio(total, (float)count * dot(kept->value, path->throughput)));
}

/* Next-event estimation. Returns the lanes that have a shadow ray. */
KERNEL_CALL vmask sample_direct_light(const Kernel *kernel, vmask mask, Path *path, const Hit *hit, const Bsdf *bsdf,
                                      Sampler sampler) {
    const KernelScene *scene = &kernel->scene;
    LightChoice choice;
    resample_lights(kernel, mask, path, hit, bsdf, sampler, &choice);
    vfloat chance = shadow_chance(kernel, path, &hit->guidance, choice.value);
    if (any_lane(mask & (chance < 1.0f))) mask &= sample_1d(sampler, DIMENSION_SHADOW_ROULETTE) < chance;
    LightSample light = choice.light;
    light.lesson = light_lesson(&hit->guidance, path, &light);
    vmask from_behind = choice.from_behind;
    vec3 value = scale(choice.value, 1.0f / chance);
    vec3 origin = ray_origin(hit, light.direction, from_behind);
    vmask connects = has_panes(kernel) ? heads_for_panes(kernel, mask, path, origin, &light) : no_lanes();
    if (has_media(scene)) {
        vmask stays_inside =
            except(has_bits(path->flags, PATH_IN_MEDIUM), from_behind | connects) & (light.distance < ENDLESS);
        value = mul(value, choose3(stays_inside, medium_transmittance(path, light.distance), grey(1.0f)));
    }
    mask &= largest(mul(value, path->throughput)) > 0.0f;
    vmask is_in_solid =
        lanes_if(has_interiors(scene)) & (choose_uint(from_behind, hit->solids_beyond[0], path->solids[0]) != NONE);
    cast_shadow_ray(mask, path, path->vertex, origin, is_in_solid, &light, value);
    if (any_lane(mask & connects)) connect_from_surface(kernel, mask & connects, path, hit, from_behind);
    return except(mask, connects);
}
