#include "scene/flat/fog_bricks.h"

enum { LAYER_POINTS = FOG_BRICK_ROW * FOG_BRICK_ROW, BRICK_POINTS = LAYER_POINTS * FOG_BRICK_ROW };

typedef struct Lattice {
    const DensityGrid *grid;
    double extinction;
    const uint32_t *across;
    size_t count;
    FogBrick *bricks;
} Lattice;

static void brick_place(const Lattice *lattice, size_t index, int64_t place[3]) {
    for (int axis = 0; axis < 3; index /= lattice->across[axis++])
        place[axis] = (int64_t)(index % lattice->across[axis]);
}

/* For each axis and each of a brick's points along it, its part of the two indices into a DensityGrid. */
typedef struct Sources {
    size_t brick[3][FOG_BRICK_ROW], cell[3][FOG_BRICK_ROW];
} Sources;

static void find_sources(const Lattice *lattice, size_t index, Sources *sources) {
    const uint32_t *resolution = lattice->grid->resolution;
    int64_t place[3];
    brick_place(lattice, index, place);
    size_t brick_stride = 1, cell_stride = 1;
    for (int axis = 0; axis < 3; brick_stride *= bricks_across(resolution[axis++]), cell_stride *= BRICK_SIDE)
        for (int i = 0; i < FOG_BRICK_ROW; i++) {
            size_t cell =
                (size_t)lesser(greater((double)(place[axis] * FOG_BRICK_SIDE + i - 1), 0), resolution[axis] - 1);
            sources->brick[axis][i] = cell / BRICK_SIDE * brick_stride;
            sources->cell[axis][i] = cell % BRICK_SIDE * cell_stride;
        }
}

static bool is_in_empty_space(const DensityGrid *grid, const Sources *sources) {
    for (int corner = 0; corner < 8; corner++) {
        size_t brick = 0;
        for (int axis = 0; axis < 3; axis++) brick += sources->brick[axis][(corner >> axis & 1) * FOG_BRICK_SIDE];
        if (grid->bricks[brick]) return false;
    }
    return true;
}

static void read_points(const Lattice *lattice, const Sources *from, float points[BRICK_POINTS]) {
    const DensityGrid *grid = lattice->grid;
    for (int z = 0; z < FOG_BRICK_ROW; z++)
        for (int y = 0; y < FOG_BRICK_ROW; y++) {
            const uint32_t *bricks = grid->bricks + from->brick[2][z] + from->brick[1][y];
            const float *cells = grid->cells + from->cell[2][z] + from->cell[1][y];
            for (int x = 0; x < FOG_BRICK_ROW; x++)
                *points++ =
                    (float)lesser(lattice->extinction * cells[bricks[from->brick[0][x]] + from->cell[0][x]], 1e20);
        }
}

static FogBrick bound_brick(const Lattice *lattice, size_t index) {
    Sources sources;
    find_sources(lattice, index, &sources);
    if (is_in_empty_space(lattice->grid, &sources)) return (FogBrick){.reach = INFINITY};
    float points[BRICK_POINTS];
    read_points(lattice, &sources, points);
    double least = points[0], most = least;
    for (int i = 1; i < BRICK_POINTS; i++) {
        least = lesser(least, points[i]);
        most = greater(most, points[i]);
    }
    return (FogBrick){.least = (float)least, .range = (float)(most - least), .reach = most > 0 ? -1 : INFINITY};
}

static void fill_brick(const Lattice *lattice, size_t index, uint32_t *words) {
    const FogBrick *brick = &lattice->bricks[index];
    Sources sources;
    float points[BRICK_POINTS];
    uint32_t steps[BRICK_POINTS];
    find_sources(lattice, index, &sources);
    read_points(lattice, &sources, points);
    double per_range = (double)FOG_STEPS / brick->range;
    for (int i = 0; i < BRICK_POINTS; i++)
        steps[i] = (uint32_t)lesser(((double)points[i] - brick->least) * per_range + 0.5, FOG_STEPS);
    words += brick->first_word;
    for (const uint32_t *layer = steps; layer < steps + BRICK_POINTS; layer += LAYER_POINTS)
        for (int i = 0; i < FOG_BRICK_LAYER; i++) *words++ = layer[i] | layer[i + FOG_BRICK_ROW] << 16;
}

/* Half of a chessboard distance transform: each brick learns from the 13 neighbours that the sweep has passed. */
static void sweep_reach(const Lattice *lattice, int sense) {
    const uint32_t *across = lattice->across;
    for (size_t i = 0; i < lattice->count; i++) {
        size_t index = sense > 0 ? i : lattice->count - 1 - i;
        FogBrick *brick = &lattice->bricks[index];
        int64_t place[3];
        brick_place(lattice, index, place);
        for (int near = 0; near < 13 && brick->reach > 0; near++) {
            int64_t x = place[0] + sense * (near % 3 - 1), y = place[1] + sense * (near / 3 % 3 - 1);
            int64_t z = place[2] + sense * (near / 9 - 1);
            if (x < 0 || y < 0 || z < 0 || x >= across[0] || y >= across[1] || z >= across[2]) continue;
            brick->reach = (float)lesser(brick->reach, lattice->bricks[(z * across[1] + y) * across[0] + x].reach + 1);
        }
    }
}

static void measure_empty_space(const Lattice *lattice) {
    sweep_reach(lattice, 1);
    sweep_reach(lattice, -1);
    for (size_t i = 0; i < lattice->count; i++)
        lattice->bricks[i].reach = (float)lesser(greater(lattice->bricks[i].reach, 0), 1e6);
}

photic_status flatten_grid(Flattener *flattener, Key key, const DensityGrid *grid, double extinction,
                           FogVolume *volume) {
    Lattice lattice = {.grid = grid, .extinction = extinction, .across = volume->bricks_across, .count = 1};
    for (int axis = 0; axis < 3; axis++)
        lattice.count *= volume->bricks_across[axis] = grid->resolution[axis] / FOG_BRICK_SIDE + 1;
    Vector extent =
        vector_scale((Vector){grid->resolution[0], grid->resolution[1], grid->resolution[2]}, 1.0 / FOG_BRICK_SIDE);
    volume->extent = quad_of(extent, 0);
    volume->overlap = (float)(1e-4 + 1e-6 * vector_length(extent));
    key = key_with_value(key, extinction);
    if (flat_recall_array(flattener, key, volume->bricks) && flat_recall_array(flattener, key + 1, volume->words))
        return PHOTIC_OK;
    lattice.bricks = flat_kept_array(flattener, key, volume->bricks, lattice.count);
    if (!lattice.bricks) return PHOTIC_OUT_OF_MEMORY;

    size_t word_count = 0;
    for (size_t i = 0; i < lattice.count; i++) {
        lattice.bricks[i] = bound_brick(&lattice, i);
        lattice.bricks[i].first_word = (uint32_t)word_count;
        if (lattice.bricks[i].range > 0) word_count += FOG_BRICK_WORDS;
        if (word_count > UINT32_MAX)
            return fail(flattener->error, PHOTIC_INVALID, "a density grid needs more than 16 GiB");
    }
    uint32_t *words = flat_kept_array(flattener, key + 1, volume->words, word_count ? word_count : FOG_BRICK_WORDS);
    if (!words) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < lattice.count; i++)
        if (lattice.bricks[i].range > 0) fill_brick(&lattice, i, words);
    measure_empty_space(&lattice);
    return PHOTIC_OK;
}
