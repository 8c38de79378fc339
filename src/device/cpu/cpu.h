/* The CPU device: a wavefront on each core, with Embree or the stream tracer for the rays. */
#pragma once
#include "device/device.h"
#include "device/tree_sizes.h"

photic_status cpu_device_create(Host host, const photic_engine_options *options, Device **device, photic_error *error);

/* Of the tree that a film will build on its way to so many paths; zeros if it builds none. */
TreeBytes cpu_late_tree(const DeviceScene *scene, double paths);
