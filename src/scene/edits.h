/* Changing what a scene already holds. Each call checks its ids, and a failed one changes nothing. */
#pragma once
#include "scene/scene.h"

photic_status scene_find_object(const Scene *scene, photic_object_id id, SceneObject **object, photic_error *error);
photic_status scene_find_material(const Scene *scene, photic_material_id id, SceneMaterial **material,
                                  photic_error *error);
photic_status scene_find_light(const Scene *scene, photic_light_id id, SceneLight **light, photic_error *error);
photic_status scene_find_slot(const Scene *scene, photic_object_id id, uint32_t slot, uint32_t **material,
                              photic_error *error);

/* These add a PHOTIC_CHANGED_ bit to `changes`, unless they set what was there. */
photic_status scene_set_transform(Scene *scene, photic_object_id id, const double *matrix, const double *end_matrix,
                                  uint32_t *changes, photic_error *error);
photic_status scene_set_copies(Scene *scene, photic_object_id id, uint32_t first, uint32_t count,
                               const photic_instance *instances, uint32_t *changes, photic_error *error);
photic_status scene_keep_copies(Scene *scene, photic_object_id id, uint32_t count, uint32_t *changes,
                                photic_error *error);
photic_status scene_set_material(Scene *scene, photic_material_id id, const photic_material_options *options,
                                 uint32_t *changes, photic_error *error);

void scene_mark_moved(Scene *scene, uint32_t mesh); /* after its vertices were changed in place */
photic_status scene_move_vertices(Scene *scene, photic_mesh_id id, const float *positions, const float *normals,
                                  photic_error *error);
photic_status scene_blur_vertices(Scene *scene, photic_mesh_id id, const float *end_positions, photic_error *error);

photic_status scene_remove_object(Scene *scene, photic_object_id id, photic_error *error);
photic_status scene_remove_light(Scene *scene, photic_light_id id, photic_error *error);
/* Puts the light that was added last in place of another, which keeps its id, and its profile if none came. */
void scene_replace_light(Scene *scene, uint32_t index);
/* Move what was added last to the number of one that was removed, if there is any, and give its id. */
photic_object_id scene_settle_object(Scene *scene);
photic_light_id scene_settle_light(Scene *scene);

photic_status scene_drop_unused(Scene *scene, photic_error *error);
