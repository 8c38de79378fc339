/* A flat scene as wide trees, end to end in the host's memory. */
#pragma once
#include <embree4/rtcore.h>

#include "device/bvh/layout.h"
#include "scene/flat/flat_scene.h"

#define LEAST_STREAM_LANES 8 /* narrower vectors gain nothing over Embree */

/* Zeros are none. Free bvh.quads with memory_free. */
typedef struct StreamScene {
    KernelBvh bvh;
    uint32_t features; /* TRACES_ */
} StreamScene;

/* The stream's tree takes three times as long to build as Embree's, and twice the memory. So a large scene starts on
 * Embree. This is how many paths a film traces before it changes over: 0 for none, and UINT64_MAX if it never does. */
uint64_t paths_before_stream(const FlatScene *flat);

/* PHOTIC_UNAVAILABLE if the scene is too large or deep for it. */
photic_status stream_scene_build(RTCDevice embree, const FlatScene *flat, bool spatial_splits, StreamScene *scene,
                                 photic_error *error);
