/* The public calls on renders. */
#include "render/render.h"

#include "api/outputs.h"

photic_status check_committed(const photic_render *render, photic_error *error) {
    REQUIRE(render);
    if (render->scene->changes) return fail(error, PHOTIC_INVALID, "the scene has edits that are not committed");
    return PHOTIC_OK;
}

photic_status check_render_options(const photic_render_options *options, photic_error *error) {
    if (options->wavelengths == 2) return fail(error, PHOTIC_INVALID, "wavelengths must be 1 or 3");
    return check_outputs(options, error);
}

photic_status photic_render_create(photic_scene *scene, const photic_render_options *options, photic_render **render,
                                   photic_error *error) {
    REQUIRE(render);
    *render = NULL;
    REQUIRE(scene);
    CHECKED_OPTIONS(render, RENDER, options);
    TRY(check_render_options(&chosen, error));
    photic_render *created = allocate(&scene->engine->memory, photic_render, 1);
    if (!created) return out_of_memory(error);
    *created = (photic_render){
        .scene = scene,
        .render = {.scene = &scene->scene, .commit = &scene->commit, .earlier = &scene->earlier, .options = chosen}};
    photic_status status = check_committed(created, error);
    if (status == PHOTIC_OK) status = render_follow_commit(&created->render, error);
    if (status == PHOTIC_OK)
        *render = created;
    else
        photic_render_destroy(created);
    return memory_explain(&scene->engine->memory, status, error);
}

void photic_render_destroy(photic_render *render) {
    if (!render) return;
    cuda_image_destroy(render->cuda_image);
    render_clear(&render->render);
    options_free_texts(PHOTIC_GROUP_CAMERA, &render->render.own_camera);
    memory_free(render);
}

photic_status photic_render_set_options(photic_render *render, const photic_render_options *options,
                                        photic_error *error) {
    REQUIRE(render);
    CHECKED_OPTIONS(render, RENDER, options);
    TRY(check_render_options(&chosen, error));
    render_set_options(&render->render, &chosen);
    return PHOTIC_OK;
}

photic_render_options photic_render_get_options(const photic_render *render) {
    return render ? render->render.options : default_render();
}

photic_status photic_render_set_camera(photic_render *render, const photic_camera_options *camera,
                                       photic_error *error) {
    REQUIRE(render);
    CHECKED_OPTIONS(camera, CAMERA, camera);
    TRY(options_assign(&engine_of(render)->memory, PHOTIC_GROUP_CAMERA, &render->render.own_camera, &chosen, error));
    render->render.has_own_camera = camera;
    render_clear(&render->render);
    return PHOTIC_OK;
}

photic_status photic_render_refine(photic_render *render, double seconds, photic_render_state *state,
                                   photic_error *error) {
    TRY(check_committed(render, error));
    if (!(seconds >= 0)) return fail(error, PHOTIC_INVALID, "seconds must be 0 or more");
    photic_status status = render_refine(&render->render, seconds, error);
    if (state) *state = render_state(&render->render);
    return memory_explain(&engine_of(render)->memory, status, error);
}

photic_status photic_render_converge(photic_render *render, photic_progress progress, void *user, photic_error *error) {
    TRY(check_committed(render, error));
    return memory_explain(&engine_of(render)->memory, render_converge(&render->render, progress, user, error), error);
}

void photic_render_cancel(photic_render *render) {
    if (render) render->render.cancel = true;
}

photic_render_stats photic_render_get_stats(const photic_render *render) {
    return render ? render_stats(&render->render) : (photic_render_stats){.samples = 0};
}

photic_engine *engine_of(const photic_render *render) { return render->scene->engine; }

photic_status check_sampled(const photic_render *render, photic_error *error) {
    TRY(check_committed(render, error));
    return render_check_sampled(&render->render, error);
}

photic_status picture_of(photic_render *render, bool with_guides, Picture *picture, photic_error *error) {
    TRY(check_committed(render, error));
    return render_picture(&render->render, with_guides, picture, error);
}

bool picture_on_gpu(const photic_render *render, Picture *picture) {
    return !render->scene->changes && render_picture_on_gpu(&render->render, picture) &&
           cuda_film_is_alive(picture->film);
}
