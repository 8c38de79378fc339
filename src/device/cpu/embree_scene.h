/* A flat scene in Embree. */
#pragma once
#include "device/bvh/embree.h"
#include "device/cpu/filters.h"
#include "scene/flat/flat_scene.h"

typedef struct EmbreeMesh {
    RTCScene scene; /* NULL unless it is instanced */
    Key identity, version;
    bool has_holes; /* in some instance */
    bool is_refittable;
} EmbreeMesh;

/* Zeros are none. */
typedef struct EmbreeTrees {
    EmbreeScene scene;
    EmbreeMesh *meshes;
    size_t mesh_count, scenes_built;
} EmbreeTrees;

/* Takes what it can from `previous`, which may be NULL. Free it also after a failure. */
photic_status embree_build(RTCDevice device, const FlatScene *flat, bool spatial_splits, EmbreeTrees *previous,
                           EmbreeTrees *trees, photic_error *error);
void embree_free(EmbreeTrees *trees);
/* Trees serve every flat scene of the same key, unless that is 0. */
Key embree_key(const FlatScene *flat);
