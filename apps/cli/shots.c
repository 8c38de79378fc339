#include "shots.h"

#include <stdio.h>
#include <string.h>

#include "json_output.h"
#include "report.h"

static photic_status keep_input(const Series *series, const char *input, photic_error *error) {
    if (is_same_file(series->output, input) || (series->stats_file && is_same_file(series->stats_file, input)))
        return refuse(error, "%s is an input, and will not be overwritten", input);
    return PHOTIC_OK;
}

photic_status series_parse(const Arguments *arguments, const char *input, Series *series, photic_error *error) {
    *series = (Series){arguments, input, argument_value(arguments, "output"), argument_value(arguments, "stats"), {0}};
    if (!series->output) return refuse(error, "an output file is needed, as in: -o picture.png");
    TRY(frames_parse(arguments, &series->frames, error));
    TRY(keep_input(series, input, error));
    for (const Setting *setting = arguments->settings; setting < arguments->settings + arguments->setting_count;
         setting++)
        if (setting->option && setting->option->kind == PHOTIC_OPTION_PATH)
            TRY(keep_input(series, setting->text, error));
    if (!series->stats_file) return PHOTIC_OK;
    if (is_same_file(series->stats_file, series->output))
        return refuse(error, "%s cannot hold both the image and the stats", series->output);
    return json_output_check(series->stats_file, error);
}

bool series_is_open(const Series *series) { return series->frames.is_sequence && series->frames.last < 0; }

photic_status series_complete(Series *series, photic_scene *scene, photic_error *error) {
    if (!series->frames.is_sequence || frames_prepare(&series->frames, scene, error) == PHOTIC_OK) return PHOTIC_OK;
    return fail(error, error->status, "%s: --frames: %s", series->input, error->message);
}

size_t series_count(const Series *series) {
    return series->frames.is_sequence ? (size_t)(series->frames.last - series->frames.first + 1) : 1;
}

photic_status series_shot(const Series *series, size_t index, Shot *shot, photic_error *error) {
    *shot = (Shot){.view = -1, .frame = series->frames.is_sequence ? series->frames.first + (long)index : -1};
    (void)snprintf(shot->output, PATH_MAX, "%s", series->output);
    (void)snprintf(shot->stats_file, PATH_MAX, "%s", series->stats_file ? series->stats_file : "");
    if (shot->frame < 0) return PHOTIC_OK;
    if (strchr(shot->stats_file, '#')) TRY(frame_path(series->stats_file, shot->frame, shot->stats_file, error));
    return frame_path(series->output, shot->frame, shot->output, error);
}
