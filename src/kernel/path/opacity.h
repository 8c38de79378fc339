/* What a device asks about a candidate hit on an instance with holes. One lane only. An answer depends on the ray and
 * the triangle alone, since a traversal may offer a hit twice and in any order. */
#pragma once
#include "kernel/material.h"
#include "kernel/path/path.h"

KERNEL_SHARED float candidate_opacity(const KernelScene *scene, Candidate candidate, bool are_solids_whole) {
    Surface surface;
    Material material;
    find_face(scene, true, candidate.instance, candidate.triangle, &surface.face);
    surface.u = candidate.u;
    surface.v = candidate.v;
    open_material(scene, true, surface.face.material, &surface, &material);
    if (are_solids_whole && lanes_with(&material, MATERIAL_SOLID)) return 1;
    return has_holes(&material) ? material_opacity(&material) : 1;
}

KERNEL bool happens_to_stop(const Kernel *kernel, Quad identity, Candidate candidate, float opacity,
                            Dimension dimension) {
    Sampler sampler = sampler_keyed(sampler_of(kernel, identity), hash(candidate.instance) + candidate.triangle);
    return sample_1d(sampler, dimension) < opacity;
}

/* `identity` is that quad of the path. */
KERNEL bool stops_ray(const Kernel *kernel, Quad identity, Candidate candidate) {
    float opacity = candidate_opacity(&kernel->scene, candidate, bits_of(identity.w) & PATH_MEETS_HOLES);
    if (opacity <= 0 || opacity >= 1 || (kernel->view.blends_opacity && bits_of(identity.w) & PATH_FROM_CAMERA))
        return opacity > 0;
    return happens_to_stop(kernel, identity, candidate, opacity, DIMENSION_OPACITY);
}

KERNEL bool stops_shadow_ray(const Kernel *kernel, Quad identity, Candidate candidate, ShadowLayers *layers) {
    float opacity = candidate_opacity(&kernel->scene, candidate, false);
    if (opacity <= 0 || opacity >= 1) return opacity > 0;
    for (uint32_t i = 0; i < layers->count; i++)
        if (layers->instances[i] == candidate.instance && layers->triangles[i] == candidate.triangle) return false;
    if (layers->count == SHADOW_LAYERS)
        return happens_to_stop(kernel, identity, candidate, opacity, DIMENSION_SHADOW_OPACITY);
    layers->instances[layers->count] = candidate.instance;
    layers->triangles[layers->count++] = candidate.triangle;
    layers->transmittance *= 1 - opacity;
    return false;
}
