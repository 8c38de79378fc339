/* Smooth tangents for meshes that lack them. */
#pragma once
#include "scene/derived_mesh.h"

/* Follows MikkTSpace as glTF uses it: the tangent points along u, and the bitangent against v. A vertex is split where
 * the coordinates are mirrored. Tangents that were given stay. They are left zero where coordinates are collapsed or
 * absent, and at flat normals, where the triangle's own tangent is the right one. */
photic_status mesh_make_tangents(Memory *memory, DerivedMesh *derived, int uv_set, photic_error *error);
