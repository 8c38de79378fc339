/* Boxes of fog and density grids as the kernels read them. */
#pragma once
#include "kernel/light_data.h"

/* Densities lie on a lattice: the centres of a grid's cells, and one more layer all round that repeats the outermost.
 * A brick holds the points on all its faces, so that interpolation never needs a second one. */
enum { FOG_BRICK_SIDE = 8, FOG_BRICK_ROW = FOG_BRICK_SIDE + 1 };

/* A word holds a point in its low half and the next along Y in its high half, as steps of the brick's range. So a
 * cell's eight corners take two loads. */
enum {
    FOG_STEPS = 0xffff,
    FOG_BRICK_LAYER = FOG_BRICK_ROW * FOG_BRICK_SIDE,
    FOG_BRICK_WORDS = FOG_BRICK_LAYER * FOG_BRICK_ROW
};

typedef struct QUAD_ALIGNED FogBrick {
    float least, range;  /* of the extinction in it */
    uint32_t first_word; /* a brick of no range has none */
    float reach;         /* how many bricks in every direction are as empty as this one */
} FogBrick;

typedef struct QUAD_ALIGNED FogVolume {
    Quad to_cube[3]; /* rows, onto the unit cube */
    Quad albedo;     /* w: the anisotropy */
    Quad extent;     /* of a grid, in bricks; w: a box's extinction, and 0 for a grid */
    uint32_t bricks_across[3];
    float overlap;          /* how far a step goes into the next brick, so that rounding cannot hold it back */
    const FogBrick *bricks; /* X runs fastest; null for a box */
    const uint32_t *words;
} FogVolume;

typedef struct KernelFog {
    const FogVolume *volumes;
    const LightNode *nodes; /* a tree of the volumes' bounding spheres, in which they take the place of emitters */
    uint32_t node_count;    /* 0 without fog */
    uint32_t has_grids;
} KernelFog;
