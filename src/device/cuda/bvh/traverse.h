/* Ray queries on the wide BVH, one lane at a time:
 *
 *     open_query;  while it is_open: visit_leaf if it has_leaves, else visit_node; then settle_query
 *
 * The caller picks the moment of each visit, to keep a warp together. Their order depends on the ray alone, so which of
 * two coincident triangles wins never depends on the neighbours. */
#pragma once
#include "device/cuda/kernels/threads.h"
#include "kernel/path/opacity.h"
#include "kernel/path/stages.h"

typedef struct __attribute__((aligned(8))) StackEntry {
    uint32_t first, second;
} StackEntry;

/* Maps space onto the plane across a ray, in which the ray is the origin. */
typedef struct Shear {
    vec3 across, upward;
} Shear;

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

#define LEAF_BITS ((1u << FIRST_NODE_BIT) - 1)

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

KERNEL float inverse_of(float x, float least) { return 1.0f / with_sign(vmax(vabs(x), least), x); }

KERNEL Shear shear_of(const Query *query) {
    vec3 size = abs3(query->direction), inverse = query->inverse;
    bool along_x = size.x == largest(size), along_y = !along_x && size.y >= size.z;
    vec3 slope = scale(query->direction, -(along_x ? inverse.x : along_y ? inverse.y : inverse.z));
    Shear shear = {along_x   ? make3(slope.y, 1, 0)
                   : along_y ? make3(0, slope.z, 1)
                             : make3(1, 0, slope.x),
                   along_x   ? make3(slope.z, 0, 1)
                   : along_y ? make3(1, slope.x, 0)
                             : make3(0, 1, slope.y)};
    return shear;
}

KERNEL void aim_query(Query *query, vec3 origin, vec3 direction) {
    float least = 1e-12f * largest(abs3(direction));
    query->origin = origin;
    query->direction = direction;
    query->inverse =
        make3(inverse_of(direction.x, least), inverse_of(direction.y, least), inverse_of(direction.z, least));
}

KERNEL void start_at(Query *query, uint32_t root) {
    query->nodes = root;
    query->pending = query->present = 1u << FIRST_NODE_BIT;
}

/* A ray that is not finite could walk the whole tree, so like one of negative reach it is closed at once. */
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
    if (keeps_shear(tracer)) query->shear = shear_of(query);
    start_at(query, tracer->bvh->root);
    if (tracer->features & TRACES_INSTANCES) {
        world_rays[0][THREAD_IN_BLOCK] = origin;
        world_rays[1][THREAD_IN_BLOCK] = direction;
    }
    if (tracer->is_shadow && tracer->features & TRACES_HOLES) start_shadow_layers(&tracer->memory->layers);
    if (origin.w >= 0 && average(add(abs3(xyz(origin)), abs3(xyz(direction)))) < 1e17f) return;
    query->pending = 0;
    if (tracer->is_shadow) query->hit.w = 0;
}

KERNEL uint32_t prefer(uint32_t bits, uint32_t low_side, float direction) {
    uint32_t preferred = bits & (low_side ^ (uint32_t)((int32_t)bits_of(direction) >> 31));
    return preferred ? preferred : bits;
}

/* Of some of a node's bits, those of the slot that the ray is likely to meet first. */
KERNEL uint32_t nearest_slot(const Query *query, uint32_t bits) {
    bits = prefer(bits, 0x0f0f0f0fu, query->inverse.z);
    return prefer(prefer(bits, 0x33333333u, query->inverse.y), 0x55555555u, query->inverse.x);
}

/* The distances to a node's planes on one axis: step × biased_byte + base. */
typedef struct Slabs {
    float step, base;
    uint32_t near[2], far[2];
} Slabs;

KERNEL Slabs slabs_of(Quad planes, float offset, float step, float inverse) {
    bool flips = inverse < 0;
    Slabs slabs = {step * inverse,
                   fmaf(step * inverse, -32768.0f, offset * inverse),
                   {bits_of(flips ? planes.z : planes.x), bits_of(flips ? planes.w : planes.y)},
                   {bits_of(flips ? planes.x : planes.z), bits_of(flips ? planes.y : planes.w)}};
    return slabs;
}

/* A bit for each slot whose box the ray meets. Distances are compared as integers, which orders all but the negative
 * ones. The builder's margin covers the rounding that grows with the node, and SLACK what grows with the distance. */
KERNEL uint32_t slots_met(const Slabs slabs[3], float reach) {
    const float SLACK = 1.000002f;
    uint32_t misses = 0;
    UNROLLED for (int slot = WIDTH - 1; slot >= 0; slot--) {
        int32_t enters = 0, exits = (int32_t)bits_of(reach);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            const Slabs *s = &slabs[axis];
            int32_t near = (int32_t)bits_of(fmaf(biased_byte(s->near[slot / 4], slot % 4, axis < 2), s->step, s->base));
            int32_t far = (int32_t)bits_of(fmaf(biased_byte(s->far[slot / 4], slot % 4, axis < 2), s->step, s->base));
            enters = near > enters ? near : enters;
            exits = far < exits ? far : exits;
        }
        misses = shift_in_sign(misses, fmaf(from_bits((uint32_t)exits), SLACK, -from_bits((uint32_t)enters)));
    }
    return misses ^ 255u;
}

KERNEL void visit_node(const Tracer *tracer, Query *query) {
    uint32_t bit = nearest_slot(query, query->pending), others = query->pending ^ bit;
    uint32_t address = query->nodes + NODE_QUADS * count_bits((query->present & (bit - 1)) >> FIRST_NODE_BIT);
    const Quad *node = tracer->bvh->quads + address;
    Quad frame = read_only(node), links = read_only(node + 1);
    Quad x = read_only(node + 2), y = read_only(node + 3), z = read_only(node + 4);
    if (others) push(tracer, query, query->nodes, others | query->present >> FIRST_NODE_BIT);

    vec3 offset = sub(xyz(frame), query->origin);
    const Slabs slabs[3] = {slabs_of(x, offset.x, from_bits(bits_of(links.x) & 0xffff0000u), query->inverse.x),
                            slabs_of(y, offset.y, from_bits(bits_of(links.x) << 16), query->inverse.y),
                            slabs_of(z, offset.z, frame.w, query->inverse.z)};
    query->present = bits_of(links.y);
    query->pending = slots_met(slabs, query->reach) * 0x01010101u & query->present;
    query->nodes = address + bits_of(links.z);
    query->leaves = address + bits_of(links.w);
}

KERNEL void enter_instance(const Tracer *tracer, Query *query, uint32_t instance, uint32_t root) {
    const KernelScene *scene = &tracer->kernel->scene;
    vaddress record = locate(true, scene->instances, instance);
    uint32_t motion = scene->motions ? uint_field(record, KernelInstance, motion) : NONE;
    float time = motion == NONE ? 0 : ray_of(tracer, query->slot)->direction.w;
    Affine m = instance_transform(scene, true, record, motion, time);
    vec3 x = make3(m.rows[0].x, m.rows[1].x, m.rows[2].x), y = make3(m.rows[0].y, m.rows[1].y, m.rows[2].y),
         z = make3(m.rows[0].z, m.rows[1].z, m.rows[2].z);
    Affine adjugate = {{with_w(cross(y, z), 0), with_w(cross(z, x), 0), with_w(cross(x, y), 0)}};
    float shrink = 1.0f / dot(x, xyz(adjugate.rows[0]));
    if (!(vabs(shrink) < 1e36f)) return; /* a moving instance, at a moment when it is flat */

    push(tracer, query, query->nodes, query->leaves);
    push(tracer, query, query->pending, query->present);
    query->instance = instance;
    query->instance_depth = query->depth;
    aim_query(query, scale(affine_direction(&adjugate, sub(query->origin, affine_origin(&m))), shrink),
              scale(affine_direction(&adjugate, query->direction), shrink));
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

/* These two round alike for every triangle that shares a vertex or an edge, so no ray slips between them (Woop, Benthin
 * and Wald 2013, "Watertight Ray/Triangle Intersection"). */
KERNEL float sheared(vec3 point, vec3 axis) {
    return fmaf(point.x, axis.x, fmaf(point.y, axis.y, unfused_product(point.z, axis.z)));
}
KERNEL float edge_side(float ax, float ay, float bx, float by) {
    return unfused_product(ax, by) - unfused_product(ay, bx);
}

/* a b - c d, without cancellation. */
KERNEL float product_difference(float a, float b, float c, float d) {
    float product = unfused_product(c, d);
    return fmaf(a, b, -product) - fmaf(c, d, -product);
}

/* Taken from the plane, it stays right for slivers, which rays would otherwise meet again as they leave. */
KERNEL float plane_distance(const Query *query, vec3 a, vec3 b, vec3 c) {
    vec3 p = sub(b, a), q = sub(c, a);
    vec3 normal = make3(product_difference(p.y, q.z, p.z, q.y), product_difference(p.z, q.x, p.x, q.z),
                        product_difference(p.x, q.y, p.y, q.x));
    return dot(sub(a, query->origin), normal) / dot(query->direction, normal);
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

KERNEL void meet_triangle(const Tracer *tracer, Query *query, Quad first, Quad second, Quad third) {
    vec3 a = sub(xyz(first), query->origin), b = sub(xyz(second), query->origin), c = sub(xyz(third), query->origin);
    Shear shear = keeps_shear(tracer) ? query->shear : shear_of(query);
    float ax = sheared(a, shear.across), bx = sheared(b, shear.across), cx = sheared(c, shear.across);
    float ay = sheared(a, shear.upward), by = sheared(b, shear.upward), cy = sheared(c, shear.upward);
    vec3 weights = make3(edge_side(bx, by, cx, cy), edge_side(cx, cy, ax, ay), edge_side(ax, ay, bx, by));
    if (smallest(weights) < 0 && largest(weights) > 0) return;

    float sum = weights.x + weights.y + weights.z,
          distance = plane_distance(query, xyz(first), xyz(second), xyz(third));
    if (!(distance > 0 && distance < query->reach && sum != 0)) return;
    bool is_instanced = tracer->features & TRACES_INSTANCES && query->instance != NONE;
    Quad hit = make4(weights.y / sum, weights.z / sum, first.w, is_instanced ? from_bits(query->instance) : second.w);
    if (!is_solid_at(tracer, query, hit)) return;
    query->reach = distance;
    query->hit = hit;
    if (tracer->is_shadow) query->pending = query->depth = 0;
}

KERNEL void visit_leaf(const Tracer *tracer, Query *query) {
    bool has_instances = tracer->features & TRACES_INSTANCES;
    uint32_t bits = has_instances ? nearest_slot(query, query->pending & LEAF_BITS) : query->pending,
             bit = bits & (0u - bits);
    query->pending ^= bit;
    const Quad *leaf = tracer->bvh->quads + (query->leaves + LEAF_QUADS * count_bits(query->present & (bit - 1)));
    Quad first = read_only(leaf), second = read_only(leaf + 1), third = read_only(leaf + 2);
    if (tracer->kernel->scene.has_catchers && !(bits_of(third.w) & query->mask)) return;
    if (has_instances && bits_of(third.w) & LEAF_IS_INSTANCE)
        enter_instance(tracer, query, bits_of(second.w), bits_of(first.w));
    else
        meet_triangle(tracer, query, first, second, third);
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
