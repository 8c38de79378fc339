/* The module's entry: starts the parts in order, and stops them. */
#include <stdio.h>

#include "server.h"

static void pass_notice(void *feed, const char *text) { feed_say(feed, "notice", text); }

static photic_status serve(Session *session, Server *server, photic_error *error) {
    end_on_signals();
    report("%s; Ctrl-C ends the viewer", server->is_on_loopback
                                             ? "open this address in a browser"
                                             : "other machines can reach this address, and nothing is encrypted");
    TRY(server_start(server, error));
    pthread_t renderer;
    errno = pthread_create(&renderer, NULL, session_render, session);
    if (errno) return fail_on(error, "no thread to render on");
    printf("%s\n", server->address);
    (void)fflush(stdout);
    session_watch(session);
    session_end(session);
    pthread_join(renderer, NULL);
    return PHOTIC_OK;
}

static photic_status run(Session *session, Server *server, photic_error *error) {
    const ViewerOptions *options = session->options;
    TRY(server_listen(server, session, error));
    photic_engine_options engine = photic_engine_defaults();
    engine.notice = pass_notice;
    engine.user = &session->feed;
    TRY(options->apply_flags(options->flags, PHOTIC_GROUP_ENGINE, &engine, error));
    TRY(photic_engine_create(&engine, &session->engine, error));
    TRY(session_open(session, options->file, 0, error));
    return serve(session, server, error);
}

PHOTIC_API ViewerRun viewer_run;

photic_status viewer_run(const ViewerOptions *options, photic_error *error) {
    Session session = {.options = options,
                       .feed = FEED_EMPTY,
                       .drops = {.lock = PTHREAD_MUTEX_INITIALIZER, .room = options->upload_limit},
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_changed = PTHREAD_COND_INITIALIZER,
                       .output = PHOTIC_OUTPUT_COUNT,
                       .loading = PTHREAD_MUTEX_INITIALIZER,
                       .watched = json_object()};
    Server server;
    photic_status status = run(&session, &server, error);
    feed_close(&session.feed);
    server_stop(&server);
    stage_destroy(session.stage);
    photic_engine_destroy(session.engine);
    json_decref(session.watched);
    drops_release(&session.drops);
    feed_release(&session.feed);
    return status;
}
