/* What the public handles hold. */
#pragma once
#include <stdatomic.h>

#include "device/cuda/cuda.h"
#include "display/picture.h"
#include "photic.h"
#include "render/render.h"

struct photic_engine {
    Memory memory;
    Host host;
    photic_engine_options options;
    Devices devices;
    atomic_uint scene_count;
};

struct photic_scene {
    photic_engine *engine;
    Scene scene;
    bool has_edits; /* since the last commit */
    Commit commit;
    Pose earlier; /* that the motion output points to */
};

struct photic_render {
    photic_scene *scene;
    Render render;
    CudaImage *cuda_image; /* NULL until it is borrowed */
};

/* The render's image so far, valid until it is next used. Guides are traced when first asked for. */
photic_status picture_of(photic_render *render, bool with_guides, Picture *picture, photic_error *error);
/* The same with no planes, if a GPU holds its film. */
bool picture_on_gpu(const photic_render *render, Picture *picture);
photic_status check_sampled(const photic_render *render, photic_error *error);
/* Refuses a count other than 4 for each pixel. */
photic_status check_count(size_t count, uint32_t width, uint32_t height, photic_error *error);
photic_engine *engine_of(const photic_render *render);
