/* What all parts of the viewer use. A NULL from lack of memory passes through json_pack, which then gives NULL too. */
#pragma once
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "../cli/command.h"
#include "../cli/report.h"
#include "viewer.h"

#define no_memory(error) fail(error, PHOTIC_OUT_OF_MEMORY, "out of memory")
#define fail_on(error, name) fail(error, PHOTIC_FAILED, "%s: %s", name, strerror(errno))

/* The body of an answer: bytes to free, or else an open file to close. */
typedef struct Reply {
    const char *type;
    char *bytes;
    size_t size;
    int file;
} Reply;

/* Names in the older formats need not be UTF-8. NULL gives null. */
static inline json_t *text_of(const char *text) {
    if (!text) return json_null();
    json_t *value = json_string(text);
    if (value) return value;
    char plain[sizeof(photic_error)] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof plain; i++) plain[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
    return json_string(plain);
}

/* Of an object's member. These give "" and 0 for what is missing or of another type. */
static inline const char *text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

/* UINT32_MAX for a number that can be no index. */
static inline uint32_t index_in(const json_t *object, const char *key) {
    double number = number_in(object, key);
    return number >= 0 && number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}
