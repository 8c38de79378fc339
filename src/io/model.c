#include "io/model.h"

#include "base/options.h"
#include "base/text.h"
#include "io/file.h"
#include "io/model_reader.h"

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

void model_nodes_free(ModelNodes *nodes) {
    for (size_t i = 0; i < nodes->count; i++) memory_free(nodes->items[i].name);
    memory_free(nodes->items);
    *nodes = (ModelNodes){0};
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

static photic_status read_model(const ModelLoad *load, photic_error *error) {
    const char *path = load->options->file;
    if (path_has_extension(path, ".glb") || path_has_extension(path, ".gltf")) return gltf_load(load, error);
    return fail(error, PHOTIC_INVALID, "a model's name must end in .glb or .gltf");
}

photic_status model_load(Scene *scene, const photic_model_options *options, ModelNodes *nodes, photic_error *error) {
    if (!options->file) return fail(error, PHOTIC_INVALID, "a model needs a file");
    ModelLoad load = {
        scene, options, transform_from_placement(options->position, options->rotation, options->scale), nodes, {0}};
    TRY(file_read(scene->host.memory, options->file, &load.file, error));
    photic_status status = read_model(&load, error);
    memory_free(load.file.data);
    return error_locate(error, status, "%s", options->file);
}
