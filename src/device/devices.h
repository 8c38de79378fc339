/* The devices of an engine, and which of them a scene goes to. */
#pragma once
#include "device/device.h"

typedef struct Devices {
    Device *cpu;
} Devices;

/* Close them also after a failure. */
photic_status devices_open(Host host, const photic_engine_options *options, Devices *devices, photic_error *error);
void devices_close(Devices *devices);

Device *devices_preferred(const Devices *devices);
