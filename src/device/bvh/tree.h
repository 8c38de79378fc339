/* One wide tree on the host. */
#pragma once
#include "base/transform.h"
#include "device/bvh/binary.h"

/* Zeros are no tree. */
typedef struct Tree {
    WideNode *nodes; /* in one block with the leaves; a parent comes before its children */
    Leaf *leaves;
    uint32_t node_count, leaf_count;
    uint32_t depth; /* levels below the root */
    Bounds bounds;
    bool is_lent;     /* that block is someone else's to free */
    float *looseness; /* of each node when it was built; NULL if the tree cannot be refitted */
} Tree;

photic_status tree_build(const TreeBuilder *builder, const Leaf *leaves, size_t count, Tree *tree, photic_error *error);
/* Moves it into a block that is not its own. */
void tree_lend(Tree *tree, Quad *quads);
void tree_free(Tree *tree);

/* Fits the boxes to leaves that have moved. False if the tree must be built again, as when it has grown slow. */
bool tree_refit(const Host *host, Tree *tree);

enum { JOINT_QUADS = 3 * NODE_QUADS };
/* Makes a root above two trees, which must follow it end to end. False when out of memory. */
bool tree_join(Memory *memory, const Tree *first, const Tree *second, Tree *joint);

/* Grows `box` to hold the tree under a transform. Looking more levels down makes it tighter. */
void tree_enclose(const Tree *tree, const Quad rows[3], int levels, Box *box);

static inline size_t tree_quads(const Tree *tree) {
    return (size_t)tree->node_count * NODE_QUADS + (size_t)tree->leaf_count * LEAF_QUADS;
}
