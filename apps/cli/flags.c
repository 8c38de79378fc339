#include "flags.h"

#include <stdio.h>
#include <string.h>

/* These tables share names such as "file" and "type", so their flags start with the table's name. */
static const unsigned PREFIXED = GROUP_BIT(CAMERA) | GROUP_BIT(ENVIRONMENT) | GROUP_BIT(BACKDROP);

static const struct {
    const char *name, *value;
    photic_group group;
    const char *option, *help;
} SHORT_FORMS[] = {
    {"camera", "NAME|auto", PHOTIC_GROUP_CAMERA, "name", "A camera of the model, or auto to frame everything"},
    {"orbit", "AZ,EL", PHOTIC_GROUP_CAMERA, "orbit", "Frame everything from this azimuth and elevation, in degrees"},
    {"environment", "FILE|COLOR|studio|sky", PHOTIC_GROUP_ENVIRONMENT, NULL, "What lights the scene from afar"},
    {"backdrop", "COLOR|FILE|transparent|environment|ground", PHOTIC_GROUP_BACKDROP, NULL,
     "What shows behind the scene"},
    {"floor", NULL, PHOTIC_GROUP_BACKDROP, "floor", "Put a shadow catcher under the scene"}};

AnyOptions defaults_of(photic_group group) {
    AnyOptions options;
    memset(&options, 0, sizeof options);
#define X(name, NAME) \
    if (group == PHOTIC_GROUP_##NAME) options.name = photic_##name##_defaults();
    PHOTIC_GROUPS(X)
#undef X
    return options;
}

const photic_option *option_named(photic_group group, const char *name) {
    const photic_option_table *table = photic_option_table_of(group);
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(table->options[i].name, name)) return &table->options[i];
    return NULL;
}

const char *option_value_name(const photic_option *option) {
    static const char *const LISTS[] = {"N,...", "N", "N,N", "X,Y,Z", "N,N,N,N"};
    switch (option->kind) {
    case PHOTIC_OPTION_FLAG: return NULL;
    case PHOTIC_OPTION_COLOR: return "COLOR";
    case PHOTIC_OPTION_SIZE: return "WxH";
    case PHOTIC_OPTION_CHOICE: return option->choices;
    case PHOTIC_OPTION_SET: return "NAME,...";
    case PHOTIC_OPTION_TEXT: return "TEXT";
    case PHOTIC_OPTION_PATH: return "FILE";
    case PHOTIC_OPTION_MAP: return "MAP";
    default: return LISTS[option->count < sizeof LISTS / sizeof *LISTS ? option->count : 0];
    }
}

static void add(Flags *flags, const char *prefix, const char *name, Flag flag) {
    if (flags->count == MAX_FLAGS) return;
    (void)snprintf(flag.name, sizeof flag.name, "%s%s%s", prefix, *prefix ? "-" : "", name);
    for (char *c = strchr(flag.name, '_'); c; c = strchr(c, '_')) *c = '-';
    flags->items[flags->count++] = flag;
}

static void add_group(Flags *flags, photic_group group) {
    for (size_t i = 0; i < sizeof SHORT_FORMS / sizeof *SHORT_FORMS; i++) {
        if (SHORT_FORMS[i].group != group) continue;
        const photic_option *option = SHORT_FORMS[i].option ? option_named(group, SHORT_FORMS[i].option) : NULL;
        add(flags, "", SHORT_FORMS[i].name,
            (Flag){.value = SHORT_FORMS[i].value, .help = SHORT_FORMS[i].help, .group = group, .option = option});
    }
    const photic_option_table *table = photic_option_table_of(group);
    for (const photic_option *option = table->options; option < table->options + table->count; option++) {
        if (group == PHOTIC_GROUP_MODEL && !strcmp(option->name, "file")) continue; /* it is the operand */
        add(flags, PREFIXED >> group & 1 ? table->name : "", option->name,
            (Flag){.value = option_value_name(option), .help = option->help, .group = group, .option = option});
    }
}

void flags_of(const Command *command, Flags *flags) {
    flags->count = 0;
    for (const OwnFlag *own = command->own_flags; own && own->name; own++)
        add(flags, "", own->name,
            (Flag){.value = own->value, .help = own->help, .letter = own->letter, .group = PHOTIC_GROUP_COUNT});
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++)
        if (command->groups >> group & 1) add_group(flags, group);
}

const Flag *flag_named(const Flags *flags, const char *name) {
    for (size_t i = 0; i < flags->count; i++)
        if (!strcmp(flags->items[i].name, name)) return &flags->items[i];
    return NULL;
}
