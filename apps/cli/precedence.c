/* How flags win over a scene file: each first resets the file's other ways of saying the same thing. */
#include <string.h>

#include "arguments.h"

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
    AnyOptions defaults = defaults_of(group);
    const photic_option *option = option_named(group, name);
    memcpy((char *)options + option->offset, (char *)&defaults + option->offset, option->size);
    if (strcmp(name, "file") != 0) return;
    /* A file that has been loaded lives on as an image. */
    if (group == PHOTIC_GROUP_ENVIRONMENT) ((photic_environment_options *)options)->image = defaults.environment.image;
    if (group == PHOTIC_GROUP_BACKDROP) ((photic_backdrop_options *)options)->image = defaults.backdrop.image;
}

static void reset_rivals(photic_group group, const char *given, void *options) {
    for (size_t i = 0; i < sizeof RIVALS / sizeof *RIVALS; i++)
        if (RIVALS[i].group == group && !strcmp(RIVALS[i].given, given))
            for (const char *const *name = RIVALS[i].reset; *name; name++) reset_field(group, *name, options);
}

photic_status arguments_apply(const Arguments *arguments, photic_group group, void *options, photic_error *error) {
    const Setting *first = arguments->settings, *end = first + arguments->setting_count;
    for (const Setting *setting = first; setting < end; setting++) {
        if (setting->flag->group != group) continue;
        reset_rivals(group, setting->option->name, options);
        /* --environment COLOR replaces the image that --environment-color would tint. */
        if (setting->flag->option) continue;
        reset_rivals(group, "type", options);
        reset_field(group, "type", options);
    }
    for (const Setting *setting = first; setting < end; setting++)
        if (setting->flag->group == group)
            TRY(photic_option_parse(group, options, setting->option->name, setting->text, error));
    return PHOTIC_OK;
}
