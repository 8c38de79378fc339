/* Ray queries on the wide BVH, one lane at a time:
 *
 *     open_query;  while it is_open: visit_leaf if it has_leaves, else visit_node; then settle_query
 *
 * The caller picks the moment of each visit, to keep a warp together. Their order depends on the ray alone, so which of
 * two coincident triangles wins never depends on the neighbours. */
#pragma once
#include "device/cuda/kernels/threads.h"

#include "device/bvh/meeting.h"
#include "kernel/path/opacity.h"
#include "kernel/path/stages.h"

typedef struct __attribute__((aligned(8))) StackEntry {
    uint32_t first, second;
} StackEntry;

typedef struct Query {
    uint32_t slot, mask;
    vec3 origin, direction, inverse; /* in the space of the tree that it is in */
    Shear shear;                     /* kept only where there are registers to spare */
    float reach;
    Quad hit;                  /* as in a PathState */
    uint32_t pending, present; /* bits of the last node: those yet to visit, and all */
    uint32_t nodes, leaves;    /* where that node's are */
    uint32_t depth;
    uint32_t instance, instance_depth; /* NONE in the world's tree */
} Query;

/* What is indexed at run time, and would drag the rest of a Query out of the registers. */
typedef struct QueryMemory {
    StackEntry stack[STACK_DEPTH];
    ShadowLayers layers;
} QueryMemory;

/* Known when a kernel is compiled, but for the pointers. */
typedef struct Tracer {
    const Kernel *kernel;
    const KernelBvh *bvh;
    QueryMemory *memory;
    uint32_t features; /* TRACES_ */
    bool is_shadow;
} Tracer;

/* Each thread's origin and direction, for when it leaves an instance. */
IN_BLOCK_STATIC Quad world_rays[2][THREADS_AT_ONCE];

KERNEL bool keeps_shear(const Tracer *tracer) { return tracer->features == TRACES_TRIANGLES; }
KERNEL bool is_open(const Query *query) { return query->pending; }
KERNEL bool has_leaves(const Query *query) { return query->pending & LEAF_BITS; }
KERNEL bool has_hit(const Query *query) { return bits_of(query->hit.w) != NONE; }

KERNEL const ShadowRay *ray_of(const Tracer *tracer, uint32_t slot) {
    const PathRecord *record = &tracer->kernel->batch.paths[slot];
    return tracer->is_shadow ? &record->shadow : (const ShadowRay *)&record->state;
}

KERNEL void push(const Tracer *tracer, Query *query, uint32_t first, uint32_t second) {
    StackEntry entry = {first, second};
    tracer->memory->stack[query->depth++] = entry;
}

KERNEL StackEntry pop(const Tracer *tracer, Query *query) { return tracer->memory->stack[--query->depth]; }

KERNEL void aim_query(Query *query, vec3 origin, vec3 direction) {
    query->origin = origin;
    query->direction = direction;
    query->inverse = inverse_direction(direction);
}

KERNEL void start_at(Query *query, uint32_t root) {
    query->nodes = root;
    query->pending = query->present = 1u << FIRST_NODE_BIT;
}

KERNEL void open_query(const Tracer *tracer, Query *query, uint32_t slot) {
    const ShadowRay *ray = ray_of(tracer, slot);
    Quad origin = read_once(&ray->origin), direction = read_once(&ray->direction);
    query->slot = slot;
    query->mask = tracer->kernel->scene.has_catchers ? ray_mask(bits_of(ray->identity.w)) : (uint32_t)RAY_SEES_ALL;
    query->reach = origin.w;
    query->hit = make4(0, 0, 0, from_bits(NONE));
    query->depth = query->leaves = 0;
    query->instance = query->instance_depth = NONE;
    aim_query(query, xyz(origin), xyz(direction));
    if (keeps_shear(tracer)) query->shear = shear_along(query->direction);
    start_at(query, tracer->bvh->root);
    if (tracer->features & TRACES_INSTANCES) {
        world_rays[0][THREAD_IN_BLOCK] = origin;
        world_rays[1][THREAD_IN_BLOCK] = direction;
    }
    if (tracer->is_shadow && tracer->features & TRACES_HOLES) start_shadow_layers(&tracer->memory->layers);
    if (is_traceable(xyz(origin), xyz(direction), origin.w)) return;
    query->pending = 0;
    if (tracer->is_shadow) query->hit.w = 0;
}

KERNEL uint32_t next_slot(const Query *query, uint32_t bits) {
    return nearest_slot(bits, bits_of(query->inverse.x), bits_of(query->inverse.y), bits_of(query->inverse.z));
}

KERNEL void visit_node(const Tracer *tracer, Query *query) {
    uint32_t bit = next_slot(query, query->pending), others = query->pending ^ bit;
    uint32_t address = query->nodes + NODE_QUADS * count_bits((query->present & (bit - 1)) >> FIRST_NODE_BIT);
    Quad node[NODE_QUADS];
    UNROLLED for (int i = 0; i < NODE_QUADS; i++) node[i] = read_only(tracer->bvh->quads + address + i);
    if (others) push(tracer, query, query->nodes, others | query->present >> FIRST_NODE_BIT);
    query->present = bits_of(node[1].y);
    query->pending = slots_met(node, query->origin, query->inverse, query->reach);
    query->nodes = address + bits_of(node[1].z);
    query->leaves = address + bits_of(node[1].w);
}

KERNEL void enter_instance(const Tracer *tracer, Query *query, uint32_t instance, uint32_t root) {
    const KernelScene *scene = &tracer->kernel->scene;
    float time = scene->motions ? ray_of(tracer, query->slot)->direction.w : 0;
    vec3 origin = query->origin, direction = query->direction;
    if (!enter_space(scene, true, instance, time, &origin, &direction)) return;
    push(tracer, query, query->nodes, query->leaves);
    push(tracer, query, query->pending, query->present);
    query->instance = instance;
    query->instance_depth = query->depth;
    aim_query(query, origin, direction);
    start_at(query, root);
}

KERNEL void leave_instance(const Tracer *tracer, Query *query) {
    StackEntry bits = pop(tracer, query), places = pop(tracer, query);
    query->pending = bits.first;
    query->present = bits.second;
    query->nodes = places.first;
    query->leaves = places.second;
    query->instance = query->instance_depth = NONE;
    aim_query(query, xyz(world_rays[0][THREAD_IN_BLOCK]), xyz(world_rays[1][THREAD_IN_BLOCK]));
}

KERNEL bool is_solid_at(const Tracer *tracer, const Query *query, Quad hit) {
    const Kernel *kernel = tracer->kernel;
    Candidate candidate = {bits_of(hit.w), bits_of(hit.z), hit.x, hit.y};
    if (!(tracer->features & TRACES_HOLES && kernel->scene.instances[candidate.instance].flags & INSTANCE_HAS_HOLES))
        return true;
    Quad identity = ray_of(tracer, query->slot)->identity;
    return tracer->is_shadow ? stops_shadow_ray(kernel, identity, candidate, &tracer->memory->layers)
                             : stops_ray(kernel, identity, candidate);
}

KERNEL void meet_triangle(const Tracer *tracer, Query *query, const Quad leaf[LEAF_QUADS]) {
    vec3 weights =
        corner_weights(leaf, query->origin, keeps_shear(tracer) ? query->shear : shear_along(query->direction));
    if (!is_within_edges(weights)) return;
    vec3 place = place_hit(leaf, query->origin, query->direction, query->reach, weights);
    if (!(place.z > 0)) return;
    bool is_instanced = tracer->features & TRACES_INSTANCES && query->instance != NONE;
    Quad hit = make4(place.x, place.y, leaf[0].w, is_instanced ? from_bits(query->instance) : leaf[1].w);
    if (!is_solid_at(tracer, query, hit)) return;
    query->reach = place.z;
    query->hit = hit;
    if (tracer->is_shadow) query->pending = query->depth = 0;
}

KERNEL void visit_leaf(const Tracer *tracer, Query *query) {
    bool has_instances = tracer->features & TRACES_INSTANCES;
    uint32_t bits = has_instances ? next_slot(query, query->pending & LEAF_BITS) : query->pending,
             bit = bits & (0u - bits);
    query->pending ^= bit;
    const Quad *quads = tracer->bvh->quads + (query->leaves + LEAF_QUADS * count_bits(query->present & (bit - 1)));
    Quad leaf[LEAF_QUADS] = {read_only(quads), read_only(quads + 1), read_only(quads + 2)};
    if (tracer->features == TRACES_ALL && bits_of(leaf[2].w) & LEAF_DRIFTS)
        place_drifting(&tracer->kernel->scene, true, query->instance, ray_of(tracer, query->slot)->direction.w, leaf);
    if (tracer->kernel->scene.has_catchers && !(bits_of(leaf[2].w) & query->mask)) return;
    if (has_instances && bits_of(leaf[2].w) & LEAF_IS_INSTANCE)
        enter_instance(tracer, query, bits_of(leaf[1].w), bits_of(leaf[0].w));
    else
        meet_triangle(tracer, query, leaf);
}

/* When the last node has nothing left, takes up an earlier one. If there is none, the query stays closed. */
KERNEL void settle_query(const Tracer *tracer, Query *query) {
    if (tracer->features & TRACES_INSTANCES && !query->pending && query->depth == query->instance_depth)
        leave_instance(tracer, query);
    if (query->pending || !query->depth) return;
    StackEntry entry = pop(tracer, query);
    query->nodes = entry.first;
    query->pending = entry.second & ~LEAF_BITS;
    query->present = entry.second << FIRST_NODE_BIT;
}

/* Records the hit of a path's ray, or delivers the light of its shadow ray. */
KERNEL void close_query(const Tracer *tracer, const Query *query) {
    if (tracer->is_shadow) {
        float transmittance = tracer->features & TRACES_HOLES ? tracer->memory->layers.transmittance : 1;
        /* The second test always holds. It lets the compiler leave fog out of the other kernels. */
        if (!has_hit(query) && (tracer->features == TRACES_ALL || !has_fog(&tracer->kernel->scene)))
            deliver_light(tracer->kernel, true, query->slot, transmittance);
    } else if (!(query->reach < 0)) {
        PathState *state = &tracer->kernel->batch.paths[query->slot].state;
        state->origin.w = query->reach;
        write_once(&state->hit, query->hit);
    }
}

/* All of it, for one ray. */
KERNEL void trace_alone(const Tracer *tracer, uint32_t slot) {
    Query query = {0};
    for (open_query(tracer, &query, slot); is_open(&query); settle_query(tracer, &query)) {
        if (!has_leaves(&query)) visit_node(tracer, &query);
        while (has_leaves(&query)) visit_leaf(tracer, &query);
    }
    close_query(tracer, &query);
}
