/* What happens to a path at a surface: emission, a light sample, and the next ray. */
#pragma once
#include "kernel/bsdf/openpbr.h"
#include "kernel/caustics/gather.h"
#include "kernel/path/direct_light.h"
#include "kernel/path/holes.h"
#include "kernel/path/scatter.h"

/* The denoiser's guides come from the first surface that is more than a mirror or clear glass. */
KERNEL_CALL vmask record_guides(const Kernel *kernel, vmask mask, Path *path, const Hit *hit, const Bsdf *bsdf) {
    const Material *material = &hit->material;
    vmask is_unlit = lanes_with(material, MATERIAL_UNLIT), glows = emits_towards(material, hit->view.is_back);
    vmask stops =
        mask & (bsdf->has_rough_lobe | bsdf->starts_walk | is_unlit | glows | (path->bounces >= kernel->view.bounces));
    vec3 albedo = choose3(is_unlit, painted_base_color(material), bsdf->albedo);
    if (any_lane(glows)) albedo = add(albedo, only_where(glows, emitted_radiance(material, splat(1.0f))));
    add_to_guide(kernel, stops, path, PLANE_ALBEDO, mul(path->throughput, scale(saturate3(albedo), path->eta_scale)));
    add_to_guide(kernel, stops, path, PLANE_NORMAL,
                 scale(bsdf->diffuse.normal, average(path->throughput) * path->eta_scale));
    path->flags = set_bits(stops, path->flags, PATH_HAS_GUIDES);
    return except(mask, stops);
}

/* Returns the lanes that have left to probe a bevel. */
KERNEL_CALL vmask fork_at_hit(const Kernel *kernel, vmask mask, vmask is_new, Path *path, const Hit *hit,
                              Sampler sampler) {
    const Material *material = &hit->material;
    vmask blends = mask & is_new & has_holes(material) & has_bits(path->flags, PATH_FROM_CAMERA);
    if (kernel->view.blends_opacity && any_lane(blends)) blend_layer(kernel, blends, path, material);

    vmask catches = mask & has_bits(hit->surface->face.instance_flags, RAY_SEES_CATCHERS) &
                    has_bits(path->flags, PATH_SEES_BACKDROP);
    if (!kernel->view.traces_guides && any_lane(catches)) {
        vmask is_opaque = sample_3d(sampler, DIMENSION_WAVELENGTH).z < kernel->scene.environment.glass_alpha;
        catch_shadow(kernel, except(catches, except(is_opaque, has_bits(path->flags, PATH_FROM_CAMERA))), path);
    }

    vmask disperses =
        except(mask & lanes_with(material, MATERIAL_DISPERSION), has_bits(path->flags, PATH_CHANNEL) | hit->ends_walk);
    if (!kernel->view.traces_guides && any_lane(disperses)) split_by_wavelength(kernel, disperses, path, sampler);

    vmask probes =
        except(mask & lanes_with(material, MATERIAL_BEVEL), has_bits(path->flags, PATH_BEVELLED) | hit->ends_walk);
    if (any_lane(probes)) start_bevel(kernel, probes, path, material);
    return probes;
}

/* Adds what the surface gives off by itself. Returns the lanes that can scatter there. */
KERNEL vmask gather_surface_light(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit) {
    const Material *material = &hit->material;
    vmask arrives = except(mask, hit->ends_walk), emits = arrives & emits_towards(material, hit->view.is_back);
    vmask is_unlit = arrives & lanes_with(material, MATERIAL_UNLIT);
    if (any_lane(emits)) gather_emission(kernel, emits, path, material);
    if (any_lane(is_unlit))
        gather_light(kernel, is_unlit & has_bits(path->flags, PATH_IS_SHARP), path, painted_base_color(material));
    return except(mask, is_unlit) & ((path->bounces < kernel->view.bounces) | hit->ends_walk);
}

KERNEL_CALL void gather_caustics(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, const Bsdf *bsdf) {
    mask &= bsdf->has_rough_lobe & takes_photons(&hit->material, bsdf);
    vmask front = except(mask, hit->ends_walk) & counts_photons(kernel, scattered_flags(path, bsdf, no_lanes()));
    vmask back = mask & bsdf->has_rough_back & counts_photons(kernel, scattered_flags(path, bsdf, all_lanes()));
    gather_photons(kernel, front, back, hit->ends_walk, path, &hit->material, &hit->view, bsdf);
}

/* `is_new` is false for forks that take a hit up again. */
KERNEL_CALL Outcome shade_surface(const Kernel *kernel, vmask mask, vmask is_new, Path *path, Sampler sampler) {
    const KernelScene *scene = &kernel->scene;
    Surface surface;
    Hit hit;
    open_hit(scene, mask, path, &surface, &hit);

    Outcome outcome = {skip_hidden_surfaces(scene, mask, path, &hit), no_lanes()};
    if (has_holed_solids(&hit.material))
        outcome.has_ray |= fall_through_holes(scene, except(mask, outcome.has_ray), path, &hit, sampler, false);
    vmask connections = connections_among(kernel, except(mask, outcome.has_ray), path->flags);
    if (has_panes(kernel)) {
        mask = except(mask, has_bits(path->flags, PATH_IS_CONNECTION));
        /* A hidden surface must not lengthen a connection. */
        path->distance = choose(connections_among(kernel, outcome.has_ray, path->flags) & has_finite_reach(path),
                                length(sub(path->vertex, path->origin)), path->distance);
        connections &= lets_connection_on(path, &hit.material) & (path->bounces < kernel->view.bounces);
    }
    if (kernel->view.fork_count)
        outcome.has_ray |= fork_at_hit(kernel, except(mask, outcome.has_ray), is_new, path, &hit, sampler);
    mask = except(mask, outcome.has_ray);
    if (!kernel->view.traces_guides) mask = gather_surface_light(kernel, mask, path, &hit);
    vmask lit = mask;
    mask |= connections;
    if (!any_lane(mask)) return outcome;

    if (has_holed_solids(&hit.material)) meet_holed_solids(scene, mask, path, &hit, false);
    Bsdf bsdf;
    look_at_hit(kernel, mask, path, sampler, &hit);
    build_bsdf(&hit.material, &hit.view, path->throughput, &bsdf);
    if (any_lane(hit.ends_walk)) replace_by_walk_exit(&bsdf, hit.ends_walk, hit.view.smooth_normal);
    hit.on_panes =
        has_panes(kernel) ? meet_panes(kernel, except(mask, hit.ends_walk), path, &hit.material) : no_lanes();
    if (any_lane(connections)) spare_reflections(connections, path, &hit.material, &bsdf);
    vec3 lit_side = choose3(hit.ends_walk, negate(hit.view.smooth_normal),
                            only_where(invert(bsdf.has_rough_back), hit.view.smooth_normal));
    path->vertex = choose3(mask, surface.position, path->vertex);
    path->normal = choose3(mask, lit_side, path->normal);

    if (has_photons(kernel)) gather_caustics(kernel, lit, path, &hit, &bsdf);
    consult_region(kernel, except(lit, hit.ends_walk), path, hit.view.smooth_normal, &bsdf, &hit.guidance);
    if (kernel->view.keeps_guides && any_lane(lacks_guides(lit, path)))
        record_guides(kernel, lacks_guides(lit, path), path, &hit, &bsdf);
    if (kernel->view.traces_guides)
        mask = record_guides(kernel, mask, path, &hit, &bsdf);
    else if (present_groups(scene) && any_lane(lit & bsdf.has_rough_lobe))
        outcome.has_shadow_ray = sample_direct_light(kernel, lit & bsdf.has_rough_lobe, path, &hit, &bsdf, sampler);
    if (any_lane(mask)) outcome.has_ray |= scatter(kernel, mask, path, &hit, &bsdf, sampler);
    return outcome;
}
