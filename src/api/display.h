/* What the display's public calls share. */
#pragma once
#include "api/handles.h"
#include "display/denoise.h"

struct photic_display {
    photic_engine *engine;
    Display display;
};

static inline photic_status missing(const char *name, photic_error *error) {
    return fail(error, PHOTIC_INVALID, "%s is NULL", name);
}

/* The render's picture with all that the display needs of it. */
photic_status picture_for(const Display *display, photic_render *render, Denoiser denoiser, bool is_developed,
                          Picture *picture, photic_error *error);
/* Denoises. A cancellation is used up by the call that it stops. Release `clean` even after a failure. */
photic_status clean_up(Display *display, Denoiser denoiser, const Picture *noisy, CleanPicture *clean,
                       photic_error *error);
