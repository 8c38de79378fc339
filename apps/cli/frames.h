/* A sequence of frames of an animation. */
#pragma once
#include "arguments.h"

/* Frame n shows the time n / rate. Without --frames, `is_sequence` is false. */
typedef struct Frames {
    bool is_sequence;
    long first, last; /* `last` is negative until frames_complete has found the animation's end */
    double rate;
} Frames;

photic_status frames_parse(const Arguments *arguments, Frames *frames, photic_error *error);
photic_status frames_complete(Frames *frames, const photic_scene *scene, photic_error *error);
