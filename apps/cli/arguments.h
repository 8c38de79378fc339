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
    Flags flags;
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

/* The last value given for a flag, "true" for one without a value, or NULL. */
const char *argument_value(const Arguments *arguments, const char *flag_name);

/* Writes the flags of a group over its struct, first resetting the fields that would compete with them. */
photic_status arguments_apply(const Arguments *arguments, photic_group group, void *options, photic_error *error);
