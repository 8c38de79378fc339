/* Solids that are partly transparent. Tracing skips holes unseen, so a path would never learn that it has left such a
 * solid. Once it has met one, its rays stop at all solids, and their holes are decided here. */
#pragma once
#include "kernel/path/hit.h"

KERNEL vmask is_holed_solid(const Material *material) {
    return lanes_with(material, MATERIAL_SOLID) & has_holes(material);
}

/* What refraction would have done to the radiance, between the hit's solid and what surrounds it. A photon must agree
 * with the camera's path that runs the other way, so it takes the opposite factor. */
KERNEL_CALL void cross_unbent(const KernelScene *scene, vmask mask, Path *path, const Hit *hit, bool enters,
                              bool is_photon) {
    vfloat outer = solid_ior(scene, mask, hit->solids_beyond[0], splat_uint(0u), splat(1.0f));
    vfloat ratio = choose(mask, square(read_specular_ior(&hit->material) / outer), 1.0f);
    vfloat gain = enters == is_photon ? ratio : 1.0f / ratio;
    path->throughput = scale(path->throughput, gain);
    path->eta_scale = choose(mask, path->eta_scale / gain, path->eta_scale);
}

/* Sends on the rays that have stopped at a hole, and returns their lanes. */
KERNEL_CALL vmask fall_through_holes(const KernelScene *scene, vmask mask, Path *path, const Hit *hit, Sampler sampler,
                                     bool is_photon) {
    mask = except(mask & is_holed_solid(&hit->material) & has_bits(path->flags, PATH_MEETS_HOLES), hit->ends_walk);
    if (!any_lane(mask)) return mask;
    mask &= sample_1d(sampler, DIMENSION_OPACITY) >= material_opacity(&hit->material);
    pass_through(path, mask, hit->surface);
    vmask leaves = mask & hit->view.is_back & (path->solids[0] == hit->surface->face.material);
    if (!any_lane(leaves)) return mask;
    cross_unbent(scene, leaves, path, hit, false, is_photon);
    for (int i = 0; i < SOLID_DEPTH; i++) path->solids[i] = choose_uint(leaves, hit->solids_beyond[i], path->solids[i]);
    restore_medium(scene, path, leaves);
    return mask;
}

/* For hits that are no holes. A ray that has come in by a hole enters the solid only now, at its inner side. */
KERNEL_CALL void meet_holed_solids(const KernelScene *scene, vmask mask, Path *path, const Hit *hit, bool is_photon) {
    mask = except(mask & is_holed_solid(&hit->material), hit->ends_walk);
    path->flags = set_bits(mask, path->flags, PATH_MEETS_HOLES);
    mask &= hit->view.is_back & (path->solids[0] != hit->surface->face.material);
    if (!any_lane(mask)) return;
    cross_unbent(scene, mask, path, hit, true, is_photon);
    enter_solid(path->solids, mask, hit->surface->face.material);
    if (has_media(scene)) take_interior(path, mask, &hit->material);
}

KERNEL bool has_holed_solids(const Material *material) {
    return any_has(material, MATERIAL_SOLID) && any_has(material, MATERIAL_HOLES | MATERIAL_HOLES_IF_PAINTED);
}
