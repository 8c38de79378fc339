/* Denoising a picture's radiance and, where that is noisy too, its transparency. */
#pragma once
#include "display/display.h"

typedef enum Denoiser { DENOISER_NONE, DENOISER_OIDN, DENOISER_JNLM, DENOISER_OWN } Denoiser;

/* Settles `auto`, and loads OIDN if it is the one. */
photic_status denoiser_choose(Display *display, bool is_float_image, Denoiser *denoiser, photic_error *error);

/* A picture that owns the planes in which it differs from the noisy one. */
typedef struct CleanPicture {
    Picture picture;
    Quad *radiance, *transparency;
} CleanPicture;

/* Release `clean` even after a failure. */
photic_status denoise(Display *display, Denoiser denoiser, const Picture *noisy, CleanPicture *clean,
                      photic_error *error);
void clean_picture_release(CleanPicture *clean);

typedef struct Region {
    uint32_t left, top, right, bottom; /* the last two lie outside */
} Region;

/* What each denoiser is given. */
typedef struct DenoiseJob {
    const Picture *picture;
    Region region;  /* the results outside it are not used */
    Quad *radiance; /* to be filled */
    Quad *opacity;  /* NULL, or 1 - transparency, to be denoised where it is */
} DenoiseJob;

photic_status jnlm_denoise(Display *display, const DenoiseJob *job, photic_error *error);

photic_status oidn_open(Display *display, photic_error *error);
void oidn_close(struct Oidn *oidn);
photic_status oidn_denoise(Display *display, const DenoiseJob *job, photic_error *error);
