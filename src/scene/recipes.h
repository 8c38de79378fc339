/* The meshes that materials ask for: displaced, with tangents, or grown into the solids that they touch. */
#pragma once
#include "scene/prepare.h"

typedef struct Recipes {
    struct Recipe *items; /* free it with memory_free, also after a failure */
    size_t count;
} Recipes;

/* Points each object that needs such a mesh at the place that it will have among `prepared->derived`. */
photic_status recipes_plan(const Scene *scene, Prepared *prepared, Recipes *recipes, photic_error *error);
Key key_with_recipes(Key key, const Recipes *recipes);
/* Makes those meshes, or takes them from `previous`, which may be NULL. */
photic_status recipes_follow(const Scene *scene, const Recipes *recipes, Prepared *previous, Prepared *prepared,
                             photic_error *error);
