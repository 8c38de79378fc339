/* Filling in a tree's leaves from the flat scene. */
#pragma once
#include "device/bvh/scene_bvh.h"

typedef struct Placing {
    const KernelScene *scene;
    const SceneBvh *bvh;
    const KernelMesh *mesh; /* NULL for a tree of the world */
    bool is_restless;       /* which of those */
} Placing;

size_t count_leaves(const Placing *placing);
/* Sets each one's `index` and `instance`, which say what it is. */
void name_leaves(const Placing *placing, Leaf *leaves);
/* Fills in the rest from those. Returns whether all are valid. */
bool place_leaves(const Host *host, const Placing *placing, Leaf *leaves, size_t count);
/* Brings the still tree's leaves from the previous commit's instances to this one's. */
void rename_leaves(const Host *host, const Placing *placing, const uint32_t *successors, Tree *tree);
