/* From a scene file's bytes to JSON, with plain words for the slips that people make by hand. */
#include <string.h>

#include "io/scene_file/reader.h"

static bool starts_with(Bytes text, const char *start) {
    return text.size >= strlen(start) && !memcmp(text.data, start, strlen(start));
}

/* Jansson's position lies just past the token that it could not take. */
static const char *explain(Bytes text, const json_error_t *cause) {
    if (!text.size) return "the file is empty";
    if (json_error_code(cause) == json_error_null_character) return "a string holds the character \\u0000";
    if (cause->position < 1 || (size_t)cause->position > text.size) return cause->text;
    const uint8_t *token = text.data + cause->position - 1, *before = token;
    while (before > text.data && *--before <= ' ') {
    }
    if (json_error_code(cause) == json_error_premature_end_of_input) return cause->text;
    if (*token == '/' && strstr(cause->text, "near '/'")) return "JSON has no comments";
    if ((*token == '}' || *token == ']') && *before == ',') return "JSON allows no comma after the last item";
    return cause->text;
}

photic_status parse_scene_text(Bytes content, json_t **root, photic_error *error) {
    if (starts_with(content, "\xff\xfe") || starts_with(content, "\xfe\xff"))
        return fail(error, PHOTIC_INVALID, "the file is UTF-16; save it as UTF-8");
    if (starts_with(content, "\xef\xbb\xbf")) content = (Bytes){content.data + 3, content.size - 3};
    json_error_t cause;
    *root =
        json_loadb((const char *)content.data, content.size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    if (*root) return PHOTIC_OK;
    if (json_error_code(&cause) == json_error_out_of_memory) return out_of_memory(error);
    return fail(error, PHOTIC_INVALID, "line %d, column %d: %s", cause.line, cause.column, explain(content, &cause));
}
