#include "feed.h"

#include <time.h>

enum { KEPT_MESSAGES = 16, WAIT_SECONDS = 10 };

void feed_publish(Feed *feed, json_t *status, const Reply *picture) {
    pthread_mutex_lock(&feed->lock);
    if (!feed->status) feed->status = json_object();
    json_object_update_new(feed->status, status);
    feed->serial++;
    if (picture) {
        free(feed->picture.bytes);
        feed->picture = *picture;
        feed->picture_serial = feed->serial;
    }
    pthread_cond_broadcast(&feed->has_news);
    pthread_mutex_unlock(&feed->lock);
}

void feed_say(Feed *feed, const char *level, const char *text) {
    pthread_mutex_lock(&feed->lock);
    if (strcmp(level, "info") != 0) report("%s", text);
    if (!feed->messages) feed->messages = json_array();
    if (json_array_size(feed->messages) == KEPT_MESSAGES) json_array_remove(feed->messages, 0);
    json_array_append_new(feed->messages, json_pack("{sI ss so}", "serial", (json_int_t)++feed->serial, "level", level,
                                                    "text", text_of(text)));
    pthread_cond_broadcast(&feed->has_news);
    pthread_mutex_unlock(&feed->lock);
}

static char *news_after(const Feed *feed, double after) {
    json_t *messages = json_array();
    for (size_t i = 0; i < json_array_size(feed->messages); i++) {
        json_t *message = json_array_get(feed->messages, i);
        if (number_in(message, "serial") > after) json_array_append(messages, message);
    }
    json_t *news =
        json_pack("{sI sO* so}", "serial", (json_int_t)feed->serial, "status", feed->status, "messages", messages);
    char *text = json_dumps(news, JSON_COMPACT);
    json_decref(news);
    return text;
}

photic_status feed_wait(Feed *feed, double after, Reply *reply, photic_error *error) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += WAIT_SECONDS;
    pthread_mutex_lock(&feed->lock);
    while (!feed->is_closed && (double)feed->serial <= after &&
           pthread_cond_timedwait(&feed->has_news, &feed->lock, &deadline) == 0) {
    }
    char *line = news_after(feed, after);
    size_t length = line ? strlen(line) : 0;
    size_t picture_size = (double)feed->picture_serial > after ? feed->picture.size : 0;
    char *bytes = line ? realloc(line, length + 1 + picture_size) : NULL;
    if (bytes && picture_size) memcpy(bytes + length + 1, feed->picture.bytes, picture_size);
    pthread_mutex_unlock(&feed->lock);
    if (!bytes) {
        free(line);
        return no_memory(error);
    }
    bytes[length] = '\n';
    *reply = (Reply){.type = "application/octet-stream", .bytes = bytes, .size = length + 1 + picture_size};
    return PHOTIC_OK;
}

void feed_close(Feed *feed) {
    pthread_mutex_lock(&feed->lock);
    feed->is_closed = true;
    pthread_cond_broadcast(&feed->has_news);
    pthread_mutex_unlock(&feed->lock);
}

void feed_release(Feed *feed) {
    json_decref(feed->status);
    json_decref(feed->messages);
    free(feed->picture.bytes);
}
