/* How flags win over a scene file: each first resets the file's other ways of saying the same thing. */
#include "arguments.h"

photic_status arguments_apply(const Arguments *arguments, photic_group group, void *options, photic_error *error) {
    const Setting *first = arguments->settings, *end = first + arguments->setting_count;
    for (const Setting *setting = first; setting < end; setting++) {
        if (setting->flag->group != group) continue;
        photic_option_reset_rivals(group, options, setting->option->name);
        /* --environment COLOR replaces the image that --environment-color would tint. */
        if (setting->flag->option) continue;
        photic_option_reset_rivals(group, options, "type");
        photic_option_reset_rivals(group, options, "file"); /* and so the type */
    }
    for (const Setting *setting = first; setting < end; setting++)
        if (setting->flag->group == group)
            TRY(photic_option_parse(group, options, setting->option->name, setting->text, error));
    return PHOTIC_OK;
}
