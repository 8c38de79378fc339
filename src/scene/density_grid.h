/* A sparse grid of densities, in bricks of 8×8×8 cells. */
#pragma once
#include "base/memory.h"
#include "base/status.h"

enum { BRICK_SIDE = 8, BRICK_CELLS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE };

/* Zeros are no grid. */
typedef struct DensityGrid {
    uint32_t resolution[3]; /* in cells */
    uint32_t *bricks;       /* for each brick, X fastest: where its cells start. The first BRICK_CELLS cells are zero */
    float *cells;
} DensityGrid;

static inline void density_grid_free(DensityGrid *grid) {
    memory_free(grid->bricks);
    memory_free(grid->cells);
    *grid = (DensityGrid){0};
}
