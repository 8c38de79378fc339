/* The quadtree by which an environment image is sampled. */
#pragma once
#include "scene/flat/parts.h"

/* Sets the cells, levels and irradiance of the kernel's environment, whose colour must be set. */
photic_status flatten_environment_cells(Flattener *flattener, const KeyedImage *panorama, Vector tint);
