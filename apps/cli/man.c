/* photic man: the manual page, made from the commands and the option table. */
#include <stdio.h>

#include "arguments.h"
#include "help.h"
#include "report.h"

static void print_roff(const char *text) {
    printf("\\&");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '-' || *c == '\\') {
            printf(*c == '-' ? "\\-" : "\\e");
        } else if (*c == '|') {
            printf("|\\:"); /* a long list of choices may break here */
        } else {
            printf(*c == '\n' ? "%c\\&" : "%c", *c);
        }
    }
}

static void print_flag(const Flag *flag) {
    printf(".TP\n\\fB");
    if (flag->letter) printf("\\-%c, ", flag->letter);
    print_roff("--");
    print_roff(flag->name);
    printf("\\fR%s\\fI", flag->value ? " " : "");
    if (flag->value) print_roff(flag->value);
    printf("\\fR\n");
    print_roff(flag->help);
    char preset[TEXT_SIZE] = "";
    if (flag->option) format_default(flag->option, flag->option->kind == PHOTIC_OPTION_SIZE ? "x" : ",", preset);
    printf(*preset ? " [%s]\n" : "%s\n", preset);
}

static void print_flags(const Command *command, photic_group group) {
    Flags flags;
    flags_of(command, &flags);
    for (size_t i = 0; i < flags.count; i++)
        if (flags.items[i].group == group) print_flag(&flags.items[i]);
}

static void print_command(const Command *command) {
    printf(".SS photic %s ", command->name);
    print_roff(command->usage);
    printf("\n");
    print_roff(command->summary);
    printf(".\n");
    if (command->details) {
        print_roff(command->details);
        printf("\n");
    }
    print_flags(command, PHOTIC_GROUP_COUNT);
    if (!command->groups) return;
    printf(".PP\nIt takes the options of these groups:\n");
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++)
        if (command->groups >> group & 1) printf(".B %s\n", photic_option_table_of(group)->name);
}

static photic_status run_man(const Arguments *arguments, photic_error *error) {
    if (arguments->operand_count) return refuse(error, "photic man takes no arguments");
    printf(".\\\" -*- coding: UTF-8 -*-\n"
           ".TH PHOTIC 1 \"\" \"Photic " PHOTIC_VERSION "\"\n.nh\n.ad l\n"
           ".SH NAME\nphotic \\- a physically based path tracer\n"
           ".SH SYNOPSIS\n.B photic render chair.glb \\-o chair.png\n.br\n.B photic\n.I COMMAND\n\\&...\n"
           ".SH COMMANDS\n");
#define X(NAME) print_command(&NAME##_COMMAND);
    COMMANDS(X)
#undef X
    printf(".SH OPTIONS\nLengths are in metres and angles in degrees. Defaults are in [brackets].\n"
           "A flag wins over the scene file, whose keys \\fBphotic help all\\fR lists.\n");
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++) {
        if (!(RENDER_COMMAND.groups >> group & 1)) continue;
        printf(".SS %s\n", photic_option_table_of(group)->name);
        print_flags(&RENDER_COMMAND, group);
    }
    printf(".SH EXIT STATUS\n0 when done, 2 for bad usage or input, and 1 for any other failure.\n");
    return PHOTIC_OK;
}

const Command MAN_COMMAND = {.name = "man", .usage = "> photic.1", .summary = "Print the manual page", .run = run_man};
