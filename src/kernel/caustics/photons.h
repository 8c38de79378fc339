/* The stages of a batch of photons, which a device runs in place of those of path/stages.h:
 *
 *     start_photon
 *     while any has a ray:  trace it, sort by shading_key, advance_photon, trace the shadow rays, deliver_light
 *     splat_photon
 *
 * Fog has no stages of its own here. A photon's shadow rays run to the camera. */
#pragma once
#include "kernel/caustics/emission.h"
#include "kernel/caustics/to_camera.h"
#include "kernel/path/stages.h"

/* A photon's PATH_CHAIN says that it has met only panes, and PATH_ONLY_PANES that it went through the last. Its normal
 * is its first direction if its light is infinitely far, and its density the square of its medium's relative index. */
KERNEL_CALL void note_panes(vmask mask, Path *path, const Material *material, const Bsdf *bsdf,
                            const BsdfSample *sample) {
    vmask is_first = mask & (path->bounces == 0u), is_solid = lanes_with(material, MATERIAL_SOLID);
    vmask follows = mask & (is_first | has_bits(path->flags, PATH_CHAIN)) & is_pane(material) & sample->is_sharp;
    path->normal = choose3(is_first, only_where(path->distance >= ENDLESS, path->direction), path->normal);
    path->density = choose(is_first, 1.0f, path->density) *
                    choose(follows & is_solid & sample->is_refracted, square(bsdf->specular.eta), 1.0f);
    mark_chains(mask, follows, path, material, sample);
    path->flags =
        set_bits(follows & sample->goes_through, clear_bits(mask, path->flags, PATH_ONLY_PANES), PATH_ONLY_PANES);
}

/* Light samples through panes bring this photon's light to where it is heading; see path/panes.h. */
KERNEL vmask is_left_to_connections(const Path *path) {
    return has_bits(path->flags, PATH_ONLY_PANES) &
           (has_bits(path->flags, PATH_CHAIN_STRAIGHT) |
            gives_direction_back(path->normal, path->direction, path->density));
}

/* Moves what the last shadow ray has delivered to its pixel. */
KERNEL_CALL void splat_photon(const Kernel *kernel, vmask mask, vuint slot) {
    vec3 light = xyz(load_output(kernel, mask, slot, (uint32_t)PLANE_RADIANCE));
    mask &= largest(light) > 0.0f;
    if (!any_lane(mask)) return;
    clear_photon_output(kernel, mask, slot);
    PhotonNotes notes = load_notes(locate(mask, kernel->batch.paths, slot));
    Witness witness = {make3(0.0f, 0.0f, 1.0f), notes.bin, splat_uint(0u)};
    add_to_cells(kernel, mask, pixel_key(notes.pixel), notes.light_group, light, &witness, splat(0.5f));
    learn_from_photons(kernel, mask, notes.pixel, notes.bin, light, splat(1.0f));
}

/* `response` turns the photon's flux into an intensity. Returns the lanes that have a shadow ray. */
KERNEL_CALL vmask send_to_camera(vmask mask, const Path *path, vec3 point, vec3 origin, const Sighting *sighting,
                                 vec3 response) {
    LightSample lens;
    lens.direction = sighting->direction;
    lens.distance = sighting->distance;
    lens.lesson = lens.light_group = splat_uint(0u);
    lens.clearance = grey(0.0f);
    mask &= largest(mul(response, path->throughput)) > 0.0f;
    cast_shadow_ray(mask, path, point, origin, no_lanes(), &lens, scale(response, sighting->gain));
    PhotonNotes notes = load_notes(path->record);
    notes.pixel = sighting->pixel;
    store_notes(mask, path->record, notes);
    return mask;
}

/* `volume` is NONE on a surface. Near a change of level, the cells on both sides of it get the photon. */
KERNEL_CALL void deposit_photon(const Kernel *kernel, vmask mask, const Path *path, Landing landing, GridAxis axis,
                                vuint volume, bool is_coarse, vfloat u) {
    const float *sides = kernel->plan.photons.cell_sides;
    float margin = fminf(3 * fmaxf(sides[1], sides[2]) * (is_coarse ? COARSE_CELLS : 1), 0.5f);
    PhotonNotes notes = load_notes(path->record);
    Witness witness = {negate(path->direction), notes.bin, path->bounces};
    vfloat middle = cell_level(kernel, landing.position, lanes_if(is_coarse)), level = vfloor(middle - margin);
    for (mask &= vabs(middle) < 1e3f; any_lane(mask); level += 1.0f, mask &= level <= middle + margin) {
        CellPlace place = any_lane(mask & (volume != NONE)) ? fog_cell(kernel, landing.position, volume, level)
                                                            : surface_cell(kernel, landing.position, landing.normal,
                                                                           axis, level, lanes_if(is_coarse));
        add_to_cells(kernel, mask, place.key, notes.light_group, scale(path->throughput, 1.0f / place.size), &witness,
                     u);
    }
}

/* In a fine cell and a coarse one. On a curved surface, a path close by may read along the second nearest axis. */
KERNEL_CALL void land_photon(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, Sampler sampler) {
    Landing landing = find_landing(&kernel->scene, mask, path, hit->surface, hit->view.is_back);
    vfloat u = noise_3d(sampler, DIMENSION_FOG_POINT).x;
    NOT_UNROLLED for (int i = 0; i < 4; i++) {
        bool is_coarse = i & 1, is_second = i & 2;
        GridAxis axis = axis_near(kernel, landing.normal, is_second);
        vmask lands = mask;
        if (is_second) lands &= (hit->smooth.tilt > 2e-3f) & (axis.cosine > (is_coarse ? 0.35f : 0.5f));
        if (any_lane(lands)) deposit_photon(kernel, lands, path, landing, axis, splat_uint(NONE), is_coarse, u);
    }
}

/* Takes the photons that collide out of *mask, and returns those of them that have a shadow ray. */
KERNEL_CALL vmask stop_in_fog(const Kernel *kernel, vmask *mask, const Path *path, Sampler sampler) {
    const KernelScene *scene = &kernel->scene;
    vmask flies = *mask & (path->step > 0u);
    if (has_interiors(scene)) flies &= path->solids[0] == NONE;
    Segment ray = {path->origin, path->direction, path->distance};
    FogEvent event = find_collision(scene, flies, &ray, sampler);
    vmask collides = flies & (event.collided != NONE);
    if (!any_lane(collides)) return collides;
    *mask = except(*mask, collides);
    collides = except(collides, is_left_to_connections(path));
    Landing landing = {add_scaled(path->origin, path->direction, event.distance), grey(0.0f)};
    deposit_photon(kernel, collides, path, landing, longest_axis(landing.normal), event.collided, true,
                   noise_3d(sampler, DIMENSION_FOG_POINT).x);
    if (!kernel->plan.photons.traces_to_camera) return no_lanes();
    Sighting sighting = sight_point(&kernel->view, collides, landing.position, sampler);
    vquad albedo = quad_field(locate(collides, scene->fog.volumes, event.collided), FogVolume, albedo);
    return send_to_camera(sighting.is_seen, path, landing.position, landing.position, &sighting,
                          scale(xyz(albedo), henyey_greenstein(albedo.w, dot(path->direction, sighting.direction))));
}

/* Turns the first ray round, so that it comes from the light and ends on the caster. */
KERNEL_CALL void turn_to_caster(const KernelScene *scene, vmask mask, Path *path, Sampler sampler) {
    vquad *hit = &path->quads[offsetof(PathState, hit) / sizeof(Quad)];
    *hit = choose4(mask, quad_field(path->record, PathRecord, bevel), *hit);
    if (has_fog(scene)) {
        Segment ray = {path->origin, path->direction, path->distance};
        vfloat passed =
            fog_transmittance(&scene->fog, mask, &ray, splat_uint(NONE), noise_stream(sampler, DIMENSION_FOG_SHADOW));
        path->throughput = scale(path->throughput, choose(mask, passed, 1.0f));
    }
    path->direction = negate_where(mask, path->direction);
}

/* No ray has tested a first hit for holes, and one behind a whole solid has come from a light within it. */
KERNEL_CALL void arrive_from_light(vmask mask, Path *path, const Hit *hit) {
    const Material *material = &hit->material;
    if (any_lane(mask & has_holes(material)))
        path->throughput =
            scale(path->throughput, choose(mask & has_holes(material), material_opacity(material), 1.0f));
    mask &= except(hit->view.is_back & lanes_with(material, MATERIAL_SOLID), has_holes(material)) &
            (path->distance < ENDLESS);
    if (!any_lane(mask)) return;
    enter_solid(path->solids, mask, hit->surface->face.material);
    if (any_has(material, MATERIAL_INTERIOR))
        take_interior(path, mask & lanes_with(material, MATERIAL_INTERIOR), material);
}

/* The BSDF is built as the camera's ray would build it. Returns the lanes that have a shadow ray. */
KERNEL_CALL vmask show_to_camera(const Kernel *kernel, vmask mask, const Path *path, const Hit *hit, Sampler sampler) {
    mask = except(mask & can_be_traced_to_camera(kernel, &hit->material),
                  hit->view.is_back & lanes_with(&hit->material, MATERIAL_HIDES_BACK));
    if (!any_lane(mask)) return mask;
    Sighting sighting = sight_point(&kernel->view, mask, hit->surface->position, sampler);
    vfloat cosine = dot(sighting.direction, hit->view.flat_normal);
    mask = sighting.is_seen & (cosine > 0.0f);
    if (!any_lane(mask)) return mask;
    Viewpoint view = hit->view;
    view.outgoing = sighting.direction;
    Bsdf bsdf;
    build_bsdf(&hit->material, &view, grey(1.0f), &bsdf);
    vec3 response = photon_response(&hit->material, &view, &bsdf, mask, hit->view.outgoing, no_lanes());
    return send_to_camera(mask, path, hit->surface->position,
                          add_scaled(hit->surface->position, view.flat_normal, hit->surface->error), &sighting,
                          scale(response, cosine));
}

/* Flux, unlike radiance, does not grow in a denser medium, and shading normals scatter it unevenly (Veach 1996). */
KERNEL vfloat adjoint_factor(const Hit *hit, const Bsdf *bsdf, SharpLobes picked, const BsdfSample *sample) {
    const float most_gain = 8.0f;
    vec3 normal = bsdf->specular.facets.frame.z, flat = hit->view.flat_normal, before = hit->view.outgoing;
    if (any_lane(picked.coat)) normal = choose3(picked.coat, bsdf->coat.frame.z, normal);
    vfloat bend = safe_ratio(vabs(dot(before, normal) * dot(sample->direction, flat)),
                             vabs(dot(before, flat) * dot(sample->direction, normal)));
    return vmin(bend, most_gain) * choose(picked.specular & sample->is_refracted, square(bsdf->specular.eta), 1.0f);
}

/* Returns the lanes that go on, which they do only by a sharp lobe. */
KERNEL_CALL vmask scatter_photon(const Kernel *kernel, vmask mask, Path *path, const Hit *hit, const Bsdf *bsdf,
                                 Sampler sampler) {
    vec3 u = sample_3d(sampler, DIMENSION_SCATTER);
    SharpLobes picked = pick_sharp_lobes(&hit->material, bsdf, mask, u.z);
    mask = any_of(picked);
    if (!any_lane(mask)) return mask;
    BsdfSample sample;
    sample_bsdf(bsdf, mask, u, &sample);
    mask = except(mask & sample.is_valid, sample.goes_through ^ (dot(sample.direction, hit->view.flat_normal) < 0.0f));
    vec3 weight = scale(sample.weight, adjoint_factor(hit, bsdf, picked, &sample));
    vec3 origin = add_scaled(hit->surface->position, negate_where(sample.goes_through, hit->view.flat_normal),
                             hit->surface->error);
    if (has_panes(kernel)) note_panes(mask, path, &hit->material, bsdf, &sample);
    path->origin = choose3(mask, origin, path->origin);
    path->direction = choose3(mask, sample.direction, path->direction);
    path->distance = choose(mask, ENDLESS, path->distance);
    path->throughput = choose3(mask, mul(path->throughput, weight), path->throughput);
    path->bounces += choose_uint(mask, 1u, 0u);
    if (has_interiors(&kernel->scene) && any_lane(mask & sample.goes_through))
        change_medium(&kernel->scene, path, hit, &sample, mask);
    return survive_roulette(path, mask, noise_3d(sampler, DIMENSION_ROULETTE).x, 4.0f * path_importance(path));
}

/* At the first hit, which alone is sure to be on a caster, the other lobes would only waste the photon. */
KERNEL void keep_to_sharp_lobes(vmask mask, const Material *material, Bsdf *bsdf) {
    SharpLobes sharp = find_sharp_lobes(material, bsdf);
    vfloat gain = safe_ratio(splat(1.0f), sharp_share(bsdf, sharp));
    /* The weights of the others depend on the shares of all lobes. */
    if (has_lobe(bsdf, LOBE_SPECULAR)) mask = except(mask, except(sharp.specular, bsdf->specular.facets.is_smooth));
    if (has_lobe(bsdf, LOBE_SHEET)) mask = except(mask, except(sharp.sheet, bsdf->sheet.is_smooth));
    if (has_lobe(bsdf, LOBE_COAT)) mask = except(mask, except(sharp.coat, bsdf->coat.is_smooth));
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) {
        vmask is_kept = lobe == LOBE_SPECULAR ? sharp.specular
                        : lobe == LOBE_SHEET  ? sharp.sheet
                        : lobe == LOBE_COAT   ? sharp.coat
                                              : no_lanes();
        bsdf->shares[lobe] *= choose(mask, choose(is_kept, gain, 0.0f), 1.0f);
    }
}

KERNEL_CALL Outcome meet_surface(const Kernel *kernel, vmask mask, Path *path, Sampler sampler) {
    const KernelScene *scene = &kernel->scene;
    Surface surface;
    Hit hit;
    open_hit(scene, mask, path, &surface, &hit);
    vmask is_first = mask & (path->step == 0u);
    if (any_lane(is_first)) arrive_from_light(is_first, path, &hit);
    /* A photon that scatters inside a solid is no longer a caustic. */
    if (has_media(scene))
        path->throughput = mul(path->throughput, choose3(mask & has_bits(path->flags, PATH_IN_MEDIUM),
                                                         medium_transmittance(path, path->distance), grey(1.0f)));
    Outcome outcome = {skip_hidden_surfaces(scene, mask, path, &hit), no_lanes()};
    if (has_holed_solids(&hit.material)) {
        outcome.has_ray |= fall_through_holes(scene, except(mask, outcome.has_ray), path, &hit, sampler, true);
        meet_holed_solids(scene, except(mask, outcome.has_ray), path, &hit, true);
    }
    mask = except(mask, outcome.has_ray | lanes_with(&hit.material, MATERIAL_UNLIT));
    vmask casts = mask & lanes_with(&hit.material, MATERIAL_CASTS),
          lands = except(mask, is_first | is_left_to_connections(path));
    vmask disperses =
        except(casts & lanes_with(&hit.material, MATERIAL_DISPERSION), has_bits(path->flags, PATH_CHANNEL));
    if (any_lane(disperses)) pick_channel(path, disperses, sampler);
    if (!any_lane(mask)) return outcome;

    Bsdf bsdf;
    look_at_hit(kernel, mask, path, sampler, &hit);
    if (any_lane(casts)) {
        build_bsdf(&hit.material, &hit.view, path->throughput, &bsdf);
        lands = except(lands, except(casts, takes_photons(&hit.material, &bsdf)));
    }
    if (any_lane(lands)) {
        land_photon(kernel, lands, path, &hit, sampler);
        outcome.has_shadow_ray = show_to_camera(kernel, lands, path, &hit, sampler);
    }
    casts &= (path->bounces + 2u <= kernel->view.bounces) & (path->bounces < (uint32_t)MOST_PHOTON_BOUNCES);
    if (any_lane(casts & is_first)) keep_to_sharp_lobes(is_first, &hit.material, &bsdf);
    if (any_lane(casts)) outcome.has_ray |= scatter_photon(kernel, casts, path, &hit, &bsdf, sampler);
    return outcome;
}

/* Takes photons from the end of one ray to the start of the next. */
KERNEL Outcome advance_photon(const Kernel *kernel, vmask mask, vuint slot) {
    const KernelScene *scene = &kernel->scene;
    splat_photon(kernel, mask, slot);
    Path path;
    load_path(kernel, mask, slot, &path);
    Sampler sampler = path_sampler(kernel, &path);
    mask = except(mask, (path.step == 0u) & (path.instance != NONE));
    if (any_lane(mask & (path.step == 0u))) turn_to_caster(scene, mask & (path.step == 0u), &path, sampler);
    vmask lights_fog = has_fog(scene) ? stop_in_fog(kernel, &mask, &path, sampler) : no_lanes();
    mask &= path.instance != NONE;
    Outcome outcome = {no_lanes(), no_lanes()};
    if (any_lane(mask)) outcome = meet_surface(kernel, mask, &path, sampler);
    outcome.has_shadow_ray |= lights_fog;
    outcome.has_ray = store_path(kernel, outcome.has_ray, outcome.has_ray & (path.step < MOST_STEPS), &path);
    return outcome;
}
