/* A queue of rays through the wide BVH, one ray in each lane.
 *
 * A few hundred rays are in flight, and each round takes every one a step further. First each picks a node or leaf from
 * the top of its stack; then those at nodes, at triangles and at instances are worked on in full vectors of their own.
 * So no branch depends on a ray, and memory is fetched while other rays are at work. */
#pragma once
#include "device/bvh/meeting.h"
#include "device/cpu/filters.h"
#include "device/cpu/stream_memory.h"
#include "kernel/path/stages.h"

enum { RAYS_IN_FLIGHT = 32 * LANES, FETCH_AHEAD = 64 };

/* A ray's place is its index in the queue, the signs of its direction in the world and in its instance, and the number
 * of entries on its stack. */
enum { PLACE_RAY = 0x1fff, WORLD_SIGNS = 13, INSTANCE_SIGNS = 16, LEVEL_SHIFT = 20, PLACE_LEVEL = 1 << LEVEL_SHIFT };
_Static_assert((int)QUEUE_LENGTH <= (int)PLACE_RAY, "a place holds any index");

typedef struct Stream {
    const Kernel *kernel;
    KernelBvh bvh;
    uint32_t features; /* TRACES_ */
    const Queue *queue;
    StreamMemory *memory;
    bool is_shadow;
} Stream;

KERNEL vaddress stack_top(const Stream *stream, vuint place) {
    return locate(all_lanes(), stream->memory->stacks,
                  (place >> LEVEL_SHIFT) * (uint32_t)QUEUE_LENGTH + (place & (uint32_t)PLACE_RAY));
}

KERNEL vaddress ray_in_space(const Stream *stream, vuint place, vmask is_instanced) {
    return locate(all_lanes(), stream->memory->rays,
                  (place & (uint32_t)PLACE_RAY) + choose_uint(is_instanced, (uint32_t)QUEUE_LENGTH, 0u));
}

/* The world's tree comes last. */
KERNEL vmask is_in_instance(const Stream *stream, vuint address) {
    return stream->features & TRACES_INSTANCES ? address < stream->bvh.root : no_lanes();
}

/* Idle lanes work on a spare ray, so that no load or store needs a mask. */
KERNEL vuint or_spare(vmask mask, vuint place) {
    return choose_uint(mask, place, (uint32_t)(BATCH_PATHS + PLACE_LEVEL));
}

KERNEL void go_on(const Stream *stream, vmask mask, vuint place) {
    enqueue(&stream->memory->live, mask & ((vint)place >= PLACE_LEVEL), place);
}

KERNEL void plan_visits(Visits *visits, vmask mask, vuint place, vuint address) {
    enqueue(&visits->places, mask, place);
    enqueue(&visits->addresses, mask, address);
}

/* Pushes the root of the world's tree or of an instance's, and returns the new place. */
KERNEL vuint aim_rays(const Stream *stream, vuint place, bool is_instanced, vquad origin, vquad direction, vfloat time,
                      vuint root) {
    vaddress ray = ray_in_space(stream, place, lanes_if(is_instanced));
    store_quad(ray, offsetof(StreamRay, origin), origin);
    store_quad(ray, offsetof(StreamRay, inverse), with_w(inverse_direction(xyz(direction)), time));
    store_quad(ray, offsetof(StreamRay, direction), direction);
    vfloat only_root = from_bits(splat_uint(1u << FIRST_NODE_BIT));
    place += (uint32_t)PLACE_LEVEL;
    store_quad(stack_top(stream, place), 0, make4(from_bits(root), from_bits(root), only_root, only_root));
    int shift = is_instanced ? INSTANCE_SIGNS : WORLD_SIGNS;
    return (place & ~(7u << shift)) |
           (bits_of(direction.x) >> 31 | bits_of(direction.y) >> 31 << 1 | bits_of(direction.z) >> 31 << 2) << shift;
}

typedef struct FreshRays {
    vmask mask; /* those that can be traced */
    vquad origin, direction, miss;
    vuint sees;
} FreshRays;

KERNEL FreshRays load_rays(const Stream *stream, uint32_t first) {
    vmask mask = lanes_below(first, stream->queue->count);
    vaddress record = locate(mask, stream->kernel->batch.paths, slots_at(stream->queue, first));
    size_t start = stream->is_shadow ? offsetof(PathRecord, shadow) : offsetof(PathRecord, state);
    FreshRays rays;
    rays.origin = load_quad(record, start + offsetof(ShadowRay, origin));
    rays.direction = load_quad(record, start + offsetof(ShadowRay, direction));
    rays.sees = splat_uint((uint32_t)RAY_SEES_ALL);
    if (stream->kernel->scene.has_catchers)
        rays.sees = ray_mask(bits_of(load_quad(record, start + offsetof(ShadowRay, identity)).w));
    rays.mask = mask & is_traceable(xyz(rays.origin), xyz(rays.direction), rays.origin.w);
    /* A shadow ray that cannot be traced counts as blocked. */
    rays.miss = with_w(grey(0.0f), from_bits(stream->is_shadow ? choose_uint(rays.mask, NONE, 0u) : splat_uint(NONE)));
    if (stream->is_shadow && stream->features & TRACES_HOLES)
        for (uint32_t lane = 0; lane < LANES; lane++) start_shadow_layers(&stream->memory->layers[first + lane]);
    return rays;
}

KERNEL_CALL void open_rays(const Stream *stream, uint32_t first) {
    FreshRays rays = load_rays(stream, first);
    vuint place =
        aim_rays(stream, lane_numbers() + first, false, rays.origin, with_w(xyz(rays.direction), from_bits(rays.sees)),
                 rays.direction.w, splat_uint(stream->bvh.root));
    store_quad(ray_in_space(stream, place, no_lanes()), offsetof(StreamRay, hit), rays.miss);
    go_on(stream, rays.mask, place);
}

/* Leaves come first, since they shorten the ray. An entry that is used up is popped at once. */
KERNEL void pick_visits(const Stream *stream, uint32_t first) {
    StreamMemory *memory = stream->memory;
    vmask mask = lanes_below(first, memory->live.count);
    vuint place = or_spare(mask, slots_at(&memory->live, first));
    vaddress top = stack_top(stream, place);
    vquad entry = load_quad(top, 0);
    vuint pending = bits_of(entry.z), leaves = pending & LEAF_BITS;
    vmask at_leaf = leaves != 0u;
    vuint bits = choose_uint(at_leaf, leaves, pending);
    if (!stream->is_shadow) {
        vuint signs = choose_uint(is_in_instance(stream, bits_of(entry.x)), place << (29 - INSTANCE_SIGNS),
                                  place << (29 - WORLD_SIGNS));
        bits = nearest_slot(bits, signs << 2, signs << 1, signs);
    }
    vuint bit = bits & (0u - bits),
          rank = count_bits(bits_of(entry.w) & choose_uint(at_leaf, LEAF_BITS, ~LEAF_BITS) & (bit - 1u));
    entry.z = from_bits(pending ^ bit);
    store_quad(top, 0, entry);
    place -= choose_uint(pending == bit, (uint32_t)PLACE_LEVEL, 0u);
    plan_visits(&memory->nodes, except(mask, at_leaf), place, bits_of(entry.x) + rank * (uint32_t)NODE_QUADS);
    plan_visits(&memory->leaves, mask & at_leaf, place, bits_of(entry.y) + rank * (uint32_t)LEAF_QUADS);
}

/* One vector of a list of visits. */
typedef struct Visit {
    vmask mask;
    vuint place, address;
    vaddress quads;
} Visit;

KERNEL Visit visit_at(const Stream *stream, const Visits *visits, uint32_t first) {
    vmask mask = lanes_below(first, visits->places.count);
    vuint address = choose_uint(mask, slots_at(&visits->addresses, first), 0u);
    Visit visit = {mask, or_spare(mask, slots_at(&visits->places, first)), address,
                   locate(all_lanes(), stream->bvh.quads, address)};
    return visit;
}

KERNEL_CALL void visit_nodes(const Stream *stream, uint32_t first) {
    Visit visit = visit_at(stream, &stream->memory->nodes, first);
    vaddress ray = ray_in_space(stream, visit.place, is_in_instance(stream, visit.address));
    vquad origin = quad_field(ray, StreamRay, origin), node[NODE_QUADS];
    UNROLLED for (size_t i = 0; i < NODE_QUADS; i++) node[i] = load_quad(visit.quads, i * sizeof(Quad));
    vuint pending = slots_met(node, xyz(origin), xyz(quad_field(ray, StreamRay, inverse)), origin.w);
    vquad entry = make4(from_bits(visit.address + bits_of(node[1].z)), from_bits(visit.address + bits_of(node[1].w)),
                        from_bits(pending), node[1].y);
    store_quad(stack_top(stream, visit.place + (uint32_t)PLACE_LEVEL), 0, entry);
    go_on(stream, visit.mask, visit.place + choose_uint(pending != 0u, (uint32_t)PLACE_LEVEL, 0u));
}

KERNEL_CALL vmask falls_through_holes(const Stream *stream, vmask mask, vuint place, vquad hit) {
    FOR_EACH_LANE (lane, mask) {
        uint32_t index = place[lane] & PLACE_RAY;
        Candidate candidate = {bits_of(hit.w)[lane], bits_of(hit.z)[lane], hit.x[lane], hit.y[lane]};
        if (candidate_stops(stream->kernel, stream->queue->slots[index], candidate,
                            stream->is_shadow ? &stream->memory->layers[index] : NULL))
            mask[lane] = 0;
    }
    return mask;
}

/* A slot's box may be shared by three instances, and the ray may have been shortened since it met that. */
KERNEL vmask meets_own_box(const vquad leaf[LEAF_QUADS], vquad origin, vec3 inverse) {
    vec3 a = mul(sub(xyz(leaf[0]), xyz(origin)), inverse), b = mul(sub(xyz(leaf[1]), xyz(origin)), inverse);
    return vmax(largest(min3(a, b)), 0.0f) <= SLAB_SLACK * vmin(smallest(max3(a, b)), origin.w);
}

KERNEL_CALL void visit_leaves(const Stream *stream, uint32_t first) {
    Visit visit = visit_at(stream, &stream->memory->leaves, first);
    vmask is_instanced = is_in_instance(stream, visit.address);
    vaddress ray = ray_in_space(stream, visit.place, is_instanced);
    vquad origin = quad_field(ray, StreamRay, origin), direction = quad_field(ray, StreamRay, direction),
          leaf[LEAF_QUADS];
    UNROLLED for (size_t i = 0; i < LEAF_QUADS; i++) leaf[i] = load_quad(visit.quads, i * sizeof(Quad));
    vuint flags = bits_of(leaf[2].w), owner = bits_of(direction.w);
    vmask meets = visit.mask & (is_instanced | ((flags & owner) != 0u)),
          enters = meets & has_bits(flags, LEAF_IS_INSTANCE);
    meets = except(meets, enters);
    if (stream->features & TRACES_INSTANCES) {
        enters &= meets_own_box(leaf, origin, xyz(quad_field(ray, StreamRay, inverse)));
        plan_visits(&stream->memory->instances, enters, visit.place, visit.address);
    }

    if (stream->kernel->scene.has_drifts)
        place_drifting(&stream->kernel->scene, meets & has_bits(flags, LEAF_DRIFTS), owner & ~IN_INSTANCE_WITH_HOLES,
                       quad_field(ray_in_space(stream, visit.place, no_lanes()), StreamRay, inverse).w, leaf);
    vec3 weights = corner_weights(leaf, xyz(origin), shear_along(xyz(direction)));
    vec3 place = place_hit(leaf, xyz(origin), xyz(direction), origin.w, weights);
    vquad hit =
        make4(place.x, place.y, leaf[0].w, choose(is_instanced, from_bits(owner & ~IN_INSTANCE_WITH_HOLES), leaf[1].w));
    meets &= is_within_edges(weights) & (place.z > 0.0f);
    vmask has_holes = meets & (has_bits(flags, LEAF_HAS_HOLES) | has_bits(owner, IN_INSTANCE_WITH_HOLES));
    if (any_lane(has_holes)) meets = except(meets, falls_through_holes(stream, has_holes, visit.place, hit));

    vaddress world = ray_in_space(stream, or_spare(meets, visit.place), no_lanes());
    store_quad(world, offsetof(StreamRay, hit), hit);
    if (!stream->is_shadow) UNROLLED for (int lane = 0; lane < LANES; lane++) {
            StreamRay *shortened = (StreamRay *)world.lanes[lane];
            shortened->origin.w = place.z[lane];
            if (stream->features & TRACES_INSTANCES) shortened[QUEUE_LENGTH].origin.w = place.z[lane];
        }
    go_on(stream, except(visit.mask, stream->is_shadow ? meets | enters : enters), visit.place);
}

KERNEL_CALL void enter_instances(const Stream *stream, uint32_t first) {
    const KernelScene *scene = &stream->kernel->scene;
    Visit visit = visit_at(stream, &stream->memory->instances, first);
    vaddress ray = ray_in_space(stream, visit.place, no_lanes());
    vquad start = quad_field(ray, StreamRay, origin);
    vec3 origin = xyz(start), direction = xyz(quad_field(ray, StreamRay, direction));
    vuint instance = bits_of(quad_field(visit.quads, Leaf, b).w);
    vmask enters =
        enter_space(scene, visit.mask, instance, scene->motions ? quad_field(ray, StreamRay, inverse).w : splat(0.0f),
                    &origin, &direction);
    if (stream->features & TRACES_HOLES)
        instance = set_bits(has_bits(bits_of(quad_field(visit.quads, Leaf, c).w), LEAF_HAS_HOLES), instance,
                            IN_INSTANCE_WITH_HOLES);
    vuint inside = aim_rays(stream, visit.place, true, with_w(origin, start.w), with_w(direction, from_bits(instance)),
                            start.w, bits_of(quad_field(visit.quads, Leaf, a).w));
    go_on(stream, visit.mask, choose_uint(enters, inside, visit.place));
}

/* Prefetches the next vector of the nodes or, after them, of the leaves. */
KERNEL void fetch_ahead(const Stream *stream, uint32_t *fetched) {
    const StreamMemory *memory = stream->memory;
    uint32_t nodes = (memory->nodes.places.count + LANES - 1) / LANES * LANES;
    if (*fetched >= nodes + memory->leaves.places.count) return;
    const uint32_t *addresses = *fetched < nodes ? memory->nodes.addresses.slots + *fetched
                                                 : memory->leaves.addresses.slots + (*fetched - nodes);
    size_t last = (*fetched < nodes ? NODE_QUADS : LEAF_QUADS) - 1;
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        __builtin_prefetch(stream->bvh.quads + addresses[lane]);
        __builtin_prefetch(stream->bvh.quads + addresses[lane] + last);
    }
    *fetched += LANES;
}

KERNEL void clear_visits(Visits *visits) { visits->places.count = visits->addresses.count = 0; }

/* Takes the rays from `opened` on. */
KERNEL_CALL void run_stream(const Stream *stream, uint32_t opened) {
    StreamMemory *memory = stream->memory;
    memory->live.count = 0;
    while (opened < stream->queue->count || memory->live.count) {
        for (; opened < stream->queue->count && memory->live.count + LANES <= RAYS_IN_FLIGHT; opened += LANES)
            open_rays(stream, opened);
        clear_visits(&memory->nodes);
        clear_visits(&memory->leaves);
        clear_visits(&memory->instances);
        FOR_EACH_VECTOR (first, memory->live.count) pick_visits(stream, first);
        memory->live.count = 0;
        uint32_t fetched = 0;
        FOR_EACH_VECTOR (first, FETCH_AHEAD) fetch_ahead(stream, &fetched);
        FOR_EACH_VECTOR (first, memory->nodes.places.count) {
            fetch_ahead(stream, &fetched);
            visit_nodes(stream, first);
        }
        FOR_EACH_VECTOR (first, memory->leaves.places.count) {
            fetch_ahead(stream, &fetched);
            visit_leaves(stream, first);
        }
        FOR_EACH_VECTOR (first, memory->instances.places.count) enter_instances(stream, first);
    }
}

/* Writes the hits of a stream of paths' rays into their records. */
KERNEL void store_stream_hits(const Stream *stream) {
    for (uint32_t i = 0; i < stream->queue->count; i++) {
        PathState *state = &stream->kernel->batch.paths[stream->queue->slots[i]].state;
        if (state->origin.w < 0) continue;
        state->origin.w = stream->memory->rays[i].origin.w;
        state->hit = stream->memory->rays[i].hit;
    }
}

KERNEL vfloat stream_transmittance(const Stream *stream, vmask mask, uint32_t first) {
    vuint index = lane_numbers() + first;
    mask &= bits_of(quad_field(locate(mask, stream->memory->rays, index), StreamRay, hit).w) == NONE;
    if (!(stream->features & TRACES_HOLES)) return choose(mask, 1.0f, 0.0f);
    return float_field(locate(mask, stream->memory->layers, index), ShadowLayers, transmittance);
}
