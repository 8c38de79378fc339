/* What assimp does not tell of an MTL file: which materials it defines, and the options -s and -o of their maps. */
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

/* One to three numbers follow. assimp would always skip three, the file's name among them, so all is blanked out. */
static bool take_option(char *line, size_t length, const char option[4], double numbers[2]) {
    char *start = memmem(line, length, option, 4);
    if (!start) return false;
    const char *cursor = start + 4;
    double number = 0;
    for (int i = 0; i < 3 && text_read_number(&cursor, &number) && *cursor == ' ' && cursor < line + length; i++) {
        if (i < 2) numbers[i] = number;
        memset(start, ' ', (size_t)(cursor - start));
    }
    return true;
}

bool mtl_survey(json_t *notes, char *text) {
    const char *material = "";
    size_t material_length = 0;
    for (char *line = text; *(line += strspn(line, " \t\r\n\xef\xbb\xbf")); line += strcspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");
        while (strchr(" \t", line[length - 1])) line[--length] = '\n';
        if (length > 7 && strncmp(line, "newmtl", 6) == 0) {
            material = line + 6 + strspn(line + 6, " \t");
            material_length = (size_t)(line + length - material);
            if (json_object_setn_new_nocheck(notes, material, material_length, json_true())) return false;
            continue;
        }
        double offset[2] = {0, 0}, scale[2] = {1, 1};
        bool is_moved = take_option(line, length, " -o ", offset), is_scaled = take_option(line, length, " -s ", scale);
        if (*line == '#' || !(is_moved || is_scaled)) continue;
        char key[KEY_SIZE];
        make_key(key, material, material_length, line, length);
        if (json_object_set_new_nocheck(notes, key, json_pack("[ffff]", offset[0], offset[1], scale[0], scale[1])))
            return false;
    }
    return true;
}

bool mtl_find_tiling(const json_t *notes, const char *material, const char *file, double tiling[4]) {
    char key[KEY_SIZE];
    make_key(key, material, strlen(material), file, strlen(file));
    const json_t *numbers = json_object_get(notes, key);
    for (size_t i = 0; numbers && i < 4; i++) tiling[i] = json_real_value(json_array_get(numbers, i));
    return numbers;
}
