/* The devices of an engine, and which of them a scene goes to. */
#pragma once
#include "device/device.h"
#include "photic/engine.h"

typedef struct Devices {
    Device *cpu, *cuda; /* the second may be NULL */
    bool insists_on_cuda;
    photic_error absence; /* why `auto` found no GPU */
    atomic_bool owes_notice;
} Devices;

/* Close them also after a failure. */
photic_status devices_open(Host host, const photic_engine_options *options, Devices *devices, photic_error *error);
void devices_close(Devices *devices);

Device *devices_preferred(const Devices *devices);
/* Says once that there is no GPU. It waits for the first samples, so that a refused input gets one message. */
void devices_report_absence(Devices *devices);
/* Where to try again what `device` has failed at, or NULL if the failure stands; `error` then gets it. */
Device *devices_after_failure(const Devices *devices, const Device *device, const photic_error *cause,
                              photic_error *error);

photic_status devices_set_cuda_context(Devices *devices, void *context, photic_error *error);
void devices_list(Host host, photic_device_receiver receive, void *user);
