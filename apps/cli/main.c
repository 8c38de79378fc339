/* The photic program: picks a command, and turns its outcome into a message and an exit status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "arguments.h"
#include "help.h"
#include "report.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_REFUSED };

#define X(NAME) &NAME##_COMMAND,
static const Command *const ALL_COMMANDS[] = {COMMANDS(X)};
#undef X
#define X(NAME) NAME##_INDEX,
enum { COMMANDS(X) COMMAND_COUNT };
#undef X

static photic_status run_command(const Command *command, int count, char **words, photic_error *error) {
    Arguments arguments;
    photic_status status = arguments_parse(command, count, words, &arguments, error);
    if (status == PHOTIC_OK && arguments.wants_help)
        print_command_help(command, arguments.flags);
    else if (status == PHOTIC_OK)
        status = command->run(&arguments, error);
    arguments_free(&arguments);
    return status;
}

static photic_status run(int count, char **words, photic_error *error) {
    if (count < 1)
        return refuse(error, "a command is needed, as in: photic render chair.glb -o chair.png (see photic --help)");
    const char *word = words[0], *names[COMMAND_COUNT + 2] = {"--help", "--version"};
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
        print_overview();
        return PHOTIC_OK;
    }
    if (!strcmp(word, "--version")) {
        printf("photic %s\n", PHOTIC_VERSION);
        return PHOTIC_OK;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        names[i + 2] = ALL_COMMANDS[i]->name;
        if (!strcmp(word, ALL_COMMANDS[i]->name)) return run_command(ALL_COMMANDS[i], count - 1, words + 1, error);
    }
    if (strchr(word, '.'))
        return refuse(error, "a command must come first, as in: photic render %s -o picture.png", word);
    return refuse(error, "unknown command \"%s\"; the nearest is \"%s\"", word,
                  photic_option_nearest(word, names, COMMAND_COUNT + 2));
}

int main(int count, char **words) {
    photic_error error = {0};
    photic_status status = run(count - 1, words + 1, &error);
    if (status == PHOTIC_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = fail(&error, PHOTIC_FAILED, "standard output: %s", strerror(errno));
    if (status == PHOTIC_OK) return EXIT_DONE;
    report("%s", error.message);
    return status == PHOTIC_INVALID ? EXIT_REFUSED : EXIT_FAILED;
}
