/* A flat scene in Embree. */
#pragma once
#include <embree4/rtcore.h>

#include "device/cpu/filters.h"
#include "scene/flat/flat_scene.h"

/* Embree's memory is counted in the host's. */
photic_status embree_open(const Host *host, RTCDevice *device, photic_error *error);
/* Takes the error that this thread's last calls have left. */
photic_status embree_status(RTCDevice device, photic_error *error);
photic_status embree_build(RTCDevice device, const FlatScene *flat, bool spatial_splits, EmbreeScene *scene,
                           photic_error *error);
