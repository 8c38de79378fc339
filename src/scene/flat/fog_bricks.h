/* From a density grid to the bricks that the kernels track through. */
#pragma once
#include "scene/flat/parts.h"

/* Fills in what `volume` has of a grid. */
photic_status flatten_grid(Flattener *flattener, Key key, const DensityGrid *grid, double extinction,
                           FogVolume *volume);
