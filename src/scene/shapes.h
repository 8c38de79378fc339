/* The built-in shapes. */
#pragma once
#include "scene/scene.h"

enum { SHAPE_TYPE_COUNT = PHOTIC_SHAPE_CYCLORAMA + 1 };

/* Adds a new mesh. `id` may be NULL. */
photic_status scene_add_shape(Scene *scene, photic_shape_type type, photic_mesh_id *id, photic_error *error);
/* The automatic floor: level, and a few thousand units wide. */
photic_status make_floor(Memory *memory, Mesh *mesh, photic_error *error);
