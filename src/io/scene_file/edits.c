/* The "edits" of a scene file: last changes to single objects, materials and lights, as the viewer saves them. */
#include "scene/edits.h"

#include <string.h>

#include "io/light_file.h"
#include "io/scene_file/reader.h"

static const photic_option MATRIX = {
    .name = "matrix", .kind = PHOTIC_OPTION_NUMBERS, .count = 12, .min = -2 * PHOTIC_FAR, .max = 2 * PHOTIC_FAR};
static const photic_option VISIBLE = {.name = "visible", .kind = PHOTIC_OPTION_FLAG, .count = 1};

/* The items of one kind that this file has added. */
typedef struct Kind {
    const char *noun;
    size_t first, end;
    const char *(*name_of)(const Scene *scene, size_t index); /* NULL if they have no names */
    photic_status (*change)(Reader *reader, json_t *edit, uint32_t index);
} Kind;

/* Sets just what is written; a null restores the default. */
static photic_status read_changes(Reader *reader, json_t *edit, photic_group group, void *options) {
    union {
        photic_material_options material;
        photic_light_options light;
    } defaults;
    options_reset(group, &defaults);
    const char *key = NULL, *noun = options_table(group)->name;
    json_t *value = NULL;
    json_object_foreach (edit, key, value) {
        if (!strcmp(key, noun)) continue;
        const photic_option *option = option_find(group, key);
        Nearest nearest = {.word = key};
        if (!option) options_offer(group, &nearest);
        if (!option) return refuse_unknown("key", &nearest, reader->error);
        if (json_is_null(value))
            memcpy(option_field(option, options), option_field(option, &defaults), option->size);
        else
            TRY(read_value(reader, option, value, options));
    }
    return PHOTIC_OK;
}

static photic_status change_object(Reader *reader, json_t *edit, uint32_t index) {
    static const char *const KEYS[] = {"object", "matrix", "visible", NULL};
    TRY(read_keys(reader, edit, (Keys){.others = KEYS}));
    SceneObject *object = &reader->scene->objects.items[index];
    json_t *visible = json_object_get(edit, "visible"), *numbers = json_object_get(edit, "matrix");
    bool is_visible = !object->is_hidden;
    if (visible) TRY(read_value(reader, &VISIBLE, visible, &is_visible));
    object->is_hidden = !is_visible;
    if (!numbers) return PHOTIC_OK;
    double matrix[12];
    TRY(read_value(reader, &MATRIX, numbers, matrix));
    return scene_set_transform(reader->scene, (photic_object_id){index, object->stamp}, matrix, NULL, &(uint32_t){0},
                               reader->error);
}

static photic_status change_material(Reader *reader, json_t *edit, uint32_t index) {
    SceneMaterial material = reader->scene->materials.items[index];
    TRY(read_changes(reader, edit, PHOTIC_GROUP_MATERIAL, &material.options));
    return scene_set_material(reader->scene, (photic_material_id){index, material.stamp}, &material.options,
                              &(uint32_t){0}, reader->error);
}

static photic_status change_light(Reader *reader, json_t *edit, uint32_t index) {
    bool is_new = index == reader->scene->lights.count;
    photic_light_options light = is_new ? default_light() : reader->scene->lights.items[index].options;
    TRY(read_changes(reader, edit, PHOTIC_GROUP_LIGHT, &light));
    TRY(light_load(reader->scene, &light, reader->error));
    if (!is_new) scene_replace_light(reader->scene, index);
    return PHOTIC_OK;
}

/* Gives a new material to all that have none. */
static photic_status change_default_material(Reader *reader, json_t *edit, const SceneMark *start) {
    Scene *scene = reader->scene;
    photic_material_options material = default_material();
    photic_material_id id;
    TRY(read_changes(reader, edit, PHOTIC_GROUP_MATERIAL, &material));
    TRY(scene_add_material(scene, &material, &id, reader->error));
    for (size_t i = start->slots; i < scene->slots.count; i++)
        if (scene->slots.items[i] == NONE) scene->slots.items[i] = id.index;
    return PHOTIC_OK;
}

static const char *object_name(const Scene *scene, size_t index) { return scene->objects.items[index].name; }
static const char *material_name(const Scene *scene, size_t index) {
    return scene->materials.items[index].options.name;
}

static photic_status change_named(Reader *reader, json_t *edit, const Kind *kind, const char *name) {
    bool has_matched = false;
    for (size_t i = kind->first; i < kind->end; i++) {
        const char *own = kind->name_of(reader->scene, i);
        if (!own || strcmp(own, name) != 0) continue;
        has_matched = true;
        TRY(kind->change(reader, edit, (uint32_t)i));
    }
    if (has_matched) return PHOTIC_OK;
    Nearest nearest = {.word = name};
    for (size_t i = kind->first; i < kind->end; i++) nearest_offer(&nearest, kind->name_of(reader->scene, i));
    return refuse_unknown(kind->noun, &nearest, reader->error);
}

static photic_status change_chosen(Reader *reader, json_t *edit, const Kind *kind, const json_t *choice) {
    if (json_is_string(choice) && kind->name_of) return change_named(reader, edit, kind, json_string_value(choice));
    double number = json_number_value(choice);
    if (json_is_number(choice) && number >= 0 && number == floor(number) && number < (double)(kind->end - kind->first))
        return kind->change(reader, edit, (uint32_t)(kind->first + (size_t)number));
    return fail(reader->error, PHOTIC_INVALID, "%s must be %sa whole number below %zu", kind->noun,
                kind->name_of ? "a name, or " : "", kind->end - kind->first);
}

photic_status read_edit(Reader *reader, json_t *edit, const SceneMark *start) {
    TRY(expect_type(reader, edit, JSON_OBJECT));
    if (json_is_null(json_object_get(edit, "material"))) return change_default_material(reader, edit, start);
    SceneMark end = scene_mark(reader->scene);
    const Kind kinds[] = {{"object", start->objects, end.objects, object_name, change_object},
                          {"material", start->materials, end.materials, material_name, change_material},
                          {"light", start->lights, end.lights + 1, NULL, change_light}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const json_t *choice = json_object_get(edit, kinds[i].noun);
        if (choice) return change_chosen(reader, edit, &kinds[i], choice);
    }
    return fail(reader->error, PHOTIC_INVALID, "an edit needs an \"object\", a \"material\" or a \"light\"");
}
