/* Which paths are the photons': from a bright light, by one or more sharp lobes, to a rough lobe or to fog. The
 * camera's paths leave out just those. */
#pragma once
#include "kernel/bsdf/bsdf.h"
#include "kernel/material.h"
#include "kernel/path/path.h"

KERNEL bool has_photons(const Kernel *kernel) { return kernel->plan.photons.count > 0; }

KERNEL vmask is_bright(const Kernel *kernel, vec3 radiance) {
    return average(radiance) > kernel->plan.photons.least_radiance;
}

KERNEL vmask emits_photons(const Kernel *kernel, const LightSample *light) {
    return light->is_singular | is_bright(kernel, light->radiance);
}

/* The lanes in which photons bring this light, which the path's own ray has found. A chain through panes that has
 * given the path its density back is left to light samples. */
KERNEL vmask is_left_to_photons(const Kernel *kernel, vmask mask, const Path *path, vec3 radiance) {
    return except(mask & has_bits(path->flags, PATH_IS_CAUSTIC) & is_bright(kernel, radiance),
                  has_bits(path->flags, PATH_ONLY_PANES) & (path->density > 0.0f));
}

typedef struct SharpLobes {
    vmask specular, sheet, coat;
} SharpLobes;

KERNEL vmask is_sharp_lobe(const Bsdf *bsdf, Lobe lobe, const Microfacets *facets, vmask casts) {
    if (!has_lobe(bsdf, lobe)) return no_lanes();
    return casts & (bsdf->shares[lobe] > 0.0f) &
           (facets->is_smooth | (vmax(facets->alpha_x, facets->alpha_y) <= SHARP_ROUGHNESS * SHARP_ROUGHNESS));
}

KERNEL SharpLobes find_sharp_lobes(const Material *material, const Bsdf *bsdf) {
    vmask casts = lanes_with(material, MATERIAL_CASTS);
    SharpLobes sharp = {is_sharp_lobe(bsdf, LOBE_SPECULAR, &bsdf->specular.facets, casts),
                        is_sharp_lobe(bsdf, LOBE_SHEET, &bsdf->sheet, casts),
                        is_sharp_lobe(bsdf, LOBE_COAT, &bsdf->coat, casts)};
    return sharp;
}

/* The chance that sample_bsdf picks a sharp lobe. */
KERNEL vfloat sharp_share(const Bsdf *bsdf, SharpLobes sharp) {
    return choose(sharp.specular, bsdf->shares[LOBE_SPECULAR], 0.0f) +
           choose(sharp.sheet, bsdf->shares[LOBE_SHEET], 0.0f) + choose(sharp.coat, bsdf->shares[LOBE_COAT], 0.0f);
}

KERNEL vmask takes_photons(const Material *material, const Bsdf *bsdf) {
    return sharp_share(bsdf, find_sharp_lobes(material, bsdf)) < 0.99999f;
}

/* Those of the lobes that sample_bsdf picks for `u`. */
KERNEL_CALL SharpLobes pick_sharp_lobes(const Material *material, const Bsdf *bsdf, vmask mask, vfloat u) {
    vmask picked[LOBE_COUNT];
    vfloat share;
    pick_lobes(bsdf, mask, &u, picked, &share);
    SharpLobes sharp = find_sharp_lobes(material, bsdf);
    sharp.specular &= picked[LOBE_SPECULAR];
    sharp.sheet &= picked[LOBE_SHEET];
    sharp.coat &= picked[LOBE_COAT];
    return sharp;
}

KERNEL vmask any_of(SharpLobes sharp) { return sharp.specular | sharp.sheet | sharp.coat; }

/* The part of the BSDF that counts as rough: a sampled direction belongs to the lobe that drew it. `density` is that of
 * all lobes. */
KERNEL_CALL vfloat rough_part(const Material *material, const Bsdf *bsdf, vmask mask, vec3 incoming, vmask from_behind,
                              vfloat density) {
    if (!any_has(material, MATERIAL_CASTS)) return splat(1.0f);
    SharpLobes sharp = find_sharp_lobes(material, bsdf);
    Scattering sum = {grey(0.0f), splat(0.0f)};
    if (any_lane(mask & sharp.specular)) add_specular(bsdf, mask & sharp.specular, incoming, from_behind, &sum);
    vmask on_sheet = mask & sharp.sheet & from_behind, on_coat = except(mask & sharp.coat, from_behind);
    if (any_lane(on_sheet)) add_sheet_lobe(bsdf, on_sheet, incoming, &sum);
    if (any_lane(on_coat)) add_coat_lobe(bsdf, on_coat, incoming, &sum);
    return saturate(1.0f - safe_ratio(sum.density, density));
}

/* Whether photons count at a rough event that leaves a path with these flags. A catcher's bare pass has no casters, and
 * a path that may yet see the backdrop does not see the sky. */
KERNEL vmask counts_photons(const Kernel *kernel, vuint flags) {
    return except(invert(is_bare_pass(flags)),
                  has_bits(flags, PATH_SEES_BACKDROP) &
                      lanes_if(kernel->scene.environment.backdrop != BACKDROP_ENVIRONMENT));
}

KERNEL vuint flags_after_rough(const Kernel *kernel, vmask has_gathered, vuint flags) {
    flags &= ~(uint32_t)PATH_CAUSTIC;
    return set_bits(has_gathered & counts_photons(kernel, flags), flags, PATH_HAS_GATHERED);
}

/* For a camera's path that has drawn `sample` with `u` as its choice of lobe. */
KERNEL_CALL vuint caustic_flags(const Kernel *kernel, vmask mask, const Material *material, const Bsdf *bsdf,
                                const BsdfSample *sample, vfloat u, vuint flags) {
    vuint rough = flags_after_rough(kernel, invert(sample->is_sharp | sample->starts_walk), flags);
    if (!any_has(material, MATERIAL_CASTS)) return rough;
    vmask begins = except(has_bits(flags, PATH_HAS_GATHERED), has_bits(flags, PATH_IS_CAUSTIC));
    return choose_uint(any_of(pick_sharp_lobes(material, bsdf, mask, u)),
                       set_bits(begins, flags, PATH_IS_CAUSTIC | PATH_ONLY_PANES), rough);
}

/* Surfaces at which a photon can stand in for the first ray from the camera. */
KERNEL vmask can_be_traced_to_camera(const Kernel *kernel, const Material *material) {
    return except(lanes_if(kernel->plan.photons.traces_to_camera),
                  lanes_with(material, MATERIAL_BEVEL) |
                      has_bits(material->surface->face.instance_flags, RAY_SEES_CATCHERS));
}
