/* The public calls on renders. */
#include "render/render.h"

#include "api/outputs.h"
#include "base/options.h"

static photic_status check_committed(const photic_render *render, photic_error *error) {
    if (!render) return fail(error, PHOTIC_INVALID, "render is NULL");
    if (render->scene->changes) return fail(error, PHOTIC_INVALID, "the scene has edits that are not committed");
    return PHOTIC_OK;
}

photic_status photic_render_create(photic_scene *scene, const photic_render_options *options, photic_render **render,
                                   photic_error *error) {
    if (!scene || !render) return fail(error, PHOTIC_INVALID, "%s is NULL", scene ? "render" : "scene");
    *render = NULL;
    photic_render_options chosen = options ? *options : default_render();
    TRY(options_check(PHOTIC_GROUP_RENDER, &chosen, error));
    if (chosen.wavelengths == 2) return fail(error, PHOTIC_INVALID, "wavelengths must be 1 or 3");
    TRY(check_outputs(&chosen, error));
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
    return status;
}

void photic_render_destroy(photic_render *render) {
    if (!render) return;
    cuda_image_destroy(render->cuda_image);
    render_clear(&render->render);
    memory_free(render);
}

photic_status photic_render_converge(photic_render *render, photic_progress progress, void *user, photic_error *error) {
    TRY(check_committed(render, error));
    return render_converge(&render->render, progress, user, error);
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
