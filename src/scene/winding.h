/* Making neighbouring triangles agree on which side is the front. */
#pragma once
#include "scene/mesh.h"

/* What the winding of a material slot decides. Each includes those before it. */
typedef enum { WINDING_FREE, WINDING_SHOWN, WINDING_EMITS, WINDING_SOLID } WindingRole;

/* A connected surface whose triangles disagree follows the greater part of its area, or faces outwards if it is closed
 * and emits or transmits. `roles` has one for each slot. With `is_outermost`, solids that are wholly inside out are
 * turned too; elsewhere they are cavities. Adds the number of triangles turned to `turned`. */
photic_status mesh_mend_winding(Memory *memory, Mesh *mesh, const uint8_t *roles, bool is_outermost, size_t *turned,
                                photic_error *error);
