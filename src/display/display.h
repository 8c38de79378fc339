/* From a render's picture to finished pixels: denoising, exposure, grading, upscaling and the application's passes. */
#pragma once
#include <stdatomic.h>

#include "base/host.h"
#include "display/picture.h"

typedef struct Display {
    const Host *host;
    struct Devices *devices;
    bool is_on_gpu;
    photic_display_options options;
    double exposure; /* in stops; NaN until it is given or measured */
    atomic_bool is_cancelled;

    struct Oidn *oidn; /* loaded on first need */
    const char *oidn_library;
    bool is_oidn_missing;
    uint8_t *weights; /* NULL, or the content of options.denoise_weights */
    size_t weights_size;

    photic_denoise_callback own_denoiser;
    void *own_denoiser_user;
    ARRAY(photic_pass) passes;
} Display;

void display_init(Display *display, const Host *host, struct Devices *devices, const photic_display_options *options);
void display_release(Display *display);

/* Turns a render's size into that of its display image. */
photic_status display_size(const Display *display, uint32_t size[2], photic_error *error);

/* Fills `image`, which is RGBA of 8 or 16 bits and of display_size. It is untouched if a callback fails. */
photic_status display_develop(Display *display, const Picture *picture, bool is_pq, const Image *image,
                              photic_error *error);

/* Radiance and backdrop as premultiplied RGBA, with no exposure or tone map. */
photic_status picture_compose(const Host *host, struct Devices *devices, const Picture *picture, Quad *rgba,
                              photic_error *error);
