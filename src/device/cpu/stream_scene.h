/* A flat scene as wide trees, end to end in the host's memory. */
#pragma once
#include <embree4/rtcore.h>

#include "device/cuda/bvh/layout.h"
#include "scene/flat/flat_scene.h"

#define LEAST_STREAM_LANES 8 /* narrower vectors gain nothing over Embree */

/* Zeros are none. Free bvh.quads with memory_free. */
typedef struct StreamScene {
    KernelBvh bvh;
    uint32_t features; /* TRACES_ */
} StreamScene;

/* Whether the faster rays are worth a build that takes three times as long as Embree's, and twice the memory. */
bool suits_stream(const FlatScene *flat);

/* PHOTIC_UNAVAILABLE if the scene is too large or deep for it. */
photic_status stream_scene_build(RTCDevice embree, const FlatScene *flat, bool spatial_splits, StreamScene *scene,
                                 photic_error *error);
