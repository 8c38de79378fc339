/* A vector of rays through Embree, as one packet. */
#pragma once

#include <string.h>

#include "device/bvh/meeting.h"
#include "device/cpu/filters.h"
#include "device/cpu/with_width.h"
#include "kernel/path/stages.h"

/* RTCRayHit, RTCRayHit4, RTCRayHit8 or RTCRayHit16, in the kernels' types. */
typedef struct __attribute__((aligned(64))) Packet {
    vec3 origin;
    vfloat near;
    vec3 direction;
    vfloat time, far;
    vuint mask, id, flags;
    vec3 normal;
    vfloat u, v;
    vuint triangle, geometry, instance, copy;
} Packet;

#if LANES == 1
#define QUERY(call, valid, scene, packet, arguments) (*(valid) ? call##1(scene, (void *)(packet), arguments) : (void)0)
#else
#define QUERY(call, valid, scene, packet, arguments) \
    WITH_WIDTH(call)((const int *)(valid), scene, (void *)(packet), arguments)
#endif
_Static_assert(RTC_MAX_INSTANCE_LEVEL_COUNT == 1 && RTC_INVALID_GEOMETRY_ID == NONE, "as in Embree's default build");

/* `offset` is that of the path's ray or of its shadow ray. */
KERNEL void load_packet(const Kernel *kernel, vaddress record, size_t offset, Packet *packet) {
    vquad origin = load_quad(record, offset + offsetof(ShadowRay, origin));
    vquad direction = load_quad(record, offset + offsetof(ShadowRay, direction));
    packet->origin = xyz(origin);
    packet->near = splat(0.0f);
    packet->direction = xyz(direction);
    packet->time = direction.w;
    packet->far = origin.w;
    packet->mask = splat_uint((uint32_t)RAY_SEES_ALL);
    if (kernel->scene.has_catchers)
        packet->mask = ray_mask(bits_of(load_quad(record, offset + offsetof(ShadowRay, identity)).w));
    packet->id = lane_numbers();
    packet->flags = splat_uint(0u);
    packet->geometry = packet->instance = packet->copy = splat_uint(NONE);
    packet->u = packet->v = splat(0.0f);
    packet->triangle = splat_uint(0u);
}

KERNEL void open_context(QueryContext *context, const Kernel *kernel, const EmbreeScene *scene, const uint32_t *slots) {
    rtcInitRayQueryContext(&context->embree);
    context->kernel = kernel;
    context->first_instances = scene->first_instances;
    context->slots = slots;
}

KERNEL void trace_rays(const Kernel *kernel, const EmbreeScene *scene, vmask mask, vuint slot, bool are_coherent) {
    vaddress record = locate(mask, kernel->batch.paths, slot);
    Packet packet;
    load_packet(kernel, record, offsetof(PathRecord, state), &packet);
    mask = except(mask, packet.far < 0.0f);
    vmask valid = mask & is_traceable(packet.origin, packet.direction, packet.far);
    QueryContext context;
    open_context(&context, kernel, scene, (const uint32_t *)&slot);
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &context.embree;
    if (are_coherent) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    QUERY(rtcIntersect, &valid, scene->top, &packet, &arguments);

    PathState scrap;
    vaddress target = writable(mask, record, &scrap);
    vmask has_hit = mask & (packet.geometry != NONE), is_copy = packet.instance != NONE;
    vuint first = gather_uint(has_hit, scene->first_instances, choose_uint(is_copy, packet.instance, packet.geometry));
    vuint instance = choose_uint(has_hit, first + choose_uint(is_copy, packet.copy, 0u), NONE);
    store_quad(target, offsetof(PathState, origin), with_w(packet.origin, packet.far));
    store_quad(target, offsetof(PathState, hit),
               make4(packet.u, packet.v, from_bits(packet.triangle), from_bits(instance)));
}

/* Returns the transmittance of each shadow ray. */
KERNEL vfloat trace_shadow_rays(const Kernel *kernel, const EmbreeScene *scene, vmask mask, vuint slot) {
    Packet packet;
    load_packet(kernel, locate(mask, kernel->batch.paths, slot), offsetof(PathRecord, shadow), &packet);
    vmask valid = mask & is_traceable(packet.origin, packet.direction, packet.far);
    QueryContext context;
    open_context(&context, kernel, scene, (const uint32_t *)&slot);
    for (int lane = 0; lane < LANES; lane++) start_shadow_layers(&context.layers[lane]);
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = &context.embree;
    QUERY(rtcOccluded, &valid, scene->top, &packet, &arguments);

    vfloat transmittance;
    for (int lane = 0; lane < LANES; lane++) LANE(transmittance, lane) = context.layers[lane].transmittance;
    return choose(valid & (packet.far >= 0.0f), transmittance, 0.0f);
}
