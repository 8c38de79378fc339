/* The CPU device: a wavefront on each core, with Embree for the rays. */
#pragma once
#include "device/device.h"

photic_status cpu_device_create(Host host, const photic_engine_options *options, Device **device, photic_error *error);
