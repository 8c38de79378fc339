/* A sparse grid of densities, in bricks of 8×8×8 cells. */
#pragma once
#include "base/memory.h"
#include "base/status.h"

enum { BRICK_SIDE = 8, BRICK_CELLS = BRICK_SIDE * BRICK_SIDE * BRICK_SIDE };

/* Zeros are no grid. Within a brick X runs fastest too, and several bricks may share their cells. */
typedef struct DensityGrid {
    uint32_t resolution[3]; /* in cells */
    uint32_t *bricks;       /* for each brick, X fastest: where its cells start. The first BRICK_CELLS cells are zero */
    float *cells;
    size_t cell_count; /* those in use */
} DensityGrid;

static inline void density_grid_free(DensityGrid *grid) {
    memory_free(grid->bricks);
    memory_free(grid->cells);
    *grid = (DensityGrid){0};
}

static inline uint32_t bricks_across(uint32_t cells) { return (cells + BRICK_SIDE - 1) / BRICK_SIDE; }

/* An empty grid with room for that many calls of density_grid_fill. Refuses a size past the limits. */
photic_status density_grid_create(Memory *memory, const int64_t resolution[3], size_t room, DensityGrid *grid,
                                  photic_error *error);

/* Gives the same cells to a cube of `side` bricks that starts at the brick `first`. What lies outside the grid is
 * passed over, and a density that is negative or not finite becomes 0. */
void density_grid_fill(DensityGrid *grid, const int64_t first[3], int64_t side, const float cells[BRICK_CELLS]);

/* X runs fastest and Z slowest. */
photic_status density_grid_from_array(Memory *memory, const float *densities, const uint32_t resolution[3],
                                      DensityGrid *grid, photic_error *error);
