/* The entry to the image kernels. */
#pragma once
#include "kernel/image/detail.h"
#include "kernel/image/grade.h"
#include "kernel/image/jnlm.h"
#include "kernel/image/resolve.h"
#include "kernel/image/stretch.h"
#include "kernel/image/upscale.h"

/* Does a step's work for LANES pixels from (left, y) on, which must be in the grid. */
KERNEL void run_image_step(const ImageStep *step, uint32_t left, uint32_t y) {
    vuint x = lane_numbers() + left;
    Pixels at = {(int32_t)left, (int32_t)y, (vint)x, x < step->width};
    switch (step->kernel) {
    case IMAGE_RESOLVE: resolve_film(step, at); break;
    case IMAGE_COMPOSE: compose(step, at); break;
    case IMAGE_GRADE: grade(step, at); break;
    case IMAGE_BLOOM_START: bloom_start(step, at); break;
    case IMAGE_BLOOM_DOWN: bloom_down(step, at); break;
    case IMAGE_BLOOM_UP: bloom_up(step, at); break;
    case IMAGE_UPSCALE: upscale(step, at); break;
    case IMAGE_SMOOTH_STAIRS: smooth_stairs(step, at); break;
    case IMAGE_WIDEN: widen(step, at); break;
    case IMAGE_HEIGHTEN: heighten(step, at); break;
    case IMAGE_FIT_DETAIL: fit_detail(step, at); break;
    case IMAGE_ENCODE: write_encoded(step, at, read_pixels(step, 1, at)); break;
    case IMAGE_JNLM_SPLIT: jnlm_split(step, at); break;
    case IMAGE_JNLM_TAME: jnlm_tame(step, at); break;
    case IMAGE_JNLM_VARIANCE: jnlm_variance(step, at); break;
    case IMAGE_JNLM_FILTER: jnlm_filter(step, at); break;
    case IMAGE_JNLM_JOIN: jnlm_join(step, at); break;
    }
}
