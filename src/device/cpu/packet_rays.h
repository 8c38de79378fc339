/* Rays that run side by side, as a pixel's do, go through the wide BVH as one packet. They share each node's loads and
 * one stack, so a step is far quicker than in the stream, but serves only the lanes that meet it. */
#pragma once
#include "device/cpu/stream_rays.h"

/* In steps of one streamed ray: what a packet's step costs, and how much it may lose before the stream takes over. */
enum { NODE_TOLL = 7 * LANES / 16, LEAF_TOLL = 3 * LANES / 16, FIRST_CREDIT = 6 * LANES, MOST_CREDIT = 64 * LANES };

/* A packet's rays, in the world or in an instance. */
typedef struct Space {
    vec3 origin, direction, inverse;
    Shear shear;
    uint32_t instance;     /* NONE in the world */
    uint32_t flags;        /* of the instance's leaf */
    uint32_t far_sides[3]; /* for each axis, the bits of the slots that the first ray meets later */
} Space;

typedef struct RayPacket {
    const Stream *stream;
    vuint index, sees;
    vfloat reach, time;
    vmask is_open;
    vquad hit;
    int32_t credit; /* what the packets so far have saved */
} RayPacket;

KERNEL void aim_packet(Space *space, vmask mask, vec3 origin, vec3 direction) {
    space->origin = origin;
    space->direction = direction;
    space->inverse = inverse_direction(direction);
    space->shear = shear_along(direction);
    int leader = first_bit(lane_bits(mask));
    space->far_sides[0] = direction.x[leader] < 0 ? 0x55555555u : 0xaaaaaaaau;
    space->far_sides[1] = direction.y[leader] < 0 ? 0x33333333u : 0xccccccccu;
    space->far_sides[2] = direction.z[leader] < 0 ? 0x0f0f0f0fu : 0xf0f0f0f0u;
}

KERNEL_CALL void packet_at_node(RayPacket *packet, const Space *space, vmask mask, uint32_t address);

KERNEL_CALL void packet_at_instance(RayPacket *packet, const Space *world, vmask mask, const Leaf *leaf) {
    vec3 origin = world->origin, direction = world->direction;
    mask = enter_space(&packet->stream->kernel->scene, mask, splat_uint(leaf->instance), packet->time, &origin,
                       &direction);
    if (!any_lane(mask)) return;
    Space inside;
    inside.instance = leaf->instance;
    inside.flags = leaf->flags;
    aim_packet(&inside, mask, origin, direction);
    packet_at_node(packet, &inside, mask, leaf->index);
}

KERNEL void packet_at_leaf(RayPacket *packet, const Space *space, vmask mask, uint32_t address) {
    const Stream *stream = packet->stream;
    const Leaf *own = (const Leaf *)(stream->bvh.quads + address);
    vquad leaf[LEAF_QUADS];
    UNROLLED for (size_t i = 0; i < LEAF_QUADS; i++) leaf[i] = broadcast_quad(stream->bvh.quads[address + i]);
    if (space->instance == NONE) mask &= has_bits(packet->sees, own->flags);
    if (own->flags & LEAF_IS_INSTANCE) {
        mask &= meets_own_box(leaf, with_w(space->origin, packet->reach), space->inverse);
        if (any_lane(mask)) packet_at_instance(packet, space, mask, own);
        return;
    }
    vec3 weights = corner_weights(leaf, space->origin, space->shear);
    mask &= is_within_edges(weights);
    if (!any_lane(mask)) return;
    vec3 place = place_hit(leaf, space->origin, space->direction, packet->reach, weights);
    vquad hit = make4(place.x, place.y, leaf[0].w,
                      from_bits(splat_uint(space->instance == NONE ? own->instance : space->instance)));
    mask &= place.z > 0.0f;
    if ((own->flags | space->flags) & LEAF_HAS_HOLES)
        mask = except(mask, falls_through_holes(stream, mask, packet->index, hit));
    packet->hit = choose4(mask, hit, packet->hit);
    packet->reach = choose(mask, place.z, packet->reach);
    if (stream->is_shadow) packet->is_open = except(packet->is_open, mask);
}

KERNEL_CALL void packet_at_node(RayPacket *packet, const Space *space, vmask mask, uint32_t address) {
    const Quad *quads = packet->stream->bvh.quads + address;
    const WideNode *own = (const WideNode *)quads;
    vquad node[NODE_QUADS];
    UNROLLED for (size_t i = 0; i < NODE_QUADS; i++) node[i] = broadcast_quad(quads[i]);
    vuint met = choose_uint(mask, slots_met(node, space->origin, space->inverse, packet->reach), 0u);
    uint32_t pending = 0;
    for (int lane = 0; lane < LANES; lane++) pending |= met[lane];
    while (pending) {
        uint32_t bits = pending & LEAF_BITS ?: pending;
        for (int axis = 2; axis >= 0; axis--) bits = bits & ~space->far_sides[axis] ?: bits;
        uint32_t bit = bits & -bits, before = own->present & (bit - 1);
        pending ^= bit;
        vmask lanes = packet->is_open & has_bits(met, bit);
        if (!any_lane(lanes)) continue;
        packet->credit += __builtin_popcount(lane_bits(lanes)) - (bit & LEAF_BITS ? LEAF_TOLL : NODE_TOLL);
        if (bit & LEAF_BITS)
            packet_at_leaf(packet, space, lanes, address + own->leaves + LEAF_QUADS * __builtin_popcount(before));
        else
            packet_at_node(packet, space, lanes,
                           address + own->nodes + NODE_QUADS * __builtin_popcount(before >> FIRST_NODE_BIT));
    }
}

/* Traces from the front of the queue for as long as that pays, and returns how many rays it took. */
KERNEL_CALL uint32_t run_packets(const Stream *stream) {
    if (stream->kernel->scene.has_drifts) return 0;
    RayPacket packet;
    packet.stream = stream;
    packet.credit = FIRST_CREDIT;
    uint32_t first = 0;
    for (; first < stream->queue->count && packet.credit > 0; first += LANES) {
        FreshRays rays = load_rays(stream, first);
        packet.index = lane_numbers() + first;
        packet.sees = rays.sees;
        packet.reach = rays.origin.w;
        packet.time = rays.direction.w;
        packet.is_open = rays.mask;
        packet.hit = rays.miss;
        if (any_lane(rays.mask)) {
            Space world;
            world.instance = NONE;
            world.flags = 0;
            aim_packet(&world, rays.mask, xyz(rays.origin), xyz(rays.direction));
            packet_at_node(&packet, &world, rays.mask, stream->bvh.root);
        }
        vaddress ray = ray_in_space(stream, packet.index, no_lanes());
        store_quad(ray, offsetof(StreamRay, hit), packet.hit);
        for (int lane = 0; lane < LANES; lane++) stream->memory->rays[first + lane].origin.w = packet.reach[lane];
        if (packet.credit > MOST_CREDIT) packet.credit = MOST_CREDIT;
    }
    return first;
}
