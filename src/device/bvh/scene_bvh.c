#include "device/bvh/scene_bvh.h"

#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "device/placement.h"

enum { LEAVES_PER_TASK = 1 << 11 };
#define MOST_LEAVES (1u << 28) /* of one tree; its quads then fit in 32 bits, with spatial splits too */

/* Leaves whose `index` and `instance` say what they are, and that need the rest. */
typedef struct Placing {
    const KernelScene *scene;
    const SceneBvh *bvh;
    const KernelMesh *mesh; /* NULL for the world's tree */
    Leaf *leaves;
    size_t count;
    atomic_bool has_moved, has_invalid;
} Placing;

/* Matrices move linearly, so each point does, and the boxes at both ends hold it all. */
static void place_instance(const Placing *placing, const KernelInstance *instance, Leaf *leaf) {
    const PlacedTree *shown = &placing->bvh->trees[instance->mesh];
    int levels = placing->scene->instance_count < 20000 ? 3 : placing->scene->instance_count < 500000;
    Box box = box_empty();
    tree_enclose(&shown->tree, instance->to_world, levels, &box);
    if (instance->motion != NONE) tree_enclose(&shown->tree, &placing->scene->motions[instance->motion], levels, &box);
    double margin = 1e-6 * box_reach(box); /* for the rounding of rays that enter it */
    vector_store(leaf->a, vector_sub(box.min, (Vector){margin, margin, margin}));
    vector_store(leaf->b, vector_add(box.max, (Vector){margin, margin, margin}));
    memcpy(leaf->c, leaf->a, sizeof leaf->c);
    leaf->index = shown->start;
    leaf->flags |= LEAF_IS_INSTANCE;
}

static void place_triangle(const KernelMesh *mesh, const KernelInstance *instance, Leaf *leaf) {
    Vertex corners[3];
    for (int i = 0; i < 3; i++) corners[i] = mesh->vertices[mesh->triangles[leaf->index].corners[i]];
    if (instance) bake_vertices(&(KernelMesh){.vertices = corners, .vertex_count = 3}, instance, corners);
    memcpy(leaf->a, corners[0].position, sizeof leaf->a);
    memcpy(leaf->b, corners[1].position, sizeof leaf->b);
    memcpy(leaf->c, corners[2].position, sizeof leaf->c);
}

static void place_some(void *context, size_t task, int worker) {
    (void)worker;
    Placing *placing = context;
    bool has_moved = false;
    for (size_t i = task * LEAVES_PER_TASK; i < (task + 1) * LEAVES_PER_TASK && i < placing->count; i++) {
        Leaf *leaf = &placing->leaves[i], before = *leaf;
        const KernelInstance *instance = placing->mesh ? NULL : &placing->scene->instances[leaf->instance];
        const KernelMesh *mesh = placing->mesh ? placing->mesh : &placing->scene->meshes[instance->mesh];
        leaf->flags = instance ? instance->flags & INSTANCE_MASK : INSTANCE_MASK;
        if (instance && instance->flags & INSTANCE_HAS_HOLES) leaf->flags |= LEAF_HAS_HOLES;
        if (instance && placing->bvh->leaf_counts[leaf->instance] == NONE)
            place_instance(placing, instance, leaf);
        else
            place_triangle(mesh, instance, leaf);
        for (int k = 0; k < 3; k++)
            has_moved |= before.a[k] != leaf->a[k] || before.b[k] != leaf->b[k] || before.c[k] != leaf->c[k];
        if (!leaf_is_valid(leaf)) placing->has_invalid = true;
    }
    if (has_moved) placing->has_moved = true;
}

static void place_leaves(const Host *host, Placing *placing) {
    parallel_for(host->threads, (placing->count + LEAVES_PER_TASK - 1) / LEAVES_PER_TASK, place_some, placing);
}

static void name_leaves(const Placing *placing) {
    Leaf *leaf = placing->leaves;
    for (uint32_t i = 0; placing->mesh && i < placing->count; i++) *leaf++ = (Leaf){.index = i, .instance = NONE};
    for (uint32_t i = 0; !placing->mesh && i < placing->scene->instance_count; i++) {
        uint32_t count = placing->bvh->leaf_counts[i];
        for (uint32_t k = 0; k < (count == NONE ? 1 : count); k++) *leaf++ = (Leaf){.index = k, .instance = i};
    }
}

/* Leaves are placed anew from their names, so any tree with the same ones gives right answers. */
static bool take_over(const Host *host, Placing placing, PlacedTree *earlier, Tree *tree) {
    if (!earlier || !earlier->tree.nodes || earlier->fitted_to != placing.count) return false;
    *tree = earlier->tree;
    earlier->tree = (Tree){0};
    placing.leaves = tree->leaves;
    placing.count = tree->leaf_count;
    place_leaves(host, &placing);
    if (!placing.has_invalid && (!placing.has_moved || tree_refit(host, tree))) return true;
    tree_free(tree);
    return false;
}

static photic_status make_tree(const TreeBuilder *builder, Placing placing, PlacedTree *earlier, SceneBvh *bvh,
                               PlacedTree *placed, photic_error *error) {
    if (placing.count > MOST_LEAVES)
        return fail(error, PHOTIC_UNAVAILABLE, "the scene has too many triangles for the GPU");
    placed->fitted_to = placing.count;
    if (!take_over(&builder->host, placing, earlier, &placed->tree)) {
        placing.leaves = allocate(builder->host.memory, Leaf, placing.count);
        if (!placing.leaves) return out_of_memory(error);
        name_leaves(&placing);
        place_leaves(&builder->host, &placing);
        photic_status status = tree_build(builder, placing.leaves, placing.count, &placed->tree, error);
        memory_free(placing.leaves);
        TRY(status);
        bvh->trees_built++;
        if (placing.has_invalid) placed->fitted_to = SIZE_MAX; /* it lacks leaves that may come back */
    }
    placed->start = (uint32_t)bvh->quad_count;
    bvh->quad_count += tree_quads(&placed->tree);
    return bvh->quad_count < NONE ? PHOTIC_OK
                                  : fail(error, PHOTIC_UNAVAILABLE, "the scene has too many triangles for the GPU");
}

static bool count_leaves(const FlatScene *flat, SceneBvh *bvh) {
    const KernelScene *scene = &flat->kernel;
    bool *is_baked = allocate(flat->host.memory, bool, scene->instance_count);
    bool is_chosen = is_baked && choose_baked_instances(flat, is_baked);
    for (size_t i = 0; is_chosen && i < scene->instance_count; i++) {
        bvh->leaf_counts[i] = is_baked[i] ? scene->meshes[scene->instances[i].mesh].triangle_count : NONE;
        if (!is_baked[i]) bvh->features |= TRACES_INSTANCES;
        if (scene->instances[i].flags & INSTANCE_HAS_HOLES) bvh->features |= TRACES_HOLES;
    }
    if (scene->fog.node_count) bvh->features |= TRACES_ALL;
    memory_free(is_baked);
    return is_chosen;
}

static bool has_same_leaves(const SceneBvh *a, const SceneBvh *b) {
    size_t size = memory_size(a->leaf_counts);
    return b && memory_size(b->leaf_counts) == size && !memcmp(a->leaf_counts, b->leaf_counts, size);
}

photic_status scene_bvh_build(const TreeBuilder *builder, const FlatScene *flat, SceneBvh *previous, SceneBvh *bvh,
                              photic_error *error) {
    const KernelScene *scene = &flat->kernel;
    *bvh = (SceneBvh){.trees = allocate(flat->host.memory, PlacedTree, scene->mesh_count + 1),
                      .leaf_counts = allocate(flat->host.memory, uint32_t, scene->instance_count)};
    if (!bvh->trees || !bvh->leaf_counts || !count_leaves(flat, bvh)) return out_of_memory(error);
    bvh->tree_count = scene->mesh_count + 1;

    size_t world_leaves = 0;
    uint32_t depth = 0;
    for (size_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        PlacedTree *placed = &bvh->trees[mesh];
        world_leaves += bvh->leaf_counts[i] == NONE ? 1 : bvh->leaf_counts[i];
        if (bvh->leaf_counts[i] != NONE || placed->tree.nodes) continue;
        Placing placing = {scene, bvh, &scene->meshes[mesh], .count = scene->meshes[mesh].triangle_count};
        TRY(make_tree(builder, placing, previous && mesh + 1 < previous->tree_count ? &previous->trees[mesh] : NULL,
                      bvh, placed, error));
        if (placed->tree.depth + INSTANCE_ENTRIES > depth) depth = placed->tree.depth + INSTANCE_ENTRIES;
    }
    TRY(make_tree(builder, (Placing){scene, bvh, .count = world_leaves},
                  has_same_leaves(bvh, previous) ? world_tree(previous) : NULL, bvh, world_tree(bvh), error));
    depth += world_tree(bvh)->tree.depth;
    if (depth <= STACK_DEPTH) return PHOTIC_OK;
    return fail(error, PHOTIC_UNAVAILABLE, "the scene's BVH is %u levels deep, and the GPU's rays follow only %d",
                depth, STACK_DEPTH);
}

void scene_bvh_free(SceneBvh *bvh) {
    for (size_t i = 0; i < bvh->tree_count; i++) tree_free(&bvh->trees[i].tree);
    memory_free(bvh->trees);
    memory_free(bvh->leaf_counts);
    *bvh = (SceneBvh){0};
}
