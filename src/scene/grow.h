/* Making solids a hair larger. Where two faces coincide a ray meets only one of them, so solids that touch have to
 * overlap instead. */
#pragma once
#include "scene/derived_mesh.h"

/* Moves the closed surfaces of the slots that are `solid` out by `distance`, which may differ along the mesh's axes. A
 * slot that is closed by itself grows by itself, and the rest count as one surface. */
photic_status mesh_grow(Memory *memory, DerivedMesh *derived, const bool *solid, Vector distance, photic_error *error);
