/* OpenPBR 1.1 as a stack of albedo-scaled lobes: fuzz over coat over metal or dielectric. docs/materials.md gives the
 * formulas' sources and where they depart from the specification. */
#pragma once
#include "kernel/bsdf/bsdf.h"
#include "kernel/bsdf/shading_frame.h"

/* What the layers built so far hand down to the next. */
typedef struct Layering {
    const Material *material;
    const Viewpoint *view;
    vmask is_gltf;
    vmask is_inside; /* a solid, seen from within: its coat and fuzz are on the far side */
    vec3 normal;
    vec3 base_color;
    vec3 light; /* the share that gets this far and back */
    vfloat coat_weight, coat_ior, coat_roughness;
} Layering;

KERNEL void offer_lobe(Bsdf *bsdf, vmask mask, Lobe lobe, vec3 albedo, vmask is_rough) {
    albedo = only_where(mask, albedo);
    bsdf->shares[lobe] = vmax(dot(albedo, bsdf->importance), 0.0f);
    vmask present = bsdf->shares[lobe] > 0.0f;
    if (any_lane(present)) bsdf->lobes |= 1u << lobe;
    bsdf->albedo = add(bsdf->albedo, albedo);
    bsdf->has_rough_lobe |= present & is_rough;
    if (lobe == LOBE_SHEET || lobe == LOBE_TRANSLUCENT) bsdf->has_rough_back |= present & is_rough;
}

KERNEL void begin_bsdf(const KernelTables *tables, vec3 outgoing, vec3 normal, vec3 throughput, Bsdf *bsdf) {
    bsdf->tables = tables;
    bsdf->outgoing = outgoing;
    bsdf->importance = scale(throughput, 1.0f / vmax(largest(throughput), TINY));
    bsdf->lobes = 0;
    bsdf->albedo = grey(0.0f);
    bsdf->has_rough_lobe = bsdf->has_rough_back = bsdf->starts_walk = no_lanes();
    bsdf->diffuse.normal = normal;
    bsdf->has_rough_diffuse = false;
    bsdf->specular.eta = splat(1.0f);
    bsdf->specular.transmission = grey(0.0f);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) bsdf->shares[lobe] = splat(0.0f);
}

KERNEL void finish_bsdf(Bsdf *bsdf) {
    vfloat total = splat(0.0f);

    /* Light samples serve the other lobes, but a near mirror has only its own rays. */
    if (has_lobe(bsdf, LOBE_SPECULAR))
        bsdf->shares[LOBE_SPECULAR] *= choose(is_narrow(&bsdf->specular.facets), 2.5f, 1.0f);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) total += bsdf->shares[lobe];
    vfloat normalizer = safe_ratio(splat(1.0f), total);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) bsdf->shares[lobe] *= normalizer;
}

KERNEL_CALL Microfacets layer_facets(const Layering *layers, vec3 normal, vfloat roughness, bool is_coat) {
    const Material *material = layers->material;
    normal = reflecting_normal(layers->view, normal);
    vfloat alpha = square(vmax(roughness, layers->view->least_roughness));
    if (!any_has(material, MATERIAL_ANISOTROPY))
        return microfacets(frame_around(normal), layers->view->outgoing, alpha, alpha);

    vfloat amount = is_coat ? read_coat_roughness_anisotropy(material) : read_specular_roughness_anisotropy(material);
    vfloat rotation = is_coat ? read_coat_rotation(material) : read_specular_rotation(material);
    Frame frame = anisotropy_frame(material, layers->view, normal,
                                   is_coat ? MAP_geometry_coat_tangent : MAP_geometry_tangent, rotation);
    vfloat along = vmin(alpha * vsqrt(2.0f / (1.0f + square(1.0f - amount))), 1.0f), across = (1.0f - amount) * along;
    return microfacets(frame, layers->view->outgoing, choose(layers->is_gltf, mix(alpha, 1.0f, amount * amount), along),
                       choose(layers->is_gltf, alpha, across));
}

KERNEL_CALL void add_fuzz(Layering *layers, Bsdf *bsdf) {
    const Material *material = layers->material;
    vmask mask = except(lanes_with(material, MATERIAL_FUZZ), layers->is_inside);
    vfloat weight = choose(mask, read_fuzz_weight(material), 0.0f);
    vec3 color = saturate3(read_fuzz_color(material)), normal = reflecting_normal(layers->view, layers->normal);
    build_fuzz(bsdf->tables, mask & layers->is_gltf, normal, bsdf->outgoing, read_fuzz_roughness(material),
               &bsdf->fuzz);
    bsdf->fuzz_weight = scale(mul(layers->light, color), weight);
    offer_lobe(bsdf, mask, LOBE_FUZZ, scale(bsdf->fuzz_weight, bsdf->fuzz.albedo), mask);
    vfloat taken = weight * bsdf->fuzz.albedo * choose(layers->is_gltf, largest(color), 1.0f);
    layers->light = scale(layers->light, choose(mask, 1.0f - taken, 1.0f));
}

/* The coat's colour is the square of one crossing head on; a slanted crossing is longer. */
KERNEL vec3 coat_tint(const Material *material, vfloat cosine, vfloat eta, float crossings) {
    vec3 color = saturate3(read_coat_color(material));
    if (!any_lane(material->mask & (smallest(color) < 1.0f))) return color;
    return exp3(scale(log3(color), 0.5f * crossings / vmax(refracted_cosine(cosine, eta), 0.1f)));
}

/* Light that the base scatters is partly sent back down by the coat, to be tinted again. */
KERNEL vec3 coat_darkening(const Layering *layers, vfloat cosine) {
    const Material *material = layers->material;
    vfloat eta = layers->coat_ior, metalness = read_base_metalness(material),
           roughness = read_specular_roughness(material);
    vfloat gloss = saturate(read_specular_weight(material) * head_on_reflectance(read_specular_ior(material)));
    vfloat base_roughness = mix(mix(1.0f, roughness, gloss), roughness, metalness);
    vfloat diffuse_return = 1.0f - (1.0f - mean_fresnel(vmin(eta, 4.0f))) / (eta * eta);
    vfloat returned = mix(fresnel_dielectric(cosine, eta), diffuse_return, base_roughness);

    vec3 base = scale(layers->base_color, read_base_weight(material));
    vec3 dielectric = mix3(base, saturate3(read_subsurface_color(material)), read_subsurface_weight(material));
    vec3 albedo = mix3(mix3(dielectric, grey(1.0f), read_transmission_weight(material)), base, metalness);
    vec3 darkening = divide(grey(1.0f - returned), complement(scale(albedo, returned)));
    return mix3(grey(1.0f), darkening, choose(layers->is_gltf, 0.0f, read_coat_darkening(material)));
}

KERNEL_CALL void add_coat(Layering *layers, Bsdf *bsdf) {
    const Material *material = layers->material;
    vmask mask = except(lanes_with(material, MATERIAL_COAT), layers->is_inside);
    vfloat weight = choose(mask, read_coat_weight(material), 0.0f),
           eta = read_coat_ior(material) / layers->view->outer_ior;
    layers->coat_weight = choose(layers->is_gltf, 0.0f, weight);
    layers->coat_ior = bsdf->coat_eta = vmax(eta, 1.0f / eta);
    layers->coat_roughness = read_coat_roughness(material);
    vec3 normal = mapped_normal(material, layers->view, MAP_geometry_coat_normal,
                                offsetof(KernelMaterial, geometry_coat_normal_scale));
    bsdf->coat = layer_facets(layers, normal, layers->coat_roughness, true);

    vfloat reflected = facet_albedo(bsdf->tables, mask, &bsdf->coat, bsdf->coat_eta).reflected,
           cosine = bsdf->coat.outgoing.z;
    bsdf->coat_weight = scale(layers->light, weight);
    offer_lobe(bsdf, mask, LOBE_COAT, scale(bsdf->coat_weight, reflected), invert(bsdf->coat.is_smooth));
    vec3 passed =
        scale(mul(coat_tint(material, cosine, bsdf->coat_eta, 2), coat_darkening(layers, cosine)), 1.0f - reflected);
    layers->light = mul(layers->light, choose3(mask, mix3(grey(1.0f), passed, weight), grey(1.0f)));
}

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

/* What a solid's surface keeps of the light if it scatters only once, by quadrature. *plain is the same for bare glass.
 */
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

/* Adds the translucent lobe. A thin wall also reflects some of the subsurface colour, which joins the diffuse one. */
KERNEL_CALL vec3 add_subsurface(Layering *layers, Bsdf *bsdf, vec3 diffuse_color) {
    const Material *material = layers->material;
    vmask mask = except(lanes_with(material, MATERIAL_SUBSURFACE), layers->is_inside),
          is_thin = lanes_with(material, MATERIAL_THIN);
    vfloat weight = choose(mask, read_subsurface_weight(material), 0.0f);
    vfloat through = weight * choose(is_thin, 0.5f + 0.5f * read_subsurface_scatter_anisotropy(material), 1.0f);
    vec3 color = saturate3(read_subsurface_color(material));
    bsdf->starts_walk = except(mask, is_thin);
    bsdf->translucent_weight = scale(mul(layers->light, choose3(is_thin, color, grey(1.0f))), through);
    offer_lobe(bsdf, mask, LOBE_TRANSLUCENT, scale(mul(layers->light, color), through), is_thin);
    layers->light = scale(layers->light, 1.0f - through);
    return mix3(diffuse_color, color, safe_ratio(weight - through, 1.0f - through));
}

KERNEL void add_diffuse(Layering *layers, Bsdf *bsdf) {
    const Material *material = layers->material;
    vec3 color = scale(layers->base_color, read_base_weight(material));
    if (any_has(material, MATERIAL_SUBSURFACE)) color = add_subsurface(layers, bsdf, color);
    bsdf->diffuse.single = mul(layers->light, color);
    offer_lobe(bsdf, material->mask, LOBE_DIFFUSE, bsdf->diffuse.single, material->mask);
    bsdf->has_rough_diffuse = any_has(material, MATERIAL_ROUGH_DIFFUSE);
    if (!bsdf->has_rough_diffuse) return;
    /* The weight scales the lobe once, however often light scatters in it. */
    vfloat weight = choose(lanes_with(material, MATERIAL_ROUGH_DIFFUSE),
                           vmax(vmax(read_base_weight(material), largest(color)), 1e-6f), 1.0f);
    roughen_diffuse(&bsdf->diffuse, scale(layers->light, weight), scale(color, 1.0f / weight),
                    read_base_diffuse_roughness(material), bsdf->outgoing);
}

/* `throughput` only steers the choice of lobe. */
KERNEL_CALL void build_bsdf(const Material *material, const Viewpoint *view, vec3 throughput, Bsdf *bsdf) {
    Layering layers = {
        material,
        view,
        lanes_with(material, MATERIAL_GLTF),
        lanes_with(material, MATERIAL_SOLID) & view->is_back,
        mapped_normal(material, view, MAP_geometry_normal, offsetof(KernelMaterial, geometry_normal_scale)),
        painted_base_color(material),
        grey(1.0f),
        splat(0.0f),
        splat(1.0f),
        splat(0.0f)};
    begin_bsdf(material->scene->tables, view->outgoing, layers.normal, throughput, bsdf);
    if (any_has(material, MATERIAL_FUZZ)) add_fuzz(&layers, bsdf);
    if (any_has(material, MATERIAL_COAT)) add_coat(&layers, bsdf);
    if (any_has(material, MATERIAL_SPECULAR)) add_specular_layer(&layers, bsdf);
    add_diffuse(&layers, bsdf);
    finish_bsdf(bsdf);
}

/* Where a subsurface walk leaves its object, light comes in diffusely from outside, with no other layer. */
KERNEL void replace_by_walk_exit(Bsdf *bsdf, vmask mask, vec3 inner_normal) {
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        bsdf->shares[lobe] = choose(mask, lobe == LOBE_TRANSLUCENT ? 1.0f : 0.0f, bsdf->shares[lobe]);
    bsdf->translucent_weight =
        choose3(mask, grey(1.0f), has_lobe(bsdf, LOBE_TRANSLUCENT) ? bsdf->translucent_weight : grey(0.0f));
    bsdf->lobes |= 1u << LOBE_TRANSLUCENT;
    bsdf->diffuse.normal = choose3(mask, inner_normal, bsdf->diffuse.normal);
    bsdf->starts_walk = except(bsdf->starts_walk, mask);
    bsdf->has_rough_lobe |= mask;
    bsdf->has_rough_back |= mask;
}

/* The radiance that leaves a side that emits, at `cosine` to the triangle. The coat and fuzz dim it. */
KERNEL_CALL vec3 emitted_radiance(const Material *material, vfloat cosine) {
    vec3 radiance = scale(read_emission_color(material), read_emission_luminance(material));
    if (any_has(material, MATERIAL_COAT)) {
        vfloat eta = read_coat_ior(material);
        vec3 passed = scale(coat_tint(material, cosine, eta, 1), 1.0f - fresnel_dielectric(cosine, eta));
        radiance = mul(radiance, mix3(grey(1.0f), passed, read_coat_weight(material)));
    }
    if (any_has(material, MATERIAL_FUZZ)) {
        vfloat taken = read_fuzz_weight(material) * zeltner_albedo(cosine, vmax(read_fuzz_roughness(material), 0.01f));
        radiance = scale(radiance, choose(lanes_with(material, MATERIAL_GLTF), 1.0f, 1.0f - taken));
    }
    return radiance;
}
