/* What the public handles hold. */
#pragma once
#include <stdatomic.h>

#include "base/options.h"
#include "base/watch.h"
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
    uint32_t changes; /* PHOTIC_CHANGED_, since the last commit */
    Watch watch;
    atomic_bool cancel;
    Commit commit;
    Pose earlier; /* that the motion output points to */
};

struct photic_render {
    photic_scene *scene;
    Render render;
    CudaImage *cuda_image; /* NULL until it is borrowed */
};

#define REQUIRE(argument) TRY((argument) ? PHOTIC_OK : fail(error, PHOTIC_INVALID, #argument " is NULL"))

/* Declares `chosen` as the checked options or, for NULL, the defaults. */
#define CHECKED_OPTIONS(name, NAME, options)                                    \
    photic_##name##_options chosen = (options) ? *(options) : default_##name(); \
    TRY(options_check(PHOTIC_GROUP_##NAME, &chosen, error))

static inline photic_status note_change(photic_scene *scene, uint32_t change, photic_status status) {
    if (status == PHOTIC_OK) scene->changes |= change;
    return status;
}

/* A load or commit runs between these. The second uses up a cancellation that stopped it. */
void begin_watched(photic_scene *scene, const char *stage);
photic_status end_watched(photic_scene *scene, photic_status status, photic_error *error);

/* The render's image so far, valid until it is next used. Guides are traced when first asked for. */
photic_status picture_of(photic_render *render, bool with_guides, Picture *picture, photic_error *error);
/* The same with no planes, if a GPU holds its film. */
bool picture_on_gpu(const photic_render *render, Picture *picture);
photic_status check_render_options(const photic_render_options *options, photic_error *error); /* beyond the table */
photic_status check_committed(const photic_render *render, photic_error *error);
photic_status check_sampled(const photic_render *render, photic_error *error);
/* Refuses a count other than 4 for each pixel. */
photic_status check_count(size_t count, uint32_t width, uint32_t height, photic_error *error);
photic_engine *engine_of(const photic_render *render);
