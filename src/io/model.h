/* Adding a model file to a scene. */
#pragma once
#include "io/file.h"
#include "scene/scene.h"

/* A named node of a model, with the objects at and below it: `object_count` of Scene.objects from `first_object`. */
typedef struct ModelNode {
    char *name;
    size_t first_object, object_count;
} ModelNode;

typedef ARRAY(ModelNode) ModelNodes;

/* Picks the reader by extension. `nodes` may be NULL. After a failure, the caller rolls the scene back. */
photic_status model_load(Scene *scene, const photic_model_options *options, ModelNodes *nodes, photic_error *error);

/* The same with the file's content at hand, which it takes over. */
photic_status model_read(Scene *scene, const photic_model_options *options, Bytes content, ModelNodes *nodes,
                         photic_error *error);

void model_nodes_free(ModelNodes *nodes);
