/* Moving a surface along its normals by height maps. */
#pragma once
#include "scene/derived_mesh.h"
#include "scene/height_map.h"

/* `maps` has an entry for each slot. A closed mesh stays closed: a point on a seam takes the mean of its heights, a
 * hard edge moves along its mitre, and the border of a slot without a map stays where it is. */
photic_status mesh_displace(Memory *memory, DerivedMesh *derived, const HeightMap *maps, uint32_t most_triangles,
                            photic_error *error);
