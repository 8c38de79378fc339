/* The next ray from a hit: roulette, then the BSDF or the guide. */
#pragma once
#include "kernel/caustics/partition.h"
#include "kernel/path/hit.h"
#include "kernel/path/panes.h"

/* Where nothing has been learned, early vertices and mirror images carry most of the picture, so they are spared. */
KERNEL vfloat surface_survival(const Kernel *kernel, const Path *path, const Guidance *guidance, const Bsdf *bsdf) {
    vmask is_spared = (path->bounces == 0u) | has_bits(path->flags, PATH_IS_SHARP);
    vfloat chance = largest(mul(path->throughput, bsdf->albedo)) * path->eta_scale * choose(is_spared, 64.0f, 4.0f);
    if (!any_lane(guidance->potential > 0.0f)) return chance;
    vfloat learned = kernel->plan.roulette_gain * path_stake(path, guidance, bsdf) * guidance->potential;
    return choose(guidance->potential > 0.0f, vmax(learned, choose(path->bounces == 0u, 1.0f, 0.1f)), chance);
}

/* Adds the guide to the ways of finding a direction. It has the choices that the lobes' shares leave over. */
KERNEL_CALL void mix_in_guide(const Kernel *kernel, vmask mask, const Guidance *guidance, const Bsdf *bsdf, vec3 u,
                              BsdfSample *sample, vfloat *competing) {
    vmask asks = except(mask & (u.z >= 1.0f - guidance->share), sample->is_valid);
    vec3 value = scale(sample->weight, sample->density);
    if (any_lane(asks)) {
        sample->direction = choose3(asks, sample_guide(kernel, guidance, asks, u.x, u.y), sample->direction);
        Scattering scattering = evaluate_bsdf(bsdf, asks, sample->direction, no_lanes());
        value = choose3(asks, scattering.value, value);
        sample->density = choose(asks, scattering.density, sample->density);
        sample->is_valid |= asks & (scattering.density > 0.0f);
    }
    vmask is_mixed = except(mask & sample->is_valid & (sample->density > 0.0f), sample->goes_through);
    *competing = sample->density + choose(is_mixed, unguided_density(guidance, bsdf, sample->direction), 0.0f);
    sample->density += guide_density(kernel, guidance, is_mixed, sample->direction);
    sample->weight = choose3(is_mixed, scale(value, 1.0f / sample->density), sample->weight);
}

/* How much a ray's yield says about its direction: the square of the diffuse lobe's part in it, times its density. */
KERNEL vfloat lesson_weight(const Bsdf *bsdf, const BsdfSample *sample) {
    vfloat diffuse = average(bsdf->diffuse.single) * dot(bsdf->diffuse.normal, sample->direction) * (1 / PI);
    vfloat part = saturate(diffuse / (average(sample->weight) * sample->density));
    return choose(sample->goes_through, 0.0f, part * part * sample->density);
}

/* Samples the BSDF and makes that the path's ray. Returns the lanes that go on. */
KERNEL_CALL vmask scatter(const Kernel *kernel, vmask mask, Path *path, const Hit *hit, const Bsdf *bsdf,
                          Sampler sampler) {
    const Guidance *guidance = &hit->guidance;
    vfloat chance =
        choose(hit->ends_walk, 4.0f * path_importance(path), surface_survival(kernel, path, guidance, bsdf));
    /* A ray that was guided to a window weighs little, but is about to find much. */
    chance = choose(except(hit->on_panes, bsdf->has_rough_lobe), 64.0f * chance, chance);
    chance = choose(connections_among(kernel, mask, path->flags), 1.0f, chance);
    if (any_lane(mask & (chance < 1.0f)))
        mask = survive_roulette(path, mask, sample_1d(sampler, DIMENSION_ROULETTE), chance);
    if (!any_lane(mask)) return mask;
    vfloat stake = any_lane(guidance->mask) ? path_stake(path, guidance, bsdf) : splat(0.0f);

    BsdfSample sample;
    vec3 u = sample_3d(sampler, DIMENSION_SCATTER);
    sample_bsdf(bsdf, mask, u, &sample);
    vfloat density = sample.density;
    if (any_lane(mask & (guidance->share > 0.0f)))
        mix_in_guide(kernel, mask & (guidance->share > 0.0f), guidance, bsdf, u, &sample, &density);
    mask &= sample.is_valid;
    /* A light sample in this direction would have been taken for the other side. */
    vmask competes = invert(sample.goes_through ^ is_lit_from_behind(hit, bsdf, sample.direction));
    vmask crosses_solid = sample.is_refracted & lanes_with(&hit->material, MATERIAL_SOLID);
    vuint flags = clear_bits(invert(sample.is_sharp), scattered_flags(path, bsdf, sample.goes_through), PATH_IS_SHARP);
    if (has_photons(kernel)) flags = caustic_flags(kernel, mask, &hit->material, bsdf, &sample, u.z, flags);

    path->origin = choose3(mask, ray_origin(hit, sample.direction, sample.goes_through), path->origin);
    path->direction = choose3(mask, sample.direction, path->direction);
    path->distance = choose(mask, ENDLESS, path->distance);
    path->throughput = choose3(mask, mul(path->throughput, sample.weight), path->throughput);
    path->density = choose(mask, choose(competes, density, 0.0f), path->density);
    path->eta_scale = choose(mask & crosses_solid, path->eta_scale * square(bsdf->specular.eta), path->eta_scale);
    path->bounces += choose_uint(except(mask, hit->ends_walk), 1u, 0u);
    path->flags = choose_uint(mask, flags, path->flags);
    if (has_interiors(&kernel->scene) && any_lane(mask & sample.goes_through))
        change_medium(&kernel->scene, path, hit, &sample, mask);
    if (has_panes(kernel) && any_lane(mask & (hit->on_panes | has_bits(path->flags, PATH_CHAIN))))
        mask = follow_chains(kernel, mask, hit->on_panes, path, &hit->material, &sample);
    if (has_photons(kernel))
        path->flags = clear_bits(invert(has_bits(path->flags, PATH_CHAIN)), path->flags, PATH_ONLY_PANES);

    if (kernel->plan.is_training && any_lane(mask & guidance->mask))
        extend_trail(kernel, mask, path, guidance, lesson_weight(bsdf, &sample), stake);
    return mask;
}
