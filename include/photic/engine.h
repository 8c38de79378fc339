/* Engines: a device and its memory. Include photic.h, not this file. */
#ifndef PHOTIC_ENGINE_H
#define PHOTIC_ENGINE_H

#include "base.h"

typedef struct photic_engine_stats {
    photic_device device; /* where new scenes render */
    char device_name[256];
    uint64_t bytes, peak_bytes;    /* host memory of the library and of Embree */
    uint64_t peak_estimated_bytes; /* the same with estimates for code and other libraries; memory_budget limits this */
    uint64_t peak_scratch_bytes;   /* on disk, for pictures in tiles */
} photic_engine_stats;

PHOTIC_API photic_status photic_engine_create(const photic_engine_options *options, photic_engine **engine,
                                              photic_error *error);
PHOTIC_API void photic_engine_destroy(photic_engine *engine);
PHOTIC_API photic_engine_stats photic_engine_get_stats(const photic_engine *engine);

/* After a GPU fault, renders go on from the samples last read back: on a new context if the engine may make one, and
 * otherwise on the CPU. This call moves an engine that started on a GPU to another CUcontext of yours, or with NULL to
 * a context of its own, and its renders return to the GPU. Nothing else may use the engine meanwhile. The old context
 * must last until this returns; after a failure the engine holds neither. */
PHOTIC_API photic_status photic_engine_set_cuda_context(photic_engine *engine, void *context, photic_error *error);

typedef struct photic_device_info {
    photic_device device;
    const char *name;      /* may be empty */
    uint64_t memory_bytes; /* of a GPU */
    const char *problem;   /* why it cannot render; NULL if it can */
} photic_device_info;

/* Calls `receive` for the CPU and for each GPU, or once with the reason that there is none. */
typedef void (*photic_device_receiver)(void *user, const photic_device_info *info);
PHOTIC_API void photic_list_devices(photic_device_receiver receive, void *user);

#endif
