/* From triangles as mesh formats store them to a mesh of the scene. */
#pragma once
#include "io/model_reader.h"

/* Joins equal vertices, and makes the normals that are missing or zero, smooth up to the model's crease angle. Reads
 * neither tangents nor the second set of coordinates. `indices` must be there, and in range. */
photic_status surface_add(const ModelLoad *load, const photic_mesh_data *data, photic_mesh_id *id, photic_error *error);
