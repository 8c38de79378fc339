/* A subcommand is one file that defines a Command, and one entry in COMMANDS. */
#pragma once
#include <photic.h>

#define COMMANDS(X) \
    X(RENDER) X(CHECK) X(MERGE) X(VIEW) X(GRADE) X(INFO) X(DEVICES) X(SCHEMA) X(MAN) X(COMPLETIONS) X(HELP)

#define GROUP_BIT(NAME) (1u << PHOTIC_GROUP_##NAME)

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                               \
    do {                                        \
        photic_status tried_ = (call);          \
        if (tried_ != PHOTIC_OK) return tried_; \
    } while (0)

/* A flag that is no row of the option table. */
typedef struct OwnFlag {
    const char *name;
    const char *value; /* what --help calls it; NULL if it takes none */
    const char *help;
    char letter; /* of its short form, or 0 */
} OwnFlag;

struct Arguments;

/* The lists end in a NULL name, and may be NULL. */
typedef struct Command {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    const char *details; /* more for --help, or NULL */
    unsigned groups;     /* GROUP_BIT of each table whose rows are its flags */
    const OwnFlag *own_flags;
    const char *const *common_flags; /* the others that --help shows */
    photic_status (*run)(const struct Arguments *arguments, photic_error *error);
} Command;

#define X(NAME) extern const Command NAME##_COMMAND;
COMMANDS(X)
#undef X
