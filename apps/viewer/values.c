#include "values.h"

#include <stdio.h>

static const photic_option VISIBLE = {.name = "visible",
                                      .help = "Whether the object is there at all",
                                      .kind = PHOTIC_OPTION_FLAG,
                                      .count = 1,
                                      .offset = offsetof(ObjectValues, visible),
                                      .size = sizeof(bool)};

Values default_values(photic_group group) {
    switch (group) {
    case PHOTIC_GROUP_CAMERA: return (Values){.camera = photic_camera_defaults()};
    case PHOTIC_GROUP_ENVIRONMENT: return (Values){.environment = photic_environment_defaults()};
    case PHOTIC_GROUP_BACKDROP: return (Values){.backdrop = photic_backdrop_defaults()};
    case PHOTIC_GROUP_RENDER: return (Values){.render = photic_render_defaults()};
    case PHOTIC_GROUP_DISPLAY: return (Values){.display = photic_display_defaults()};
    case PHOTIC_GROUP_MODEL: return (Values){.model = photic_model_defaults()};
    case PHOTIC_GROUP_MATERIAL: return (Values){.material = photic_material_defaults()};
    case PHOTIC_GROUP_LIGHT: return (Values){.light = photic_light_defaults()};
    default: return (Values){.object = {photic_object_defaults(), true}};
    }
}

/* An object can only be placed and hidden, and a material keeps the name by which a saved scene finds it. */
static bool can_change(photic_group group, const photic_option *row) {
    if (group == PHOTIC_GROUP_OBJECT) return row->kind == PHOTIC_OPTION_NUMBERS;
    return group != PHOTIC_GROUP_MATERIAL || strcmp(row->name, "name") != 0;
}

static const photic_option *row_after(photic_group group, const photic_option *row) {
    const photic_option_table *table = photic_option_table_of(group);
    if (row == &VISIBLE) return NULL;
    for (row = row ? row + 1 : table->options; row < table->options + table->count; row++)
        if (can_change(group, row)) return row;
    return group == PHOTIC_GROUP_OBJECT ? &VISIBLE : NULL;
}

#define FOR_EACH_ROW(row, group) for (const photic_option *row = NULL; (row = row_after(group, row));)

static json_t *number_of(double value) {
    return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *list_of_numbers(const double *numbers, uint32_t count) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) json_array_append_new(list, number_of(numbers[i]));
    return list;
}

/* The choices whose bits are set. */
static json_t *choices_of(const photic_option *row, uint32_t bits) {
    json_t *list = json_array();
    for (const char *name = row->choices; name && *name; bits >>= 1) {
        size_t length = strcspn(name, "|");
        if (bits & 1) json_array_append_new(list, json_stringn(name, length));
        name += length + (name[length] == '|');
    }
    return list;
}

static json_t *choice_of(const photic_option *row, uint32_t index) {
    json_t *list = choices_of(row, 1u << index), *name = json_incref(json_array_get(list, 0));
    json_decref(list);
    return name;
}

static json_t *value_of(const photic_option *row, const Values *values) {
    const void *field = (const char *)values + row->offset;
    const int64_t *wholes = field;
    const double *numbers = field;
    switch (row->kind) {
    case PHOTIC_OPTION_FLAG: return json_boolean(*(const bool *)field);
    case PHOTIC_OPTION_INTEGER: return json_integer(wholes[0]);
    case PHOTIC_OPTION_SIZE: return json_pack("[II]", (json_int_t)wholes[0], (json_int_t)wholes[1]);
    case PHOTIC_OPTION_CHOICE: return choice_of(row, *(const uint32_t *)field);
    case PHOTIC_OPTION_SET: return choices_of(row, *(const uint32_t *)field);
    case PHOTIC_OPTION_TEXT:
    case PHOTIC_OPTION_PATH: return text_of(*(const char *const *)field);
    case PHOTIC_OPTION_MAP: return ((const photic_texture_id *)field)->stamp ? json_true() : json_null();
    default:
        if (isnan(numbers[0])) return json_null();
        return row->count == 1 ? number_of(numbers[0]) : list_of_numbers(numbers, row->count);
    }
}

json_t *describe_rows(photic_group group) {
    static const char *const KINDS[] = {"flag",   "integer", "number", "numbers", "color", "size",
                                        "choice", "text",    "path",   "map",     "set"};
    Values defaults = default_values(group);
    json_t *rows = json_array();
    FOR_EACH_ROW(row, group) {
        json_array_append_new(rows,
                              json_pack("{ss ss ss si sf sf so so}", "name", row->name, "help", row->help, "kind",
                                        KINDS[row->kind], "count", (int)row->count, "min", row->min, "max", row->max,
                                        "choices", choices_of(row, UINT32_MAX), "preset", value_of(row, &defaults)));
    }
    return rows;
}

json_t *values_to_json(photic_group group, const Values *values) {
    json_t *object = json_object();
    FOR_EACH_ROW(row, group) {
        if (json_object_set_new(object, row->name, value_of(row, values)) == 0) continue;
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *values_changed(const json_t *before, json_t *after) {
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(after, next, key, value) {
        if (json_equal(value, json_object_get(before, key))) json_object_del(after, key);
    }
    return after;
}

/* Spells a value as on the command line, so that the library checks it and words the refusal. */
static void spell(const json_t *value, char *text, size_t size) {
    if (json_is_number(value))
        (void)snprintf(text, size, "%.17g", json_number_value(value));
    else if (json_is_string(value))
        (void)snprintf(text, size, "%s", json_string_value(value));
    else
        (void)snprintf(text, size, "%s", json_is_array(value) ? "none" : json_is_true(value) ? "true" : "false");
    for (size_t i = 0, length = 0; i < json_array_size(value) && length + 2 < size; i++) {
        if (i) text[length++] = ',';
        spell(json_array_get(value, i), text + length, size - length);
        length += strlen(text + length);
    }
}

static photic_status write_value(photic_group group, const photic_option *row, const json_t *value, Allowed allowed,
                                 Values *values, photic_error *error) {
    const char *word = json_string_value(value);
    if (json_is_null(value) || row->kind == PHOTIC_OPTION_MAP) {
        Values source = json_is_null(value) ? default_values(group) : *allowed.maps;
        memcpy((char *)values + row->offset, (const char *)&source + row->offset, row->size);
        return PHOTIC_OK;
    }
    if (row == &VISIBLE) {
        values->object.visible = json_is_true(value);
        return PHOTIC_OK;
    }
    if (row->kind == PHOTIC_OPTION_PATH) {
        word = word ? json_object_iter_key(json_object_iter_at(allowed.files, word)) : NULL;
        if (!word) return refuse(error, "%s must be a file of the scene, or one that was dropped", row->name);
    }
    if (row->kind == PHOTIC_OPTION_TEXT && !word) return refuse(error, "%s must be a string", row->name);
    char text[1024];
    spell(value, text, sizeof text);
    return photic_option_parse(group, values, row->name, word ? word : text, error);
}

photic_status values_write(photic_group group, json_t *changes, Allowed allowed, Values *values, photic_error *error) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (changes, key, value) {
        const photic_option *row = row_after(group, NULL);
        while (row && strcmp(row->name, key) != 0) row = row_after(group, row);
        if (!row) return refuse(error, "%s has no option \"%s\"", photic_option_table_of(group)->name, key);
        TRY(write_value(group, row, value, allowed, values, error));
    }
    return PHOTIC_OK;
}
