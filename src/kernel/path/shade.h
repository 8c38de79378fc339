/* What happens to a path at a surface: emission, a light sample, and the next ray. */
#pragma once
#include "kernel/caustics/gather.h"
#include "kernel/path/bevel.h"
#include "kernel/path/forks.h"
#include "kernel/path/found_light.h"
#include "kernel/path/guide.h"
#include "kernel/path/panes.h"

typedef struct Hit {
    const Surface *surface; /* apart, since a struct that points into itself cannot live in registers */
    SmoothSurface smooth;
    Material material;
    Viewpoint view;
    Guidance guidance;
    vmask ends_walk, on_panes;
    vuint solids_beyond[4]; /* those that the path is in if it goes through */
} Hit;

/* Where a ray in `direction` starts. Near the horizon it is lifted onto the smooth surface, so that the next facet
 * casts no stepped shadow. */
KERNEL vec3 ray_origin(const Hit *hit, vec3 direction, vmask goes_through) {
    vec3 normal = negate_where(goes_through, hit->view.flat_normal);
    vfloat lift = saturate(1.0f - dot(direction, normal) / hit->smooth.tilt);
    lift = choose(except(dot(hit->smooth.lift, normal) > 0.0f, except(goes_through, hit->ends_walk)), lift, 0.0f);
    return add_scaled(add_scaled(hit->surface->position, normal, hit->surface->error), hit->smooth.lift, lift);
}

/* The flags after a scattering event. Only refraction keeps the backdrop in view. */
KERNEL vuint scattered_flags(const Path *path, const Bsdf *bsdf, vmask goes_through) {
    vmask keeps_backdrop = except(goes_through, bsdf->shares[LOBE_TRANSLUCENT] > 0.0f);
    return clear_bits(invert(keeps_backdrop), path->flags & ~(uint32_t)(PATH_FROM_CAMERA | PATH_BEVELLED),
                      PATH_SEES_BACKDROP);
}

KERNEL vmask is_lit_from_behind(const Hit *hit, const Bsdf *bsdf, vec3 direction) {
    return hit->ends_walk | (bsdf->has_rough_back & (dot(direction, hit->view.flat_normal) < 0.0f));
}

KERNEL_CALL void change_medium(const KernelScene *scene, Path *path, const Hit *hit, const BsdfSample *sample,
                               vmask mask) {
    vmask crosses = mask & sample->is_refracted & lanes_with(&hit->material, MATERIAL_SOLID);
    for (int i = 0; i < 4; i++) path->solids[i] = choose_uint(crosses, hit->solids_beyond[i], path->solids[i]);
    if (!has_media(scene)) return;
    vmask enters = except(crosses, hit->view.is_back), leaves = except(crosses, enters) | (mask & hit->ends_walk);
    if (any_lane(enters)) take_interior(path, enters, &hit->material);
    if (any_lane(leaves)) restore_medium(scene, path, leaves);
    if (scene_has(scene, MATERIAL_SUBSURFACE) && any_lane(mask & sample->starts_walk))
        start_walk(path, mask & sample->starts_walk, &hit->material);
}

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
    if (scene->has_catchers)
        mask = except(mask, light->is_object & ((path->flags & (uint32_t)PATH_PLANE) == (uint32_t)PLANE_CATCHER_BARE));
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

KERNEL void look_at_hit(const Kernel *kernel, vmask mask, const Path *path, Sampler sampler, Hit *hit) {
    const KernelScene *scene = &kernel->scene;
    Viewpoint *view = &hit->view;
    smooth_surface(hit->surface, &hit->smooth);
    vec3 normal = hit->smooth.normal;
    if (any_has(&hit->material, MATERIAL_BEVEL))
        normal = bevelled_normal(path, has_bits(path->flags, PATH_BEVELLED), normal);
    view->outgoing = negate(path->direction);
    view->flat_normal = negate_where(view->is_back, hit->surface->normal);
    view->smooth_normal = negate_where(view->is_back, normal);
    view->is_reversed = view->is_back ^ hit->smooth.is_flipped;
    view->least_roughness = choose(has_bits(path->flags, PATH_IS_SHARP), 0.0f, kernel->view.roughening);
    view->channel = path_channel(path);
    view->wavelength = view->outer_ior = splat(1.0f);
    if (scene_has(scene, MATERIAL_DISPERSION) && any_lane(mask & (view->channel != 0u)))
        view->wavelength = path_wavelength(kernel, mask, path, sampler);
    if (scene_has(scene, MATERIAL_SOLID)) {
        vmask leaves = view->is_back & lanes_with(&hit->material, MATERIAL_SOLID);
        view->outer_ior = solid_ior(scene, mask, choose_uint(leaves, hit->solids_beyond[0], path->solids[0]),
                                    view->channel, view->wavelength);
    }
}

/* Finds the hits that are no event, and sends their rays on. */
KERNEL vmask skip_hidden_surfaces(const KernelScene *scene, vmask mask, Path *path, Hit *hit) {
    const Material *material = &hit->material;
    vuint index = hit->surface->face.material;
    vmask skips =
        hit->view.is_back & lanes_with(material, MATERIAL_HIDES_BACK) & has_bits(path->flags, PATH_FROM_CAMERA);
    vmask walks = no_lanes();
    if (scene_has(scene, MATERIAL_SUBSURFACE)) walks = mask & has_bits(path->flags, PATH_IN_SUBSURFACE);
    /* A walk is bounded by its own object, or by other parts that scatter below their surface too. */
    hit->ends_walk =
        walks & ((path->instance == path->walked) | (lanes_with(material, MATERIAL_SUBSURFACE) & hit->view.is_back));
    skips |= except(walks, hit->ends_walk);

    for (int i = 0; i < 4; i++) hit->solids_beyond[i] = path->solids[i];
    if (any_has(material, MATERIAL_SOLID)) {
        vmask is_solid = except(lanes_with(material, MATERIAL_SOLID), walks);
        vmask is_buried = leave_solid(hit->solids_beyond, is_solid & hit->view.is_back, index);
        enter_solid(hit->solids_beyond, except(is_solid, hit->view.is_back), index);
        for (int i = 0; i < 4; i++) path->solids[i] = choose_uint(is_buried, hit->solids_beyond[i], path->solids[i]);
        skips |= is_buried;
    }
    skips &= mask;
    pass_through(path, skips, hit->surface);
    return skips;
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

KERNEL void open_hit(const KernelScene *scene, vmask mask, const Path *path, Surface *surface, Hit *hit) {
    hit->surface = surface;
    load_triangle(scene, mask, path->instance, path->triangle, path->time, surface);
    place_on_triangle(surface, path->u, path->v);
    keep_off_edges(surface);
    open_material(scene, mask, surface->face.material, surface, &hit->material);
    hit->view.is_back = dot(path->direction, surface->normal) > 0.0f;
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
