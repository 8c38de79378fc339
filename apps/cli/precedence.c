/* How flags win over a scene file, and a manifest's line over flags: each first resets the other ways of saying the
 * same thing. */
#include "arguments.h"

photic_status arguments_apply_own(const Arguments *arguments, photic_group group, void *options, photic_error *error) {
    for (size_t i = 0; i < arguments->setting_count; i++) {
        const Setting *setting = &arguments->settings[i];
        if (setting->flag->group != group) continue;
        photic_option_reset_rivals(group, options, setting->option->name);
        /* --environment COLOR replaces the image that --environment-color would tint. */
        if (setting->flag->option) continue;
        photic_option_reset_rivals(group, options, "type");
        photic_option_reset_rivals(group, options, "file");
    }
    for (size_t i = 0; i < arguments->setting_count; i++) {
        const Setting *setting = &arguments->settings[i];
        if (setting->flag->group == group)
            TRY(photic_option_parse(group, options, setting->option->name, setting->text, error));
    }
    return PHOTIC_OK;
}

photic_status arguments_apply(const Arguments *arguments, photic_group group, void *options, photic_error *error) {
    if (arguments->base) TRY(arguments_apply(arguments->base, group, options, error));
    return arguments_apply_own(arguments, group, options, error);
}
