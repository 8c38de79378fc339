/* Boxes of fog and density grids, in a tree. */
#include "scene/flat/fog_bricks.h"
#include "scene/flat/light_tree.h"

static bool is_visible(const SceneVolume *volume) {
    bool is_empty_grid = volume->grid.cells && volume->grid.cell_count <= BRICK_CELLS;
    return (float)volume->options.extinction > 1e-30f && !is_empty_grid;
}

bool has_visible_volume(const Scene *scene) {
    for (size_t i = 0; i < scene->volumes.count; i++)
        if (is_visible(&scene->volumes.items[i])) return true;
    return false;
}

static Transform to_kernel_space(const Flattener *flattener, const SceneVolume *volume) {
    Transform placed = volume->to_world;
    for (int row = 0; row < 3; row++) placed.rows[row][3] -= vector_axis(flattener->flat->origin, row);
    return placed;
}

static photic_status flatten_volume(Flattener *flattener, const SceneVolume *volume, FogVolume *flat) {
    const photic_volume_options *options = &volume->options;
    Transform placed = to_kernel_space(flattener, volume), to_cube = transform_identity();
    transform_invert(&placed, &to_cube);
    for (int row = 0; row < 3; row++) {
        Vector axis = vector_of(to_cube.rows[row]);
        double offset = to_cube.rows[row][3];
        /* Floats are finest at 0, so a vast box puts the face there that is nearer to the scene. */
        bool flips = !volume->grid.cells && offset > 0.5;
        flat->to_cube[row] = flips ? quad_of(vector_scale(axis, -1), 1 - offset) : quad_of(axis, offset);
    }
    flat->albedo = quad_of(vector_of(options->albedo), options->anisotropy);
    if (!volume->grid.cells) {
        flat->extent.w = (float)options->extinction;
        return PHOTIC_OK;
    }
    flattener->flat->kernel.fog.has_grids = true;
    Key key = key_with(KEY_OF_GRID, (uint64_t)(volume - flattener->scene->volumes.items));
    return flatten_grid(flattener, key, &volume->grid, options->extinction, flat);
}

static photic_status flatten_in_tree(Flattener *flattener, LightBounds *bounds, uint32_t count) {
    KernelFog *fog = &flattener->flat->kernel.fog;
    LightNode *nodes = flat_array(flattener, fog->nodes, 2 * count - 1);
    FogVolume *volumes = flat_array(flattener, fog->volumes, count);
    if (!nodes || !volumes) return PHOTIC_OUT_OF_MEMORY;
    build_light_tree(bounds, count, nodes);
    fog->node_count = 2 * count - 1;
    for (uint32_t i = 0; i < count; i++)
        TRY(flatten_volume(flattener, &flattener->scene->volumes.items[bounds[i].emitter.owner], &volumes[i]));
    return PHOTIC_OK;
}

photic_status flatten_volumes(Flattener *flattener) {
    const Scene *scene = flattener->scene;
    if (!scene->volumes.count) return PHOTIC_OK;
    LightBounds *bounds = allocate(scene->host.memory, LightBounds, scene->volumes.count);
    if (!bounds) return PHOTIC_OUT_OF_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->volumes.count; i++) {
        if (!is_visible(&scene->volumes.items[i])) continue;
        Transform placed = to_kernel_space(flattener, &scene->volumes.items[i]);
        bounds[count++] = (LightBounds){
            .box = transform_box(&placed, (Box){.max = {1, 1, 1}}), .power = 1, .spread = M_PI, .emitter.owner = i};
    }
    photic_status status = count ? flatten_in_tree(flattener, bounds, count) : PHOTIC_OK;
    memory_free(bounds);
    return status;
}
