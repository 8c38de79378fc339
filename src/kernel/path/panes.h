/* Light through panes of glass. A chain is a run of mirror-finish events on panes that starts with a transmission.
 * Connections and scattered rays follow chains alike, and are weighted against each other by their densities at the
 * vertex before the chain, wherever the chain leaves those unchanged:
 *
 *   - straight through thin walls, towards any light;
 *   - back into the first direction and index, as through parallel slabs, towards a light that is infinitely far. */
#pragma once
#include "kernel/medium/interior.h"
#include "kernel/path/connection.h"
#include "kernel/path/lessons.h"

KERNEL vmask is_pane(const Material *material) {
    return lanes_with(material, MATERIAL_PANE) & has_bits(material->surface->face.instance_flags, INSTANCE_HAS_PANES);
}

/* Whether a chain that has turned still belongs to connections. It reads the same from either end. The margin, a tenth
 * of the sun's radius, is for the rounding of normals. */
KERNEL vmask gives_direction_back(vec3 first, vec3 last, vfloat eta_scale_ratio) {
    vec3 chord = sub(last, first);
    return (dot(chord, chord) < 5e-4f * 5e-4f) & (vabs(eta_scale_ratio - 1.0f) < 1e-3f);
}

/* What a path was when its chain began. */
typedef struct ChainStart {
    Quad direction; /* w: the density */
    Quad vertex;
    Quad normal; /* w: the eta_scale */
} ChainStart;

/* A slot's path and its connection can each be on a chain, so each has its own note in one reserved fork. */
KERNEL vaddress chain_start(const Kernel *kernel, vmask mask, const Path *path) {
    const uint32_t fork_quads = sizeof(PathState) / sizeof(Quad), note_quads = sizeof(ChainStart) / sizeof(Quad);
    vuint fork = (path->slot + 1u) * kernel->view.fork_count - 1u - (uint32_t)FORK_CHAIN_STARTS;
    return locate(mask, (Quad *)kernel->batch.forks,
                  fork * fork_quads + choose_uint(has_bits(path->flags, PATH_IS_CONNECTION), note_quads, 0u));
}

/* Before a hit becomes the path's vertex. Returns the lanes whose chain may begin or go on there. */
KERNEL_CALL vmask meet_panes(const Kernel *kernel, vmask mask, const Path *path, const Material *material) {
    mask &= is_pane(material);
    vmask begins = except(mask & (path->density > 0.0f), has_bits(path->flags, PATH_CHAIN));
    if (any_lane(begins)) {
        ChainStart scrap;
        vaddress start = writable(begins, chain_start(kernel, begins, path), &scrap);
        store_quad(start, offsetof(ChainStart, direction), with_w(path->direction, path->density));
        store_quad(start, offsetof(ChainStart, vertex), with_w(path->vertex, 0.0f));
        store_quad(start, offsetof(ChainStart, normal), with_w(path->normal, path->eta_scale));
    }
    return begins | (mask & has_bits(path->flags, PATH_CHAIN));
}

KERNEL vmask has_finite_reach(const Path *path) { return (path->density > 0.0f) & (path->density < ENDLESS); }

/* By the solid that their rays have crossed. Like other rays, one that escapes from it has left through an opening. */
KERNEL_CALL void dim_connections(vmask mask, Path *path) {
    mask &= has_bits(path->flags, PATH_IN_MEDIUM) & (path->distance < ENDLESS);
    if (any_lane(mask))
        path->throughput =
            choose3(mask, mul(path->throughput, medium_transmittance(path, path->distance)), path->throughput);
}

/* The connections that this hit does not stop. */
KERNEL vmask lets_connection_on(const Path *path, const Material *material) {
    return except(is_pane(material), lanes_with(material, MATERIAL_SOLID) & has_finite_reach(path));
}

/* A connection that no reflection could help takes none. Beyond the first surface, two can bring it back on course. */
KERNEL_CALL void spare_reflections(vmask connections, const Path *path, const Material *material, Bsdf *bsdf) {
    vmask mask = except(connections, except(has_bits(path->flags, PATH_CHAIN), has_finite_reach(path)));
    vmask is_solid = lanes_with(material, MATERIAL_SOLID);
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++) {
        vmask transmits = lobe == LOBE_SPECULAR ? is_solid : lobe == LOBE_SHEET ? invert(is_solid) : no_lanes();
        bsdf->shares[lobe] =
            choose(mask, choose(transmits & (bsdf->shares[lobe] > 0.0f), 1.0f, 0.0f), bsdf->shares[lobe]);
    }
    Specular *specular = &bsdf->specular;
    specular->offset = only_where(invert(mask), specular->offset);
    specular->gain = only_where(invert(mask), specular->gain);
    specular->metal_weight = only_where(invert(mask), specular->metal_weight);
}

KERNEL_CALL void return_to_chain_start(vmask mask, vaddress start, Path *path) {
    vquad direction = quad_field(start, ChainStart, direction);
    path->direction = choose3(mask, xyz(direction), path->direction);
    path->density = choose(mask, direction.w, path->density);
    path->vertex = choose3(mask, xyz(quad_field(start, ChainStart, vertex)), path->vertex);
    path->normal = choose3(mask, xyz(quad_field(start, ChainStart, normal)), path->normal);
}

/* Notes which paths are on a chain after this scattering. Returns those whose chain is still straight. */
KERNEL vmask mark_chains(vmask mask, vmask follows, Path *path, const Material *material, const BsdfSample *sample) {
    vmask is_straight = except(follows & sample->goes_through,
                               lanes_with(material, MATERIAL_SOLID) | has_bits(path->flags, PATH_CHAIN_TURNED));
    path->flags = clear_bits(mask, path->flags, PATH_CHAIN);
    path->flags = set_bits(is_straight, path->flags, PATH_CHAIN_STRAIGHT);
    path->flags = set_bits(except(follows, is_straight), path->flags, PATH_CHAIN_TURNED);
    return is_straight;
}

/* After paths have scattered; `on_panes` is from meet_panes. Returns those that go on. */
KERNEL_CALL vmask follow_chains(const Kernel *kernel, vmask mask, vmask on_panes, Path *path, const Material *material,
                                const BsdfSample *sample) {
    vmask is_connection = has_bits(path->flags, PATH_IS_CONNECTION);
    vmask follows = mask & on_panes & sample->is_sharp & (sample->goes_through | has_bits(path->flags, PATH_CHAIN));
    vmask is_straight = mark_chains(mask, follows, path, material, sample);
    if (any_lane(is_straight)) return_to_chain_start(is_straight, chain_start(kernel, is_straight, path), path);

    /* The offsets from the surfaces must not add up to a miss of the end. */
    vmask aims = is_straight & is_connection & has_finite_reach(path);
    if (any_lane(aims)) {
        vec3 span = sub(path->vertex, path->origin);
        vmask is_ahead = dot(span, path->direction) > 0.0f;
        path->distance = choose(aims, choose(is_ahead, length(span), 0.0f), path->distance);
        path->direction = choose3(aims & is_ahead, normalize_any(span), path->direction);
    }
    return except(mask, except(is_connection, follows));
}

/* For rays that have met nothing: connections deliver their light, and other paths whose chain has given their
 * direction back take up their old vertex again. */
KERNEL_CALL void end_chains(const Kernel *kernel, vmask mask, Path *path) {
    vmask turned = mask & has_bits(path->flags, PATH_CHAIN_TURNED), is_back = no_lanes();
    if (any_lane(turned)) {
        vaddress start = chain_start(kernel, turned, path);
        is_back = turned & gives_direction_back(xyz(quad_field(start, ChainStart, direction)), path->direction,
                                                path->eta_scale / quad_field(start, ChainStart, normal).w);
        return_to_chain_start(is_back, start, path);
    }
    vmask arrives = except(mask & has_bits(path->flags, PATH_IS_CONNECTION), except(turned, is_back));
    if (!any_lane(arrives)) return;
    gather_light(kernel, arrives, path, grey(1.0f));
    gather_group_light(kernel, arrives, path, bits_of(path->normal.y), grey(1.0f));
    if (kernel->plan.is_training && advises_lights(kernel))
        learn_from_light(kernel, arrives, bits_of(path->normal.x) & ~SHADOW_IN_OPEN_AIR, path->pixel, path->throughput);
}
