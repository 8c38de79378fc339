/* Adding a light, with its IES profile if it names one. */
#pragma once
#include "io/ies.h"
#include "scene/scene.h"

static inline photic_status light_load(Scene *scene, const photic_light_options *options, photic_error *error) {
    Image profile = {0};
    if (options->ies) TRY(ies_load(scene->host.memory, options->ies, &profile, error));
    return scene_add_light(scene, options, &profile, false, error);
}
