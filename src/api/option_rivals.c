/* Options that say the same thing in different ways. */
#include <string.h>

#include "base/option_input.h"
#include "photic.h"

static const struct {
    photic_group group;
    const char *given, *reset[6];
} RIVALS[] = {{PHOTIC_GROUP_RENDER, "samples", {"time"}},
              {PHOTIC_GROUP_RENDER, "time", {"samples"}},
              {PHOTIC_GROUP_CAMERA, "name", {"position", "target", "up", "orbit", "pose"}},
              {PHOTIC_GROUP_CAMERA, "orbit", {"name", "position", "target", "up", "pose"}},
              {PHOTIC_GROUP_CAMERA, "pose", {"name", "position", "target", "up", "orbit"}},
              {PHOTIC_GROUP_CAMERA, "position", {"orbit", "pose"}},
              {PHOTIC_GROUP_CAMERA, "target", {"pose"}},
              {PHOTIC_GROUP_CAMERA, "fov_y", {"intrinsics"}},
              {PHOTIC_GROUP_CAMERA, "shift", {"intrinsics"}},
              {PHOTIC_GROUP_CAMERA, "intrinsics", {"fov_y", "shift"}},
              {PHOTIC_GROUP_CAMERA, "focus_distance", {"focus_object", "focus_pixel"}},
              {PHOTIC_GROUP_CAMERA, "focus_object", {"focus_distance", "focus_pixel"}},
              {PHOTIC_GROUP_CAMERA, "focus_pixel", {"focus_distance", "focus_object"}},
              {PHOTIC_GROUP_ENVIRONMENT, "type", {"file", "color", "intensity", "rotation"}},
              {PHOTIC_GROUP_ENVIRONMENT, "file", {"type", "color", "intensity", "rotation"}},
              {PHOTIC_GROUP_ENVIRONMENT, "sun_elevation", {"time"}},
              {PHOTIC_GROUP_ENVIRONMENT, "sun_azimuth", {"time"}},
              {PHOTIC_GROUP_BACKDROP, "type", {"file", "color"}},
              {PHOTIC_GROUP_BACKDROP, "file", {"type", "color"}},
              {PHOTIC_GROUP_BACKDROP, "color", {"type", "file"}}};

static void reset_field(photic_group group, const char *name, void *options) {
    const photic_option *option = option_find(group, name);
    option_reset(option, options);
    if (strcmp(name, "file") != 0) return;
    /* A file that has been loaded lives on as an image. */
    if (group == PHOTIC_GROUP_ENVIRONMENT) ((photic_environment_options *)options)->image = (photic_image_id){0};
    if (group == PHOTIC_GROUP_BACKDROP) ((photic_backdrop_options *)options)->image = (photic_image_id){0};
}

void photic_option_reset_rivals(photic_group group, void *options, const char *name) {
    for (size_t i = 0; options && name && i < sizeof RIVALS / sizeof *RIVALS; i++)
        if (RIVALS[i].group == group && !strcmp(RIVALS[i].given, name))
            for (const char *const *rival = RIVALS[i].reset; *rival; rival++) reset_field(group, *rival, options);
}
