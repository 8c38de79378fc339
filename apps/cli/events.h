/* What --progress-json prints: an object on a line of standard output for each thing that happens. */
#pragma once
#include "shots.h"

/* Takes over `details`, whose keys join those of the event. They, the series and the shot may be NULL. */
void announce(const Arguments *arguments, const char *event, const Series *series, const Shot *shot, json_t *details);

/* Adds the keys that say which shot this is. */
void add_shot_keys(json_t *object, const Series *series, const Shot *shot);
