/* The option table's public calls. */
#include "base/option_input.h"
#include "photic.h"

#define X(name, NAME) \
    photic_##name##_options photic_##name##_defaults(void) { return default_##name(); }
PHOTIC_GROUPS(X)
#undef X

const photic_option_table *photic_option_table_of(photic_group group) { return options_table(group); }

photic_status photic_option_parse(photic_group group, void *options, const char *name, const char *text,
                                  photic_error *error) {
    if (!options_table(group)) return fail(error, PHOTIC_INVALID, "there is no group %d of options", (int)group);
    if (!options || !name || !text) return fail(error, PHOTIC_INVALID, "options, name and text must not be NULL");
    TRY(options_check_marker(group, options, error));
    const photic_option *option = option_find(group, name);
    if (option) return option_parse(option, options, text, error);
    Nearest nearest = {.word = name};
    options_offer(group, &nearest);
    return refuse_unknown("option", &nearest, error);
}

const char *photic_option_nearest(const char *word, const char *const *names, size_t count) {
    Nearest nearest = {.word = word};
    for (size_t i = 0; word && names && i < count; i++) nearest_offer(&nearest, names[i]);
    return nearest.name;
}
