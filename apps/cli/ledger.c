#include "ledger.h"

#include <string.h>

#include "report.h"

photic_status ledger_open(Ledger *ledger, photic_error *error) {
    *ledger = (Ledger){.files = json_object(), .folders = json_object(), .mutex = PTHREAD_MUTEX_INITIALIZER};
    return ledger->files && ledger->folders ? PHOTIC_OK : out_of_memory(error);
}

void ledger_close(Ledger *ledger) {
    json_decref(ledger->files);
    json_decref(ledger->folders);
}

static photic_status add_input(Ledger *ledger, const char *path, photic_error *error) {
    char key[PATH_MAX];
    canonical_path(path, key);
    bool is_output = json_is_string(json_object_get(ledger->files, key));
    /* A clash in a survey stops the series that would write the file. Any other must refuse each load alike. */
    if ((!is_output || ledger->is_only_noting) && json_object_set_new_nocheck(ledger->files, key, json_true()) != 0)
        return out_of_memory(error);
    return is_output ? refuse_overwriting(error, path) : PHOTIC_OK;
}

photic_status ledger_add_inputs(Ledger *ledger, const Series *series, photic_error *error) {
    const char *files[] = {series->input, series->views.file, argument_value(series->arguments, "manifest")};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (files[i]) TRY(add_input(ledger, files[i], error));
    for (const Arguments *layer = series->arguments; layer; layer = layer->base)
        for (size_t i = 0; i < layer->setting_count; i++)
            if (layer->settings[i].option && layer->settings[i].option->kind == PHOTIC_OPTION_PATH)
                TRY(add_input(ledger, layer->settings[i].text, error));
    return PHOTIC_OK;
}

bool ledger_may_read(void *user, const char *path) {
    Ledger *ledger = user;
    photic_error unused;
    pthread_mutex_lock(&ledger->mutex);
    photic_status status = add_input(ledger, path, &unused);
    if (status == PHOTIC_INVALID) (void)snprintf(ledger->clash, sizeof ledger->clash, "%s", path);
    pthread_mutex_unlock(&ledger->mutex);
    return status == PHOTIC_OK || ledger->is_only_noting;
}

typedef struct Entry {
    Ledger *ledger;
    const Series *series;
    json_t *owner;
    bool is_written; /* the shot is no stand-in, and is not skipped */
} Entry;

static photic_status add_folders(Ledger *ledger, char *path, photic_error *error) {
    for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
        *slash = 0;
        if (json_object_set_new_nocheck(ledger->folders, *path ? path : "/", json_true()) != 0)
            return out_of_memory(error);
    }
    return PHOTIC_OK;
}

static photic_status add_output(const Entry *entry, const char *path, photic_error *error) {
    if (!*path || is_stream(path)) return PHOTIC_OK;
    char key[PATH_MAX + 1] = "?";
    canonical_path(path, key + series_is_open(entry->series));
    const json_t *known = json_object_get(entry->ledger->files, key);
    const char *input = entry->series->input, *other = json_string_value(known);
    if (json_is_true(known)) return refuse_overwriting(error, path);
    if (known == entry->owner) return refuse(error, "%s would be written twice for %s", path, input);
    if (known)
        return refuse(
            error, "%s would be written for both %s and %s; tell them apart, as with {model} or {folder} in the name",
            path, other, input);
    if (json_object_set_nocheck(entry->ledger->files, key, entry->owner) != 0) return out_of_memory(error);
    return entry->is_written && is_regular_file(path) ? add_folders(entry->ledger, key, error) : PHOTIC_OK;
}

/* The files of surface outputs beside a picture. */
static photic_status add_siblings(const Entry *entry, const char *output, uint32_t kinds, photic_error *error) {
    char name[64], path[PATH_MAX];
    if (kinds & (1u << PHOTIC_OUTPUT_ID | 1u << PHOTIC_OUTPUT_MASK)) {
        sibling_path(output, "names", ".json", path);
        TRY(add_output(entry, path, error));
    }
    if (has_extension(output, ".exr")) return PHOTIC_OK;
    for (const char *names = PHOTIC_OUTPUT_NAMES; kinds; kinds >>= 1, names += strlen(name) + 1) {
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(names, "|"), names);
        sibling_path(output, name, NULL, path);
        if (kinds & 1) TRY(add_output(entry, path, error));
    }
    return PHOTIC_OK;
}

static photic_status add_shots(Entry *entry, photic_error *error) {
    const Series *series = entry->series;
    photic_render_options flagged = photic_render_defaults();
    TRY(arguments_apply(series->arguments, PHOTIC_GROUP_RENDER, &flagged, error));
    for (size_t i = 0; i < series_count(series); i++) {
        Shot shot;
        TRY(series_shot(series, i, &shot, error));
        entry->is_written = !series_is_open(series) && !is_skipped(series, &shot);
        if (*shot.stats_file && is_same_file(shot.stats_file, shot.output))
            return refuse(error, "%s cannot hold both the image and the stats", shot.output);
        TRY(add_output(entry, shot.output, error));
        TRY(add_output(entry, shot.stats_file, error));
        TRY(add_output(entry, shot.camera_file, error));
        if (argument_value(series->arguments, "save-every")) TRY(add_output(entry, shot.partial_output, error));
        TRY(add_siblings(entry, shot.output, flagged.aov, error));
    }
    return PHOTIC_OK;
}

photic_status ledger_add_outputs(Ledger *ledger, const Series *series, photic_error *error) {
    Entry entry = {.ledger = ledger, .series = series, .owner = json_string_nocheck(series->input)};
    photic_status status = entry.owner ? add_shots(&entry, error) : out_of_memory(error);
    json_decref(entry.owner);
    return status;
}

/* A model reads only from its own folder, unless it is allowed another. */
bool ledger_endangers(const Ledger *ledger, const Series *series) {
    if (has_extension(series->input, ".json") || argument_value(series->arguments, "allow-folder"))
        return json_object_size(ledger->folders);
    char folder[PATH_MAX], key[PATH_MAX];
    folder_of(series->input, folder);
    canonical_path(folder, key);
    return json_object_get(ledger->folders, key);
}
