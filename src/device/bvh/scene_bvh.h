/* A flat scene as wide trees: one for each instanced mesh, and the world's two, of baked triangles and of instances. */
#pragma once
#include "device/bvh/members.h"
#include "device/bvh/tree.h"
#include "device/device.h"

typedef struct PlacedTree {
    Tree tree;
    uint32_t start;   /* its first quad, with all of them end to end */
    size_t fitted_to; /* how many leaves it was given, valid or not */
    Key version;      /* of what they were placed from */
    bool is_changed;  /* its quads or its start, since the previous commit */
} PlacedTree;

/* These follow the trees of the meshes. The joint is a root above the other two. */
enum { TREE_JOINT, TREE_STILL, TREE_RESTLESS, WORLD_TREES };

/* Zeros are empty. */
typedef struct SceneBvh {
    PlacedTree *trees;
    size_t tree_count, quad_count;
    uint32_t root; /* no mesh's tree lies past it */
    Members members;
    uint32_t features;    /* TRACES_ */
    uint32_t trees_built; /* the others were taken over from the previous commit, and refitted where they had moved */
} SceneBvh;

/* Takes what it can from `previous`, which may be NULL. Free it also after a failure. */
photic_status scene_bvh_build(const TreeBuilder *builder, const FlatScene *flat, SceneBvh *previous, SceneBvh *bvh,
                              photic_error *error);
void scene_bvh_free(SceneBvh *bvh);
BvhFigures scene_bvh_figures(const SceneBvh *bvh);

static inline PlacedTree *world_tree(const SceneBvh *bvh, int which) {
    return &bvh->trees[bvh->tree_count - WORLD_TREES + which];
}
