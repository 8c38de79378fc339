/* How far the subject of a scene reaches. */
#pragma once
#include "scene/scene.h"

enum { EXTENT_DIRECTIONS = 6 };

/* For each direction, the largest dot product with a point of the subject: the objects and density grids or, where
 * there are none, the shadow catchers and fog boxes or, in an empty scene, the cube from -1 to 1. It is exact until
 * that has cost a few million vertices more than the meshes hold; further instances count as their boxes. */
void subject_reach(const Scene *scene, const Vector directions[EXTENT_DIRECTIONS], double reach[EXTENT_DIRECTIONS]);

Box subject_bounds(const Scene *scene);
