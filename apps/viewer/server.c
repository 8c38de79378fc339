#include "server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "calls.h"
#include "page.h"

enum { MAX_CALL_SIZE = 16384, MAX_CONNECTIONS = 128, IDLE_SECONDS = 60 };

/* A request whose body is on its way: to a dropped file, or else into `body`. */
typedef struct Request {
    int file;
    size_t size;
    char body[MAX_CALL_SIZE];
    photic_error error;
} Request;

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned code, const char *type,
                                     struct MHD_Response *response) {
    static const char *const HEADERS[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"}};
    if (!response) return MHD_NO;
    if (type) MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < sizeof HEADERS / sizeof *HEADERS; i++)
        MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, code, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_code(struct MHD_Connection *connection, unsigned code) {
    return send_response(connection, code, NULL, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, unsigned code, const Reply *reply) {
    return send_response(connection, code, reply->type,
                         reply->bytes
                             ? MHD_create_response_from_buffer_with_free_callback(reply->size, reply->bytes, free)
                             : MHD_create_response_from_fd(reply->size, reply->file));
}

static enum MHD_Result send_error(struct MHD_Connection *connection, photic_error *error) {
    unsigned code = error->status == PHOTIC_INVALID ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_INTERNAL_SERVER_ERROR;
    Reply reply;
    if (reply_with(json_pack("{so}", "error", text_of(error->message)), &reply, error) != PHOTIC_OK) return MHD_NO;
    return send_reply(connection, code, &reply);
}

static const char *type_of(const char *name) {
    const char *extension = strrchr(name, '.');
    if (!strcmp(extension, ".js")) return "text/javascript";
    if (!strcmp(extension, ".css")) return "text/css";
    return strcmp(extension, ".svg") ? "text/html" : "image/svg+xml";
}

static enum MHD_Result send_page_file(struct MHD_Connection *connection, const char *name) {
    for (const PageFile *file = PAGE_FILES; file->name; file++)
        if (!strcmp(file->name, *name ? name : "index.html"))
            return send_response(
                connection, MHD_HTTP_OK, type_of(file->name),
                MHD_create_response_from_buffer(file->size, (void *)file->bytes, MHD_RESPMEM_PERSISTENT));
    return send_code(connection, MHD_HTTP_NOT_FOUND);
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* The path is the drop's number, a slash, and the file's name. */
static photic_status begin_upload(Session *session, const char *path, uint64_t size, Request *request) {
    char *end = NULL;
    uint32_t number = (uint32_t)strtoul(path, &end, 10);
    return drop_create_file(&session->drops, number, *end == '/' ? end + 1 : "", size, &request->file, &request->error);
}

/* A body must state its size, which is checked before any of it is read. */
static enum MHD_Result begin(const Server *server, struct MHD_Connection *connection, const char *path,
                             const char *method, void **state) {
    if (!path || !is_own_request(server, header(connection, "Host"), header(connection, "Origin")))
        return send_code(connection, MHD_HTTP_FORBIDDEN);
    if (!strcmp(method, "GET")) return send_page_file(connection, path);
    bool is_upload = !strcmp(method, "PUT");
    if (!is_upload && strcmp(method, "POST") != 0) return send_code(connection, MHD_HTTP_METHOD_NOT_ALLOWED);
    const char *length = header(connection, "Content-Length");
    if (!length || header(connection, "Transfer-Encoding")) return send_code(connection, MHD_HTTP_LENGTH_REQUIRED);
    Request *request = *state = calloc(1, sizeof *request);
    if (!request) return MHD_NO;
    request->file = -1;
    uint64_t size = strtoull(length, NULL, 10);
    photic_status status = PHOTIC_OK;
    if (is_upload)
        status = begin_upload(server->session, path, size, request);
    else if (size > MAX_CALL_SIZE)
        status = refuse(&request->error, "a call may have %d bytes", MAX_CALL_SIZE);
    return status == PHOTIC_OK ? MHD_YES : send_error(connection, &request->error);
}

/* Gives how many bytes it took. After a failure it takes all, so that the browser gets to read why. */
static size_t receive(Request *request, const char *bytes, size_t size) {
    if (request->error.status != PHOTIC_OK) return size;
    if (request->file < 0 && size <= sizeof request->body - request->size) {
        memcpy(request->body + request->size, bytes, size);
        request->size += size;
        return size;
    }
    ssize_t written = write(request->file, bytes, size);
    if (written < 0) (void)fail_on(&request->error, "the dropped file cannot be stored");
    return written < 0 ? size : (size_t)written;
}

static enum MHD_Result finish(Session *session, struct MHD_Connection *connection, const char *path, Request *request) {
    photic_error *error = &request->error;
    if (error->status != PHOTIC_OK) return send_error(connection, error);
    if (request->file >= 0) return send_code(connection, MHD_HTTP_NO_CONTENT);
    json_error_t cause;
    json_t *call = json_loadb(request->body, request->size, JSON_DECODE_INT_AS_REAL, &cause);
    Reply reply;
    photic_status status = call ? answer_call(session, path, call, &reply, error) : refuse(error, "%s", cause.text);
    json_decref(call);
    return status == PHOTIC_OK ? send_reply(connection, MHD_HTTP_OK, &reply) : send_error(connection, error);
}

static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *url, const char *method,
                              const char *version, const char *bytes, size_t *size, void **state) {
    (void)version;
    const Server *server = user;
    const char *path = after_token(server, url);
    if (!*state) return begin(server, connection, path, method, state);
    if (!*size) return finish(server->session, connection, path, *state);
    for (size_t taken = 0; taken < *size;) taken += receive(*state, bytes + taken, *size - taken);
    *size = 0;
    return MHD_YES;
}

static void release(void *user, struct MHD_Connection *connection, void **state, enum MHD_RequestTerminationCode why) {
    (void)user, (void)connection, (void)why;
    Request *request = *state;
    if (request && request->file >= 0) close(request->file);
    free(request);
    *state = NULL;
}

static photic_status bind_socket(Server *server, const ViewerOptions *options, photic_error *error) {
    struct addrinfo *found = NULL;
    int cause = getaddrinfo(options->host, options->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (cause) return refuse(error, "--host %s: %s", options->host, gai_strerror(cause));
    server->socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool listens =
        server->socket >= 0 && setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(server->socket, found->ai_addr, found->ai_addrlen) == 0 && listen(server->socket, MAX_CONNECTIONS) == 0;
    cause = errno;
    freeaddrinfo(found);
    if (listens) return PHOTIC_OK;
    return fail(error, PHOTIC_FAILED, "cannot listen on %s, port %s: %s", options->host, options->port,
                strerror(cause));
}

photic_status server_listen(Server *server, Session *session, photic_error *error) {
    *server = (Server){.session = session, .socket = -1};
    uint8_t secret[TOKEN_LENGTH / 2];
    if (getentropy(secret, sizeof secret) != 0) return fail_on(error, "no random token");
    for (size_t i = 0; i < sizeof secret; i++) (void)snprintf(server->token + 2 * i, 3, "%02x", secret[i]);
    TRY(bind_socket(server, session->options, error));

    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[256] = "", port[8];
    if (getsockname(server->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return fail_on(error, "the socket has no address");
    is_address(host, &server->is_on_loopback);
    if (!strcmp(host, "0.0.0.0") || !strcmp(host, "::")) gethostname(host, sizeof host - 1);
    bool has_colons = strchr(host, ':');
    (void)snprintf(server->address, sizeof server->address, "http://%s%s%s:%s/%s/", has_colons ? "[" : "", host,
                   has_colons ? "]" : "", port, server->token);
    return PHOTIC_OK;
}

photic_status server_start(Server *server, photic_error *error) {
    server->daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                         handle, server, MHD_OPTION_LISTEN_SOCKET, server->socket, MHD_OPTION_NOTIFY_COMPLETED, release,
                         NULL, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                         (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon) return fail(error, PHOTIC_FAILED, "the web server does not start");
    server->socket = -1;
    return PHOTIC_OK;
}

void server_stop(Server *server) {
    if (server->daemon) MHD_stop_daemon(server->daemon);
    if (server->socket >= 0) close(server->socket);
}
