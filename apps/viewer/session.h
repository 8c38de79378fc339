/* The running viewer. One thread renders, one watches the files, and each connection has its own. */
#pragma once
#include "drops.h"
#include "feed.h"
#include "stage.h"

typedef struct Session {
    const ViewerOptions *options;
    photic_engine *engine;
    Feed feed;
    Drops drops;

    pthread_mutex_t lock; /* over this group, which says whose turn it is */
    pthread_cond_t has_changed;
    int waiting;
    bool is_taken, can_interrupt, has_work, is_ending;

    /* These belong to whoever has the turn. */
    Stage *stage;
    photic_output output;
    uint32_t loads, edits; /* how many there have been, for pages to notice those of others */
    bool is_edited;        /* since the last tick */

    pthread_mutex_t loading; /* over this group, and held during a load */
    json_t *watched;         /* from each path of the scene to its time and size when it was read */
    uint32_t model_drop;
} Session;

/* Takes and gives back the turn to use the stage. Rendering gives way, except for the first picture after an edit. */
void session_enter(Session *session);
void session_leave(Session *session);
void session_note_edit(Session *session); /* during a turn */

void *session_render(void *user); /* a thread that renders the session `user` until that ends */
void session_end(Session *session);

/* ---- loading.c ---- */

/* Loads while the present scene renders on, and then takes its place. `drop` is 0 for a file that was not dropped. */
photic_status session_open(Session *session, const char *file, uint32_t drop, photic_error *error);
void end_on_signals(void); /* a second one kills */
/* Reloads whenever the scene's files have changed, until there is a signal to end. */
void session_watch(Session *session);
