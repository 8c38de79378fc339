/* Fuzz and coat: the layers over the base, which dim what it reflects and emits. */
#pragma once
#include "kernel/bsdf/layering.h"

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
