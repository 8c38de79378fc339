/* From triangles as mesh formats store them to a mesh of the scene. */
#pragma once
#include "io/model_reader.h"

/* Takes over a mesh that a reader has filled but not finished, also if it fails. Makes the normals that are missing,
 * smooth up to the model's crease angle, and joins equal vertices. Keeps neither tangents nor the second set of
 * coordinates. */
photic_status surface_add(const ModelLoad *load, Mesh *mesh, photic_mesh_id *id, photic_error *error);

/* From sRGB, with the alpha left out, since scanners leave it at anything. */
void surface_decode_colors(Mesh *mesh);
