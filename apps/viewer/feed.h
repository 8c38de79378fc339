/* What pages wait for: the latest picture, the status, and messages. Any thread may use it. */
#pragma once
#include <pthread.h>

#include "common.h"

typedef struct Feed {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    uint64_t serial, picture_serial; /* of the latest news, and of the latest that had a picture */
    json_t *status, *messages;
    Reply picture;
    bool is_closed;
} Feed;

#define FEED_EMPTY \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .has_news = PTHREAD_COND_INITIALIZER }

/* Takes over `status`, whose keys replace those so far, and the picture's bytes. `picture` may be NULL. */
void feed_publish(Feed *feed, json_t *status, const Reply *picture);
/* `level` is info, notice or error. All but the first go to standard error too. */
void feed_say(Feed *feed, const char *level, const char *text);
/* Waits up to some seconds for news after this serial. Gives a line of JSON, and after it a JPEG if that is new. */
photic_status feed_wait(Feed *feed, double after, Reply *reply, photic_error *error);
void feed_close(Feed *feed); /* ends all waits */
void feed_release(Feed *feed);

/* ---- jpeg.c ---- */

/* What is transparent shows a chequerboard. */
photic_status frame_to_jpeg(const photic_frame *frame, Reply *picture, photic_error *error);
