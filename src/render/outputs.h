/* Surface outputs: images besides the light, each traced when first needed by a film of its own, and then kept. */
#pragma once
#include "display/picture.h"
#include "photic/outputs.h"
#include "render/film.h"

/* Zeros are none. */
typedef struct OutputImage {
    uint32_t width, height, layer_count;
    uint32_t samples;
    Quad *pixels; /* layer after layer; some kinds hold uint32_t */
    const char *const *groups;
    struct CudaImage *on_gpu; /* NULL until it is borrowed there */
} OutputImage;

/* Outputs of one size. */
typedef struct Outputs {
    OutputImage images[PHOTIC_OUTPUT_COUNT];
    struct Accumulation *fine_guides; /* NULL until a picture is upscaled with detail */
} Outputs;

typedef struct OutputRequest {
    uint32_t kinds; /* a bit for each photic_output */
    uint32_t width, height;
    uint32_t samples; /* 0 follows those of the light */
} OutputRequest;

struct Render;

/* Traces those that are missing or out of date, except for the light groups. The render must have samples. */
photic_status outputs_update(struct Render *render, OutputRequest request, Outputs *outputs, photic_error *error);
/* Gives the render's picture its `detail`, tracing what is missing. It stays on the GPU if the picture is there. */
photic_status lend_detail(struct Render *render, const uint32_t upscaled[2], Picture *picture, photic_error *error);
void output_image_free(OutputImage *image);
void outputs_free(Outputs *outputs);

static inline photic_output_image public_output(const OutputImage *image) {
    return (photic_output_image){image->width, image->height, image->layer_count, image->pixels, image->groups};
}
static inline bool output_holds_integers(photic_output kind) {
    return kind == PHOTIC_OUTPUT_ID || kind == PHOTIC_OUTPUT_MASK;
}
