#include "help.h"

#include <stdio.h>
#include <string.h>

#include "batch.h"
#include "report.h"

enum { HELP_COLUMN = 32, LINE_WIDTH = 100 };

void format_default(const photic_option *option, const char *separator, char text[TEXT_SIZE]) {
    text[0] = 0;
    if (option->kind == PHOTIC_OPTION_CHOICE) {
        (void)snprintf(text, TEXT_SIZE, "%.*s", (int)strcspn(option->choices, "|"), option->choices);
    } else if (option->kind == PHOTIC_OPTION_SET) {
        (void)snprintf(text, TEXT_SIZE, "none");
    } else if (option->kind == PHOTIC_OPTION_FLAG) {
        (void)snprintf(text, TEXT_SIZE, "%s", option->preset[0] != 0 ? "true" : "false");
    } else if (option->count && !isnan(option->preset[0])) {
        uint32_t count = option->takes_one ? option->preset_count : option->count;
        for (uint32_t i = 0, length = 0; i < count; i++)
            length += (uint32_t)snprintf(text + length, TEXT_SIZE - length, "%s%.10g", i ? separator : "",
                                         option_default(option, i));
    }
}

/* A name, and its explanation wrapped in a second column. */
static void print_entry(const char *name, const char *text) {
    int column = printf("  %s", name);
    while (*text) {
        int length = (int)strcspn(text, " ");
        bool is_name = column == (int)strlen(name) + 2 && *name;
        if (is_name ? column >= HELP_COLUMN - 1 : column + length >= LINE_WIDTH) column = printf("\n") - 1;
        column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length + (text[length] == ' ');
        name = "";
    }
    printf("\n");
}

static void print_option(const char *name, const char *value, const char *help, const photic_option *option) {
    char head[TEXT_SIZE], preset[TEXT_SIZE] = "", text[2 * TEXT_SIZE];
    (void)snprintf(head, sizeof head, "%s%s%s", name, value ? " " : "", value ? value : "");
    if (option && (value || option->preset[0] != 0))
        format_default(option, option->kind == PHOTIC_OPTION_SIZE ? "x" : ",", preset);
    (void)snprintf(text, sizeof text, "%s%s%s%s", help, *preset ? " [" : "", preset, *preset ? "]" : "");
    print_entry(head, text);
}

static void print_flag(const Flag *flag) {
    char name[sizeof flag->name + sizeof "-o, --"], letter[] = {'-', flag->letter, ',', ' ', 0};
    (void)snprintf(name, sizeof name, "%s--%s", flag->letter ? letter : "", flag->name);
    print_option(name, flag->value, flag->help, flag->option);
}

static void print_group_names(unsigned groups) {
    printf(" ");
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++)
        if (groups >> group & 1) printf(" %s", photic_option_table_of(group)->name);
    printf("\n");
}

void print_overview(void) {
    printf("Photic %s, a physically based path tracer.\n\nUsage: photic COMMAND ...\n\n", PHOTIC_VERSION);
#define X(NAME) printf("  %-13s%s\n", NAME##_COMMAND.name, NAME##_COMMAND.summary);
    COMMANDS(X)
#undef X
    printf("\nTo start: photic render chair.glb -o chair.png\n"
           "photic COMMAND --help says more about a command, and photic --version gives the version.\n");
}

void print_command_help(const Command *command, const Flags *flags) {
    printf("Usage: photic %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    if (command->details) printf("%s\n", command->details);
    if (flags->count) printf("\n");
    for (const OwnFlag *own = command->own_flags; own && own->name && own != RENDER_FLAGS + COMMON_RENDER_FLAGS; own++)
        print_flag(flag_named(flags, own->name));
    for (const char *const *name = command->common_flags; name && *name; name++) print_flag(flag_named(flags, *name));
    if (command != &HELP_COMMAND && !command->groups) return;
    printf(command->groups ? "\nphotic help GROUP lists every option of a group:\n" : "\nThe groups:\n");
    print_group_names(command->groups ? command->groups : ~0u);
}

static void print_group(photic_group group, const Flags *flags) {
    const photic_option_table *table = photic_option_table_of(group);
    bool has_flags = RENDER_COMMAND.groups >> group & 1;
    printf(has_flags ? "Flags of the group %s, with [defaults]:\n"
                     : "Scene file keys of the group %s, with [defaults]:\n",
           table->name);
    for (size_t i = 0; i < flags->count; i++)
        if (flags->items[i].group == group) print_flag(&flags->items[i]);
    for (const photic_option *option = table->options; !has_flags && option < table->options + table->count; option++)
        print_option(option->name, option_value_name(option), option->help, option);
}

static void print_markdown_values(const photic_option *option) {
    static const char *const KINDS[] = {
        [PHOTIC_OPTION_FLAG] = "true or false", [PHOTIC_OPTION_INTEGER] = "whole number",
        [PHOTIC_OPTION_NUMBER] = "number",      [PHOTIC_OPTION_NUMBERS] = "numbers",
        [PHOTIC_OPTION_COLOR] = "colour",       [PHOTIC_OPTION_SIZE] = "whole numbers",
        [PHOTIC_OPTION_CHOICE] = "`",           [PHOTIC_OPTION_TEXT] = "text",
        [PHOTIC_OPTION_PATH] = "file",          [PHOTIC_OPTION_MAP] = "map",
        [PHOTIC_OPTION_SET] = "any of `"};
    if (option->count > 1 && option->kind != PHOTIC_OPTION_COLOR)
        printf(option->takes_one ? "1 or %u " : "%u ", option->count);
    printf("%s", KINDS[option->kind]);
    for (const char *c = option->choices; c && *c; c++) printf(*c == '|' ? "`, `" : c[1] ? "%c" : "%c`", *c);
    if (option->count && !option->choices && option->kind != PHOTIC_OPTION_FLAG)
        printf(", %.10g to %.10g", option->min, option->max);
}

static void print_markdown_row(const photic_option *option, const Flags *flags, bool has_flags) {
    printf("| `%s` |", option->name);
    for (size_t i = 0; i < flags->count; i++)
        if (flags->items[i].option == option) printf(" `--%s`", flags->items[i].name);
    printf(has_flags ? " | " : " ");
    print_markdown_values(option);
    char preset[TEXT_SIZE];
    format_default(option, ", ", preset);
    printf(" | %s | ", preset);
    for (const char *c = option->help; *c; c++) printf(*c == '|' ? "\\%c" : "%c", *c);
    printf(" |\n");
}

static void print_markdown(const Flags *flags) {
    printf("# Options\n\n"
           "Each option is a field of `photic_GROUP_options` in the C API and, outside `engine`, a key of the\n"
           "[scene file](scene-file.md). Many are also flags of the [command line](command-line.md).\n"
           "Lengths are in metres and angles in degrees.\n\n"
           "This page is made from `include/photic/options.h` by `build/photic help --markdown > docs/options.md`.\n");
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++) {
        const photic_option_table *table = photic_option_table_of(group);
        bool has_flags = RENDER_COMMAND.groups >> group & 1;
        printf("\n## %s\n\n| Name |%s Value | Default | Meaning |\n|---|%s---|---|---|\n", table->name,
               has_flags ? " Flag |" : "", has_flags ? "---|" : "");
        for (size_t i = 0; i < table->count; i++) print_markdown_row(&table->options[i], flags, has_flags);
    }
}

static photic_status print_topic(const char *topic, const Flags *flags, photic_error *error) {
    const char *names[PHOTIC_GROUP_COUNT + 1] = {[PHOTIC_GROUP_COUNT] = "batch"};
    bool is_all = !strcmp(topic, "all"), is_known = is_all || !strcmp(topic, "batch");
    if (is_known) printf("Flags of photic render itself, for batches and long jobs:\n");
    for (size_t i = 0; is_known && i < flags->count; i++)
        if (flags->items[i].group == PHOTIC_GROUP_COUNT) print_flag(&flags->items[i]);
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++) {
        names[group] = photic_option_table_of(group)->name;
        if (!is_all && strcmp(topic, names[group]) != 0) continue;
        if (is_known) printf("\n");
        print_group(group, flags);
        is_known = true;
    }
    if (is_known) return PHOTIC_OK;
    return refuse(error, "unknown group \"%s\"; the nearest is \"%s\"", topic,
                  photic_option_nearest(topic, names, PHOTIC_GROUP_COUNT + 1));
}

static photic_status run_help(const Arguments *arguments, photic_error *error) {
    Flags flags;
    flags_of(&RENDER_COMMAND, &flags);
    if (argument_value(arguments, "markdown")) {
        print_markdown(&flags);
    } else if (!arguments->operand_count) {
        print_overview();
        printf("photic help GROUP lists the options of a group:\n");
        print_group_names(~0u);
    }
    for (size_t i = 0; i < arguments->operand_count; i++) TRY(print_topic(arguments->operands[i], &flags, error));
    return PHOTIC_OK;
}

const Command HELP_COMMAND = {
    .name = "help",
    .usage = "[GROUP|all]",
    .summary = "List the options of a group, such as camera or material",
    .own_flags = (const OwnFlag[]){{"markdown", NULL, "Print every option as a page of Markdown", 0}, {0}},
    .run = run_help};
