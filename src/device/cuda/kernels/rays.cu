/* Traces a queue of rays. Warps stay for the whole launch, and threads that are done take new rays (Aila and Laine
 * 2009, "Understanding the Efficiency of Ray Traversal on GPUs"). */
#define KERNEL_SHARED KERNEL /* a call in the loop would spill its registers at every turn */
#include "device/cuda/kernels/traverse.h"

enum {
    IDLE_THREADS = 8,  /* of a warp, before they take new rays */
    LEAF_THREADS = 12, /* that make testing leaves worth the warp's time */
    CLAIM = 64         /* rays that a warp takes from the queue at once */
};

/* A warp's view of a queue, of which it claims a stretch at a time. */
typedef struct Supply {
    const uint32_t *slots;
    uint32_t *taken;
    uint32_t length, next, end;
} Supply;

KERNEL bool is_spent(const Supply *supply) { return supply->next >= supply->length; }

/* The whole warp calls this. Returns NONE to the threads that want no slot or must ask again. */
KERNEL uint32_t take_slot(Supply *supply, bool wants) {
    if (supply->next == supply->end) {
        supply->next = warp_fetch_and_add(supply->taken, CLAIM);
        supply->end = supply->next + CLAIM;
    }
    uint32_t votes = warp_vote(wants), mine = supply->next + votes_before_mine(votes),
             after = supply->next + count_bits(votes);
    supply->next = after < supply->end ? after : supply->end;
    return wants && mine < supply->end && mine < supply->length ? supply->slots[mine] : NONE;
}

KERNEL uint32_t threads_with(bool condition) { return count_bits(warp_vote(condition)) * (32 / WARP_THREADS); }

/* Returns once enough threads are idle. */
KERNEL void advance_queries(const Tracer *tracer, Query *query, uint32_t most_idle) {
    do {
        if (is_open(query) && !has_leaves(query)) visit_node(tracer, query);
        uint32_t waiting = threads_with(has_leaves(query));
        if (waiting >= LEAF_THREADS || 2 * waiting >= threads_with(is_open(query))) {
            do {
                if (has_leaves(query)) visit_leaf(tracer, query);
            } while (threads_with(has_leaves(query)) >= LEAF_THREADS);
        }
        settle_query(tracer, query);
    } while (threads_with(!is_open(query)) < most_idle);
}

KERNEL void trace_queue(const Launch *launch, uint32_t features, bool is_shadow) {
    QueryMemory memory;
    const Tracer tracer = {&launch->kernel, &launch->bvh, &memory, features, is_shadow};
    Counters *counters = launch->counters;
    Supply supply = {is_shadow ? launch->shadow_rays : launch->rays,
                     is_shadow ? &counters->shadows.taken : &counters->rays_taken,
                     is_shadow ? counters->shadows.length : launch->count, 0, 0};
    Query query = {0};
    query.slot = query.instance_depth = NONE;
    while (!is_spent(&supply)) {
        uint32_t slot = take_slot(&supply, !is_open(&query));
        if (slot != NONE) open_query(&tracer, &query, slot);
        advance_queries(&tracer, &query, is_spent(&supply) ? 32 : IDLE_THREADS);
        if (is_open(&query) || query.slot == NONE) continue;
        close_query(&tracer, &query);
        query.slot = NONE;
    }
}

ENTRY(trace_triangles, 4, Launch) { trace_queue(launch, TRACES_TRIANGLES, false); }
ENTRY(trace_instances, 4, Launch) { trace_queue(launch, TRACES_INSTANCES, false); }
ENTRY(trace_holes, 3, Launch) { trace_queue(launch, TRACES_HOLES, false); }
ENTRY(trace_all, 3, Launch) { trace_queue(launch, TRACES_ALL, false); }
ENTRY(shadow_triangles, 4, Launch) { trace_queue(launch, TRACES_TRIANGLES, true); }
ENTRY(shadow_instances, 4, Launch) { trace_queue(launch, TRACES_INSTANCES, true); }
ENTRY(shadow_holes, 3, Launch) { trace_queue(launch, TRACES_HOLES, true); }
ENTRY(shadow_all, 3, Launch) { trace_queue(launch, TRACES_ALL, true); }
