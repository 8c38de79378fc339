/* The options -s and -o of an MTL file's maps, which assimp skips. */
#include <string.h>

#include "base/text.h"
#include "io/assimp/import.h"

enum { KEY_SIZE = 1024 };

/* A map is known by its material and the last word of its file's name. */
static void make_key(char key[KEY_SIZE], const char *material, size_t material_length, const char *text,
                     size_t length) {
    size_t start = length;
    while (start && !strchr(" \t", text[start - 1])) start--;
    text_format(key, KEY_SIZE, "%.*s\n%.*s", (int)(material_length % KEY_SIZE), material,
                (int)((length - start) % KEY_SIZE), text + start);
}

/* A second number may follow the first. */
static bool read_option(const char *line, size_t length, const char option[4], double numbers[2]) {
    const char *cursor = memmem(line, length, option, 4);
    if (!cursor) return false;
    cursor += 4;
    double number = 0;
    for (int i = 0; i < 2 && text_read_number(&cursor, &number) && *cursor == ' '; i++) numbers[i] = number;
    return true;
}

bool mtl_note_tilings(json_t *tilings, const char *text) {
    const char *material = "";
    size_t material_length = 0;
    for (const char *line = text; *(line += strspn(line, " \t\r\n\xef\xbb\xbf")); line += strcspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");
        while (strchr(" \t", line[length - 1])) length--;
        if (length > 7 && strncmp(line, "newmtl", 6) == 0) {
            material = line + 6 + strspn(line + 6, " \t");
            material_length = (size_t)(line + length - material);
        }
        double offset[2] = {0, 0}, scale[2] = {1, 1};
        bool is_moved = read_option(line, length, " -o ", offset), is_scaled = read_option(line, length, " -s ", scale);
        if (*line == '#' || !(is_moved || is_scaled)) continue;
        char key[KEY_SIZE];
        make_key(key, material, material_length, line, length);
        if (json_object_set_new_nocheck(tilings, key, json_pack("[ffff]", offset[0], offset[1], scale[0], scale[1])))
            return false;
    }
    return true;
}

bool mtl_find_tiling(const json_t *tilings, const char *material, const char *file, double tiling[4]) {
    char key[KEY_SIZE];
    make_key(key, material, strlen(material), file, strlen(file));
    const json_t *numbers = json_object_get(tilings, key);
    for (size_t i = 0; numbers && i < 4; i++) tiling[i] = json_real_value(json_array_get(numbers, i));
    return numbers;
}
