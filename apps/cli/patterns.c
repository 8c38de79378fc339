#include "patterns.h"

#include <stdio.h>
#include <string.h>

#include "command.h"
#include "report.h"

enum { USUAL_DIGITS = 4, LONGEST_LABEL = 200, SIBLING_ROOM = 64 };
enum { MODEL, FOLDER, CAMERA, VARIANT, VIEW, FRAME, PLACEHOLDER_COUNT };
static const char *const PLACEHOLDERS[PLACEHOLDER_COUNT] = {"{model}",   "{folder}", "{camera}",
                                                            "{variant}", "{view}",   "{frame}"};

typedef struct Filler {
    char *path;
    size_t length; /* that it would have with room enough */
} Filler;

static void add_text(Filler *filler, const char *text, size_t length) {
    if (filler->length + length < PATH_MAX) memcpy(filler->path + filler->length, text, length);
    filler->length += length;
}

static void add_number(Filler *filler, long number, int digits) {
    char text[NAME_MAX + 1];
    (void)snprintf(text, sizeof text, "%0*ld", digits, number);
    add_text(filler, text, strlen(text));
}

/* A name from a model stays one plain part of a file's name, on any system. */
static void add_label(Filler *filler, const char *label, size_t length) {
    if (length > LONGEST_LABEL)
        for (length = LONGEST_LABEL; length && (label[length] & 0xc0) == 0x80;) length--;
    if (!length) add_text(filler, "_", 1);
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)label[i];
        bool is_unsafe = c < ' ' || c == 0x7f || strchr("/\\:*?\"<>|", c) || (!i && (c == '.' || c == '-'));
        add_text(filler, is_unsafe ? "_" : label + i, 1);
    }
}

static photic_status add_placeholder(Filler *filler, int kind, const Labels *labels, photic_error *error) {
    if (kind == MODEL) {
        add_label(filler, name_of(labels->input), (size_t)(extension_of(labels->input) - name_of(labels->input)));
    } else if (kind == FOLDER) {
        char folder[PATH_MAX], canonical[PATH_MAX];
        folder_of(labels->input, folder);
        canonical_path(folder, canonical);
        add_label(filler, name_of(canonical), strlen(name_of(canonical)));
    } else if (kind == CAMERA || kind == VARIANT) {
        const char *label = kind == CAMERA ? labels->camera : labels->variant;
        add_label(filler, label ? label : PLACEHOLDERS[kind], strlen(label ? label : PLACEHOLDERS[kind]));
    } else {
        long number = kind == VIEW ? labels->view : labels->frame;
        if (number < 0)
            return refuse(error, "%s needs %s", PLACEHOLDERS[kind],
                          kind == VIEW ? "--turntable or --views" : "--frames");
        add_number(filler, number, USUAL_DIGITS);
    }
    return PHOTIC_OK;
}

/* The length of the placeholder that starts here, or 0. */
static size_t placeholder_length(const char *text) {
    size_t letters = *text == '{' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
    return letters && text[1 + letters] == '}' ? letters + 2 : 0;
}

/* Fills the pattern from `text` up to `end`. */
static photic_status add_part(Filler *filler, const char *text, const char *end, const Labels *labels,
                              photic_error *error) {
    while (text < end) {
        size_t length = placeholder_length(text);
        int kind = 0;
        while (length && kind < PLACEHOLDER_COUNT && strncmp(text, PLACEHOLDERS[kind], length) != 0) kind++;
        if (kind == PLACEHOLDER_COUNT)
            return refuse(
                error,
                "%.*s is none of {model}, {folder}, {camera}, {variant}, {view} and {frame}; write {{ for a brace",
                (int)length, text);
        if (length)
            TRY(add_placeholder(filler, kind, labels, error));
        else
            add_text(filler, text, 1);
        text += length ? length : !strncmp(text, "{{", 2) ? 2 : 1;
    }
    return PHOTIC_OK;
}

static photic_status fill(Filler *filler, const char *pattern, const Labels *labels, photic_error *error) {
    long numbers[2];
    int count = 0;
    if (labels->view >= 0 && !strstr(pattern, PLACEHOLDERS[VIEW])) numbers[count++] = labels->view;
    if (labels->frame >= 0 && !strstr(pattern, PLACEHOLDERS[FRAME])) numbers[count++] = labels->frame;

    /* The last run of # in the file's name takes the last of these numbers. */
    const char *hash = count ? strrchr(name_of(pattern), '#') : NULL, *extension = extension_of(pattern),
               *rest = pattern;
    if (hash && hash < extension) {
        const char *start = hash;
        while (start > pattern && start[-1] == '#') start--;
        TRY(add_part(filler, pattern, start, labels, error));
        rest = hash + 1;
        add_number(filler, numbers[--count], (int)(rest - start));
    }
    TRY(add_part(filler, rest, extension, labels, error));
    for (int i = 0; i < count; i++) {
        add_text(filler, ".", 1);
        add_number(filler, numbers[i], USUAL_DIGITS);
    }
    TRY(add_part(filler, extension, extension + strlen(extension), labels, error));
    add_text(filler, "", 1);
    return filler->length < PATH_MAX - SIBLING_ROOM ? PHOTIC_OK : refuse(error, "the name is too long");
}

photic_status fill_pattern(const char *pattern, const Labels *labels, char path[PATH_MAX], photic_error *error) {
    return locate(error, fill(&(Filler){path, 0}, pattern, labels, error), pattern);
}
