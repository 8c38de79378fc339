/* Surface outputs, for the calls that save a render. */
#pragma once
#include "api/handles.h"
#include "io/image_file.h"
#include "io/outputs.h"

/* Refuses outputs too large to be made. */
photic_status check_outputs(const photic_render_options *options, photic_error *error);
/* Traces all that were asked for. */
photic_status prepare_outputs(photic_render *render, photic_error *error);

/* These add to the render's picture what an application's denoiser asks for, and what upscaling takes detail from. */
photic_status lend_to_denoiser(photic_render *render, uint32_t kinds, Picture *picture, photic_error *error);
photic_status lend_colors(photic_render *render, const uint32_t upscaled[2], Picture *picture, photic_error *error);

/* Writes the radiance, which is the one layer of `picture`, and the prepared outputs with it or beside it. */
photic_status save_with_outputs(photic_render *render, const char *path, const Layers *picture, photic_error *error);
/* Writes a picture of each prepared output beside `path`. */
photic_status save_output_pictures(photic_render *render, double exposure, const char *path, photic_error *error);
