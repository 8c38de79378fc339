/* A flat scene as wide trees, end to end in the host's memory. */
#pragma once
#include "device/bvh/scene_bvh.h"

#define LEAST_STREAM_LANES 8 /* narrower vectors gain nothing over Embree */

/* What the kernels need of them. */
typedef struct StreamScene {
    KernelBvh bvh;
    uint32_t features; /* TRACES_ */
} StreamScene;

/* Zeros are none. */
typedef struct StreamTrees {
    SceneBvh bvh;
    Quad *quads; /* lent to it */
} StreamTrees;

/* The stream's tree takes three times as long to build as Embree's, and twice the memory. So a large scene starts on
 * Embree, unless it is being edited. This is how many paths a film traces before it changes over: 0 for none, and
 * UINT64_MAX if it never does. */
uint64_t paths_before_stream(const FlatScene *flat, bool is_edited);

/* Takes what it can from `previous`, which may be NULL. PHOTIC_UNAVAILABLE if the scene is too large or deep. */
photic_status stream_trees_build(const TreeBuilder *builder, const FlatScene *flat, StreamTrees *previous,
                                 StreamTrees *trees, photic_error *error);
void stream_trees_free(StreamTrees *trees);

static inline StreamScene stream_scene_of(const StreamTrees *trees) {
    return (StreamScene){{trees->quads, trees->bvh.root}, trees->bvh.features};
}
