/* An Embree device, which builds the binary trees for both tracers and for the GPU. */
#pragma once
#include <embree4/rtcore.h>

#include "base/host.h"

/* Embree's memory is counted in the host's. */
photic_status embree_open(const Host *host, RTCDevice *device, photic_error *error);
/* Takes the error that this thread's last calls have left. */
photic_status embree_status(RTCDevice device, photic_error *error);
