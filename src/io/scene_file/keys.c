/* From JSON objects to option structs. */
#include <string.h>

#include "base/text.h"
#include "io/file.h"
#include "io/outputs.h"
#include "io/scene_file/reader.h"

void place_enter(Place *place, const char *key, size_t index) {
    place->steps[place->depth].key = key;
    place->steps[place->depth++].index = index;
}

void place_format(const Place *place, char text[PLACE_SIZE]) {
    text[0] = 0;
    for (int i = 0; i < place->depth; i++) {
        size_t length = strlen(text);
        const char *key = place->steps[i].key;
        if (!key)
            text_format(text + length, PLACE_SIZE - length, "[%zu]", place->steps[i].index);
        else if (!*key || strpbrk(key, ".[]: "))
            text_format(text + length, PLACE_SIZE - length, "[\"%s\"]", key);
        else
            text_format(text + length, PLACE_SIZE - length, "%s%s", i ? "." : "", key);
    }
}

static const char *type_name(json_type type) {
    static const char *const NAMES[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",    [JSON_FALSE] = "false",     [JSON_NULL] = "null"};
    return NAMES[type];
}

photic_status expect_type(Reader *reader, const json_t *value, json_type type) {
    if (json_typeof(value) == type) return PHOTIC_OK;
    return fail(reader->error, PHOTIC_INVALID, "must be %s, not %s", type_name(type), type_name(json_typeof(value)));
}

/* Turns a name as the scene file means it, with `ending` after it, into a path that lasts as long as the reader. */
static photic_status join_path(Reader *reader, const char *name, const char *ending, const char **joined) {
    Memory *memory = reader->scene->host.memory;
    size_t size = strlen(name) + strlen(ending) + 1;
    char **path = array_push(memory, &reader->paths);
    char *portable = path ? allocate(memory, char, size) : NULL;
    if (!portable) return out_of_memory(reader->error);
    text_format(portable, size, "%s%s", name, ending);
    for (char *c = portable; *c; c++)
        if (*c == '\\') *c = '/';
    *joined = *path = path_beside(memory, reader->neighbour, portable);
    memory_free(portable);
    return *path ? PHOTIC_OK : out_of_memory(reader->error);
}

static photic_status resolve_path(Reader *reader, const char **name) {
    TRY(join_path(reader, *name, "", name));
    return check_not_output(reader->given, *name, reader->error);
}

photic_status read_folder(Reader *reader, const json_t *value) {
    if (!json_string_length(value)) return fail(reader->error, PHOTIC_INVALID, "folder must be the name of a folder");
    return join_path(reader, json_string_value(value), "/", &reader->neighbour);
}

static photic_status read_list(Reader *reader, const photic_option *option, const json_t *list, void *options) {
    double numbers[OPTION_MAX_COUNT];
    size_t count = json_array_size(list);
    char found[64];
    text_format(found, sizeof found, "a list of %zu", count);
    if (count != option->count || count < 2) return option_refuse(option, found, reader->error);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        numbers[i] = json_number_value(item);
        if (json_is_number(item)) continue;
        text_format(found, sizeof found, "a list that holds %s", type_name(json_typeof(item)));
        return option_refuse(option, found, reader->error);
    }
    return option_set_numbers(option, options, numbers, count, reader->error);
}

static photic_status read_set(Reader *reader, const photic_option *option, const json_t *list, void *options) {
    uint32_t members = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_string(item)) return option_refuse(option, type_name(json_typeof(item)), reader->error);
        TRY(option_set_word(option, options, json_string_value(item), reader->error));
        members |= (uint32_t)option_get(option, options, 0);
    }
    option_set(option, options, 0, members);
    return PHOTIC_OK;
}

photic_status read_value(Reader *reader, const photic_option *option, json_t *value, void *options) {
    if (option->kind == PHOTIC_OPTION_MAP) {
        TRY_IN(reader, option->name, read_map(reader, value, option_field(option, options)));
        return PHOTIC_OK;
    }
    if (json_is_array(value) && option->kind == PHOTIC_OPTION_SET) return read_set(reader, option, value, options);
    if (json_is_array(value)) return read_list(reader, option, value, options);
    if (json_is_number(value))
        return option_set_numbers(option, options, &(double){json_number_value(value)}, 1, reader->error);
    if (json_is_string(value) && option->kind != PHOTIC_OPTION_FLAG) {
        const char *word = json_string_value(value);
        if (option->kind == PHOTIC_OPTION_PATH && *word) TRY(resolve_path(reader, &word));
        return option_set_word(option, options, word, reader->error);
    }
    if (!json_is_boolean(value) || option->kind != PHOTIC_OPTION_FLAG)
        return option_refuse(option, type_name(json_typeof(value)), reader->error);
    option_set(option, options, 0, json_is_true(value));
    return PHOTIC_OK;
}

static photic_status read_key(Reader *reader, const char *key, json_t *value, const Keys *keys) {
    for (const char *const *other = keys->others; other && *other; other++)
        if (!strcmp(*other, key)) return PHOTIC_OK;
    size_t count = 0;
    for (; count < sizeof keys->structs / sizeof *keys->structs && keys->structs[count].options; count++) {
        const photic_option *option = option_find(keys->structs[count].group, key);
        if (option) return read_value(reader, option, value, keys->structs[count].options);
    }
    Nearest nearest = {.word = key};
    for (size_t i = 0; i < count; i++) options_offer(keys->structs[i].group, &nearest);
    for (const char *const *other = keys->others; other && *other; other++) nearest_offer(&nearest, *other);
    return refuse_unknown("key", &nearest, reader->error);
}

photic_status read_keys(Reader *reader, json_t *object, Keys keys) {
    TRY(expect_type(reader, object, JSON_OBJECT));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) TRY(read_key(reader, key, value, &keys));
    return PHOTIC_OK;
}
