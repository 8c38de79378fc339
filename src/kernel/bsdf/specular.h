/* What one facet of the base layer reflects and lets through: dielectric, metal and the film on both. */
#pragma once
#include "kernel/bsdf/film.h"
#include "kernel/bsdf/microfacet.h"

typedef struct Specular {
    Microfacets facets;
    uint32_t flags;     /* the materials' */
    vfloat eta;         /* bends the light; 1 or more unless the ray is leaving a solid */
    vfloat fresnel_eta; /* sets the reflectance, as seen from the thinner side */
    vfloat far_face;    /* the share of the surface that is a clear sheet */
    /* The dielectric reflects offset + gain × F, and the rest of it gets 1 - (loss_offset + loss_gain × F). */
    vec3 offset, gain;
    vfloat loss_offset, loss_gain;
    vec3 transmission;
    vec3 metal_weight;
    Metal metal;
    Film film;
} Specular;

typedef struct FacetColors {
    vec3 fresnel; /* of the dielectric */
    vec3 loss;    /* what that takes from the light below */
    vec3 reflected, transmitted;
} FacetColors;

KERNEL bool specular_has(const Specular *specular, uint32_t flags) {
    return specular->flags & flags & COMPILED_MATERIALS;
}

KERNEL_CALL void facet_colors(const KernelTables *tables, vmask mask, const Specular *specular, vfloat cosine,
                              FacetColors *colors) {
    vfloat outer_cosine = cosine;
    vmask is_trapped = no_lanes();
    if (specular_has(specular, MATERIAL_SOLID)) {
        outer_cosine = choose(specular->eta < 1.0f, refracted_cosine(cosine, specular->eta), cosine);
        is_trapped = (specular->eta < 1.0f) & (outer_cosine == 0.0f);
    }
    vfloat plain = fresnel_dielectric(outer_cosine, specular->fresnel_eta);
    vec3 fresnel = grey(plain), metal = grey(0.0f);
    if (specular_has(specular, MATERIAL_METAL)) metal = fresnel_metal(&specular->metal, cosine);
    if (specular_has(specular, MATERIAL_FILM)) {
        const Film *film = &specular->film;
        FilmCrossing crossing;
        cross_film(tables, mask, film, outer_cosine, &crossing);
        fresnel = mix3(fresnel, film_on_dielectric(&crossing, specular->fresnel_eta / film->eta), film->weight);
        if (specular_has(specular, MATERIAL_METAL))
            metal = mix3(metal, film_on_metal(&crossing, film, &specular->metal), film->weight);
    }
    if (specular_has(specular, MATERIAL_TRANSMISSION)) {
        vec3 far_face = make3(far_face_reflectance(fresnel.x, plain), far_face_reflectance(fresnel.y, plain),
                              far_face_reflectance(fresnel.z, plain));
        fresnel = choose3(is_trapped, grey(1.0f), add_scaled(fresnel, far_face, specular->far_face));
    }
    colors->fresnel = fresnel;
    colors->reflected = max3(add(specular->offset, mul(specular->gain, fresnel)), grey(0.0f));
    if (specular_has(specular, MATERIAL_METAL))
        colors->reflected = add(colors->reflected, mul(specular->metal_weight, metal));
    colors->loss = saturate3(add_scaled(grey(specular->loss_offset), fresnel, specular->loss_gain));
    colors->transmitted = mul(specular->transmission, complement(colors->loss));
}
