/* What the readers of model formats share. */
#pragma once
#include "io/file.h"
#include "io/model.h"

typedef struct ModelLoad {
    Scene *scene;
    const photic_model_options *options;
    Transform placement; /* from the model to the world */
    ModelNodes *nodes;   /* may be NULL */
    Bytes file;
} ModelLoad;

/* Their messages leave out the model's path. */
photic_status gltf_load(const ModelLoad *load, photic_error *error);

/* Finds a file that a model names, as Windows would too, and refuses one outside the folders that it may read. */
photic_status model_find_file(Memory *memory, const photic_model_options *options, const char *name, char **path,
                              photic_error *error);

/* Records a node whose objects start at the scene's next. Gives its place for model_close_node, or NONE. */
photic_status model_open_node(const ModelLoad *load, const char *name, uint32_t *node, photic_error *error);
void model_close_node(const ModelLoad *load, uint32_t node);

/* Exporters push factors a little out of range, so readers bring them into the option table's ranges. */
void model_clamp_options(photic_group group, void *options);

void model_notify(const ModelLoad *load, const char *format, ...) PRINTF_LIKE(2);
