#include "shots.h"

#include <string.h>

#include "patterns.h"
#include "report.h"

enum { MOST_SHOTS = 1000000 };

static photic_status parse_names(const Arguments *arguments, const char *flag, json_t **names, photic_error *error) {
    const char *list = argument_value(arguments, flag);
    if (!list) return PHOTIC_OK;
    *names = json_array();
    if (!*names) return out_of_memory(error);
    if (!strcmp(list, "all")) return PHOTIC_OK;
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ",");
        if (!length) return refuse(error, "--%s takes all, or names with commas between them, not \"%s\"", flag, list);
        if (json_array_append_new(*names, json_stringn_nocheck(name, length)) != 0) return out_of_memory(error);
        name += length;
        if (!*name) return PHOTIC_OK;
    }
}

static photic_status check_rivals(const Arguments *arguments, photic_error *error) {
    static const char *const RIVALS[][2] = {{"cameras", "turntable"},
                                            {"cameras", "views"},
                                            {"cameras", "camera"},
                                            {"turntable", "views"},
                                            {"variants", "variant"}};
    for (size_t i = 0; i < sizeof RIVALS / sizeof *RIVALS; i++)
        if (argument_value(arguments, RIVALS[i][0]) && argument_value(arguments, RIVALS[i][1]))
            return refuse(error, "--%s cannot be combined with --%s", RIVALS[i][0], RIVALS[i][1]);
    return PHOTIC_OK;
}

static photic_status check_pattern(const Series *series, const char *pattern, photic_error *error) {
    const char *needed =
        series->cameras && json_array_size(series->cameras) != 1 && !strstr(pattern, "{camera}")      ? "camera"
        : series->variants && json_array_size(series->variants) != 1 && !strstr(pattern, "{variant}") ? "variant"
                                                                                                      : NULL;
    return needed ? refuse(error, "%s: each %s would write this file; put {%s} in its name", pattern, needed, needed)
                  : PHOTIC_OK;
}

static size_t count_names(const json_t *names) { return json_array_size(names) ? json_array_size(names) : 1; }

static size_t count_frames(const Frames *frames) {
    return frames->is_sequence && frames->last >= 0 ? (size_t)(frames->last - frames->first + 1) : 1;
}

static size_t count_views(const Views *views) { return views->count ? views->count : 1; }

static photic_status check_count(const Series *series, photic_error *error) {
    double count = (double)count_names(series->cameras) * (double)count_names(series->variants) *
                   (double)count_frames(&series->frames) * (double)count_views(&series->views);
    if (count <= MOST_SHOTS) return PHOTIC_OK;
    return refuse(error, "%s: that makes %.0f pictures, and one input may have %d", series->input, count, MOST_SHOTS);
}

photic_status series_parse(const Arguments *arguments, const char *input, const Series *earlier, Series *series,
                           photic_error *error) {
    *series =
        (Series){.arguments = arguments,
                 .input = input,
                 .output = argument_value(arguments, "output"),
                 .stats_file = argument_value(arguments, "stats"),
                 .fits = argument_value(arguments, "fit"),
                 .writes_camera = argument_value(arguments, "write-camera") || argument_value(arguments, "views")};
    if (!series->output) return refuse(error, "an output file is needed after -o, as in: -o picture.png");
    if (series->fits && has_extension(input, ".json"))
        return refuse(error, "%s: --fit scales a model, not a whole scene file", input);
    TRY(check_rivals(arguments, error));
    TRY(parse_names(arguments, "cameras", &series->cameras, error));
    TRY(parse_names(arguments, "variants", &series->variants, error));
    TRY(frames_parse(arguments, &series->frames, error));
    TRY(views_parse(arguments, earlier ? &earlier->views : NULL, &series->views, error));
    TRY(check_pattern(series, series->output, error));
    if (series->stats_file && !is_stream(series->stats_file)) TRY(check_pattern(series, series->stats_file, error));
    return check_count(series, error);
}

void series_free(Series *series) {
    json_decref(series->cameras);
    json_decref(series->variants);
    views_free(&series->views);
}

bool series_is_single(const Series *series) {
    return !series->cameras && !series->variants && !series->frames.is_sequence && series->views.kind == VIEWS_NONE;
}

static bool wants_all(const json_t *names) { return names && !json_array_size(names); }

bool series_is_open(const Series *series) {
    return wants_all(series->cameras) || wants_all(series->variants) ||
           (series->frames.is_sequence && series->frames.last < 0);
}

/* Cameras that share a name go by their numbers; variants that do are those of several models, and switch together. */
static photic_status list_all(json_t *names, const json_t *items, bool numbers_repeats, const char *otherwise,
                              photic_error *error) {
    if (!wants_all(names)) return PHOTIC_OK;
    json_t *seen = json_object();
    bool is_listed = seen;
    for (size_t i = 0; i < json_array_size(items) && is_listed; i++) {
        json_t *name = json_object_get(json_array_get(items, i), "name");
        const char *text = json_string_value(name);
        if (text && *text && !json_object_get(seen, text))
            is_listed = json_object_set(seen, text, name) == 0 && json_array_append(names, name) == 0;
        else if (numbers_repeats)
            is_listed = json_array_append_new(names, json_sprintf("%zu", i)) == 0;
    }
    json_decref(seen);
    if (is_listed && wants_all(names)) is_listed = json_array_append_new(names, json_string(otherwise)) == 0;
    return is_listed ? PHOTIC_OK : out_of_memory(error);
}

photic_status series_complete(Series *series, const photic_scene *scene, const json_t *description,
                              photic_error *error) {
    TRY(list_all(series->cameras, json_object_get(description, "cameras"), true, "auto", error));
    TRY(list_all(series->variants, json_object_get(description, "variants"), false, "default", error));
    TRY(locate(error, frames_complete(&series->frames, scene, error), series->input));
    return check_count(series, error);
}

size_t series_count(const Series *series) {
    return count_names(series->cameras) * count_names(series->variants) * count_frames(&series->frames) *
           count_views(&series->views);
}

void sibling_path(const char *output, const char *name, const char *extension, char path[PATH_MAX]) {
    const char *own = extension_of(output);
    (void)snprintf(path, PATH_MAX, "%.*s.%s%s", (int)(own - output), output, name, extension ? extension : own);
}

/* What stands for a camera or a variant in a name. NULL while all of them are still to be found. */
static const char *label_of(const Series *series, const json_t *names, const char *own, const char *flag) {
    if (names) return own;
    return argument_value(series->arguments, flag) ? argument_value(series->arguments, flag) : "default";
}

/* The index counts through the views first, since a change of camera costs least. */
photic_status series_shot(const Series *series, size_t index, Shot *shot, photic_error *error) {
    size_t views = count_views(&series->views), frames = count_frames(&series->frames);
    size_t look = index / views / frames, variants = count_names(series->variants);
    shot->view = series->views.count ? (long)(index % views) : -1;
    shot->frame = series->frames.is_sequence ? series->frames.first + (long)(index / views % frames) : -1;
    shot->variant = json_string_value(json_array_get(series->variants, look % variants));
    shot->camera = json_string_value(json_array_get(series->cameras, look / variants));
    *shot->stats_file = *shot->camera_file = 0;

    Labels labels = {series->input, label_of(series, series->cameras, shot->camera, "camera"),
                     label_of(series, series->variants, shot->variant, "variant"), shot->view, shot->frame};
    TRY(fill_pattern(series->output, &labels, shot->output, error));
    sibling_path(shot->output, "partial", NULL, shot->partial_output);
    if (series->writes_camera) sibling_path(shot->output, "camera", ".json", shot->camera_file);
    if (!series->stats_file) return PHOTIC_OK;
    if (is_stream(series->stats_file)) labels.view = labels.frame = -1;
    return fill_pattern(series->stats_file, &labels, shot->stats_file, error);
}

bool is_skipped(const Series *series, const Shot *shot) {
    return argument_value(series->arguments, "skip-existing") && is_regular_file(shot->output);
}
