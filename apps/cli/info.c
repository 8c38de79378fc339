/* photic info: what a model or scene file holds. */
#include <stdio.h>

#include "arguments.h"
#include "json_output.h"
#include "report.h"

static void keep_notice(void *notices, const char *text) {
    json_t *notice = json_string(text);
    if (notice)
        json_array_append_new(notices, notice);
    else /* it is not UTF-8 */
        report_notice(NULL, text);
}

static photic_status describe(const Arguments *arguments, json_t *notices, json_t **description, photic_error *error) {
    photic_engine_options options = photic_engine_defaults();
    options.device = PHOTIC_DEVICE_CPU;
    options.notice = keep_notice;
    options.user = notices;
    photic_model_options model = photic_model_defaults();
    model.file = arguments->operands[0];
    TRY(arguments_apply(arguments, PHOTIC_GROUP_MODEL, &model, error));
    photic_engine *engine = NULL;
    photic_scene *scene = NULL;
    photic_status status = photic_engine_create(&options, &engine, error);
    if (status == PHOTIC_OK) status = photic_scene_create(engine, &scene, error);
    if (status == PHOTIC_OK) status = photic_scene_load(scene, &model, NULL, error);
    if (status == PHOTIC_OK) status = describe_scene(scene, description, error);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    if (status != PHOTIC_OK || json_object_set(*description, "notices", notices) == 0) return status;
    return out_of_memory(error);
}

/* Quoted as in a scene file, which also keeps control characters off the terminal. */
static void print_quoted(const json_t *text) { json_dumpf(text, stdout, JSON_ENCODE_ANY); }

static void print_name(const json_t *item, size_t index) {
    const json_t *name = json_object_get(item, "name");
    if (json_is_string(name))
        print_quoted(name);
    else
        printf("%zu", index);
}

static double number_in(const json_t *item, const char *key) { return json_number_value(json_object_get(item, key)); }

static void print_bounds(const json_t *bounds) {
    double low[3], high[3];
    if (json_unpack((json_t *)bounds, "{s[FFF]s[FFF]}", "min", low, low + 1, low + 2, "max", high, high + 1, high + 2))
        return;
    printf("Size: %.4g × %.4g × %.4g m, from %.4g, %.4g, %.4g to %.4g, %.4g, %.4g\n", high[0] - low[0],
           high[1] - low[1], high[2] - low[2], low[0], low[1], low[2], high[0], high[1], high[2]);
}

static void print_item(const json_t *description, const json_t *item, size_t index) {
    print_name(item, index);
    if (json_object_get(item, "triangles")) printf(": %.0f triangles", number_in(item, "triangles"));
    if (number_in(item, "instances") > 1) printf(" × %.0f", number_in(item, "instances"));
    const json_t *slots = json_object_get(item, "materials"), *materials = json_object_get(description, "materials");
    for (size_t i = 0; i < json_array_size(slots); i++) {
        if (json_is_null(json_array_get(slots, i))) continue;
        size_t material = (size_t)json_integer_value(json_array_get(slots, i));
        printf(", material ");
        print_name(json_array_get(materials, material), material);
    }
    if (json_object_get(item, "fov_y")) printf(": perspective, %.4g° high", number_in(item, "fov_y"));
    if (json_object_get(item, "height")) printf(": orthographic, %.4g m high", number_in(item, "height"));
    if (json_object_get(item, "seconds")) printf(": %.4g s", number_in(item, "seconds"));
}

static void print_description(const json_t *description) {
    static const char *const LISTS[][2] = {
        {"objects", "Objects"}, {"materials", "Materials"},   {"cameras", "Cameras"},          {"variants", "Variants"},
        {"scenes", "Scenes"},   {"animations", "Animations"}, {"notices", "Skipped or mended"}};
    printf("Triangles: %.0f\nImages: %zu\nLights: %.0f\n", number_in(description, "triangles"),
           json_array_size(json_object_get(description, "images")), number_in(description, "lights"));
    print_bounds(json_object_get(description, "bounds"));
    for (size_t kind = 0; kind < sizeof LISTS / sizeof *LISTS; kind++) {
        const json_t *list = json_object_get(description, LISTS[kind][0]);
        if (json_array_size(list)) printf("%s (%zu):\n", LISTS[kind][1], json_array_size(list));
        for (size_t i = 0; i < json_array_size(list); i++) {
            printf("  ");
            if (json_is_string(json_array_get(list, i)))
                print_quoted(json_array_get(list, i));
            else
                print_item(description, json_array_get(list, i), i);
            printf("\n");
        }
    }
}

static photic_status run_info(const Arguments *arguments, photic_error *error) {
    if (arguments->operand_count != 1)
        return refuse(error, "one model or scene file is needed: photic info %s", INFO_COMMAND.usage);
    json_t *notices = json_array(), *description = NULL;
    photic_status status = describe(arguments, notices, &description, error);
    if (status == PHOTIC_OK && argument_value(arguments, "json"))
        status = json_output_write("-", json_incref(description), error);
    else if (status == PHOTIC_OK)
        print_description(description);
    json_decref(notices);
    json_decref(description);
    return status;
}

const Command INFO_COMMAND = {.name = "info",
                              .usage = "FILE [--json] [options]",
                              .summary = "List the objects, materials, cameras, variants and animations of a model",
                              .groups = GROUP_BIT(MODEL),
                              .own_flags = (const OwnFlag[]){{"json", NULL, "Print JSON in place of text", 0}, {0}},
                              .run = run_info};
