#include "scene/density_grid.h"

#include "base/transform.h"

enum { MOST_CELLS_ACROSS = 1 << 16, MOST_BRICKS = 1 << 26, MOST_FILLED_BRICKS = INT32_MAX / BRICK_CELLS - 1 };

static photic_status check_resolution(const int64_t resolution[3], size_t *brick_count, photic_error *error) {
    *brick_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        bool fits = resolution[axis] >= 1 && resolution[axis] <= MOST_CELLS_ACROSS;
        *brick_count *= fits ? bricks_across((uint32_t)resolution[axis]) : 0;
    }
    if (*brick_count && *brick_count <= MOST_BRICKS) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID,
                "a grid of %lld×%lld×%lld cells is outside the limits of 1 to %d a side and 2^35 in all",
                (long long)resolution[0], (long long)resolution[1], (long long)resolution[2], MOST_CELLS_ACROSS);
}

photic_status density_grid_create(Memory *memory, const int64_t resolution[3], size_t room, DensityGrid *grid,
                                  photic_error *error) {
    size_t brick_count = 0;
    TRY(check_resolution(resolution, &brick_count, error));
    if (room > MOST_FILLED_BRICKS) return fail(error, PHOTIC_INVALID, "the grid holds more than 2^31 densities");
    *grid = (DensityGrid){{(uint32_t)resolution[0], (uint32_t)resolution[1], (uint32_t)resolution[2]},
                          allocate(memory, uint32_t, brick_count),
                          allocate(memory, float, (room + 1) * BRICK_CELLS),
                          BRICK_CELLS};
    if (grid->bricks && grid->cells) return PHOTIC_OK;
    density_grid_free(grid);
    return out_of_memory(error);
}

static bool is_density(float value) { return value > 0 && value < INFINITY; }

static bool has_density(const float cells[BRICK_CELLS]) {
    for (int i = 0; i < BRICK_CELLS; i++)
        if (is_density(cells[i])) return true;
    return false;
}

void density_grid_fill(DensityGrid *grid, const int64_t first[3], int64_t side, const float cells[BRICK_CELLS]) {
    if (!has_density(cells)) return;
    float *stored = grid->cells + grid->cell_count;
    for (int i = 0; i < BRICK_CELLS; i++) stored[i] = is_density(cells[i]) ? cells[i] : 0;
    int64_t size[3], from[3], to[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = bricks_across(grid->resolution[axis]);
        from[axis] = first[axis] > 0 ? first[axis] : 0;
        to[axis] = first[axis] + side < size[axis] ? first[axis] + side : size[axis];
    }
    for (int64_t z = from[2]; z < to[2]; z++)
        for (int64_t y = from[1]; y < to[1]; y++)
            for (int64_t x = from[0]; x < to[0]; x++)
                grid->bricks[(z * size[1] + y) * size[0] + x] = (uint32_t)grid->cell_count;
    grid->cell_count += BRICK_CELLS;
}

/* Cells past the array's end repeat its last ones. */
static void cut_brick(const float *densities, const uint32_t resolution[3], size_t index, int64_t brick[3],
                      float cells[BRICK_CELLS]) {
    size_t offsets[3][BRICK_SIDE], stride = 1;
    for (int axis = 0; axis < 3; stride *= resolution[axis++]) {
        brick[axis] = (int64_t)(index % bricks_across(resolution[axis]));
        index /= bricks_across(resolution[axis]);
        for (int i = 0; i < BRICK_SIDE; i++)
            offsets[axis][i] = stride * (size_t)lesser((double)(brick[axis] * BRICK_SIDE + i), resolution[axis] - 1);
    }
    for (int z = 0; z < BRICK_SIDE; z++)
        for (int y = 0; y < BRICK_SIDE; y++)
            for (int x = 0; x < BRICK_SIDE; x++) *cells++ = densities[offsets[2][z] + offsets[1][y] + offsets[0][x]];
}

photic_status density_grid_from_array(Memory *memory, const float *densities, const uint32_t resolution[3],
                                      DensityGrid *grid, photic_error *error) {
    const int64_t size[3] = {resolution[0], resolution[1], resolution[2]};
    size_t brick_count = 0, filled = 0;
    TRY(check_resolution(size, &brick_count, error));
    int64_t brick[3];
    float cells[BRICK_CELLS];
    for (size_t i = 0; i < brick_count; i++) {
        cut_brick(densities, resolution, i, brick, cells);
        filled += has_density(cells);
    }
    TRY(density_grid_create(memory, size, filled, grid, error));
    for (size_t i = 0; i < brick_count; i++) {
        cut_brick(densities, resolution, i, brick, cells);
        density_grid_fill(grid, brick, 1, cells);
    }
    return PHOTIC_OK;
}
