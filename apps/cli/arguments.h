/* A command line, taken apart and checked against the option table. */
#pragma once
#include "flags.h"

/* One use of a flag. */
typedef struct Setting {
    const Flag *flag;
    const photic_option *option; /* the row that it sets, or NULL for a command's own flag */
    const char *text;
} Setting;

typedef struct Arguments {
    Flags *flags;
    const struct Arguments *base; /* NULL, or those that these lie over, and whose flags they share */
    Setting *settings;
    size_t setting_count;
    const char **operands;
    size_t operand_count;
    bool wants_help;
} Arguments;

/* `words` follow the command's name. Free the result whether this succeeds or not. */
photic_status arguments_parse(const Command *command, int count, char **words, Arguments *arguments,
                              photic_error *error);
void arguments_free(Arguments *arguments);

/* Starts empty arguments over `base`. Free them too. */
Arguments arguments_over(const Arguments *base);
/* Checks and adds a setting to those, with a copy of `text`. */
photic_status arguments_add(Arguments *arguments, const Flag *flag, const char *text, photic_error *error);

bool looks_like_color(const char *text);

/* The last value given for a flag, "true" for one without a value, or NULL. */
const char *argument_value(const Arguments *arguments, const char *flag_name);

/* Writes the flags of a group over its struct, first resetting the fields that would compete with them. */
photic_status arguments_apply(const Arguments *arguments, photic_group group, void *options, photic_error *error);
/* The same without the flags of their base. */
photic_status arguments_apply_own(const Arguments *arguments, photic_group group, void *options, photic_error *error);
