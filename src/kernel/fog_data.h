/* Boxes of fog and density grids as the kernels read them. */
#pragma once
#include "kernel/light_data.h"

/* Densities lie on a lattice: the centres of a grid's cells, and one more layer all round that repeats the outermost.
 * A brick holds the points on all its faces, so that interpolation never needs a second one. */
enum {
    FOG_BRICK_SIDE = 8,
    FOG_BRICK_ROW = FOG_BRICK_SIDE + 1,
    FOG_BRICK_LAYER = FOG_BRICK_ROW * FOG_BRICK_ROW,
    FOG_BRICK_POINTS = FOG_BRICK_LAYER * FOG_BRICK_ROW
};

typedef struct QUAD_ALIGNED FogBrick {
    float least, range;   /* of the extinction in it */
    uint32_t first_point; /* a brick of no range has none */
    float reach;          /* how many bricks in every direction are as empty as this one */
} FogBrick;

typedef struct QUAD_ALIGNED FogVolume {
    Quad to_cube[3]; /* rows, onto the unit cube */
    Quad albedo;     /* w: the anisotropy */
    Quad extent;     /* of a grid, in bricks; w: a box's extinction, and 0 for a grid */
    uint32_t bricks_across[3];
    float overlap;          /* how far a step goes into the next brick, so that rounding cannot hold it back */
    const FogBrick *bricks; /* X runs fastest; null for a box */
    const float *points;    /* the extinction above the brick's least */
} FogVolume;

typedef struct KernelFog {
    const FogVolume *volumes;
    const LightNode *nodes; /* a tree of the volumes' bounding spheres, in which they take the place of emitters */
    uint32_t node_count;    /* 0 without fog */
    uint32_t has_grids;
} KernelFog;
