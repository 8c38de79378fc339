/* OpenPBR 1.1 as a stack of albedo-scaled lobes: fuzz over coat over metal or dielectric. docs/materials.md gives the
 * formulas' sources and where they depart from the specification. */
#pragma once
#include "kernel/bsdf/coverings.h"
#include "kernel/bsdf/specular_layer.h"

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
