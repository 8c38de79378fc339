/* The base's interface: metal, the dielectric's reflection, the film on both, and transmission. */
#pragma once
#include "kernel/bsdf/layering.h"

/* Cauchy's law through the index at the d line and the Abbe number. It runs away in the violet, so it stops there. */
KERNEL vfloat dispersed_ior(vfloat ior, vfloat inverse_abbe, vfloat wavelength) {
    const float d_line = 0.5876f, f_line = 0.4861f, c_line = 0.6563f, violet = 0.4f;
    vfloat slope = (ior - 1.0f) * inverse_abbe * (1 / (1 / (f_line * f_line) - 1 / (c_line * c_line)));
    vfloat dispersed = ior + slope * (1.0f / square(vmax(wavelength, violet)) - 1 / (d_line * d_line));
    return vclamp(dispersed, vmin(ior, 1.0f), 2.0f * ior);
}

KERNEL vfloat material_ior(const Material *material, vuint channel, vfloat wavelength) {
    vfloat ior = read_specular_ior(material);
    if (!any_has(material, MATERIAL_DISPERSION)) return ior;
    vfloat inverse_abbe =
        read_transmission_dispersion_scale(material) / read_transmission_dispersion_abbe_number(material);
    return choose(lanes_with(material, MATERIAL_DISPERSION) & (channel != 0u),
                  dispersed_ior(ior, inverse_abbe, wavelength), ior);
}

/* Sets the indices, and the dielectric's reflectance for a weight of 1. */
KERNEL void shape_dielectric(const Layering *layers, vfloat weight, vec3 tint, Specular *specular) {
    const Material *material = layers->material;
    const Viewpoint *view = layers->view;
    vfloat ratio = material_ior(material, view->channel, view->wavelength) / view->outer_ior,
           eta = vmax(ratio, 1.0f / ratio);
    specular->eta = choose(lanes_with(material, MATERIAL_SOLID), choose(layers->is_inside, 1.0f / ratio, ratio), eta);
    if (any_has(material, MATERIAL_COAT))
        eta = mix(eta, vmax(ratio / layers->coat_ior, layers->coat_ior / ratio), layers->coat_weight);

    /* OpenPBR scales the head-on reflectance through the index. glTF scales the whole curve, which cannot be done
     * where there is total internal reflection. */
    vmask scales_curve = layers->is_gltf & (specular->eta >= 1.0f);
    vfloat head_on = head_on_reflectance(eta), index_weight = choose(layers->is_gltf, weight * largest(tint), weight);
    specular->fresnel_eta =
        choose(scales_curve | (index_weight == 1.0f), eta, eta_for_reflectance(index_weight * head_on));
    weight = vmin(weight, 1.0f);
    vec3 tinted = min3(scale(tint, head_on), grey(1.0f)), gain = scale(complement(tinted), weight / (1.0f - head_on));
    specular->gain = choose3(scales_curve, gain, choose3(specular->eta >= 1.0f, saturate3(tint), grey(1.0f)));
    specular->offset = only_where(scales_curve, sub(scale(tinted, weight), scale(gain, head_on)));
    specular->loss_gain = choose(scales_curve, smallest(gain), 1.0f);
    specular->loss_offset = choose(scales_curve, weight * largest(tinted) - smallest(gain) * head_on, 0.0f);
}

/* What the film adds to the dielectric's reflectance, on average over the visible normals that reflect outwards. */
KERNEL_CALL vec3 mean_film_change(const KernelTables *tables, vmask mask, const Specular *specular) {
    const Microfacets *facets = &specular->facets;
    vec3 sum = grey(0.0f);
    vfloat total = splat(0.0f), reach = outward_reach(facets);
    vmask narrow = is_narrow(facets);
    for (int i = 0; i < (any_lane(except(mask, narrow)) ? 4 : 1); i++) {
        vec3 normal = choose3(narrow, make3(0.0f, 0.0f, 1.0f),
                              visible_normal_at(facets, (i + 0.5f) / 4 * reach, splat(i * 0.618034f)));
        vfloat cosine = saturate(dot(facets->outgoing, normal)),
               plain = fresnel_dielectric(cosine, specular->fresnel_eta);
        vfloat weight = 0.01f + escaping(facets, reflect(facets->outgoing, normal), 1);
        weight = choose(narrow, i == 0 ? 1.0f : 0.0f, weight);
        FacetColors colors;
        facet_colors(tables, mask, specular, cosine, &colors);
        sum = add_scaled(
            sum, sub(colors.fresnel, grey(plain + specular->far_face * far_face_reflectance(plain, plain))), weight);
        total += weight;
    }
    return only_where(mask, scale(sum, 1.0f / total));
}

/* A lobe that scatters once keeps only `single`. What it loses meets the facets again (after Turquin 2019). */
KERNEL vec3 add_metal(const Layering *layers, vec3 tint, vfloat weight, vfloat single, Specular *specular) {
    vec3 head_on = scale(layers->base_color, read_base_weight(layers->material));
    specular->metal = metal_from_tint(head_on, choose3(layers->is_gltf, grey(1.0f), saturate3(tint)));
    weight = choose(layers->is_gltf, 1.0f, vmin(weight, 1.0f / vmax(largest(head_on), 1e-3f)));
    vec3 mean = saturate3(scale(mean_fresnel_metal(&specular->metal), weight));
    specular->metal_weight = divide(scale(layers->light, weight), complement(scale(mean, 1.0f - single)));
    return scale(mul(specular->metal_weight, fresnel_metal(&specular->metal, specular->facets.outgoing.z)), single);
}

/* The colour that light takes on at the surface as it passes through. */
KERNEL vec3 transmission_tint(const Layering *layers) {
    const Material *material = layers->material;
    vmask is_thin = lanes_with(material, MATERIAL_THIN);
    vmask at_surface = (read_transmission_depth(material) == 0.0f) | except(is_thin, layers->is_gltf);
    vec3 tint = choose3(at_surface, saturate3(read_transmission_color(material)), grey(1.0f));
    /* glTF tints by the base colour once, and a solid has two surfaces. */
    return mul(tint,
               choose3(layers->is_gltf, choose3(is_thin, layers->base_color, sqrt3(layers->base_color)), grey(1.0f)));
}

/* A thin wall's blur, as a reflection of the roughness that Kulla and Conty 2017 give for its two refractions. */
KERNEL_CALL void add_sheet(Bsdf *bsdf, vmask mask, vec3 weight) {
    const Microfacets *facets = &bsdf->specular.facets;
    vfloat eta = bsdf->specular.eta;
    vfloat blur = choose(facets->is_smooth, 0.0f,
                         vmin(safe_sqrt(3.7f * (eta - 1.0f) * square(eta - 0.5f) / (eta * eta * eta)), 1.0f));
    bsdf->sheet = microfacets(facets->frame, bsdf->outgoing, facets->alpha_x * blur, facets->alpha_y * blur);
    bsdf->sheet_weight =
        only_where(mask, scale(weight, 1.0f / facet_albedo(bsdf->tables, mask, &bsdf->sheet, eta).white));
    offer_lobe(bsdf, mask, LOBE_SHEET, weight, invert(bsdf->sheet.is_smooth));
}

/* What a solid's surface keeps of the light if it scatters only once, by quadrature. *plain is that of bare glass. */
KERNEL_CALL vec3 integrate_solid(const KernelTables *tables, vmask mask, const Specular *specular, int count,
                                 vfloat *plain) {
    const Microfacets *facets = &specular->facets;
    vec3 sum = grey(0.0f);
    *plain = splat(0.0f);
    for (int i = 0; i < count; i++) {
        float weight;
        vec3 normal = lattice_normal(facets, i, count, &weight);
        vfloat cosine = saturate(dot(facets->outgoing, normal));
        FacetColors colors;
        facet_colors(tables, mask, specular, cosine, &colors);
        vfloat reflected = weight * escaping(facets, reflect(facets->outgoing, normal), 1),
               refracted = weight * escaping(facets, refract(facets->outgoing, normal, specular->eta), -1);
        sum = add(sum, add_scaled(grey(refracted), colors.loss, reflected - refracted));
        *plain += mix(refracted, reflected, fresnel_dielectric(cosine, specular->eta));
    }
    return sum;
}

/* The factor by which a solid's reflection and refraction must grow to make up for scattering only once. */
KERNEL_CALL vec3 solid_compensation(const Material *material, vmask mask, const Specular *specular, FacetAlbedo seen) {
    const KernelTables *tables = material->scene->tables;
    vmask differs = mask & (specular->eta != specular->fresnel_eta);
    vec3 kept = grey(seen.reflected + seen.transmitted);
    if (any_lane(differs)) {
        FacetAlbedo real = facet_albedo(tables, differs, &specular->facets, specular->eta);
        kept = choose3(differs, grey(real.reflected + real.transmitted), kept);
    }
    /* The tables know only isotropic bare glass. A few points find what another reflectance changes. */
    vfloat plain, change = vabs(vmax(specular->eta, 1.0f / specular->eta) - specular->fresnel_eta) +
                           vabs(specular->loss_gain - 1.0f) + vabs(specular->loss_offset);
    vmask is_anisotropic = mask & (specular->facets.alpha_x != specular->facets.alpha_y);
    vmask is_altered = except(mask & ((change > 1e-3f) | lanes_with(material, MATERIAL_FILM)),
                              is_anisotropic | is_narrow(&specular->facets));
    if (any_lane(is_altered)) {
        vec3 altered = integrate_solid(tables, is_altered, specular, 55, &plain);
        kept = add(kept, only_where(is_altered, sub(altered, grey(plain))));
    }
    if (any_has(material, MATERIAL_ANISOTROPY) && any_lane(is_anisotropic))
        kept = choose3(is_anisotropic, integrate_solid(tables, is_anisotropic, specular, 144, &plain), kept);
    return choose3(mask, divide(grey(1.0f), max3(kept, grey(0.05f))), grey(1.0f));
}

KERNEL vfloat base_roughness(const Layering *layers) {
    vfloat roughness = read_specular_roughness(layers->material);
    if (!any_has(layers->material, MATERIAL_COAT)) return roughness;
    vfloat coated = vmin(square(square(roughness)) + 2.0f * square(square(layers->coat_roughness)), 1.0f);
    return mix(roughness, vsqrt(vsqrt(coated)), layers->coat_weight);
}

KERNEL void read_film(const Layering *layers, Film *film) {
    const Material *material = layers->material;
    film->weight = choose(lanes_with(material, MATERIAL_FILM), read_thin_film_weight(material), 0.0f);
    vfloat above = layers->view->outer_ior * mix(1.0f, layers->coat_ior, layers->coat_weight);
    film->thickness = read_thin_film_thickness(material) * above;
    film->eta = read_thin_film_ior(material) / above;
    /* Like the base under a coat, a film thinner than what covers it must not trap the light that came through. */
    film->thickness *= vmin(square(film->eta), 1.0f);
    film->eta = vmax(film->eta, 1.0f / film->eta);
}

/* Adds the metal, the dielectric's reflection and all transmission, and leaves the light of the opaque dielectric. */
KERNEL_CALL void add_specular_layer(Layering *layers, Bsdf *bsdf) {
    const Material *material = layers->material;
    Specular *specular = &bsdf->specular;
    vmask mask = lanes_with(material, MATERIAL_SPECULAR), is_solid = lanes_with(material, MATERIAL_SOLID);
    vfloat weight = read_specular_weight(material), clear = splat(0.0f);
    vec3 tint = read_specular_color(material);
    specular->flags = material->any_flags;
    shape_dielectric(layers, weight, tint, specular);
    /* Between equal indices nothing scatters, however rough the interface. */
    vfloat roughness = base_roughness(layers);
    if (any_has(material, MATERIAL_TRANSMISSION)) clear = read_transmission_weight(material);
    vmask is_matched = is_solid & (vabs(specular->eta - 1.0f) < 1e-3f);
    specular->facets = layer_facets(layers, layers->normal, roughness, false);
    specular->facets.is_smooth |= is_matched;
    specular->far_face = choose(is_solid, 0.0f, clear);
    if (any_has(material, MATERIAL_FILM)) read_film(layers, &specular->film);

    FacetAlbedo single = facet_albedo(bsdf->tables, mask, &specular->facets, specular->fresnel_eta);
    vec3 albedo = grey(0.0f);
    if (any_has(material, MATERIAL_METAL)) {
        vfloat metalness = read_base_metalness(material);
        albedo = scale(add_metal(layers, tint, weight, single.white, specular), metalness);
        specular->metal_weight = scale(specular->metal_weight, metalness);
        layers->light = scale(layers->light, 1.0f - metalness);
    }

    vec3 film = grey(0.0f);
    if (any_has(material, MATERIAL_FILM))
        film = scale(mean_film_change(bsdf->tables, lanes_with(material, MATERIAL_FILM), specular), single.white);
    vec3 reflected = add(grey(single.reflected), film), sheet = add(grey(single.sheet), film);
    vfloat fixed_loss = specular->loss_offset * single.white;
    /* Seen from within, the opaque part of a solid has no gloss. */
    vmask has_gloss = specular->eta >= 1.0f;
    vec3 reflects = grey(choose(has_gloss, 1.0f, clear));
    vec3 dielectric =
        add(scale(specular->offset, single.white), mul(specular->gain, mix3(reflected, sheet, specular->far_face)));
    dielectric = mul(mul(layers->light, max3(dielectric, grey(0.0f))), reflects);

    if (any_has(material, MATERIAL_TRANSMISSION)) {
        vec3 passing = scale(mul(layers->light, transmission_tint(layers)), clear);
        vmask is_sheet = except(lanes_with(material, MATERIAL_TRANSMISSION), is_solid);
        if (any_lane(is_sheet))
            add_sheet(bsdf, is_sheet,
                      mul(passing, saturate3(complement(add_scaled(grey(fixed_loss), sheet, specular->loss_gain)))));
        if (any_lane(is_solid)) {
            vfloat loss = fixed_loss + specular->loss_gain * single.reflected;
            vmask is_rough = except(is_solid, specular->facets.is_smooth);
            vec3 compensation =
                any_lane(is_rough) ? solid_compensation(material, is_rough, specular, single) : grey(1.0f);
            specular->transmission = only_where(is_solid, mul(passing, compensation));
            reflects = add_scaled(reflects, complement(compensation), -clear);
            /* Inside, any facet may reflect everything, whatever the tint. */
            vec3 solid = choose3(has_gloss, add_scaled(dielectric, passing, 1.0f - loss), scale(layers->light, clear));
            dielectric = choose3(is_solid, solid, dielectric);
            bsdf->has_rough_back |= except(is_solid & (clear > 0.0f), specular->facets.is_smooth);
        }
    }
    specular->offset = mul(mul(specular->offset, layers->light), reflects);
    specular->gain = mul(mul(specular->gain, layers->light), reflects);
    offer_lobe(bsdf, mask, LOBE_SPECULAR, add(albedo, dielectric), invert(specular->facets.is_smooth));

    vec3 loss = add_scaled(grey(fixed_loss), choose3(layers->is_gltf, grey(largest(reflected)), reflected),
                           specular->loss_gain);
    layers->light = scale(mul(layers->light, complement(only_where(mask & has_gloss, saturate3(loss)))), 1.0f - clear);
}
