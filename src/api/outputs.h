/* Surface outputs, for the calls that save a render. */
#pragma once
#include "api/handles.h"
#include "io/image_file.h"
#include "io/outputs.h"
#include "render/cryptomatte.h"

/* Refuses outputs too large to be made. */
photic_status check_outputs(const photic_render_options *options, photic_error *error);

/* All that the files of a render's outputs are made from. It owns the texts and borrows the images. */
typedef struct OutputSet {
    uint32_t kinds;
    photic_output_image images[PHOTIC_OUTPUT_COUNT]; /* zeros for the other kinds */
    char *names, *manifests[MATTE_TYPES];            /* NULL unless a kind needs them */
} OutputSet;

/* Traces all that were asked for. Release `outputs`, which starts as zeros, even after a failure. */
photic_status gather_outputs(photic_render *render, OutputSet *outputs, photic_error *error);
void output_set_release(OutputSet *outputs);

/* Adds to the render's picture what an application's denoiser asks for. */
photic_status lend_to_denoiser(photic_render *render, uint32_t kinds, Picture *picture, photic_error *error);

/* Writes the radiance, which is the one layer of `picture`, and the outputs with it or beside it. */
photic_status save_with_outputs(const Host *host, const OutputSet *outputs, const char *path, const Layers *picture,
                                photic_error *error);
/* Writes a picture of each output beside `path`. */
photic_status save_output_pictures(const Host *host, const OutputSet *outputs, double exposure, const char *path,
                                   photic_error *error);
