#include "io/model_reader.h"

#include "base/options.h"
#include "base/text.h"

photic_status model_open_node(const ModelLoad *load, const char *name, uint32_t *node, photic_error *error) {
    *node = NONE;
    if (!load->nodes || !name || !*name) return PHOTIC_OK;
    Memory *memory = load->scene->host.memory;
    char *copy = memory_copy_text(memory, name);
    ModelNode *item = copy ? array_push(memory, load->nodes) : NULL;
    if (!item) {
        memory_free(copy);
        return out_of_memory(error);
    }
    *item = (ModelNode){copy, load->scene->objects.count, 0};
    *node = (uint32_t)load->nodes->count - 1;
    return PHOTIC_OK;
}

void model_close_node(const ModelLoad *load, uint32_t node) {
    if (node == NONE) return;
    ModelNode *item = &load->nodes->items[node];
    item->object_count = load->scene->objects.count - item->first_object;
}

void model_clamp_options(photic_group group, void *options) {
    const photic_option_table *table = options_table(group);
    for (const photic_option *option = table->options; option < table->options + table->count; option++) {
        for (uint32_t i = 0; !option->choices && i < option->count; i++) {
            double value = option_get(option, options, i);
            if (is_given(value) || is_given(option->preset[0]))
                option_set(option, options, i, lesser(option->max, greater(option->min, value)));
        }
    }
}

void model_notify(const ModelLoad *load, const char *format, ...) {
    char text[sizeof(photic_error) / 2];
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    notify(&load->scene->host.notices, "%s: %s", load->options->file, text);
}

void model_report_skipped(const ModelLoad *load, size_t points_and_lines) {
    if (points_and_lines) model_notify(load, "points and lines are skipped: %zu", points_and_lines);
}

void model_report_left_out(const ModelLoad *load, size_t triangle_count) {
    if (triangle_count)
        model_notify(load, "triangles with a corner that is not finite are left out: %zu", triangle_count);
}

Transform model_to_world(const ModelLoad *load, photic_up_axis up, double metres_per_unit) {
    static const double TURNS[][3] = {
        [PHOTIC_UP_X] = {0, 0, 90},        [PHOTIC_UP_Y] = {0, 0, 0},         [PHOTIC_UP_Z] = {-90, 0, 0},
        [PHOTIC_UP_MINUS_X] = {0, 0, -90}, [PHOTIC_UP_MINUS_Y] = {180, 0, 0}, [PHOTIC_UP_MINUS_Z] = {90, 0, 0}};
    const photic_model_options *options = load->options;
    const double origin[3] = {0, 0, 0}, scale[3] = {metres_per_unit, metres_per_unit, metres_per_unit};
    Transform upright =
        transform_from_placement(origin, TURNS[options->up == PHOTIC_UP_AUTO ? up : options->up], scale);
    Transform placement = transform_from_placement(options->position, options->rotation, options->scale);
    return transform_multiply(&placement, &upright);
}

photic_status model_add_object(const ModelLoad *load, const char *name, photic_mesh_id mesh,
                               const photic_material_id *materials, const Transform *to_world, photic_error *error) {
    photic_object_options object = default_object();
    object.name = name;
    object.mesh = mesh;
    object.materials = materials;
    object.material_count = load->scene->meshes.items[mesh.index].mesh.slot_count;
    object.matrix = (const double *)to_world->rows;
    return scene_add_object(load->scene, &object, NULL, error);
}
