/* Single rays against a scene that has no BVH yet. Each may cost a pass over the triangles. */
#pragma once
#include "scene/scene.h"

/* The least t at which a camera ray origin + t × direction meets an object, or INFINITY. A name, unless it is NULL,
 * leaves out all objects of other names. */
double pick_distance(const Scene *scene, const char *name, Vector origin, Vector direction);

/* A point near the middle of the objects of that name, on the side that faces `eye`. False if there are none. */
bool pick_facing_point(const Scene *scene, const char *name, Vector eye, Vector *point);
