#include "device/bvh/scene_bvh.h"

#include "base/watch.h"
#include "device/bvh/leaves.h"

#define MOST_LEAVES (1u << 28) /* of one tree; its quads then fit in 32 bits, with spatial splits too */
#define too_large(error) \
    fail(error, PHOTIC_UNAVAILABLE, "the scene has too many triangles for the GPU or the stream tracer")

typedef struct Build {
    TreeBuilder builder;
    const FlatScene *flat;
    SceneBvh *previous, *bvh;
    const uint32_t *successors;
    double all_leaves; /* for progress */
    photic_error *error;
} Build;

static void take_over(PlacedTree *earlier, PlacedTree *placed) {
    *placed = *earlier;
    placed->is_changed = false;
    *earlier = (PlacedTree){.fitted_to = SIZE_MAX};
}

/* Leaves are placed anew from their names, so any tree with the same ones gives right answers. */
static bool refit(const Host *host, const Placing *placing, Tree *tree) {
    return tree->nodes && place_leaves(host, placing, tree->leaves, tree->leaf_count) && tree_refit(host, tree);
}

/* `placed` is empty, or holds an earlier tree whose leaves have the same names if it has as many. */
static photic_status make_tree(Build *build, const Placing *placing, PlacedTree *placed) {
    TreeBuilder *builder = &build->builder;
    size_t count = count_leaves(placing);
    if (count > MOST_LEAVES) return too_large(build->error);
    builder->done += builder->share;
    builder->share = (double)count / build->all_leaves;
    TRY(watch_check(builder->host.watch, builder->done, build->error));
    placed->is_changed = true;
    if (placed->fitted_to == count && refit(&builder->host, placing, &placed->tree)) return PHOTIC_OK;

    tree_free(&placed->tree);
    Leaf *leaves = allocate(builder->host.memory, Leaf, count);
    if (!leaves) return out_of_memory(build->error);
    name_leaves(placing, leaves);
    /* Without its invalid leaves it cannot be refitted, since they may come back. */
    placed->fitted_to = place_leaves(&builder->host, placing, leaves, count) ? count : SIZE_MAX;
    photic_status status = tree_build(builder, leaves, count, &placed->tree, build->error);
    memory_free(leaves);
    build->bvh->trees_built++;
    return status;
}

static photic_status append(Build *build, PlacedTree *placed) {
    placed->is_changed |= placed->start != build->bvh->quad_count;
    placed->start = (uint32_t)build->bvh->quad_count;
    build->bvh->quad_count += tree_quads(&placed->tree);
    return build->bvh->quad_count < NONE - JOINT_QUADS ? PHOTIC_OK : too_large(build->error);
}

static photic_status make_mesh_trees(Build *build) {
    const KernelScene *scene = &build->flat->kernel;
    SceneBvh *bvh = build->bvh, *previous = build->previous;
    for (size_t i = 0; i < scene->instance_count; i++) {
        uint32_t mesh = scene->instances[i].mesh;
        const MeshMark *mark = &build->flat->mesh_marks[mesh];
        PlacedTree *placed = &bvh->trees[mesh];
        if (bvh->members.items[i].leaf_count != NONE || placed->tree.nodes) continue;
        size_t earlier = mesh;
        if (previous &&
            ((mesh + WORLD_TREES < previous->tree_count && previous->trees[mesh].version == mark->version) ||
             key_table_get(&previous->members.meshes, mark->identity, &earlier)))
            take_over(&previous->trees[earlier], placed);
        if (placed->version != mark->version)
            TRY(make_tree(build, &(Placing){scene, bvh, &scene->meshes[mesh], false}, placed));
        placed->version = mark->version;
    }
    for (size_t mesh = 0; mesh < scene->mesh_count; mesh++)
        if (bvh->trees[mesh].tree.nodes) TRY(append(build, &bvh->trees[mesh]));
    return PHOTIC_OK;
}

/* Stands for the names of a world tree's leaves; with a scene, for all that they hold. */
static Key members_key(const SceneBvh *bvh, const KernelScene *scene, bool is_restless) {
    Key key = 0;
    for (size_t i = 0; i < bvh->members.count; i++) {
        const Member *member = &bvh->members.items[i];
        if (member->is_restless != is_restless) continue;
        key = key_with(key, i << 32 | member->leaf_count);
        if (!scene) continue;
        uint64_t start = member->leaf_count == NONE ? bvh->trees[scene->instances[i].mesh].start : 0;
        key = key_with(key, member->key ^ (start << 16 | member->leaf_flags));
    }
    return key;
}

static photic_status make_world_tree(Build *build, bool is_restless) {
    const KernelScene *scene = &build->flat->kernel;
    const int which = is_restless ? TREE_RESTLESS : TREE_STILL;
    const Placing placing = {scene, build->bvh, NULL, is_restless};
    PlacedTree *placed = world_tree(build->bvh, which);
    bool goes_on = build->previous &&
                   (is_restless ? members_key(build->previous, NULL, true) == members_key(build->bvh, NULL, true)
                                : build->successors != NULL);
    if (goes_on) take_over(world_tree(build->previous, which), placed);
    Key version = members_key(build->bvh, scene, is_restless);
    if (!goes_on || (is_restless && version != placed->version)) {
        if (!is_restless || count_leaves(&placing)) TRY(make_tree(build, &placing, placed));
    } else if (version != placed->version) {
        rename_leaves(&build->builder.host, &placing, build->successors, &placed->tree);
        placed->is_changed = true;
    }
    placed->version = version;
    return append(build, placed);
}

/* The joint's place is always set aside, so that the still tree need not move when it is first needed. */
static photic_status make_world(Build *build) {
    SceneBvh *bvh = build->bvh;
    PlacedTree *joint = world_tree(bvh, TREE_JOINT);
    const PlacedTree *still = world_tree(bvh, TREE_STILL), *restless = world_tree(bvh, TREE_RESTLESS);
    *joint = (PlacedTree){.start = (uint32_t)bvh->quad_count, .is_changed = true};
    bvh->quad_count += JOINT_QUADS;
    TRY(make_world_tree(build, false));
    TRY(make_world_tree(build, true));
    const PlacedTree *root = !restless->tree.leaf_count ? still : !still->tree.leaf_count ? restless : joint;
    if (root == joint && !tree_join(build->builder.host.memory, &still->tree, &restless->tree, &joint->tree))
        return out_of_memory(build->error);
    bvh->root = root->start;

    uint32_t depth = root->tree.depth;
    for (const PlacedTree *mesh = bvh->trees; mesh < joint; mesh++)
        if (mesh->tree.nodes) depth = (uint32_t)greater(depth, root->tree.depth + mesh->tree.depth + INSTANCE_ENTRIES);
    if (depth <= STACK_DEPTH) return PHOTIC_OK;
    return fail(build->error, PHOTIC_UNAVAILABLE,
                "the scene's BVH is %u levels deep, and the GPU and the stream tracer follow only %d", depth,
                STACK_DEPTH);
}

static photic_status build_trees(Build *build) {
    const KernelScene *scene = &build->flat->kernel;
    SceneBvh *bvh = build->bvh;
    bvh->features = scene->fog.node_count || scene->has_drifts ? TRACES_ALL : TRACES_TRIANGLES;
    for (size_t i = 0; i < scene->instance_count; i++) {
        if (bvh->members.items[i].leaf_count == NONE) bvh->features |= TRACES_INSTANCES;
        if (scene->instances[i].flags & INSTANCE_HAS_HOLES) bvh->features |= TRACES_HOLES;
    }
    build->all_leaves = 1.0 + scene->instance_count;
    for (size_t i = 0; i < scene->mesh_count; i++) build->all_leaves += scene->meshes[i].triangle_count;
    TRY(make_mesh_trees(build));
    return make_world(build);
}

photic_status scene_bvh_build(const TreeBuilder *builder, const FlatScene *flat, SceneBvh *previous, SceneBvh *bvh,
                              photic_error *error) {
    size_t tree_count = flat->kernel.mesh_count + (size_t)WORLD_TREES;
    *bvh = (SceneBvh){.trees = allocate(flat->host.memory, PlacedTree, tree_count)};
    if (!bvh->trees) return out_of_memory(error);
    bvh->tree_count = tree_count;
    uint32_t *successors = NULL;
    bool is_assigned =
        members_assign(flat, previous ? &previous->members : NULL,
                       previous ? world_tree(previous, TREE_STILL)->tree.leaf_count : 0, &bvh->members, &successors);
    photic_status status =
        is_assigned ? build_trees(&(Build){*builder, flat, previous, bvh, successors, 0, error}) : out_of_memory(error);
    memory_free(successors);
    return status;
}

void scene_bvh_free(SceneBvh *bvh) {
    for (size_t i = 0; i < bvh->tree_count; i++) tree_free(&bvh->trees[i].tree);
    memory_free(bvh->trees);
    members_free(&bvh->members);
    *bvh = (SceneBvh){0};
}

BvhFigures scene_bvh_figures(const SceneBvh *bvh) {
    BvhFigures figures = {bvh->trees_built, 0, bvh->quad_count * sizeof(Quad)};
    for (size_t i = 0; i < bvh->tree_count; i++) figures.nodes += bvh->trees[i].tree.node_count;
    return figures;
}
