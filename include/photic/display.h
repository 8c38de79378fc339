/* Displays: from a render to a picture. Include photic.h, not this file. */
#ifndef PHOTIC_DISPLAY_H
#define PHOTIC_DISPLAY_H

#include "outputs.h"

PHOTIC_API photic_status photic_display_create(photic_engine *engine, const photic_display_options *options,
                                               photic_display **display, photic_error *error);
PHOTIC_API void photic_display_destroy(photic_display *display);
/* Keeps the loaded denoiser, the callbacks and, while `exposure` stays automatic, the measured one. */
PHOTIC_API photic_status photic_display_set_options(photic_display *display, const photic_display_options *options,
                                                    photic_error *error);

/* Turns a render's width and height into those of its display image, which `upscale` and passes change. */
PHOTIC_API photic_status photic_display_get_size(const photic_display *display, uint32_t size[2], photic_error *error);
/* Denoises, exposes and tone-maps into 8-bit sRGB with straight alpha. `count` must be 4 × that width × height. */
PHOTIC_API photic_status photic_display_read(photic_display *display, photic_render *render, uint8_t *rgba,
                                             size_t count, photic_error *error);
/* The same into your memory in the engine's CUDA context, complete when this returns. With no denoiser, the picture
 * never leaves the card. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_display_read_cuda(photic_display *display, photic_render *render, uint8_t *rgba,
                                                  size_t count, photic_error *error);
/* Writes that picture to a .png, .jpg or .webp, or the radiance to an .exr or .pfm. A file is replaced whole or not at
 * all. The render's surface outputs become layers of an EXR, and files such as a.depth.png beside any other. */
PHOTIC_API photic_status photic_display_save(photic_display *display, photic_render *render, const char *path,
                                             photic_error *error);
/* The same for radiance that was saved as `input`. An EXR's albedo and normal layers guide the denoiser. */
PHOTIC_API photic_status photic_display_grade(photic_display *display, const char *input, const char *path,
                                              photic_error *error);
/* Says before a long render whether saving to `path` would be refused. */
PHOTIC_API photic_status photic_display_check(photic_display *display, const char *path, photic_error *error);
/* The exposure in stops. An automatic one is measured on the first picture and kept, so a sequence does not flicker. */
PHOTIC_API double photic_display_get_exposure(const photic_display *display);
/* Stops the denoising of the running read, save or grade, or of the next one. Safe from any thread or signal handler.
 */
PHOTIC_API void photic_display_cancel(photic_display *display);

/* A copy of a render's picture. One thread can denoise it, with a display of its own, while another samples. */
typedef struct photic_snapshot photic_snapshot;

/* Copies what this display needs to save the render to `path`, or with NULL to read it. Call it where the render is
 * not sampling, such as in its progress callback. Destroy a snapshot before the display's engine. */
PHOTIC_API photic_status photic_display_take_snapshot(photic_display *display, photic_render *render, const char *path,
                                                      photic_snapshot **snapshot, photic_error *error);
PHOTIC_API void photic_snapshot_destroy(photic_snapshot *snapshot);
/* These give what photic_display_read and photic_display_save would have given when the snapshot was taken. */
PHOTIC_API photic_status photic_display_read_snapshot(photic_display *display, const photic_snapshot *snapshot,
                                                      uint8_t *rgba, size_t count, photic_error *error);
PHOTIC_API photic_status photic_display_save_snapshot(photic_display *display, const photic_snapshot *snapshot,
                                                      const char *path, photic_error *error);

/* Each plane has 4 floats for each pixel, of which the first 3 count. A graded file may lack guides. */
typedef struct photic_denoise_input {
    uint32_t width, height;
    const float *color; /* linear radiance; or, where the alpha is noisy, in one more call its opacity per channel */
    const float *albedo, *normal;
    const void *outputs[PHOTIC_OUTPUT_COUNT]; /* the pixels of those that it asked for; NULL for a graded file */
} photic_denoise_input;

/* Fills `output`, a plane like the colour's. Returning false fails the call that needed it. */
typedef bool (*photic_denoise_callback)(void *user, const photic_denoise_input *input, float *output);

/* Your denoiser runs wherever a built-in one would. NULL takes it away. */
PHOTIC_API void photic_display_set_denoiser(photic_display *display, photic_denoise_callback denoiser, void *user);

/* The surface outputs that your denoiser needs, as in `aov`. They have the render's size, and are saved to no file. */
PHOTIC_API photic_status photic_display_set_denoiser_outputs(photic_display *display, uint32_t outputs,
                                                             photic_error *error);

typedef struct photic_pixels {
    uint32_t width, height;
    float *rgba; /* premultiplied and linear; 1 is the display's white */
} photic_pixels;

typedef struct photic_pass {
    /* Fills the output. Returning false fails the call and leaves its file or pixels as they were. */
    bool (*run)(void *user, const photic_pixels *input, const photic_pixels *output);
    void (*resize)(void *user, uint32_t size[2]); /* NULL, or turns the input's size into the output's */
    void *user;
} photic_pass;

/* Replaces the chain of passes, which run in order on display images after grading and upscaling. */
PHOTIC_API photic_status photic_display_set_passes(photic_display *display, const photic_pass *passes, size_t count,
                                                   photic_error *error);

/* Gives your denoiser and passes addresses in the engine's CUDA context, which is current while they run. Their work
 * must be complete when they return, and they may not call Photic. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_display_use_cuda_callbacks(photic_display *display, bool uses_cuda,
                                                           photic_error *error);

#endif
