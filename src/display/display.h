/* From a render's picture to finished pixels: denoising, exposure, grading, upscaling and the application's passes. */
#pragma once
#include <stdatomic.h>

#include "base/host.h"
#include "display/picture.h"
#include "photic/display.h"

typedef struct Display {
    const Host *host;
    struct Devices *devices;
    bool is_on_gpu;
    photic_display_options options;
    double exposure; /* in stops; NaN until it is given or measured */
    atomic_bool is_cancelled;
    /* Zeros, or the size to which a preview is enlarged in place of `upscale`. A preview takes the quick denoiser. */
    uint32_t preview_size[2];

    struct Oidn *oidn; /* loaded on first need */
    const char *oidn_library;
    bool is_oidn_missing;
    uint8_t *weights; /* NULL, or the content of options.denoise_weights */
    size_t weights_size;

    photic_denoise_callback own_denoiser;
    void *own_denoiser_user;
    uint32_t own_denoiser_outputs;
    ARRAY(photic_pass) passes;
    bool do_callbacks_use_gpu;
} Display;

void display_init(Display *display, const Host *host, struct Devices *devices, const photic_display_options *options);
void display_release(Display *display);

/* Turn a render's size into that after upscaling, and into that of its display image. */
photic_status upscale_size(const Display *display, uint32_t size[2], photic_error *error);
photic_status display_size(const Display *display, uint32_t size[2], photic_error *error);

/* Whether the next picture is measured, which needs its planes. */
bool display_will_measure(const Display *display, const Picture *picture);
void display_meter(Display *display, const Picture *picture);

typedef struct Target {
    Image image; /* RGBA of 8 or 16 bits, and of display_size */
    bool is_pq, is_on_gpu;
} Target;

/* Fills the target. It is untouched if a callback fails. */
photic_status display_develop(Display *display, const Picture *picture, const Target *target, photic_error *error);

/* Radiance and backdrop as premultiplied RGBA, with no exposure or tone map. `rgba` is on the GPU if the picture is. */
photic_status picture_compose(const Host *host, struct Devices *devices, const Picture *picture, Quad *rgba,
                              photic_error *error);
