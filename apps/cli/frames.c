#include "frames.h"

#include <stdlib.h>
#include <string.h>

#include "report.h"

enum { LAST_FRAME = 9999999, USUAL_RATE = 24 };

static bool take_frame(const char **cursor, long *frame) {
    size_t digits = strspn(*cursor, "0123456789");
    *frame = strtol(*cursor, NULL, 10);
    *cursor += digits;
    return digits && *frame <= LAST_FRAME;
}

static bool parse_range(const char *text, Frames *frames) {
    if (!strcmp(text, "all")) return true;
    if (!take_frame(&text, &frames->first)) return false;
    frames->last = frames->first;
    if (*text != '-') return !*text;
    text++;
    return take_frame(&text, &frames->last) && !*text && frames->last >= frames->first;
}

photic_status frames_parse(const Arguments *arguments, Frames *frames, photic_error *error) {
    const char *range = argument_value(arguments, "frames"), *rate = argument_value(arguments, "fps");
    char *end = NULL;
    *frames = (Frames){range, 0, -1, rate ? strtod(rate, &end) : USUAL_RATE};
    if (!range) return rate ? refuse(error, "--fps needs --frames") : PHOTIC_OK;
    if (!parse_range(range, frames))
        return refuse(error, "--frames takes all, a number up to %d, or a range such as 1-48, not \"%s\"", LAST_FRAME,
                      range);
    if (rate && (*end || !(frames->rate >= 0.1 && frames->rate <= 1e6)))
        return refuse(error, "--fps must be a number from 0.1 to 1000000, not \"%s\"", rate);
    if (argument_value(arguments, "animation-time"))
        return refuse(error, "--frames and --animation-time both set the time");
    return PHOTIC_OK;
}

photic_status frames_complete(Frames *frames, const photic_scene *scene, photic_error *error) {
    if (!frames->is_sequence || frames->last >= 0) return PHOTIC_OK;
    /* Times are stored as floats, so the last frame may lie a hair past the last key. */
    double last = floor(photic_scene_get_animation_length(scene) * frames->rate * (1 + 1e-6));
    if (last > LAST_FRAME) return refuse(error, "--frames: the animation has more than %d frames", LAST_FRAME);
    frames->last = (long)last;
    return PHOTIC_OK;
}
