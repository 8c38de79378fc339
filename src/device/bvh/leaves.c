#include "device/bvh/leaves.h"

#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "device/placement.h"

enum { LEAVES_PER_TASK = 1 << 11 };

static bool is_member(const Placing *placing, size_t instance) {
    return placing->bvh->members.items[instance].is_restless == placing->is_restless;
}

size_t count_leaves(const Placing *placing) {
    if (placing->mesh) return placing->mesh->triangle_count;
    size_t count = 0;
    for (size_t i = 0; i < placing->scene->instance_count; i++)
        if (is_member(placing, i)) count += leaves_of(&placing->bvh->members.items[i]);
    return count;
}

void name_leaves(const Placing *placing, Leaf *leaves) {
    for (uint32_t i = 0; placing->mesh && i < placing->mesh->triangle_count; i++)
        *leaves++ = (Leaf){.index = i, .instance = NONE};
    for (uint32_t i = 0; !placing->mesh && i < placing->scene->instance_count; i++) {
        size_t count = is_member(placing, i) ? leaves_of(&placing->bvh->members.items[i]) : 0;
        for (uint32_t k = 0; k < count; k++) *leaves++ = (Leaf){.index = k, .instance = i};
    }
}

/* The flags, and in an instance leaf where its tree starts. */
static void label(const Placing *placing, Leaf *leaf) {
    const Member *member = &placing->bvh->members.items[leaf->instance];
    leaf->flags = member->leaf_flags;
    if (member->leaf_count != NONE) return;
    leaf->flags |= LEAF_IS_INSTANCE;
    leaf->index = placing->bvh->trees[placing->scene->instances[leaf->instance].mesh].start;
}

static void store_box(Box box, Leaf *leaf) {
    double margin = 1e-6 * box_reach(box); /* for the rounding of rays that enter it */
    vector_store(leaf->a, vector_sub(box.min, (Vector){margin, margin, margin}));
    vector_store(leaf->b, vector_add(box.max, (Vector){margin, margin, margin}));
    memcpy(leaf->c, leaf->a, sizeof leaf->c);
}

/* Matrices move linearly, so each point does, and the boxes at both ends hold it all. */
static void place_instance(const Placing *placing, const KernelInstance *instance, Leaf *leaf) {
    const PlacedTree *shown = &placing->bvh->trees[instance->mesh];
    int levels = placing->scene->instance_count < 20000 ? 3 : placing->scene->instance_count < 500000;
    Box box = box_empty();
    tree_enclose(&shown->tree, instance->to_world, levels, &box);
    if (instance->motion != NONE) tree_enclose(&shown->tree, &placing->scene->motions[instance->motion], levels, &box);
    store_box(box, leaf);
}

static void place_triangle(const KernelMesh *mesh, const KernelInstance *instance, Leaf *leaf) {
    Vertex corners[3];
    for (int i = 0; i < 3; i++) corners[i] = mesh->vertices[mesh->triangles[leaf->index].corners[i]];
    if (instance) bake_vertices(&(KernelMesh){.vertices = corners, .vertex_count = 3}, instance, corners);
    memcpy(leaf->a, corners[0].position, sizeof leaf->a);
    memcpy(leaf->b, corners[1].position, sizeof leaf->b);
    memcpy(leaf->c, corners[2].position, sizeof leaf->c);
}

static void enclose_drift(const KernelMesh *mesh, Leaf *leaf) {
    Box box = box_empty();
    for (int i = 0; i < 3; i++) {
        uint32_t corner = mesh->triangles[leaf->index].corners[i];
        Vector start = vector_of_floats(mesh->vertices[corner].position);
        box = box_with(box_with(box, start), drifted(mesh->vertices[corner], mesh->drifts[corner]));
    }
    store_box(box, leaf);
    leaf->flags |= LEAF_DRIFTS;
}

static void place_leaf(const Placing *placing, Leaf *leaf) {
    if (placing->mesh) {
        leaf->flags = INSTANCE_MASK;
        if (placing->mesh->drifts)
            enclose_drift(placing->mesh, leaf);
        else
            place_triangle(placing->mesh, NULL, leaf);
        return;
    }
    const KernelInstance *instance = &placing->scene->instances[leaf->instance];
    label(placing, leaf);
    if (leaf->flags & LEAF_IS_INSTANCE)
        place_instance(placing, instance, leaf);
    else
        place_triangle(&placing->scene->meshes[instance->mesh], instance, leaf);
}

/* One whose instance is gone shrinks to a point, which no ray meets. */
static void rename_leaf(const Placing *placing, const uint32_t *successors, Leaf *leaf) {
    if (leaf->instance != NONE) leaf->instance = successors[leaf->instance];
    if (leaf->instance != NONE) {
        label(placing, leaf);
        return;
    }
    leaf->flags = 0;
    memcpy(leaf->b, leaf->a, sizeof leaf->a);
    memcpy(leaf->c, leaf->a, sizeof leaf->a);
}

typedef struct Sweep {
    const Placing *placing;
    const uint32_t *successors; /* NULL to place them */
    Leaf *leaves;
    size_t count;
    atomic_bool has_invalid;
} Sweep;

static void sweep_some(void *context, size_t task, int worker) {
    (void)worker;
    Sweep *sweep = context;
    for (size_t i = task * LEAVES_PER_TASK; i < (task + 1) * LEAVES_PER_TASK && i < sweep->count; i++) {
        if (sweep->successors) {
            rename_leaf(sweep->placing, sweep->successors, &sweep->leaves[i]);
            continue;
        }
        place_leaf(sweep->placing, &sweep->leaves[i]);
        if (!leaf_is_valid(&sweep->leaves[i])) sweep->has_invalid = true;
    }
}

static bool run_sweep(const Host *host, Sweep *sweep) {
    parallel_for(host->threads, (sweep->count + LEAVES_PER_TASK - 1) / LEAVES_PER_TASK, sweep_some, sweep);
    return !sweep->has_invalid;
}

bool place_leaves(const Host *host, const Placing *placing, Leaf *leaves, size_t count) {
    return run_sweep(host, &(Sweep){placing, NULL, leaves, count, false});
}

void rename_leaves(const Host *host, const Placing *placing, const uint32_t *successors, Tree *tree) {
    run_sweep(host, &(Sweep){placing, successors, tree->leaves, tree->leaf_count, false});
}
