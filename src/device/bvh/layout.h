/* A compressed 8-wide tree, after Ylitie, Karras and Laine 2017, "Efficient Incoherent Ray Traversal on GPUs Through
 * Compressed Wide BVHs". A tree is one run of quads: its nodes, root first, and then its leaves. Offsets count quads
 * from the node that holds them, so a tree can be copied anywhere. */
#pragma once
#include "kernel/geometry_data.h"

enum { WIDTH = 8, SLOT_LEAVES = 3, FIRST_NODE_BIT = WIDTH * SLOT_LEAVES };

/* A slot holds a node, or up to three leaves. Bit k of its number is set if it lies towards the high end of axis k. */
typedef struct QUAD_ALIGNED WideNode {
    float origin[3], step_z;
    uint32_t steps_xy;           /* the upper halves of two floats, x's on top */
    uint32_t present;            /* bit 8 k + slot for a slot's kth leaf, and bit 24 + slot for a node */
    uint32_t nodes, leaves;      /* offsets of the first of each; they are stored in the order of their bits */
    uint8_t planes[3][2][WIDTH]; /* axis, low or high, slot: in steps from the origin */
} WideNode;

enum { LEAF_IS_INSTANCE = 4, LEAF_HAS_HOLES = 8, LEAF_DRIFTS = 16 };

/* A triangle, or with its box in `a` and `b` an instance or a triangle that drifts. */
typedef struct QUAD_ALIGNED Leaf {
    float a[3];
    uint32_t index; /* of the triangle in its mesh, or the quad at which the instance's tree starts */
    float b[3];
    uint32_t instance; /* NONE in a mesh's own tree */
    float c[3];
    uint32_t flags; /* INSTANCE_MASK, and those above; a mesh's own tree knows of no holes */
} Leaf;

enum { NODE_QUADS = sizeof(WideNode) / sizeof(Quad), LEAF_QUADS = sizeof(Leaf) / sizeof(Quad) };

/* A ray stacks one entry for each level below a root and two for an instance. The builder refuses deeper scenes. */
enum { STACK_DEPTH = 48, INSTANCE_ENTRIES = 2 };

/* All of a scene's trees, end to end. */
typedef struct KernelBvh {
    const Quad *quads;
    uint32_t root; /* of the world's tree */
} KernelBvh;

/* What a traversal must be ready for. Each costs registers, so there are kernels without them. */
enum { TRACES_TRIANGLES = 0, TRACES_INSTANCES = 1, TRACES_HOLES = 2, TRACES_ALL = 3 /* and fog, and drifts */ };
