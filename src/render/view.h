/* From a render's options to what the kernels need to know of them. */
#pragma once
#include "scene/flat/flat_scene.h"

photic_status view_create(const Scene *scene, const FlatScene *flat, const photic_render_options *options,
                          KernelView *view, photic_error *error);

/* The same view, gathering the denoiser's guides. */
KernelView view_for_guides(const KernelView *view);

/* What `samples` and `time` come to. */
uint32_t sample_limit(const photic_render_options *options);

/* Every pixel as x | y << 16, with near ones together. NULL when out of memory. */
uint32_t *list_pixels(Memory *memory, uint32_t width, uint32_t height);
