/* The lobes of a surface point for one viewer, each with its final weight, and how to evaluate and sample their sum.
 * Which side light comes from is always stated, since with shading normals a direction alone does not say. */
#pragma once
#include "kernel/bsdf/diffuse.h"
#include "kernel/bsdf/fuzz.h"
#include "kernel/bsdf/specular.h"

typedef enum Lobe {
    LOBE_DIFFUSE,
    LOBE_SPECULAR,    /* reflection, and refraction into a solid */
    LOBE_SHEET,       /* through a thin wall */
    LOBE_TRANSLUCENT, /* diffusely through */
    LOBE_COAT,
    LOBE_FUZZ,
    LOBE_COUNT
} Lobe;

typedef struct Bsdf {
    const KernelTables *tables;
    vec3 outgoing;
    vec3 importance;           /* how much each channel matters when a lobe is chosen */
    uint32_t lobes;            /* a bit for each that some lane has; the rest of the others is not set */
    vfloat shares[LOBE_COUNT]; /* the probability of sampling each */
    vec3 albedo;               /* roughly that of them all */
    vmask has_rough_lobe;      /* else sampling a light is of no use */
    vmask has_rough_back;      /* the same for lights behind the surface */

    Diffuse diffuse;
    bool has_rough_diffuse;
    Specular specular;
    Microfacets sheet;
    vec3 sheet_weight;
    vec3 translucent_weight;
    vmask starts_walk; /* the translucent lobe leads into a subsurface walk, not towards lights */
    Microfacets coat;
    vec3 coat_weight;
    vfloat coat_eta;
    Fuzz fuzz;
    vec3 fuzz_weight;
} Bsdf;

KERNEL bool has_lobe(const Bsdf *bsdf, Lobe lobe) {
    uint32_t needs = lobe == LOBE_COAT          ? MATERIAL_COAT
                     : lobe == LOBE_FUZZ        ? MATERIAL_FUZZ
                     : lobe == LOBE_TRANSLUCENT ? MATERIAL_SUBSURFACE
                                                : 0;
    return (!needs || needs & COMPILED_MATERIALS) && bsdf->lobes >> lobe & 1;
}

/* A sum over lobes, without those of a mirror finish. */
typedef struct Scattering {
    vec3 value; /* the BSDF times the cosine */
    vfloat density;
} Scattering;

KERNEL void add_lobe(Scattering *sum, vmask mask, vec3 weight, vfloat value, vfloat density) {
    sum->value = add(sum->value, only_where(mask, scale(weight, value)));
    sum->density += choose(mask, density, 0.0f);
}

/* The probability of reflecting off a facet, not refracting through it. */
KERNEL vfloat reflection_share(const Bsdf *bsdf, const FacetColors *colors) {
    vfloat reflected = dot(colors->reflected, bsdf->importance),
           transmitted = dot(colors->transmitted, bsdf->importance);
    return choose(transmitted > 0.0f, reflected / (reflected + transmitted), 1.0f);
}

/* Radiance grows by the square of the index on its way into a denser medium. */
KERNEL vec3 refracted_radiance(const Specular *specular, const FacetColors *colors) {
    return scale(colors->transmitted, 1.0f / square(specular->eta));
}

KERNEL void add_specular(const Bsdf *bsdf, vmask mask, vec3 incoming, vmask from_behind, Scattering *sum) {
    const Specular *specular = &bsdf->specular;
    mask = except(mask, specular->facets.is_smooth) & (bsdf->shares[LOBE_SPECULAR] > 0.0f);
    if (!any_lane(mask)) return;
    vec3 local = to_local(specular->facets.frame, incoming);
    FacetPath path = facet_reflection(&specular->facets, local);
    if (any_lane(mask & from_behind)) {
        FacetPath refraction = facet_refraction(&specular->facets, local, specular->eta);
        path.density = choose(from_behind, refraction.density, path.density);
        path.value = choose(from_behind, refraction.value, path.value);
        path.cosine = choose(from_behind, refraction.cosine, path.cosine);
        mask = except(mask, from_behind & invert(largest(specular->transmission) > 0.0f));
    }
    FacetColors colors;
    facet_colors(bsdf->tables, mask, specular, path.cosine, &colors);
    vfloat share = reflection_share(bsdf, &colors);
    add_lobe(sum, mask, choose3(from_behind, refracted_radiance(specular, &colors), colors.reflected), path.value,
             path.density * bsdf->shares[LOBE_SPECULAR] * choose(from_behind, 1.0f - share, share));
}

KERNEL vec3 mirrored_in_plane(vec3 local) { return make3(local.x, local.y, -local.z); }

KERNEL void add_sheet_lobe(const Bsdf *bsdf, vmask mask, vec3 incoming, Scattering *sum) {
    FacetPath path = facet_reflection(&bsdf->sheet, mirrored_in_plane(to_local(bsdf->sheet.frame, incoming)));
    add_lobe(sum, mask, bsdf->sheet_weight, path.value, path.density * bsdf->shares[LOBE_SHEET]);
}

KERNEL void add_coat_lobe(const Bsdf *bsdf, vmask mask, vec3 incoming, Scattering *sum) {
    FacetPath path = facet_reflection(&bsdf->coat, to_local(bsdf->coat.frame, incoming));
    add_lobe(sum, mask, bsdf->coat_weight, path.value * fresnel_dielectric(path.cosine, bsdf->coat_eta),
             path.density * bsdf->shares[LOBE_COAT]);
}

KERNEL_CALL Scattering evaluate_bsdf(const Bsdf *bsdf, vmask mask, vec3 incoming, vmask from_behind) {
    Scattering sum = {grey(0.0f), splat(0.0f)};
    vmask front = except(mask, from_behind), back = mask & from_behind;
    vfloat lambert = dot(bsdf->diffuse.normal, incoming) * (1 / PI);
    if (has_lobe(bsdf, LOBE_DIFFUSE)) {
        vec3 weight = bsdf->diffuse.single;
        if (COMPILED_MATERIALS & MATERIAL_ROUGH_DIFFUSE && bsdf->has_rough_diffuse)
            weight = rough_diffuse_value(&bsdf->diffuse, bsdf->outgoing, incoming);
        add_lobe(&sum, front & (lambert > 0.0f), weight, lambert, lambert * bsdf->shares[LOBE_DIFFUSE]);
    }
    if (has_lobe(bsdf, LOBE_SPECULAR)) add_specular(bsdf, mask, incoming, from_behind, &sum);
    if (has_lobe(bsdf, LOBE_SHEET) && any_lane(back)) add_sheet_lobe(bsdf, back, incoming, &sum);
    if (has_lobe(bsdf, LOBE_TRANSLUCENT))
        add_lobe(&sum, except(back, bsdf->starts_walk) & (lambert < 0.0f), bsdf->translucent_weight, -lambert,
                 -lambert * bsdf->shares[LOBE_TRANSLUCENT]);
    if (has_lobe(bsdf, LOBE_COAT) && any_lane(except(front, bsdf->coat.is_smooth)))
        add_coat_lobe(bsdf, front, incoming, &sum);
    if (has_lobe(bsdf, LOBE_FUZZ)) {
        vfloat density, value = evaluate_fuzz(&bsdf->fuzz, incoming, &density);
        add_lobe(&sum, front, bsdf->fuzz_weight, value, density * bsdf->shares[LOBE_FUZZ]);
    }
    return sum;
}

typedef struct BsdfSample {
    vmask is_valid;
    vec3 direction;
    vec3 weight;    /* the value over the density */
    vfloat density; /* 0 where evaluate_bsdf does not see the lobe */
    vmask is_sharp; /* off or through a mirror finish */
    vmask goes_through;
    vmask is_refracted; /* through, but not diffusely */
    vmask starts_walk;
} BsdfSample;

/* Marks the lanes of each lobe, and stretches *u to be uniform again. */
KERNEL void pick_lobes(const Bsdf *bsdf, vmask mask, vfloat *u, vmask picked[LOBE_COUNT], vfloat *share) {
    vfloat start = splat(0.0f), end = start;
    *share = splat(1.0f);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) {
        picked[lobe] = no_lanes();
        if (!has_lobe(bsdf, (Lobe)lobe)) continue;
        picked[lobe] = mask & (*u >= end) & (*u < end + bsdf->shares[lobe]);
        start = choose(picked[lobe], end, start);
        *share = choose(picked[lobe], bsdf->shares[lobe], *share);
        end += bsdf->shares[lobe];
    }
    *u = vmin((*u - start) / *share, BELOW_ONE);
}

/* Samples the specular, sheet or coat lobe. The weight is that of a mirror finish, before the choice of lobe. */
KERNEL void sample_facets(const Bsdf *bsdf, const vmask picked[LOBE_COUNT], vec3 u, BsdfSample *sample) {
    vmask mask = picked[LOBE_SPECULAR] | picked[LOBE_SHEET] | picked[LOBE_COAT];
    if (!any_lane(mask)) return;
    Microfacets facets = bsdf->specular.facets;
    if (any_lane(picked[LOBE_SHEET])) facets = choose_microfacets(picked[LOBE_SHEET], &bsdf->sheet, &facets);
    if (any_lane(picked[LOBE_COAT])) facets = choose_microfacets(picked[LOBE_COAT], &bsdf->coat, &facets);
    vec3 normal = sample_visible_normal(&facets, u.x, u.y), local = reflect(facets.outgoing, normal),
         weight = grey(0.0f);
    vfloat cosine = saturate(dot(facets.outgoing, normal));
    vmask refracts = no_lanes();

    vmask needs_colors = picked[LOBE_SPECULAR] & (facets.is_smooth | (largest(bsdf->specular.transmission) > 0.0f));
    if (any_lane(needs_colors)) {
        FacetColors colors;
        facet_colors(bsdf->tables, needs_colors, &bsdf->specular, cosine, &colors);
        vfloat share = reflection_share(bsdf, &colors);
        refracts = needs_colors & (u.z >= share);
        weight = choose3(refracts, scale(refracted_radiance(&bsdf->specular, &colors), 1.0f / (1.0f - share)),
                         scale(colors.reflected, 1.0f / share));
        local = choose3(refracts, refract(facets.outgoing, normal, bsdf->specular.eta), local);
    }
    if (any_lane(picked[LOBE_SHEET])) {
        local = choose3(picked[LOBE_SHEET], mirrored_in_plane(local), local);
        weight = choose3(picked[LOBE_SHEET], bsdf->sheet_weight, weight);
        refracts |= picked[LOBE_SHEET];
    }
    if (any_lane(picked[LOBE_COAT]))
        weight =
            choose3(picked[LOBE_COAT], scale(bsdf->coat_weight, fresnel_dielectric(cosine, bsdf->coat_eta)), weight);

    sample->is_valid |= mask & (choose(refracts, -local.z, local.z) > 0.0f);
    sample->direction = choose3(mask, normalize(to_world(facets.frame, local)), sample->direction);
    sample->weight = choose3(mask, weight, sample->weight);
    sample->is_sharp = mask & facets.is_smooth;
    sample->is_refracted = refracts;
    sample->goes_through |= refracts;
}

KERNEL_CALL void sample_bsdf(const Bsdf *bsdf, vmask mask, vec3 u, BsdfSample *sample) {
    vmask picked[LOBE_COUNT];
    vfloat share;
    pick_lobes(bsdf, mask, &u.z, picked, &share);
    vec3 scattered = to_world(frame_around(bsdf->diffuse.normal), sample_cosine(u.x, u.y));
    sample->is_valid = picked[LOBE_DIFFUSE] | picked[LOBE_TRANSLUCENT] | picked[LOBE_FUZZ];
    sample->direction = negate_where(picked[LOBE_TRANSLUCENT], scattered);
    sample->weight = grey(0.0f);
    sample->density = splat(0.0f);
    sample->is_sharp = sample->is_refracted = sample->starts_walk = no_lanes();
    sample->goes_through = picked[LOBE_TRANSLUCENT];
    if (any_lane(picked[LOBE_TRANSLUCENT])) {
        sample->starts_walk = picked[LOBE_TRANSLUCENT] & bsdf->starts_walk;
        sample->weight = bsdf->translucent_weight;
    }
    if (any_lane(picked[LOBE_FUZZ]))
        sample->direction = choose3(picked[LOBE_FUZZ], sample_fuzz(&bsdf->fuzz, u.x, u.y), sample->direction);
    sample_facets(bsdf, picked, u, sample);
    sample->weight = scale(sample->weight, 1.0f / share);

    vmask spread = except(sample->is_valid, sample->is_sharp | sample->starts_walk);
    if (!any_lane(spread)) return;
    Scattering sum = evaluate_bsdf(bsdf, spread, sample->direction, sample->goes_through);
    sample->is_valid = except(sample->is_valid, except(spread, sum.density > TINY));
    sample->weight = choose3(spread, scale(sum.value, 1.0f / sum.density), sample->weight);
    sample->density = sum.density;
}
