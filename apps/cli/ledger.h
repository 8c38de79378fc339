/* The files that a run reads and writes, so that none is written twice, or both read and written. */
#pragma once
#include <pthread.h>

#include "shots.h"

typedef struct Ledger {
    json_t *files;         /* by canonical path: true for an input, and for an output its series' input */
    json_t *folders;       /* all above the files that exist and will be replaced */
    bool is_only_noting;   /* a clash does not stop a load */
    char clash[PATH_MAX];  /* then this is the last one, or empty */
    pthread_mutex_t mutex; /* for ledger_may_read */
} Ledger;

photic_status ledger_open(Ledger *ledger, photic_error *error);
void ledger_close(Ledger *ledger);

/* Its input and the files that its arguments name. */
photic_status ledger_add_inputs(Ledger *ledger, const Series *series, photic_error *error);
/* The files of all its shots. Those of an open series stand for others, and clash only with their like. */
photic_status ledger_add_outputs(Ledger *ledger, const Series *series, photic_error *error);
/* A `may_read` callback, which enters the files that an input names. */
bool ledger_may_read(void *user, const char *path);

/* Whether the input could name one of the files that will be replaced. */
bool ledger_endangers(const Ledger *ledger, const Series *series);

#define refuse_overwriting(error, path) refuse(error, "%s is an input, and will not be overwritten", path)
