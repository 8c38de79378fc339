/* A mesh that starts as a view of another, and gets its own copy of only those arrays that change. */
#pragma once
#include "scene/mesh.h"

typedef struct DerivedMesh {
    Mesh mesh;
    Mesh owned; /* only its arrays count: those that are not the original's */
} DerivedMesh;

/* Takes over each array of `changes` that is not NULL, and each count that is not 0. */
void derived_mesh_take(DerivedMesh *derived, const Mesh *changes);

static inline void derived_mesh_free(DerivedMesh *derived) {
    mesh_free(&derived->owned);
    derived->mesh = (Mesh){0};
}

/* Zeroed arrays for the counts in `mesh`, with the optional ones that `like` has. On failure none is left. */
photic_status mesh_allocate_like(Memory *memory, const Mesh *like, Mesh *mesh, photic_error *error);
