/* How much of the light a lobe scatters in all, from tables that tools/make_tables.c integrates. */
#pragma once
#include "kernel/bsdf/microfacet.h"
#include "kernel/material_data.h"

/* `slice` may lie between two. Any input gives a place in the table, so idle lanes need no mask. */
KERNEL_SHARED vquad lookup_albedo(const KernelTables *tables, vfloat cosine, vfloat roughness, vfloat slice) {
    const float last = ALBEDO_SIDE - 1.0001f;
    vfloat x = vmin(safe_sqrt(cosine) * (ALBEDO_SIDE - 1.0f), last),
           y = vclamp(roughness * (ALBEDO_SIDE - 1.0f), 0.0f, last);
    vfloat z = vclamp(slice, 0.0f, ALBEDO_SLICES - 1.0f), below = vmin(vfloor(z), ALBEDO_SLICES - 2.0f);
    vaddress cell = locate(all_lanes(), tables->albedo,
                           to_index((below * (float)ALBEDO_SIDE + vfloor(y)) * (float)ALBEDO_SIDE + vfloor(x)));
    vquad rows[4];
    for (size_t i = 0; i < 4; i++) {
        size_t offset = (i / 2 * ALBEDO_SIDE + i % 2) * ALBEDO_SIDE * sizeof(Quad);
        rows[i] = mix4(load_quad(cell, offset), load_quad(cell, offset + sizeof(Quad)), x - vfloor(x));
    }
    return mix4(mix4(rows[0], rows[1], y - vfloor(y)), mix4(rows[2], rows[3], y - vfloor(y)), z - below);
}

/* Single scattering on a dielectric's facets. */
typedef struct FacetAlbedo {
    vfloat reflected, transmitted;
    vfloat sheet; /* reflected by a thin wall, with both its faces */
    vfloat white; /* reflected if Fresnel's factor were 1 */
} FacetAlbedo;

/* The slices run over the fourth root of the head-on reflectance. */
KERNEL vfloat ior_slice(vfloat eta) {
    vfloat place = vsqrt(vabs(eta - 1.0f) / (eta + 1.0f)) * (ALBEDO_IOR_STEPS - 1.0f);
    return place + choose(eta < 1.0f, (float)ALBEDO_LEAVING, (float)ALBEDO_ENTERING);
}

/* The slices run over the root of the alphas' ratio. A quad holds four azimuths, evenly spaced in the alpha along the
 * view, from the smaller to the larger. */
KERNEL vfloat anisotropic_white_albedo(const KernelTables *tables, const Microfacets *facets, vfloat roughness) {
    vfloat low = vmin(facets->alpha_x, facets->alpha_y), high = vmax(facets->alpha_x, facets->alpha_y);
    vfloat slice = (float)ALBEDO_ANISOTROPIC + vsqrt(low / high) * (ALBEDO_ANISOTROPY_STEPS - 1.0f);
    vquad albedos = lookup_albedo(tables, facets->outgoing.z, roughness, slice);
    vec3 across = make3(facets->outgoing.x, facets->outgoing.y, 0.0f);
    vfloat place = 3.0f * saturate((length(stretched(facets, normalize(across))) - low) / (high - low));
    return mix(mix(mix(albedos.x, albedos.y, saturate(place)), albedos.z, saturate(place - 1.0f)), albedos.w,
               saturate(place - 2.0f));
}

/* Of isotropic facets that the viewer meets at like angles. Near grazing only the slopes along the view count. */
KERNEL vfloat roughness_in_view(const Microfacets *facets) {
    vec3 along = stretched(facets, facets->outgoing);
    vfloat mean_square = 0.5f * (square(facets->alpha_x) + square(facets->alpha_y));
    return vsqrt(vsqrt(square(along.x) + square(along.y) + square(square(along.z)) * mean_square));
}

KERNEL_CALL FacetAlbedo facet_albedo(const KernelTables *tables, vmask mask, const Microfacets *facets, vfloat eta) {
    vfloat fresnel = fresnel_dielectric(facets->outgoing.z, eta);
    vquad albedo = make4(fresnel, 1.0f - fresnel, fresnel + far_face_reflectance(fresnel, fresnel), splat(1.0f));
    vmask rough = except(mask, facets->is_smooth), anisotropic = rough & (facets->alpha_x != facets->alpha_y);
    if (any_lane(rough)) {
        vfloat roughness = vsqrt(facets->alpha_x);
        if (any_lane(anisotropic) && COMPILED_MATERIALS & MATERIAL_ANISOTROPY)
            roughness = choose(anisotropic, roughness_in_view(facets), roughness);
        albedo = choose4(rough, lookup_albedo(tables, facets->outgoing.z, roughness, ior_slice(eta)), albedo);
        if (COMPILED_MATERIALS & MATERIAL_ANISOTROPY && any_lane(anisotropic)) {
            vfloat white = anisotropic_white_albedo(tables, facets, vsqrt(vmax(facets->alpha_x, facets->alpha_y)));
            vfloat change = white / albedo.w;
            albedo = choose4(anisotropic, make4(albedo.x * change, albedo.y, albedo.z * change, white), albedo);
        }
    }
    FacetAlbedo result = {albedo.x, albedo.y, albedo.z, albedo.w};
    return result;
}
