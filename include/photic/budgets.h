/* Checking a job before it starts, and keeping it within its memory. Include photic.h, not this file.
 *
 * The engine option `memory_budget` limits host memory. A picture too large for it renders in tiles by itself, with the
 * same result, and keeps the others in scratch files. Any other call that would pass it is PHOTIC_OUT_OF_MEMORY. */
#ifndef PHOTIC_BUDGETS_H
#define PHOTIC_BUDGETS_H

#include "scene.h"

/* Memory is the engine's peak up to the end of the job, so it takes in the load and all else that the engine holds. */
typedef struct photic_estimate {
    photic_device device;
    uint64_t resident_bytes; /* what a process that does only this will probably have in memory, with no budget */
    uint64_t counted_bytes;  /* what the library and Embree will allocate, as in `peak_bytes` */
    uint64_t ample_bytes;    /* a memory_budget that slows nothing */
    uint64_t least_bytes;    /* the least that will do */
    uint64_t scratch_bytes;  /* on disk; 0 unless the engine's budget makes it render in tiles */
    /* These are 0 if `pilot_seconds` is. */
    double samples, rays; /* mean per pixel; and in all */
    double sampling_seconds;
    double finishing_seconds; /* denoising, surface outputs and saving */
} photic_estimate;

/* Commits the scene, checks all that rendering it and saving it to `path` would, and estimates their cost from a small
 * picture that it samples for about `pilot_seconds`. `path` is not written, and may be NULL, as may `estimate`.
 *
 * A job that cannot fit memory_budget or the scratch disk is PHOTIC_OUT_OF_MEMORY, and one that is far past `timeout`
 * or `ray_budget` is PHOTIC_OVER_BUDGET; `estimate` is filled all the same if the commit succeeded. One that may pass
 * those two gets a notice. The engine then shares out its budget to suit this job; without a preflight it is more
 * cautious, and turns to tiles sooner. */
PHOTIC_API photic_status photic_scene_preflight(photic_scene *scene, const photic_settings *settings, const char *path,
                                                double pilot_seconds, photic_estimate *estimate, photic_error *error);

#endif
