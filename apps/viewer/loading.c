/* Replacing the scene: at the start, with a dropped model, and when its files change. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "session.h"

static const struct timespec WATCH_INTERVAL = {.tv_nsec = 150000000};
static atomic_bool is_signalled;

typedef struct Load {
    Session *session;
    uint32_t drop;
    json_t *watched;
    pthread_mutex_t lock; /* over `watched` */
} Load;

static bool show_loading(void *user, const char *stage, double done) {
    const Load *load = user;
    feed_publish(&load->session->feed, json_pack("{s{ss sf}}", "loading", "stage", stage, "done", done), NULL);
    return !is_signalled;
}

/* Null for what is no file. */
static json_t *stamp_of(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return json_null();
    return json_sprintf("%lld.%ld %lld %llu", (long long)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec,
                        (long long)facts.st_size, (unsigned long long)facts.st_ino);
}

/* A dropped scene may read only what came with it. Any other's files are watched from before they are read, so that a
 * change meanwhile leads to another load, and so does the arrival of one that was missing. */
static bool may_read(void *user, const char *path) {
    Load *load = user;
    if (load->drop) return drop_holds(&load->session->drops, load->drop, path);
    pthread_mutex_lock(&load->lock);
    json_object_set_new_nocheck(load->watched, path, stamp_of(path));
    pthread_mutex_unlock(&load->lock);
    return true;
}

static json_t *stamps_now(json_t *watched) {
    json_t *stamps = json_object();
    for (void *at = json_object_iter(watched); at; at = json_object_iter_next(watched, at))
        json_object_set_new_nocheck(stamps, json_object_iter_key(at), stamp_of(json_object_iter_key(at)));
    return stamps;
}

/* Gives back the old stage. */
static Stage *replace_stage(Session *session, Stage *stage) {
    photic_error unheard;
    session_enter(session);
    Stage *old = session->stage;
    size_t left_out = old ? stage_inherit(stage, old) : 0;
    photic_loop_show_output(stage->loop, session->output, &unheard);
    session->stage = stage;
    session->loads++;
    session_note_edit(session);
    session_leave(session);
    if (old && !stage->is_dropped)
        feed_say(&session->feed, "info",
                 left_out ? "Reloaded; where the file has changed, it replaces your edits" : "Reloaded");
    return old;
}

static photic_status load_stage(Session *session, const char *file, uint32_t drop, photic_error *error) {
    Load load = {session, drop, json_object(), PTHREAD_MUTEX_INITIALIZER};
    if (file) may_read(&load, file);
    Stage *stage = NULL;
    photic_status status = stage_load(session->engine, session->options,
                                      (StageSource){file, drop != 0, may_read, show_loading, &load}, &stage, error);
    if (status == PHOTIC_OK) {
        stage = replace_stage(session, stage);
        if (session->model_drop != drop) drop_discard(&session->drops, session->model_drop);
        session->model_drop = drop;
        json_object_clear(session->watched);
    }
    json_object_update_new(session->watched, load.watched);
    stage_destroy(stage);
    feed_publish(&session->feed, json_pack("{sn}", "loading"), NULL);
    return status;
}

photic_status session_open(Session *session, const char *file, uint32_t drop, photic_error *error) {
    pthread_mutex_lock(&session->loading);
    photic_status status = load_stage(session, file, drop, error);
    pthread_mutex_unlock(&session->loading);
    return status;
}

static void note_signal(int number) {
    (void)number;
    is_signalled = true;
}

void end_on_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction earlier; /* nohup ignores this one */
    if (sigaction(SIGHUP, NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
}

void session_watch(Session *session) {
    json_t *earlier = NULL;
    while (!is_signalled) {
        nanosleep(&WATCH_INTERVAL, NULL);
        pthread_mutex_lock(&session->loading);
        json_t *stamps = stamps_now(session->watched);
        /* Files that are still being written have changed since the last look too. */
        if (!json_equal(stamps, session->watched) && json_equal(stamps, earlier)) {
            json_object_update(session->watched, stamps);
            photic_error error;
            if (load_stage(session, session->options->file, 0, &error) != PHOTIC_OK && !is_signalled)
                feed_say(&session->feed, "error", error.message);
        }
        pthread_mutex_unlock(&session->loading);
        json_decref(earlier);
        earlier = stamps;
    }
    json_decref(earlier);
}
