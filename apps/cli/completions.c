/* photic completions: scripts that teach a shell the commands, their flags and the flags' choices. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "arguments.h"
#include "report.h"

/* Each of the `special` characters gets a backslash, in single quotes that both zsh and fish read. */
static void print_quoted(const char *text, const char *special) {
    for (const char *c = text; *c; c++) printf(*c == '\'' ? "'\\%c'" : strchr(special, *c) ? "\\%c" : "%c", *c);
}

/* A value such as FILE|studio|sky has its literal words in lower case. */
static void print_choices(const Flag *flag) {
    const char *word = flag->option && flag->option->choices ? flag->option->choices : flag->value;
    for (size_t length = 0; *word; word += length + (word[length] == '|')) {
        length = strcspn(word, "|");
        if (!isupper((unsigned char)*word)) printf("%.*s ", (int)length, word);
    }
}

static bool takes_file(const Flag *flag) {
    return strstr(flag->value, "FILE") || strstr(flag->value, "FOLDER") || strstr(flag->value, "DIR");
}

static void print_bash(const Command *command, const Flags *flags) {
    printf("    %s)\n        flags='--help", command->name);
    for (size_t i = 0; i < flags->count; i++) printf(" --%s", flags->items[i].name);
    printf("'\n        case $3 in\n");
    for (const Flag *flag = flags->items; flag < flags->items + flags->count; flag++) {
        if (!flag->value) continue;
        printf("        --%s", flag->name);
        if (flag->letter) printf(" | -%c", flag->letter);
        printf(") flags= %swords='", takes_file(flag) ? "" : "files= ");
        print_choices(flag);
        printf("' ;;\n");
    }
    printf("        esac ;;\n");
}

static void print_zsh_flag(const Flag *flag, const char *dashes, const char *name) {
    printf(" \\\n        '*%s%s[", dashes, name);
    print_quoted(flag->help, "[]:\\");
    printf("]");
    if (flag->value) {
        printf(":value:{compadd -- ");
        print_choices(flag);
        printf(takes_file(flag) ? "; _files}" : "}");
    }
    printf("'");
}

static void print_zsh(const Command *command, const Flags *flags) {
    printf("%s)\n    _arguments --help '*:file:_files'", command->name);
    for (const Flag *flag = flags->items; flag < flags->items + flags->count; flag++) {
        print_zsh_flag(flag, "--", flag->name);
        if (flag->letter) print_zsh_flag(flag, "-", (char[]){flag->letter, 0});
    }
    printf(" ;;\n");
}

static void print_fish(const Command *command, const Flags *flags) {
    printf("complete -c photic -n __fish_use_subcommand -f -a %s -d '", command->name);
    print_quoted(command->summary, "\\");
    printf("'\n");
    for (const Flag *flag = flags->items; flag < flags->items + flags->count; flag++) {
        printf("complete -c photic -n '__fish_seen_subcommand_from %s' -l %s", command->name, flag->name);
        if (flag->letter) printf(" -s %c", flag->letter);
        if (flag->value) {
            printf(" %s -a '", takes_file(flag) ? "-r" : "-x");
            print_choices(flag);
            printf("'");
        }
        printf(" -d '");
        print_quoted(flag->help, "\\");
        printf("'\n");
    }
}

typedef struct Shell {
    const char *name;
    const char *start; /* a format, for the names of the commands */
    void (*print_command)(const Command *command, const Flags *flags);
    const char *end;
} Shell;

static const Shell SHELLS[] = {{"bash",
                                "_photic() {\n"
                                "    local flags='--help --version' words= files=yes\n"
                                "    ((COMP_CWORD > 1)) || words='%s' files=\n"
                                "    ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in\n",
                                print_bash,
                                "    esac\n"
                                "    [[ $2 == -* ]] && words+=\" $flags\"\n"
                                "    mapfile -t COMPREPLY < <(compgen -W \"$words\" ${files:+-f} -- \"$2\")\n"
                                "}\n"
                                "complete -o filenames -F _photic photic\n"},
                               {"zsh",
                                "#compdef photic\n"
                                "((CURRENT > 2)) || { compadd -- %s; return }\n"
                                "shift words\n"
                                "((CURRENT--))\n"
                                "case $words[1] in\n",
                                print_zsh, "esac\n"},
                               {"fish", "# The commands:%s\n", print_fish, ""}};

static void print_script(const Shell *shell) {
    char names[1024];
    int length = 0;
#define X(NAME) length += snprintf(names + length, sizeof names - (size_t)length, " %s", NAME##_COMMAND.name);
    COMMANDS(X)
#undef X
    printf(shell->start, names);
    Flags flags;
#define X(NAME)                        \
    flags_of(&NAME##_COMMAND, &flags); \
    shell->print_command(&NAME##_COMMAND, &flags);
    COMMANDS(X)
#undef X
    printf("%s", shell->end);
}

static photic_status run_completions(const Arguments *arguments, photic_error *error) {
    for (size_t i = 0; arguments->operand_count == 1 && i < sizeof SHELLS / sizeof *SHELLS; i++) {
        if (strcmp(arguments->operands[0], SHELLS[i].name) != 0) continue;
        print_script(&SHELLS[i]);
        return PHOTIC_OK;
    }
    return refuse(error, "one shell is needed: photic completions %s", COMPLETIONS_COMMAND.usage);
}

const Command COMPLETIONS_COMMAND = {.name = "completions",
                                     .usage = "bash|zsh|fish",
                                     .summary = "Print a script that completes commands and flags in a shell",
                                     .run = run_completions};
