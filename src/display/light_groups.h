/* Denoising the light groups of a picture, so that they still sum to it. */
#pragma once
#include "display/denoise.h"

/* `clean` is the denoised picture. Free `layers`, which is like the pixels of `groups`, even after a failure. */
photic_status denoise_light_groups(Display *display, Denoiser denoiser, const Picture *noisy, const Picture *clean,
                                   const photic_output_image *groups, Quad **layers, photic_error *error);
