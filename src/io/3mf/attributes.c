/* Reading the attributes of the element at hand. */
#include <string.h>

#include "base/text.h"
#include "io/3mf/part.h"

const char *xml_local_name(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *part_text(const Part *part, const char *name, const char *fallback) {
    for (const char **at = part->attributes; *at; at += 2)
        if (strcmp(xml_local_name(*at), name) == 0) return at[1];
    return fallback;
}

photic_status part_numbers(const Part *part, const char *name, double *numbers, size_t count) {
    const char *cursor = part_text(part, name, "");
    for (size_t i = 0; i < count; i++)
        if (!text_read_number(&cursor, &numbers[i])) cursor = "?";
    if (cursor[strspn(cursor, " ")] == 0) return PHOTIC_OK;
    return fail(part->error, PHOTIC_INVALID, count == 1 ? "%s must be a number" : "%s must be 12 numbers", name);
}

bool xml_parse_index(const char **cursor, uint32_t *index) {
    const char *digit = *cursor += strspn(*cursor, " +");
    uint64_t number = 0;
    for (; *digit >= '0' && *digit <= '9' && number < NONE; digit++) number = 10 * number + (uint64_t)(*digit - '0');
    if (digit == *cursor || number >= NONE) return false;
    *cursor = digit;
    *index = (uint32_t)number;
    return true;
}

photic_status part_index(const Part *part, const char *name, uint32_t *index) {
    const char *cursor = part_text(part, name, NULL);
    if (!cursor || (xml_parse_index(&cursor, index) && !cursor[strspn(cursor, " ")])) return PHOTIC_OK;
    return fail(part->error, PHOTIC_INVALID, "%s must be a whole number", name);
}

photic_status part_path(const Part *part, const char *name, uint32_t *index) {
    const char *path = part_text(part, name, "");
    const ZipEntry *entry = zip_find(&part->package->zip, path);
    if (!entry) return fail(part->error, PHOTIC_INVALID, "the archive has no \"%s\"", path);
    *index = (uint32_t)(entry - part->package->zip.entries.items);
    return PHOTIC_OK;
}
