/* A flat scene as wide trees: one for each instanced mesh, and the world's, of baked triangles and of instances. */
#pragma once
#include "device/bvh/tree.h"
#include "scene/flat/flat_scene.h"

typedef struct PlacedTree {
    Tree tree;
    uint32_t start;   /* its first quad, with all of them end to end */
    size_t fitted_to; /* how many leaves it was given, valid or not */
} PlacedTree;

/* Zeros are empty. */
typedef struct SceneBvh {
    PlacedTree *trees; /* for each mesh, then the world's */
    size_t tree_count, quad_count;
    uint32_t *leaf_counts; /* what each instance has in the world's tree; NONE for an instance leaf */
    uint32_t features;     /* TRACES_ */
    uint32_t trees_built;  /* the others were taken over from the previous commit, and refitted where they had moved */
} SceneBvh;

/* Takes what it can from `previous`, which may be NULL. Free it also after a failure. */
photic_status scene_bvh_build(const TreeBuilder *builder, const FlatScene *flat, SceneBvh *previous, SceneBvh *bvh,
                              photic_error *error);
void scene_bvh_free(SceneBvh *bvh);

static inline PlacedTree *world_tree(const SceneBvh *bvh) { return &bvh->trees[bvh->tree_count - 1]; }
