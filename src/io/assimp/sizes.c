/* Checking that PLY and STL files hold as much as they say. */
#include <string.h>

#include "base/text.h"
#include "io/assimp/import.h"

enum { MAX_PROPERTIES = 256 };

/* `count_size` is 0 unless it is a list. */
typedef struct Field {
    size_t count_size, size;
} Field;

typedef struct Body {
    const uint8_t *at, *end;
    bool is_text, is_big_endian;
} Body;

static bool take_word(const char **cursor, const char *word) {
    *cursor += strspn(*cursor, " \t");
    if (strncmp(*cursor, word, strlen(word)) != 0) return false;
    *cursor += strlen(word);
    return true;
}

static size_t take_type(const char **cursor) {
    static const struct {
        const char *name;
        size_t size;
    } TYPES[] = {{"char", 1}, {"int8", 1}, {"short", 2}, {"int16", 2}, {"double", 8}, {"float64", 8}};
    size_t size = 4;
    take_word(cursor, "u");
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (strncmp(*cursor, TYPES[i].name, strlen(TYPES[i].name)) == 0) size = TYPES[i].size;
    *cursor += strcspn(*cursor, " \t\r\n");
    return size;
}

/* Moves past one number, and gives its value if it is a count. */
static bool take_number(Body *body, size_t size, size_t *value) {
    *value = 0;
    if (body->is_text) {
        while (body->at < body->end && *body->at <= ' ') body->at++;
        if (body->at == body->end) return false;
        for (; *body->at > ' '; body->at++) *value = 10 * *value + (size_t)(*body->at - '0');
        return true;
    }
    if ((size_t)(body->end - body->at) < size) return false;
    for (size_t i = 0; i < size; i++) *value = *value << 8 | body->at[body->is_big_endian ? i : size - 1 - i];
    body->at += size;
    return true;
}

static bool take_element(Body *body, const Field *fields, size_t field_count) {
    for (const Field *field = fields; field < fields + field_count; field++) {
        size_t count = 1, ignored = 0;
        if (field->count_size && !take_number(body, field->count_size, &count)) return false;
        while (count--)
            if (!take_number(body, field->size, &ignored)) return false;
    }
    return true;
}

static const char *next_line(const char *cursor) {
    cursor += strcspn(cursor, "\r\n");
    return cursor + strspn(cursor, "\r\n");
}

/* `line` follows the word "element". */
static photic_status check_element(const char *line, const char *header_end, Body *body, photic_error *error) {
    const char *name = line + strspn(line, " \t"), *cursor = name + strcspn(name, " \t\r\n");
    int name_length = (int)(cursor - name);
    double count = 0;
    if (!text_read_number(&cursor, &count) || count < 0 || count > UINT32_MAX)
        return fail(error, PHOTIC_INVALID, "element %.*s needs a count below 2^32", name_length, name);
    Field fields[MAX_PROPERTIES];
    size_t field_count = 0;
    for (line = next_line(line); line < header_end && !take_word(&line, "element"); line = next_line(line)) {
        if (!take_word(&line, "property")) continue;
        if (field_count == MAX_PROPERTIES)
            return fail(error, PHOTIC_INVALID, "an element may have at most %d properties", MAX_PROPERTIES);
        fields[field_count].count_size = take_word(&line, "list") ? take_type(&line) : 0;
        fields[field_count++].size = take_type(&line);
    }
    for (size_t i = 0; i < (size_t)count; i++)
        if (!field_count || !take_element(body, fields, field_count))
            return fail(error, PHOTIC_INVALID, "the file is cut short at %.*s %zu of %.0f", name_length, name, i,
                        count);
    return PHOTIC_OK;
}

photic_status ply_check_size(Bytes file, photic_error *error) {
    const char *text = (const char *)file.data, *header_end = text;
    while (*header_end && !take_word(&header_end, "end_header")) header_end = next_line(header_end);
    if (!*header_end) return fail(error, PHOTIC_INVALID, "it has no PLY header, or nothing after it");
    const char *start = header_end + strspn(header_end, " \t");
    start += *start == '\r';
    start += *start == '\n';
    Body body = {(const uint8_t *)start, file.data + file.size, true, false};
    for (const char *line = text; line < header_end; line = next_line(line)) {
        if (take_word(&line, "element")) {
            TRY(check_element(line, header_end, &body, error));
        } else if (take_word(&line, "format") && take_word(&line, "binary_")) {
            body.is_text = false;
            body.is_big_endian = take_word(&line, "big");
        }
    }
    return PHOTIC_OK;
}

photic_status stl_check_size(Bytes *file, photic_error *error) {
    enum { HEADER = 84, FACET = 50, TAIL = 1024 };
    uint32_t count = 0;
    if (file->size >= HEADER) memcpy(&count, file->data + HEADER - sizeof count, sizeof count);
    size_t binary_size = HEADER + FACET * (size_t)count, tail = file->size < TAIL ? file->size : TAIL;
    /* Binary files start with "solid" too, but only they hold zeros. */
    bool is_text = binary_size != file->size && !memchr(file->data, 0, tail);
    const uint8_t *end = file->data + file->size - tail;
    if (is_text && !memmem(end, tail, "endsolid", 8))
        return fail(error, PHOTIC_INVALID, "the file is cut short, or is not STL: it does not end with endsolid");
    if (is_text) return PHOTIC_OK;
    if (file->size < binary_size)
        return fail(error, PHOTIC_INVALID, "the file is cut short: %u facets need %zu bytes", count, binary_size);
    if (file->size - binary_size >= FACET)
        return fail(error, PHOTIC_INVALID, "its header counts %u facets, but more data follows them", count);
    file->size = binary_size;
    return PHOTIC_OK;
}
