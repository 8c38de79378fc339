/* What --help prints. */
#pragma once
#include "flags.h"

void print_overview(void);
void print_command_help(const Command *command, const Flags *flags);
