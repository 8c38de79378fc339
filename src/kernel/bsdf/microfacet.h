/* The Trowbridge-Reitz (GGX) distribution with height-correlated Smith masking (Heitz 2014), for one viewer. */
#pragma once
#include "kernel/bsdf/fresnel.h"
#include "kernel/warp.h"

/* Below this alpha a surface is a mirror finish: floats no longer resolve its lobe. */
#define LEAST_ALPHA 1e-4f

typedef struct Microfacets {
    Frame frame;
    vec3 outgoing; /* in that frame, towards the viewer; z > 0 */
    vfloat alpha_x, alpha_y;
    vmask is_smooth;
} Microfacets;

KERNEL Microfacets microfacets(Frame frame, vec3 outgoing, vfloat alpha_x, vfloat alpha_y) {
    vec3 local = to_local(frame, outgoing);
    local.z = vclamp(local.z, 1e-6f, 1.0f);
    Microfacets facets = {frame, local, vmax(alpha_x, LEAST_ALPHA), vmax(alpha_y, LEAST_ALPHA),
                          vmax(alpha_x, alpha_y) < LEAST_ALPHA};
    return facets;
}

KERNEL Microfacets choose_microfacets(vmask mask, const Microfacets *a, const Microfacets *b) {
    Frame frame = {choose3(mask, a->frame.x, b->frame.x), choose3(mask, a->frame.y, b->frame.y),
                   choose3(mask, a->frame.z, b->frame.z)};
    Microfacets facets = {frame, choose3(mask, a->outgoing, b->outgoing), choose(mask, a->alpha_x, b->alpha_x),
                          choose(mask, a->alpha_y, b->alpha_y), (mask & a->is_smooth) | except(b->is_smooth, mask)};
    return facets;
}

/* So nearly a mirror that integrals over its normals need only the middle one. */
KERNEL vmask is_narrow(const Microfacets *facets) {
    return facets->is_smooth | (vmax(facets->alpha_x, facets->alpha_y) < 0.02f);
}

KERNEL vec3 stretched(const Microfacets *facets, vec3 a) {
    return make3(a.x * facets->alpha_x, a.y * facets->alpha_y, a.z);
}

/* A visible normal, by spherical caps (Dupuy and Benyoub 2023). */
KERNEL vec3 sample_visible_normal(const Microfacets *facets, vfloat u, vfloat v) {
    vec3 view = normalize(stretched(facets, facets->outgoing));
    vec3 normal = stretched(facets, add(sample_cap(u, v, 1.0f + view.z), view));
    normal.z = vmax(normal.z, 1e-9f);
    return choose3(facets->is_smooth, make3(0.0f, 0.0f, 1.0f), normalize(normal));
}

/* G2 / G1: the share of the light that leaves a visible facet for `incoming` and is not shadowed. */
KERNEL vfloat unshadowed(const Microfacets *facets, vec3 incoming) {
    vfloat z_out = facets->outgoing.z, z_in = vabs(incoming.z);
    vfloat spread_out = length(stretched(facets, facets->outgoing)), spread_in = length(stretched(facets, incoming));
    return z_in * (z_out + spread_out) / (z_in * spread_out + z_out * spread_in);
}

/* The same for a direction that may have come out on the wrong side, `side` being the sign of z on the right one. */
KERNEL vfloat escaping(const Microfacets *facets, vec3 incoming, float side) {
    return choose(incoming.z * side > 0.0f, unshadowed(facets, incoming), 0.0f);
}

/* A visible normal by the share of them that lies nearer the middle of the cap, and its azimuth there. */
KERNEL vec3 visible_normal_at(const Microfacets *facets, vfloat share, vfloat turns) {
    vec3 view = normalize(stretched(facets, facets->outgoing));
    vec3 normal = stretched(facets, add(from_polar(1.0f - share * (1.0f + view.z), turns), view));
    return choose3(facets->is_smooth, make3(0.0f, 0.0f, 1.0f), normalize(normal));
}

/* Past this share all visible normals reflect into the surface (Eto and Tokuyoshi 2023). */
KERNEL vfloat outward_reach(const Microfacets *facets) {
    vfloat z = facets->outgoing.z, view_z = z / length(stretched(facets, facets->outgoing));
    vfloat a2 = square(vmin(facets->alpha_x, facets->alpha_y)), s2 = square(1.0f + other_leg(z));
    return (1.0f + view_z * (1.0f - a2) * s2 / (s2 + a2 * z * z)) / (1.0f + view_z);
}

/* Point i of a Fibonacci lattice, denser at the rim, where a thin ring of normals reflects into the surface. */
KERNEL vec3 lattice_normal(const Microfacets *facets, int i, int count, float *weight) {
    float t = ((float)i + 0.5f) / (float)count;
    *weight = 2 * (1 - t) / (float)count;
    return visible_normal_at(facets, splat(t * (2 - t)), splat((float)i * 0.618034f));
}

/* A way in which facets can send light from one direction to the viewer. */
typedef struct FacetPath {
    vfloat density; /* of `incoming`, if a visible normal is sampled and this way is taken; 0 if there is none */
    vfloat value;   /* the BSDF times the cosine, without Fresnel's factor */
    vfloat cosine;  /* between the viewer and the facet */
} FacetPath;

/* `jacobian` is the facet normal's solid angle over the incoming direction's, times the viewer's cosine. */
KERNEL FacetPath facet_path(const Microfacets *facets, vmask possible, vec3 normal, vec3 incoming, vfloat jacobian) {
    vec3 slope = make3(normal.x / facets->alpha_x, normal.y / facets->alpha_y, normal.z);
    vfloat distribution = 1.0f / (PI * facets->alpha_x * facets->alpha_y * square(dot(slope, slope)));
    vfloat density =
        2.0f * distribution * jacobian / (facets->outgoing.z + length(stretched(facets, facets->outgoing)));
    possible = except(possible, facets->is_smooth);
    FacetPath path = {choose(possible, density, 0.0f), choose(possible, density * unshadowed(facets, incoming), 0.0f),
                      saturate(dot(facets->outgoing, normal))};
    return path;
}

KERNEL_CALL FacetPath facet_reflection(const Microfacets *facets, vec3 incoming) {
    return facet_path(facets, incoming.z > 0.0f, normalize(add(facets->outgoing, incoming)), incoming, splat(0.25f));
}

/* Walter et al. 2007. */
KERNEL_CALL FacetPath facet_refraction(const Microfacets *facets, vec3 incoming, vfloat eta) {
    vec3 sum = add_scaled(facets->outgoing, incoming, eta), normal = negate_where(sum.z < 0.0f, normalize(sum));
    vfloat cosine_out = dot(facets->outgoing, normal), cosine_in = -dot(incoming, normal);
    vmask possible = (incoming.z < 0.0f) & (cosine_out > 0.0f) & (cosine_in > 0.0f);
    return facet_path(facets, possible, normal, incoming, cosine_out * cosine_in * eta * eta / dot(sum, sum));
}

KERNEL vec3 refract(vec3 outgoing, vec3 normal, vfloat eta) {
    vfloat cosine = dot(outgoing, normal);
    return sub(scale(normal, cosine / eta - refracted_cosine(cosine, eta)), scale(outgoing, 1.0f / eta));
}
