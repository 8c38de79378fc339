/* Choosing the mesh that is traced for each object: the user's own, or one made from it. */
#pragma once
#include "scene/scene.h"

/* What is traced in place of an object. Its material slots are the object's, and then those of coloured caps. */
typedef struct Prepared {
    ARRAY(Mesh) derived;
    ARRAY(Mesh) owned; /* the first derived meshes borrow from the scene's; these hold the arrays that are their own */
    /* For each object: an index into the scene's meshes and then on into `derived`, or NONE to leave it out. */
    uint32_t *object_meshes;
    size_t *first_copies; /* NULL, unless object_meshes has an entry for each copy: then where each object's start */
} Prepared;

/* Free `prepared` also after a failure. */
photic_status prepare_meshes(const Scene *scene, Prepared *prepared, photic_error *error);
void prepared_free(Prepared *prepared);

static inline uint32_t *prepared_index(const Prepared *prepared, size_t object, uint32_t copy) {
    return &prepared->object_meshes[prepared->first_copies ? prepared->first_copies[object] + copy : object];
}

static inline const Mesh *prepared_mesh(const Scene *scene, const Prepared *prepared, uint32_t index) {
    return index < scene->meshes.count ? &scene->meshes.items[index].mesh
                                       : &prepared->derived.items[index - scene->meshes.count];
}
