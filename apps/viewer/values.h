/* Option structs as JSON, in the words of a scene file. What is not given is null, and a map is true. */
#pragma once
#include "common.h"

/* How an object has been moved from where it was loaded, about the middle of its box. */
typedef struct ObjectValues {
    photic_object_options placement;
    bool visible;
} ObjectValues;

typedef union Values {
    photic_camera_options camera;
    photic_environment_options environment;
    photic_backdrop_options backdrop;
    photic_render_options render;
    photic_display_options display;
    photic_model_options model;
    photic_material_options material;
    photic_light_options light;
    ObjectValues object;
} Values;

Values default_values(photic_group group);
json_t *describe_rows(photic_group group); /* for the page to make controls from */
json_t *list_of_numbers(const double *numbers, uint32_t count);

json_t *values_to_json(photic_group group, const Values *values);
json_t *values_changed(const json_t *before, json_t *after); /* takes over `after`, and leaves in it what differs */

/* What changes may choose from: the maps that were loaded, and the files that are keys of an object. */
typedef struct Allowed {
    const Values *maps;
    json_t *files;
} Allowed;

/* Writes `changes` over `values`, whose strings then point into them. A null restores the default. */
photic_status values_write(photic_group group, json_t *changes, Allowed allowed, Values *values, photic_error *error);
