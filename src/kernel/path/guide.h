/* Using what earlier passes have learned of a place: where its light comes from (Müller et al. 2017, with the
 * variance-aware target of Rath et al. 2020), and whether going on is worth its cost (Rath et al. 2022). */
#pragma once
#include "kernel/bsdf/bsdf.h"
#include "kernel/light/lights.h"
#include "kernel/path/path.h"
#include "kernel/quadtree.h"

typedef struct Guidance {
    vmask mask; /* where the BSDF is mostly diffuse, so that all rays see much the same */
    vuint region;
    vfloat share; /* of all samples */
    vfloat potential;
    vec3 sensitivity;
} Guidance;

KERNEL vuint tile_of(const KernelView *view, vuint pixel) {
    return (pixel >> 16) / (uint32_t)TILE_SIDE * tiles_along(view->width) + (pixel & 0xffffu) / (uint32_t)TILE_SIDE;
}

/* Its dot product with a radiance is that radiance relative to the pixel's. */
KERNEL vec3 pixel_sensitivity(const Kernel *kernel, vmask mask, vuint pixel) {
    return xyz(gather_quad(mask, kernel->learning.sensitivities, tile_of(&kernel->view, pixel)));
}

KERNEL vmask lies_above(vfloat split, vec3 position, vec3 normal) {
    vuint axis = bits_of(split);
    vec3 source = choose3(has_bits(axis, SPLIT_BY_NORMAL), normal, position);
    return choose(has_bits(axis, 2u), source.z, choose(has_bits(axis, 1u), source.y, source.x)) >= split;
}

KERNEL_CALL vuint find_region(const RegionNode *nodes, vmask mask, vec3 position, vec3 normal) {
    vuint place = splat_uint(0u), region = place;
    while (any_lane(mask)) {
        vquad node = load_quad(locate(all_lanes(), nodes, place), 0);
        vmask is_above = lies_above(node.x, position, normal);
        vmask then_above =
            (is_above & lies_above(node.z, position, normal)) | except(lies_above(node.y, position, normal), is_above);
        region = choose_uint(mask, bits_of(node.w) & ~NODE_HAS_PARTS, region);
        mask &= has_bits(bits_of(node.w), NODE_HAS_PARTS);
        place = choose_uint(mask, region + choose_uint(is_above, 2u, 0u) + choose_uint(then_above, 1u, 0u), 0u);
    }
    return region;
}

KERNEL vuint direction_bin(vec3 direction) {
    return quadtree_cell(GUIDE_LEVELS, vatan2(direction.z, direction.x) * (0.5f / PI) + 0.5f,
                         0.5f + 0.5f * direction.y);
}

/* What the diffuse lobe's density has lost to the guide. Light samples are weighted against the density with this put
 * back, which saves looking the guide up for them. */
KERNEL vfloat unguided_density(const Guidance *guidance, const Bsdf *bsdf, vec3 direction) {
    return guidance->share * (1 / PI) * vmax(dot(bsdf->diffuse.normal, direction), 0.0f);
}

/* Times the probability of asking the guide. */
KERNEL_CALL vfloat guide_density(const Kernel *kernel, const Guidance *guidance, vmask mask, vec3 direction) {
    mask &= guidance->share > 0.0f;
    if (!any_lane(mask)) return splat(0.0f);
    return guidance->share * (0.25f / PI) *
           quadtree_density(mask, kernel->learning.guides, guidance->region * (uint32_t)GUIDE_QUADS, GUIDE_LEVELS,
                            direction_bin(direction));
}

KERNEL vec3 sample_guide(const Kernel *kernel, const Guidance *guidance, vmask mask, vfloat u, vfloat v) {
    vec3 place =
        sample_quadtree(mask, kernel->learning.guides, guidance->region * (uint32_t)GUIDE_QUADS, GUIDE_LEVELS, u, v);
    vec3 polar = from_polar(2.0f * place.y - 1.0f, place.x - 0.5f);
    return make3(polar.x, polar.z, polar.y);
}

/* One of each chosen pixel's first few diffuse vertices. */
KERNEL_CALL void leave_landmark(const Kernel *kernel, vmask mask, const Path *path, vec3 normal) {
    uint32_t stride = kernel->plan.landmark_stride;
    vuint x = path->pixel & 0xffffu, y = path->pixel >> 16, shift = splat_uint(first_bit(stride));
    mask &= (((x | y) & (stride - 1)) == 0u) & (path->bounces <= hash(path->pixel) % 4u);
    Landmark scrap;
    vuint index = (y >> shift) * ((kernel->view.width + stride - 1) / stride) + (x >> shift);
    vaddress landmark = writable(mask, locate(mask, kernel->learning.landmarks, index), &scrap);
    store_quad(landmark, offsetof(Landmark, position), with_w(path->vertex, 0.0f));
    store_quad(landmark, offsetof(Landmark, normal), with_w(normal, 0.0f));
}

/* The guide's share is taken from the diffuse lobe's, so the lobes' shares then sum to less than 1. */
KERNEL_CALL void consult_region(const Kernel *kernel, vmask mask, const Path *path, vec3 normal, Bsdf *bsdf,
                                Guidance *guidance) {
    mask &= bsdf->shares[LOBE_DIFFUSE] > 0.3f;
    guidance->mask = no_lanes();
    guidance->region = splat_uint(0u);
    guidance->share = guidance->potential = splat(0.0f);
    if (kernel->plan.landmark_stride) leave_landmark(kernel, mask, path, normal);
    if (!kernel->plan.has_regions || !any_lane(mask)) return;
    guidance->mask = mask;
    guidance->region = find_region(kernel->learning.region_nodes, mask, path->vertex, normal);
    guidance->sensitivity = pixel_sensitivity(kernel, mask, path->pixel);
    vquad region = load_quad(locate(mask, kernel->learning.regions, guidance->region), 0);
    guidance->share = region.x * bsdf->shares[LOBE_DIFFUSE];
    bsdf->shares[LOBE_DIFFUSE] -= guidance->share;
    /* A shadow catcher's two passes must make the same choices, and the pixel does not show their light. */
    guidance->potential = choose(has_bits(path->flags, PATH_PLANE), 0.0f, region.y);
}

KERNEL bool advises_lights(const Kernel *kernel) {
    return kernel->view.learns && present_groups(&kernel->scene) > 1 && group_count(&kernel->scene) <= ADVISED_GROUPS;
}

KERNEL vquad light_advice(const Kernel *kernel, const Guidance *guidance) {
    return quad_field(locate(guidance->mask, kernel->learning.regions, guidance->region), GuideRegion, light_advice);
}

/* The chance of tracing a shadow ray. It costs about a tenth of a path, so it may carry less than a path to be worth
 * it. */
KERNEL vfloat shadow_chance(const Kernel *kernel, const Path *path, const Guidance *guidance, vec3 light) {
    if (!any_lane(guidance->potential > 0.0f)) return splat(1.0f);
    vfloat chance = 1.3f * kernel->plan.roulette_gain * dot(mul(path->throughput, light), guidance->sensitivity);
    return choose((guidance->potential > 0.0f) & (path->bounces > 0u), vclamp(chance, 0.05f, 1.0f), 1.0f);
}

KERNEL vfloat path_stake(const Path *path, const Guidance *guidance, const Bsdf *bsdf) {
    return dot(mul(path->throughput, bsdf->albedo), guidance->sensitivity);
}
