/* Surface outputs. Include photic.h, not this file. */
#ifndef PHOTIC_OUTPUTS_H
#define PHOTIC_OUTPUTS_H

#include "base.h"

/* The option `aov` has the bit 1 << output for each. docs/outputs.md defines them. */
typedef enum photic_output {
    PHOTIC_OUTPUT_DEPTH,
    PHOTIC_OUTPUT_POSITION,
    PHOTIC_OUTPUT_NORMAL,
    PHOTIC_OUTPUT_COVERAGE,
    PHOTIC_OUTPUT_ALBEDO,
    PHOTIC_OUTPUT_ROUGHNESS,
    PHOTIC_OUTPUT_DIFFUSE_ALBEDO,
    PHOTIC_OUTPUT_SPECULAR_ALBEDO,
    PHOTIC_OUTPUT_DIFFUSE_COLOR,
    PHOTIC_OUTPUT_SPECULAR_COLOR,
    PHOTIC_OUTPUT_SHADOW,
    PHOTIC_OUTPUT_ID,
    PHOTIC_OUTPUT_MOTION,
    PHOTIC_OUTPUT_RAW_DEPTH,
    PHOTIC_OUTPUT_RAW_NORMAL,
    PHOTIC_OUTPUT_RAW_CAMERA_NORMAL,
    PHOTIC_OUTPUT_MASK,
    PHOTIC_OUTPUT_LIGHT_GROUPS,
    PHOTIC_OUTPUT_CRYPTOMATTE,
    PHOTIC_OUTPUT_COUNT
} photic_output;

typedef struct photic_output_image {
    uint32_t width, height, layer_count;
    const void *pixels;        /* layer after layer, with 4 floats for each pixel; uint32_t in `id` and `mask` */
    const char *const *groups; /* in `light_groups`, the name of each layer but the last, which has all other light */
} photic_output_image;

/* Traces the outputs if need be. The pixels are the render's, and hold until it converges or its outputs are set. */
PHOTIC_API photic_status photic_render_get_output(photic_render *render, photic_output output,
                                                  photic_output_image *image, photic_error *error);
/* The same with `pixels` at an address in the engine's CUDA context. Without a GPU this is PHOTIC_UNAVAILABLE. */
PHOTIC_API photic_status photic_render_borrow_cuda_output(photic_render *render, photic_output output,
                                                          photic_output_image *image, photic_error *error);
/* A layer as a picture in 8-bit sRGB. `count` must be 4 × the output's width × height. */
PHOTIC_API photic_status photic_render_draw_output(photic_render *render, photic_output output, uint32_t layer,
                                                   uint8_t *rgba, size_t count, photic_error *error);
/* Calls `receive` once, with the names behind the numbers of `id` and `mask` as JSON. */
PHOTIC_API photic_status photic_render_describe_ids(photic_render *render,
                                                    void (*receive)(void *user, const char *json), void *user,
                                                    photic_error *error);
/* From now on, `motion` points to where the camera, objects and vertices are at this call. `options` gives the
 * picture's size. Like any edit, it needs a commit. */
PHOTIC_API photic_status photic_scene_remember_pose(photic_scene *scene, const photic_render_options *options,
                                                    photic_error *error);

#endif
