#include "events.h"

#include "json_output.h"

void add_shot_keys(json_t *object, const Series *series, const Shot *shot) {
    if (series) json_object_set_new(object, "model", json_text(series->input));
    if (!shot) return;
    json_object_set_new(object, "output", json_text(shot->output));
    if (shot->camera) json_object_set_new(object, "camera", json_text(shot->camera));
    if (shot->variant) json_object_set_new(object, "variant", json_text(shot->variant));
    if (shot->frame >= 0) json_object_set_new(object, "frame", json_integer(shot->frame));
    if (shot->view >= 0) json_object_set_new(object, "view", json_integer(shot->view));
}

void announce(const Arguments *arguments, const char *event, const Series *series, const Shot *shot, json_t *details) {
    json_t *line = argument_value(arguments, "progress-json") ? json_pack("{ss}", "event", event) : NULL;
    if (line) {
        add_shot_keys(line, series, shot);
        if (details) json_object_update(line, details);
        json_dumpf(line, stdout, JSON_REAL_PRECISION(15));
        (void)putchar('\n');
        (void)fflush(stdout);
    }
    json_decref(line);
    json_decref(details);
}
