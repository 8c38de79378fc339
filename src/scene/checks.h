/* What is asked of an item, both when it is added and when it is changed. */
#pragma once
#include "scene/scene.h"

#define holds(array, id) ((id).stamp && (id).index < (array).count && (array).items[(id).index].stamp == (id).stamp)
#define unknown_id(field, error) fail(error, PHOTIC_INVALID, "%s is not an id of this scene", field)

photic_status check_maps(const Scene *scene, const photic_material_options *material, photic_error *error);
/* That every copy stays within reach: under one transform of its object, and under those that the object has. */
photic_status check_copies(const Scene *scene, const SceneObject *object, const Transform *to_world,
                           photic_error *error);
photic_status check_object(const Scene *scene, const SceneObject *object, photic_error *error);
photic_status check_light(const photic_light_options *options, bool has_profile, photic_error *error);
