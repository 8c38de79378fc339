/* Who gets an answer. */
#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "server.h"

/* Its time does not tell how much of a guess was right. */
const char *after_token(const Server *server, const char *path) {
    if (strlen(path) < TOKEN_LENGTH + 2 || path[0] != '/' || path[TOKEN_LENGTH + 1] != '/') return NULL;
    volatile int difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++) difference |= path[i + 1] ^ server->token[i];
    return difference ? NULL : path + TOKEN_LENGTH + 2;
}

bool is_address(const char *name, bool *is_loopback) {
    struct in_addr four;
    struct in6_addr six;
    bool is_four = inet_pton(AF_INET, name, &four) == 1, is_six = inet_pton(AF_INET6, name, &six) == 1;
    *is_loopback = (is_four && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) || (is_six && IN6_IS_ADDR_LOOPBACK(&six));
    return is_four || is_six;
}

/* Another site can point a name of its own at this machine, but no number. The port is free, for tunnels. */
static bool is_own_host(const Server *server, const char *host) {
    char name[256], machine[256] = "";
    bool is_bracketed = *host == '[', is_loopback = false;
    host += is_bracketed;
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(host, is_bracketed ? "]" : ":"), host);
    if (is_address(name, &is_loopback)) return is_loopback || !server->is_on_loopback;
    if (!strcasecmp(name, "localhost") || !strcasecmp(name, server->session->options->host)) return true;
    return !server->is_on_loopback && gethostname(machine, sizeof machine - 1) == 0 && !strcasecmp(name, machine);
}

bool is_own_request(const Server *server, const char *host, const char *origin) {
    static const char SCHEME[] = "http://";
    if (!host || !is_own_host(server, host)) return false;
    return !origin || (!strncmp(origin, SCHEME, strlen(SCHEME)) && !strcasecmp(origin + strlen(SCHEME), host));
}
