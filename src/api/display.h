/* What the display's public calls share. */
#pragma once
#include "api/outputs.h"
#include "display/denoise.h"

struct photic_display {
    photic_engine *engine;
    Display display;
};

/* All that a display's files are made from. */
typedef struct Subject {
    Picture picture;
    OutputSet outputs;
} Subject;

struct photic_snapshot {
    Subject subject;
    ARRAY(void *) blocks; /* that it points to */
};

/* The render's picture with all that the display needs of it. */
photic_status picture_for(const Display *display, photic_render *render, Denoiser denoiser, bool is_developed,
                          Picture *picture, photic_error *error);
/* For a file at `path`, or with NULL for pixels. Release its outputs, which start as zeros, even after a failure. */
photic_status gather_subject(photic_display *display, photic_render *render, const char *path, Subject *subject,
                             photic_error *error);
/* For the status of denoising. A cancellation is used up by the call that it stops. */
photic_status heed_cancel(Display *display, photic_status status, photic_error *error);
