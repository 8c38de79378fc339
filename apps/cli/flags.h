/* The flags of a command: its own, one for each row of its option tables, and a few short forms. */
#pragma once
#include "command.h"

enum { MAX_FLAGS = 512 };

typedef struct Flag {
    char name[80];     /* without the dashes */
    const char *value; /* what --help calls it; NULL if it takes none */
    const char *help;
    char letter;
    photic_group group;          /* PHOTIC_GROUP_COUNT for a command's own flag */
    const photic_option *option; /* NULL too where the value decides between a type, a colour and a file */
} Flag;

typedef struct Flags {
    Flag items[MAX_FLAGS];
    size_t count;
} Flags;

void flags_of(const Command *command, Flags *flags);
const Flag *flag_named(const Flags *flags, const char *name); /* or NULL */

/* Room for the struct of any group. */
typedef union AnyOptions {
#define X(name, NAME) photic_##name##_options name;
    PHOTIC_GROUPS(X)
#undef X
} AnyOptions;

AnyOptions defaults_of(photic_group group);
const photic_option *option_named(photic_group group, const char *name); /* or NULL */
const char *option_value_name(const photic_option *option);              /* such as N or FILE; NULL for a flag */

static inline double option_default(const photic_option *option, uint32_t index) {
    return option->preset[index < option->preset_count ? index : option->preset_count - 1];
}
