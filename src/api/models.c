/* The public calls about a scene's models: what they hold, and playing their animations. */
#include "api/handles.h"
#include "io/description.h"
#include "scene/extent.h"

photic_status photic_scene_describe(const photic_scene *scene, void (*receive)(void *user, const char *json),
                                    void *user, photic_error *error) {
    REQUIRE(scene);
    REQUIRE(receive);
    char *text = NULL;
    TRY(scene_describe(&scene->scene, &text, error));
    receive(user, text);
    memory_free(text);
    return PHOTIC_OK;
}

double photic_scene_get_animation_length(const photic_scene *scene) {
    double seconds = 0;
    for (size_t i = 0; scene && i < scene->scene.players.count; i++)
        seconds = greater(seconds, scene->scene.players.items[i].seconds);
    return seconds;
}

photic_status photic_scene_set_animation_time(photic_scene *scene, double seconds, photic_error *error) {
    REQUIRE(scene);
    if (!isfinite(seconds)) return fail(error, PHOTIC_INVALID, "the time is not finite");
    if (!scene->scene.players.count) return fail(error, PHOTIC_INVALID, "no model of the scene plays an animation");
    scene->changes |= PHOTIC_CHANGED_TRANSFORMS | PHOTIC_CHANGED_VERTICES;
    for (size_t i = 0; i < scene->scene.players.count; i++) {
        const ModelPlayer *player = &scene->scene.players.items[i];
        TRY(player->move_to(player->state, seconds, error));
    }
    return PHOTIC_OK;
}

photic_status photic_scene_hold_framing(photic_scene *scene, double start, double end, photic_error *error) {
    enum { STEPS = 32 };
    Box held = box_empty();
    for (int step = STEPS; step >= 0; step--) {
        TRY(photic_scene_set_animation_time(scene, start + (end - start) * step / STEPS, error));
        scene->scene.holds_subject = false;
        held = box_union(held, subject_bounds(&scene->scene));
    }
    scene->scene.holds_subject = true;
    scene->scene.held_subject = held;
    return PHOTIC_OK;
}
