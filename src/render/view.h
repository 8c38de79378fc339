/* From a render's options to what the kernels need to know of them. */
#pragma once
#include "render/schedule.h"

photic_status view_create(const Scene *scene, const FlatScene *flat, const photic_render_options *options,
                          KernelView *view, photic_error *error);

/* The same view, gathering the denoiser's guides. */
KernelView view_for_guides(const KernelView *view);

/* What the options that end a render come to. */
Goal goal_of(const photic_render_options *options);
