/* A sequence of frames of an animation, and the names of their files. */
#pragma once
#include <limits.h>

#include "arguments.h"

/* Frame n shows the time n / rate. Without --frames, `is_sequence` is false. */
typedef struct Frames {
    bool is_sequence;
    long first, last; /* `last` is negative until frames_prepare has found the animation's end */
    double rate;
} Frames;

photic_status frames_parse(const Arguments *arguments, Frames *frames, photic_error *error);

/* Finds the end, and keeps automatic framing still over the whole animation. */
photic_status frames_prepare(Frames *frames, photic_scene *scene, photic_error *error);

/* The number takes the place of the last run of # in the file's name, or else goes before its extension. */
photic_status frame_path(const char *pattern, long frame, char path[PATH_MAX], photic_error *error);
