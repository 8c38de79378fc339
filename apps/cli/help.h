/* What --help prints. */
#pragma once
#include "flags.h"

enum { TEXT_SIZE = 512 };

/* Empty where the option has no value by default. */
void format_default(const photic_option *option, const char *separator, char text[TEXT_SIZE]);

void print_overview(void);
void print_command_help(const Command *command, const Flags *flags);
