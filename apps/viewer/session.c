#include "session.h"

void session_enter(Session *session) {
    pthread_mutex_lock(&session->lock);
    session->waiting++;
    if (session->can_interrupt) photic_loop_interrupt(session->stage->loop);
    while (session->is_taken) pthread_cond_wait(&session->has_changed, &session->lock);
    session->waiting--;
    session->is_taken = true;
    pthread_mutex_unlock(&session->lock);
}

static void give_back(Session *session, bool has_work) {
    pthread_mutex_lock(&session->lock);
    session->is_taken = session->can_interrupt = false;
    session->has_work |= has_work;
    pthread_cond_broadcast(&session->has_changed);
    pthread_mutex_unlock(&session->lock);
}

void session_leave(Session *session) { give_back(session, session->is_edited); }

void session_note_edit(Session *session) {
    session->edits++;
    session->is_edited = true;
}

void session_end(Session *session) {
    pthread_mutex_lock(&session->lock);
    session->is_ending = true;
    pthread_mutex_unlock(&session->lock);
    feed_close(&session->feed);
    session_enter(session);
    session_leave(session);
}

static bool take_turn_to_render(Session *session) {
    pthread_mutex_lock(&session->lock);
    while (!session->is_ending && (session->is_taken || session->waiting || !session->has_work))
        pthread_cond_wait(&session->has_changed, &session->lock);
    bool renders = !session->is_ending;
    if (renders) {
        session->is_taken = true;
        session->can_interrupt = !session->is_edited;
        session->is_edited = session->has_work = false;
    }
    pthread_mutex_unlock(&session->lock);
    return renders;
}

static const char *phase_of(const photic_frame *frame) {
    return frame->is_finished ? "finished" : frame->samples > 0 ? "refining" : "preview";
}

static void publish(Session *session, const photic_frame *frame, const char *phase, const Reply *picture) {
    photic_render_stats stats = photic_render_get_stats(photic_loop_get_render(session->stage->loop));
    double exposure = photic_display_get_exposure(photic_loop_get_display(session->stage->loop));
    feed_publish(&session->feed,
                 json_pack("{ss sf sf sf sf s[ii] si si}", "phase", phase, "exposure", exposure, "samples",
                           frame->samples, "progress", frame->progress, "seconds", stats.sampling_seconds, "traced",
                           (int)frame->traced_width, (int)frame->traced_height, "loads", (int)session->loads, "edits",
                           (int)session->edits),
                 picture);
}

static photic_status tick(Session *session, photic_frame *frame, Reply *picture, photic_error *error) {
    TRY(photic_loop_tick(session->stage->loop, frame, error));
    return frame->is_new ? frame_to_jpeg(frame, picture, error) : PHOTIC_OK;
}

void *session_render(void *user) {
    enum { TICKS_PER_STATUS = 6 }; /* each one wakes the browser, which may share the cores */
    Session *session = user;
    for (unsigned ticks = 0; take_turn_to_render(session); ticks++) {
        photic_frame frame = {0};
        photic_error error;
        Reply picture;
        bool has_failed = tick(session, &frame, &picture, &error) != PHOTIC_OK;
        if (has_failed) {
            feed_say(&session->feed, "error", error.message);
            publish(session, &frame, "stopped", NULL);
        } else if (frame.is_new || frame.is_finished || ticks % TICKS_PER_STATUS == 0) {
            publish(session, &frame, phase_of(&frame), frame.is_new ? &picture : NULL);
        }
        give_back(session, !has_failed && !frame.is_finished);
    }
    return NULL;
}
