#include "io/volume_file.h"

#include "base/options.h"
#include "io/vdb/vdb.h"

static photic_status check_options(const photic_volume_options *options, photic_error *error) {
    if (options->file && options->densities)
        return fail(error, PHOTIC_INVALID, "file cannot be combined with densities");
    if (options->grid && !options->file) return fail(error, PHOTIC_INVALID, "grid needs a file");
    for (int axis = 0; axis < 3; axis++) {
        if (is_given(options->min[axis]) != is_given(options->min[0]) ||
            is_given(options->max[axis]) != is_given(options->min[0]))
            return fail(error, PHOTIC_INVALID, "give both min and max, or neither");
        if (options->min[axis] >= options->max[axis])
            return fail(error, PHOTIC_INVALID, "max must exceed min, and on the %c axis it does not", "XYZ"[axis]);
    }
    return PHOTIC_OK;
}

/* Stretches `from` to fill `to`. */
static Transform fit_box(Box from, Box to) {
    Transform fit = {{{0}}};
    for (int axis = 0; axis < 3; axis++) {
        double scale = vector_axis(box_size(to), axis) / vector_axis(box_size(from), axis);
        fit.rows[axis][axis] = scale;
        fit.rows[axis][3] = vector_axis(to.min, axis) - scale * vector_axis(from.min, axis);
    }
    return fit;
}

/* Gives the grid, if there is one, and where the unit cube lies before the volume's placement. */
static photic_status load_grid(Memory *memory, const photic_volume_options *options, DensityGrid *grid,
                               Transform *to_box, photic_error *error) {
    const Box unit = {.max = {1, 1, 1}};
    bool has_box = is_given(options->min[0]);
    Box box = has_box ? (Box){vector_of(options->min), vector_of(options->max)} : (Box){{-1, -1, -1}, {1, 1, 1}};
    *to_box = fit_box(unit, box);
    if (options->densities)
        return density_grid_from_array(memory, options->densities, options->resolution, grid, error);
    if (!options->file) return PHOTIC_OK;
    VdbGrid loaded;
    TRY(vdb_load(memory, options->file, options->grid, &loaded, error));
    *grid = loaded.grid;
    Transform to_cells = fit_box(unit, (Box){.max = {grid->resolution[0], grid->resolution[1], grid->resolution[2]}});
    Transform from_cells = has_box ? fit_box(loaded.active, box) : loaded.to_world;
    *to_box = transform_multiply(&from_cells, &to_cells);
    return PHOTIC_OK;
}

static bool is_usable(const Transform *to_world) {
    Transform inverse;
    for (int column = 0; column < 4; column++)
        if (!(vector_length(transform_column(to_world, column)) <= 4 * PHOTIC_FAR)) return false;
    return transform_invert(to_world, &inverse);
}

photic_status volume_load(Scene *scene, const photic_volume_options *options, photic_error *error) {
    TRY(check_options(options, error));
    DensityGrid grid = {0};
    Transform to_box, placement = transform_from_placement(options->position, options->rotation, options->scale);
    TRY(load_grid(scene->host.memory, options, &grid, &to_box, error));
    Transform to_world = transform_multiply(&placement, &to_box);
    if (is_usable(&to_world)) return scene_add_volume(scene, options, &to_world, &grid, error);
    density_grid_free(&grid);
    return fail(error, PHOTIC_INVALID, "%s is flat, or reaches further out than %g",
                options->file ? options->file : "the volume", PHOTIC_FAR);
}
