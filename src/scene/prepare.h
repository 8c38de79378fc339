/* Choosing the mesh that is traced for each object: the user's own, or one made from it. */
#pragma once
#include "base/key.h"
#include "scene/derived_mesh.h"
#include "scene/scene.h"

typedef struct Derived {
    DerivedMesh made;
    Key identity, version; /* the first outlasts moves of its vertices */
} Derived;

/* What is traced in place of an object. Its material slots are the object's, and then those of coloured caps. */
typedef struct Prepared {
    ARRAY(Derived) derived;
    Mesh floor; /* empty until a backdrop asks for it; its index follows theirs */
    /* For each object: an index into the scene's meshes and then on into `derived`, or NONE to leave it out. */
    uint32_t *object_meshes;
    size_t *first_copies; /* NULL, unless object_meshes has an entry for each copy: then where each object's start */
    Key cut_key;          /* of all that sections have cut; 0 without any */
} Prepared;

/* Takes what still holds from `previous`, which may be NULL. Free `prepared` also after a failure. */
photic_status prepare_meshes(const Scene *scene, Prepared *previous, Prepared *prepared, photic_error *error);
void prepared_free(Prepared *prepared);
void prepared_keys(const Scene *scene, const Prepared *prepared, uint32_t index, Key *identity, Key *version);

static inline uint32_t *prepared_index(const Prepared *prepared, size_t object, uint32_t copy) {
    return &prepared->object_meshes[prepared->first_copies ? prepared->first_copies[object] + copy : object];
}

static inline const Mesh *prepared_mesh(const Scene *scene, const Prepared *prepared, uint32_t index) {
    if (index < scene->meshes.count) return &scene->meshes.items[index].mesh;
    size_t derived = index - scene->meshes.count;
    return derived < prepared->derived.count ? &prepared->derived.items[derived].made.mesh : &prepared->floor;
}
