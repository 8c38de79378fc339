/* What the host and the GPU's kernels agree on. */
#pragma once
#include "device/bvh/layout.h"
#include "kernel/data.h"

/* Each is a .cu file here, and a module of the driver's. */
#define GPU_MODULES(X) X(queues) X(rays) X(shade_plain) X(shade_any) X(finish) X(image) X(fog) X(readings) X(photons)

/* X(module, kernel) */
/* clang-format off */
#define GPU_KERNELS(X) \
    X(queues, start_paths) X(queues, sort_paths) X(queues, accumulate_pixels) X(queues, survey_tiles) X(queues, draw_samples) \
    X(rays, trace_triangles) X(rays, trace_instances) X(rays, trace_holes) X(rays, trace_all) \
    X(rays, shadow_triangles) X(rays, shadow_instances) X(rays, shadow_holes) X(rays, shadow_all) \
    X(shade_plain, shade_plain) X(shade_any, shade_any) X(finish, finish_paths) \
    X(readings, read_surfaces) X(readings, accumulate_surfaces) \
    X(photons, start_photons) X(photons, advance_photons) X(photons, splat_photons) \
    X(fog, fog_paths) X(image, image_step)
/* clang-format on */

/* The materials that shade_plain serves. */
#define PLAIN_MATERIALS                                                                                       \
    (~(uint32_t)MATERIAL_WORK | MATERIAL_SPECULAR | MATERIAL_METAL | MATERIAL_TRANSMISSION | MATERIAL_SOLID | \
     MATERIAL_EMISSION | MATERIAL_HOLES)

enum {
    BLOCK_THREADS = 256, /* warps that start together share the fetching of the long shading code */
    SORT_TILE = 2048,    /* paths that one block sorts */
    FINISH_STEPS = 64    /* that a path takes in one launch of finish_paths, which keeps the launch short */
};

/* Zeroed before each step of a batch. */
typedef struct Counters {
    uint32_t next_rays, passed_rays; /* the lengths of those queues */
    uint32_t rays_taken;
    struct {
        uint32_t length, taken;
    } shadows;
    uint32_t fused_rays, invalid_samples;
} Counters;

/* The one parameter of the kernels for paths. Queues hold slots. */
typedef struct Launch {
    Kernel kernel;
    KernelBvh bvh;
    uint32_t *rays, *next_rays, *shadow_rays;
    uint32_t *passed_rays; /* through fog, to their hits */
    Counters *counters;
    uint32_t count; /* of `rays` */
} Launch;
