/* Which solids a camera starts in. */
#pragma once
#include "scene/flat/flat_scene.h"

/* The materials of the closed dielectrics that hold all of the points, innermost first, then NONE. */
void find_enclosing_solids(const Scene *scene, const FlatScene *flat, const Vector *points, int point_count,
                           uint32_t solids[SOLID_DEPTH]);
