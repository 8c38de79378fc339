/* Fog glows about a lamp, and the surfaces next to it are bright. A ray that chances to pass there brings far more than
 * the others, so some rays are aimed at that halo. */
#pragma once
#include "kernel/light/lights.h"
#include "kernel/medium/equiangular.h"
#include "kernel/path/path.h"

/* The density falls as 1 / (chord² + core), where the chord is that from the axis to a direction. */
typedef struct Halo {
    vec3 axis;
    vfloat core, logarithm;
    vfloat share; /* of the rays */
} Halo;

KERNEL Halo halo_about(vec3 axis, vfloat core) {
    Halo halo = {axis, core, vlog(1.0f + 4.0f / core), splat(0.0f)};
    return halo;
}

KERNEL vec3 sample_halo(const Halo *halo, vfloat u, vfloat v) {
    vfloat cosine = vclamp(1.0f - 0.5f * halo->core * (vexp(u * halo->logarithm) - 1.0f), -1.0f, 1.0f);
    return normalize(to_world(frame_around(halo->axis), from_polar(cosine, v)));
}

KERNEL vfloat halo_density(const Halo *halo, vec3 direction) {
    vec3 chord = sub(direction, halo->axis);
    return 1.0f / (PI * halo->logarithm * (dot(chord, chord) + halo->core));
}

/* For a path that scatters in `volume`, at its vertex. The share may depend on anything that is known there. */
KERNEL_CALL Halo find_halo(const KernelScene *scene, vmask mask, const Path *path, vaddress volume, vfloat u) {
    Segment ray = {path->vertex, grey(0.0f), splat(0.0f)};
    GuideLight guide = pick_guide_light(scene, mask, &ray, u);
    vec3 offset = sub(xyz(guide.sphere), path->vertex);
    ray.direction = normalize(offset);
    ray.length = length(offset);
    vfloat size = vmin(square(guide.sphere.w) / vmax(dot(offset, offset), TINY), 1.0f);
    Halo halo = halo_about(ray.direction, size + 0.005f);

    /* It pays for a small lamp in the same fog, one of few, and not too deep in it to be seen. */
    mask &= (size < 0.25f) & (ray.length > 1e-15f) & (span_in_volume(volume, &ray).far > 0.75f * ray.length);
    if (!any_lane(mask)) return halo;
    Receiver receiver = last_receiver(path);
    vfloat share = saturate(3.0f * guide.probability) *
                   saturate(8.0f * vexp(-quad_field(volume, FogVolume, extent).w * ray.length)) *
                   group_probability(scene, mask, &receiver, weigh_groups(scene, mask, &receiver), GROUP_TREE);
    /* Each ray that is not aimed gains weight, which must not pile up along a path. */
    halo.share = choose(mask, 0.3f * share * saturate(2.0f - path_importance(path)), 0.0f);
    return halo;
}
