/* What the layers of a material share while its Bsdf is built, from the top down. */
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
