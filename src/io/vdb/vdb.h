/* Density grids from OpenVDB files. */
#pragma once
#include <stdio.h>

#include "base/transform.h"
#include "scene/density_grid.h"

typedef struct VdbGrid {
    DensityGrid grid;   /* with at least one empty cell on every side */
    Box active;         /* what the file's active voxels fill, counted in cells of `grid` */
    Transform to_world; /* from those cell coordinates */
} VdbGrid;

/* `name` may be NULL, for the grid called density or the only one. */
photic_status vdb_load(Memory *memory, const char *path, const char *name, VdbGrid *result, photic_error *error);

/* From the records that the reader writes. Free the grid also after a failure. */
photic_status vdb_receive(Memory *memory, FILE *stream, VdbGrid *result, photic_error *error);
