/* The public calls for many pictures of one scene. */
#include "api/display.h"
#include "scene/fit.h"
#include "scene/variants.h"

photic_status photic_scene_set_variant(photic_scene *scene, const char *name, photic_error *error) {
    REQUIRE(scene);
    bool has_changed = false;
    TRY(scene_set_variant(&scene->scene, name, &has_changed, error));
    return note_change(scene, has_changed ? PHOTIC_CHANGED_MATERIALS : 0, PHOTIC_OK);
}

photic_status photic_scene_fit(photic_scene *scene, photic_fit *fit, photic_error *error) {
    REQUIRE(scene);
    photic_fit unused;
    uint32_t changes =
        PHOTIC_CHANGED_CAMERA | PHOTIC_CHANGED_MATERIALS | PHOTIC_CHANGED_LIGHTING | PHOTIC_CHANGED_CONTENT;
    return note_change(scene, changes, scene_fit(&scene->scene, fit ? fit : &unused, error));
}

/* The meter averages over cells, so a few thousand pixels serve. */
static photic_render_options metering_options(const photic_render_options *full) {
    enum { LONGER_SIDE = 144, SAMPLES = 32 };
    photic_render_options options = default_render();
    double shrink = LONGER_SIDE / greater((double)full->size[0], (double)full->size[1]);
    for (int axis = 0; axis < 2; axis++) options.size[axis] = (int64_t)ceil(shrink * (double)full->size[axis]);
    options.samples = SAMPLES;
    options.bounces = full->bounces;
    options.clamp = full->clamp;
    return options;
}

static photic_status meter(Display *display, photic_render *render, const photic_camera_options *camera,
                           photic_error *error) {
    Picture picture;
    TRY(photic_render_set_camera(render, camera, error));
    TRY(photic_render_converge(render, NULL, NULL, error));
    TRY(picture_of(render, false, &picture, error));
    display_meter(display, &picture);
    return PHOTIC_OK;
}

photic_status photic_display_meter(photic_display *display, photic_scene *scene, const photic_render_options *options,
                                   photic_error *error) {
    REQUIRE(display);
    REQUIRE(scene);
    CHECKED_OPTIONS(render, RENDER, options);
    if (scene->changes) return fail(error, PHOTIC_INVALID, "the scene has edits that are not committed");
    display->display.exposure = display->display.options.exposure;
    if (is_given(display->display.exposure) || !scene->commit.flat.has_real_units) return PHOTIC_OK;

    photic_camera_options camera;
    TRY(photic_scene_resolve_camera(scene, (uint32_t)chosen.size[0], (uint32_t)chosen.size[1], &camera, error));
    photic_render_options small = metering_options(&chosen);
    photic_render *render = NULL;
    TRY(photic_render_create(scene, &small, &render, error));
    photic_status status = meter(&display->display, render, &camera, error);
    photic_render_destroy(render);
    return status;
}
