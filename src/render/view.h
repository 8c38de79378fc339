/* From a render's options to what the kernels need to know of them. */
#pragma once
#include "render/schedule.h"
#include "scene/camera.h"

KernelView view_create(const Scene *scene, const FlatScene *flat, const CameraView *camera,
                       const photic_render_options *options);

/* The same view, gathering the denoiser's guides. */
KernelView view_for_guides(const KernelView *view);

/* What the options that end a render come to. */
Goal goal_of(const photic_render_options *options);
/* The same picture as readings of the first surface: filtered, or from one ray through the centre of each pixel. */
KernelView view_for_readings(const KernelView *light, uint32_t readings, bool at_centres, float least_opacity);
/* For a picture of very few samples. Rays go through the pixels' centres, so edges are steady. The light's own paths
 * record the guides, except in fog, where those would be too noisy. */
void view_make_preview(const KernelScene *scene, KernelView *view);
