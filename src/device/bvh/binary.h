/* A binary tree from Embree, in which each node knows the cheapest way to become wide ones. */
#pragma once
#include <embree4/rtcore.h>

#include "base/host.h"
#include "device/bvh/bounds.h"

typedef struct TreeBuilder {
    Host host;
    RTCDevice embree;
    bool spatial_splits;
    double done, share; /* of the whole job: before this tree, and of it */
} TreeBuilder;

/* A node's address, or twice a leaf's index and one. */
typedef uintptr_t Subtree;

typedef struct Branch {
    Subtree subtree;
    Bounds bounds;
} Branch;

typedef struct BinaryTree {
    RTCBVH memory;
    Branch root;
    uint32_t leaf_count, wide_node_count; /* spatial splits repeat some leaves, and the invalid ones are left out */
} BinaryTree;

/* Free it also after a failure. */
photic_status binary_build(const TreeBuilder *builder, const Leaf *leaves, size_t count, BinaryTree *tree,
                           photic_error *error);
void binary_free(BinaryTree *tree);
size_t binary_node_size(void);

/* What fills the slots of the wide node made from `branch`. Returns how many. */
int gather_slots(Branch branch, Branch slots[WIDTH]);
/* The leaves that a slot holds, each as a branch. Returns how many, or 0 if it holds a node. */
int gather_leaves(Branch slot, Branch leaves[SLOT_LEAVES]);

static inline size_t leaf_index(Branch leaf) { return leaf.subtree >> 1; }
