/* photic schema: a JSON Schema of the scene file, made from the option table. */
#include <string.h>

#include "arguments.h"
#include "json_output.h"
#include "report.h"

/* In this file a NULL from lack of memory passes through json_pack, which then gives NULL too. */

static json_t *number_of(double value) {
    return value == floor(value) && fabs(value) < 1e10 ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *one_number(const photic_option *option) {
    bool is_whole = option->kind == PHOTIC_OPTION_INTEGER || option->kind == PHOTIC_OPTION_SIZE;
    return json_pack("{ss so so}", "type", is_whole ? "integer" : "number", "minimum", number_of(option->min),
                     "maximum", number_of(option->max));
}

static json_t *numbers(const photic_option *option) {
    if (option->count == 1) return one_number(option);
    json_t *list = json_pack("{ss so si si}", "type", "array", "items", one_number(option), "minItems",
                             (int)option->count, "maxItems", (int)option->count);
    if (option->kind == PHOTIC_OPTION_COLOR)
        return json_pack("{s[oo{ss}]}", "anyOf", list, one_number(option), "$ref", "#/$defs/hex_color");
    return option->takes_one ? json_pack("{s[oo]}", "anyOf", list, one_number(option)) : list;
}

static json_t *choices(const char *names) {
    json_t *list = json_array();
    for (size_t length = 0; *names; names += length + (names[length] == '|')) {
        length = strcspn(names, "|");
        json_array_append_new(list, json_stringn(names, length));
    }
    return json_pack("{so}", "enum", list);
}

static json_t *reference(const char *definition) { return json_pack("{ss+}", "$ref", "#/$defs/", definition); }

static json_t *default_of(const photic_option *option) {
    if (!option->count || option->kind == PHOTIC_OPTION_SET || isnan(option->preset[0])) return NULL;
    if (option->kind == PHOTIC_OPTION_FLAG) return json_boolean(option->preset[0] != 0);
    if (option->kind == PHOTIC_OPTION_CHOICE) return json_stringn(option->choices, strcspn(option->choices, "|"));
    if (option->count == 1 || (option->takes_one && option->preset_count == 1)) return number_of(option->preset[0]);
    json_t *list = json_array();
    for (uint32_t i = 0; i < option->count; i++) json_array_append_new(list, number_of(option_default(option, i)));
    return list;
}

static json_t *property(const photic_option *option) {
    json_t *schema = NULL;
    switch (option->kind) {
    case PHOTIC_OPTION_FLAG: schema = json_pack("{ss}", "type", "boolean"); break;
    case PHOTIC_OPTION_CHOICE: schema = choices(option->choices); break;
    case PHOTIC_OPTION_SET:
        schema = json_pack("{s[{ss so}{ss}]}", "anyOf", "type", "array", "items", choices(option->choices), "type",
                           "string");
        break;
    case PHOTIC_OPTION_TEXT: schema = json_pack("{ss}", "type", "string"); break;
    case PHOTIC_OPTION_PATH: schema = reference("file"); break;
    case PHOTIC_OPTION_MAP: schema = reference("map"); break;
    default: schema = numbers(option);
    }
    json_object_update_new(schema, json_pack("{ss so*}", "description", option->help, "default", default_of(option)));
    return schema;
}

/* Adds a group's rows to `properties`, and gives that back. */
static json_t *with_rows(json_t *properties, photic_group group) {
    const photic_option_table *table = photic_option_table_of(group);
    for (size_t i = 0; i < table->count; i++)
        json_object_set_new(properties, table->options[i].name, property(&table->options[i]));
    return properties;
}

static json_t *object(json_t *properties) {
    return json_pack("{ss sb so}", "type", "object", "additionalProperties", false, "properties", properties);
}

static json_t *object_of(photic_group group) { return object(with_rows(json_object(), group)); }
static json_t *list_of(json_t *item) { return json_pack("{ss so}", "type", "array", "items", item); }
static json_t *file_or(json_t *other) { return json_pack("{s[oo]}", "anyOf", reference("file"), other); }

static json_t *needing(const char *key, json_t *schema) {
    json_object_set_new(schema, "required", json_pack("[s]", key));
    return schema;
}

static json_t *by_name(const char *description, json_t *entry) {
    return json_pack("{ss ss so}", "description", description, "type", "object", "additionalProperties", entry);
}

static json_t *model(void) {
    json_t *node = object(json_pack("{so so so}", "material", reference("material"), "color",
                                    property(option_named(PHOTIC_GROUP_OBJECT, "color")), "shadow_catcher",
                                    property(option_named(PHOTIC_GROUP_OBJECT, "shadow_catcher"))));
    json_t *overrides =
        json_pack("{so so}", "objects", by_name("Changes to the node of each name, and those below it", node),
                  "materials", by_name("Changes to the material of each name", reference("material")));
    return needing("file", object(with_rows(overrides, PHOTIC_GROUP_MODEL)));
}

static json_t *shape(void) {
    json_t *properties = json_pack("{so}", "material", reference("material"));
    return object(with_rows(with_rows(properties, PHOTIC_GROUP_SHAPE), PHOTIC_GROUP_OBJECT));
}

/* In an edit, null restores the default. */
static json_t *edit_of(photic_group group, json_t *choice) {
    json_t *properties = with_rows(json_object(), group);
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        json_object_iter_set_new(properties, at,
                                 json_pack("{s[O{ss}]}", "anyOf", json_object_iter_value(at), "type", "null"));
    json_object_set_new(properties, photic_option_table_of(group)->name, choice);
    return needing(photic_option_table_of(group)->name, object(properties));
}

static json_t *edit(void) {
    json_t *placing = json_pack("{s{s[ss] si} s{ss} s{ss s{ss} si si}}", "object", "type", "string", "integer",
                                "minimum", 0, "visible", "type", "boolean", "matrix", "type", "array", "items", "type",
                                "number", "minItems", 12, "maxItems", 12);
    return json_pack(
        "{s[ooo]}", "anyOf", needing("object", object(placing)),
        edit_of(PHOTIC_GROUP_MATERIAL, json_pack("{s[sss] si}", "type", "string", "integer", "null", "minimum", 0)),
        edit_of(PHOTIC_GROUP_LIGHT, json_pack("{ss si}", "type", "integer", "minimum", 0)));
}

static json_t *definitions(void) {
    json_t *material = object(with_rows(json_pack("{so}", "file", reference("file")), PHOTIC_GROUP_MATERIAL));
    return json_pack("{s{ss si} s{ss ss} so so}", "file", "type", "string", "minLength", 1, "hex_color", "type",
                     "string", "pattern", "^#([0-9a-fA-F]{3}){1,2}$", "map",
                     file_or(needing("file", object_of(PHOTIC_GROUP_TEXTURE))), "material", file_or(material));
}

static json_t *scene_file(void) {
    json_t *keys = json_pack("{s{ss} s{si} so so}", "$schema", "type", "string", "version", "const", 1, "models",
                             list_of(model()), "shapes", list_of(shape()));
    json_object_set_new(keys, "lights", list_of(object_of(PHOTIC_GROUP_LIGHT)));
    json_object_set_new(keys, "volumes", list_of(object_of(PHOTIC_GROUP_VOLUME)));
    json_object_set_new(keys, "sections", list_of(object_of(PHOTIC_GROUP_SECTION)));
    json_object_set_new(keys, "edits", list_of(edit()));
    json_object_set_new(keys, "folder", reference("file"));
    const photic_group singles[] = {PHOTIC_GROUP_ENVIRONMENT, PHOTIC_GROUP_BACKDROP, PHOTIC_GROUP_CAMERA,
                                    PHOTIC_GROUP_RENDER, PHOTIC_GROUP_DISPLAY};
    for (size_t i = 0; i < sizeof singles / sizeof *singles; i++)
        json_object_set_new(keys, photic_option_table_of(singles[i])->name, object_of(singles[i]));
    json_t *schema =
        json_pack("{ss ss}", "$schema", "https://json-schema.org/draft/2020-12/schema", "title", "Photic scene file");
    json_object_update_new(schema, object(keys));
    json_object_set_new(schema, "$defs", definitions());
    return schema;
}

static photic_status run_schema(const Arguments *arguments, photic_error *error) {
    if (arguments->operand_count) return refuse(error, "schema takes no file; it prints to standard output");
    return json_output_write("-", scene_file(), error);
}

const Command SCHEMA_COMMAND = {.name = "schema",
                                .usage = "> scene.schema.json",
                                .summary = "Print a JSON Schema of the scene file, for editors and validators",
                                .run = run_schema};
