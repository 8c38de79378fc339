/* Renders: samples of a committed scene, as radiance. Include photic.h, not this file. */
#ifndef PHOTIC_RENDER_H
#define PHOTIC_RENDER_H

#include "base.h"

typedef struct photic_render_stats {
    photic_device device;     /* where the last samples were taken */
    double samples;           /* mean per pixel */
    double progress;          /* from 0 to 1, towards the nearer of the limits */
    double sampling_seconds;  /* all work since the commit */
    double ray_share;         /* the part of it spent in ray queries, where the device can tell */
    uint64_t rays;            /* shadow rays included */
    uint64_t invalid_samples; /* NaN or infinite, and counted as black; anything but 0 is a fault in Photic */
} photic_render_stats;

/* Called a few times a second. Returning false cancels. Once there is a sample it may read, denoise or save the
 * render, which changes neither the samples nor the time that they count. */
typedef bool (*photic_progress)(void *user, const photic_render_stats *stats);

PHOTIC_API photic_status photic_render_create(photic_scene *scene, const photic_render_options *options,
                                              photic_render **render, photic_error *error);
PHOTIC_API void photic_render_destroy(photic_render *render);

/* A change of the budget (samples, time, noise_threshold, timeout, ray_budget) or of the surface outputs keeps the
 * samples. Any other starts this render afresh. */
PHOTIC_API photic_status photic_render_set_options(photic_render *render, const photic_render_options *options,
                                                   photic_error *error);
PHOTIC_API photic_render_options photic_render_get_options(const photic_render *render);
/* Starts this render afresh through a camera of its own, or with NULL through the scene's. */
PHOTIC_API photic_status photic_render_set_camera(photic_render *render, const photic_camera_options *camera,
                                                  photic_error *error);

typedef enum {
    PHOTIC_RENDER_STARTING, /* some pixels have no sample yet, so there is no picture */
    PHOTIC_RENDER_REFINING,
    PHOTIC_RENDER_FINISHED
} photic_render_state;

/* Samples for about `seconds`. However a render is cut into such calls, it ends with the same bytes. */
PHOTIC_API photic_status photic_render_refine(photic_render *render, double seconds, photic_render_state *state,
                                              photic_error *error);
/* Samples until `samples` or `time` is reached. After PHOTIC_CANCELLED, another call goes on from there. The same
 * scene, options and sample count give the same bytes at any thread count on one machine. */
PHOTIC_API photic_status photic_render_converge(photic_render *render, photic_progress progress, void *user,
                                                photic_error *error);
/* Stops the running refine, converge or tracing of outputs, or the next one. A converge that was stopped before every
 * pixel had a sample leaves no picture. */
PHOTIC_API void photic_render_cancel(photic_render *render);
PHOTIC_API photic_render_stats photic_render_get_stats(const photic_render *render);

/* Copies the radiance as premultiplied RGBA, with its backdrop. `count` must be 4 × width × height. */
PHOTIC_API photic_status photic_render_read(photic_render *render, float *rgba, size_t count, photic_error *error);
/* The same image at an address in the engine's CUDA context, complete when this returns. It is the render's, and holds
 * until the next such call, the render's end or the context's. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_render_borrow_cuda_image(photic_render *render, const float **rgba,
                                                         photic_error *error);

#endif
