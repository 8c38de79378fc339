/* What a render hands to a display. Everything is borrowed. */
#pragma once
#include "base/image.h"
#include "kernel/image/image_data.h"
#include "photic/outputs.h"

typedef struct Backdrop {
    bool is_transparent;
    float color[3];     /* linear, and final: neither exposed nor tone-mapped */
    const Image *image; /* NULL, or a picture that covers the frame, times `color`; sRGB unless it holds floats */
} Backdrop;

/* The albedo's plane and then the normal's. */
typedef struct GuidePlanes {
    uint32_t width, height;
    const Quad *planes;
    const struct DeviceFilm *film; /* NULL, or the same on the GPU */
} GuidePlanes;

static inline size_t guide_planes_size(const GuidePlanes *guides) {
    return 2 * sizeof(Quad) * guides->width * guides->height;
}

/* Planes hold RGB for width × height pixels, top row first; w means nothing. Over a backdrop B, a pixel is
 * radiance + transparency × B. */
typedef struct Picture {
    uint32_t width, height;
    const Quad *radiance;
    const Quad *transparency;                 /* NULL where nothing shows through */
    const Quad *albedo, *normal;              /* the denoiser's guides; NULL unless they were asked for */
    const Quad *outputs[PHOTIC_OUTPUT_COUNT]; /* those that the application's denoiser asks for */
    GuidePlanes detail[2];                    /* zeros, or the guides at this size and upscaled */
    Backdrop backdrop;
    bool has_real_units;        /* lit by a sky or a model's own lamps, so exposure is measured by default */
    bool has_only_model_lamps;  /* they have turned the studio off, and nothing took its place */
    bool is_transparency_noisy; /* glass, fog, blur or a shadow catcher feeds it, not just sharp outlines */
    bool is_view_sharp;         /* no fog or blur: the guides are nearly exact, and so is a pixel without a normal */
    bool has_variance;          /* the radiance's w holds the variance of the pixel's mean luminance */
    double sampling_cost;       /* in rays on the CPU; 0 if it is not known */

    /* NULL, or a film on the GPU that stands in for all the planes. */
    const struct DeviceFilm *film;
    const Resolve *resolve;
} Picture;
