/* A render: when to go on sampling and when to stop, and the picture so far. */
#pragma once
#include "display/picture.h"
#include "photic/render.h"
#include "render/motion.h"
#include "render/outputs.h"
#include "render/photons.h"

/* A film with its schedule. Zeros are none. */
typedef struct Accumulation {
    Schedule schedule;
    Photons photons;
    Film film;
    double seconds;
} Accumulation;

/* Gives every pixel `samples`, going on from what `accumulation` has. `cancel` may be NULL, and is used up if it stops
 * this. Free `accumulation` also after a failure. */
photic_status trace_whole(Commit *commit, const KernelView *view, uint32_t samples, atomic_bool *cancel,
                          Accumulation *accumulation, photic_error *error);
void accumulation_free(Accumulation *accumulation);

typedef struct Render {
    const Scene *scene;
    Commit *commit;
    const Pose *earlier;
    photic_render_options options;
    bool has_own_camera;
    photic_camera_options own_camera;
    uint32_t framed_size[2]; /* zeros, or the size of a picture whose view it takes at its own size */
    atomic_bool cancel;
    bool is_preview; /* set it before the film is made */

    uint64_t commit_number; /* that the rest belongs to; 0 for none */
    Accumulation light, guides;
    Resolve resolve;
    Quad *radiance, *transparency; /* resolved from `light` */
    Outputs outputs, denoiser_outputs;
} Render;

photic_status render_camera(const Render *render, CameraView *camera, photic_error *error);
/* Returns whether it must start afresh. */
bool render_set_options(Render *render, const photic_render_options *options);
/* Starts afresh if the scene has been committed since. */
photic_status render_follow_commit(Render *render, photic_error *error);
void render_clear(Render *render);
void render_forget_outputs(Render *render);
photic_status render_check_sampled(const Render *render, photic_error *error);

photic_status render_refine(Render *render, double seconds, photic_error *error);
photic_render_state render_state(const Render *render);
photic_status render_converge(Render *render, photic_progress progress, void *user, photic_error *error);
photic_render_stats render_stats(const Render *render);
photic_status render_picture(Render *render, bool with_guides, Picture *picture, photic_error *error);
/* Leaves the film where it is, for the display to resolve. False unless it has samples and is on a GPU. */
bool render_picture_on_gpu(const Render *render, Picture *picture);
