/* HTTP: who may ask, and carrying requests to the calls and their replies back. */
#pragma once
#include "session.h"

enum { TOKEN_LENGTH = 32 };

typedef struct Server {
    Session *session;
    int socket; /* -1 once the daemon has it */
    bool is_on_loopback;
    char token[TOKEN_LENGTH + 1];
    char address[512]; /* to open in a browser */
    struct MHD_Daemon *daemon;
} Server;

/* Stop the server even after a failure. Listening comes first, so that a port in use is refused before a long load. */
photic_status server_listen(Server *server, Session *session, photic_error *error);
photic_status server_start(Server *server, photic_error *error);
void server_stop(Server *server);

/* ---- guards.c ---- */

/* What follows the token and its slash in a path, or NULL if it lacks them. */
const char *after_token(const Server *server, const char *path);
/* Whether a request with these headers, which may be NULL, was meant for this machine and came from its own page. */
bool is_own_request(const Server *server, const char *host, const char *origin);
/* Whether `name` is a numeric address, and if so whether of loopback. */
bool is_address(const char *name, bool *is_loopback);
