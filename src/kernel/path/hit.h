/* A surface as a path meets it: which side, within which solids, and where the next rays start. */
#pragma once
#include "kernel/medium/interior.h"
#include "kernel/path/bevel.h"
#include "kernel/path/forks.h"
#include "kernel/path/guide.h"

typedef struct Hit {
    const Surface *surface; /* apart, since a struct that points into itself cannot live in registers */
    SmoothSurface smooth;
    Material material;
    Viewpoint view;
    Guidance guidance;
    vmask ends_walk, on_panes;
    vuint solids_beyond[SOLID_DEPTH]; /* those that the path is in if it goes through */
} Hit;

KERNEL void open_hit(const KernelScene *scene, vmask mask, const Path *path, Surface *surface, Hit *hit) {
    hit->surface = surface;
    load_triangle(scene, mask, path->instance, path->triangle, path->time, surface);
    place_on_triangle(surface, path->u, path->v);
    keep_off_edges(surface);
    open_material(scene, mask, surface->face.material, surface, &hit->material);
    hit->view.is_back = dot(path->direction, surface->normal) > 0.0f;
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

    for (int i = 0; i < SOLID_DEPTH; i++) hit->solids_beyond[i] = path->solids[i];
    if (any_has(material, MATERIAL_SOLID)) {
        vmask is_solid = except(lanes_with(material, MATERIAL_SOLID), walks);
        vmask is_buried = leave_solid(hit->solids_beyond, is_solid & hit->view.is_back, index);
        enter_solid(hit->solids_beyond, except(is_solid, hit->view.is_back), index);
        for (int i = 0; i < SOLID_DEPTH; i++)
            path->solids[i] = choose_uint(is_buried, hit->solids_beyond[i], path->solids[i]);
        skips |= is_buried;
    }
    skips &= mask;
    pass_through(path, skips, hit->surface);
    return skips;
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
    for (int i = 0; i < SOLID_DEPTH; i++)
        path->solids[i] = choose_uint(crosses, hit->solids_beyond[i], path->solids[i]);
    if (!has_media(scene)) return;
    vmask enters = except(crosses, hit->view.is_back), leaves = except(crosses, enters) | (mask & hit->ends_walk);
    if (any_lane(enters)) take_interior(path, enters, &hit->material);
    if (any_lane(leaves)) restore_medium(scene, path, leaves);
    if (scene_has(scene, MATERIAL_SUBSURFACE) && any_lane(mask & sample->starts_walk))
        start_walk(path, mask & sample->starts_walk, &hit->material);
}
