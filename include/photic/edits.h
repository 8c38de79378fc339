/* Finding and changing what a scene holds. An edit shows after the next commit. Include photic.h, not this file. */
#ifndef PHOTIC_EDITS_H
#define PHOTIC_EDITS_H

#include "base.h"

/* Items are numbered from 0 in the order that they were added. One that was removed leaves its number to the next that
 * is added singly, not loaded; until then, and past the count, the id is zeros. */
typedef struct photic_scene_counts {
    uint32_t objects, materials, lights;
} photic_scene_counts;

PHOTIC_API photic_scene_counts photic_scene_get_counts(const photic_scene *scene);
PHOTIC_API photic_object_id photic_scene_object_at(const photic_scene *scene, uint32_t number);
PHOTIC_API photic_material_id photic_scene_material_at(const photic_scene *scene, uint32_t number);
PHOTIC_API photic_light_id photic_scene_light_at(const photic_scene *scene, uint32_t number);
/* The first of that name; none is PHOTIC_INVALID. */
PHOTIC_API photic_status photic_scene_find_object(const photic_scene *scene, const char *name, photic_object_id *object,
                                                  photic_error *error);
PHOTIC_API photic_status photic_scene_find_material(const photic_scene *scene, const char *name,
                                                    photic_material_id *material, photic_error *error);

/* A getter's strings belong to the scene, and last until the item is next set or removed. */

/* ---- Objects ---- */

typedef struct photic_object_info {
    const char *name; /* may be NULL */
    photic_mesh_id mesh;
    uint32_t vertex_count, triangle_count, slot_count, instance_count;
    double matrix[12];   /* from the mesh to the world: 3 rows of 4 */
    double bounds[2][3]; /* the lower and the upper corner, in the world */
    bool is_visible;
} photic_object_info;

PHOTIC_API photic_status photic_scene_get_object(const photic_scene *scene, photic_object_id object,
                                                 photic_object_info *info, photic_error *error);
/* `matrix` is 3 rows of 4. `end_matrix` is NULL, or what it has become when the shutter closes. */
PHOTIC_API photic_status photic_scene_set_transform(photic_scene *scene, photic_object_id object, const double *matrix,
                                                    const double *end_matrix, photic_error *error);
PHOTIC_API photic_status photic_scene_set_visible(photic_scene *scene, photic_object_id object, bool is_visible,
                                                  photic_error *error);
/* An id of zeros is the default material. */
PHOTIC_API photic_status photic_scene_get_slot(const photic_scene *scene, photic_object_id object, uint32_t slot,
                                               photic_material_id *material, photic_error *error);
PHOTIC_API photic_status photic_scene_set_slot(photic_scene *scene, photic_object_id object, uint32_t slot,
                                               photic_material_id material, photic_error *error);
PHOTIC_API photic_status photic_scene_remove_object(photic_scene *scene, photic_object_id object, photic_error *error);

/* A place within its object's space. */
typedef struct photic_instance {
    double position[3];
    float rotation[4]; /* a quaternion: x, y, z, w */
    float scale[3];
    float color[3]; /* multiplies the base colour, in place of the object's */
} photic_instance;

/* Makes the object stand at each of these places instead of once. `first` may be at most the number that it has. */
PHOTIC_API photic_status photic_scene_set_instances(photic_scene *scene, photic_object_id object, uint32_t first,
                                                    uint32_t count, const photic_instance *instances,
                                                    photic_error *error);
/* Drops all but the first `count`; with 0 the object stands once again. */
PHOTIC_API photic_status photic_scene_keep_instances(photic_scene *scene, photic_object_id object, uint32_t count,
                                                     photic_error *error);

/* ---- Materials and lights ---- */

PHOTIC_API photic_status photic_scene_get_material(const photic_scene *scene, photic_material_id material,
                                                   photic_material_options *options, photic_error *error);
PHOTIC_API photic_status photic_scene_set_material(photic_scene *scene, photic_material_id material,
                                                   const photic_material_options *options, photic_error *error);
/* The getter's `ies` is NULL, and a spot that is set with none keeps its profile. */
PHOTIC_API photic_status photic_scene_get_light(const photic_scene *scene, photic_light_id light,
                                                photic_light_options *options, photic_error *error);
PHOTIC_API photic_status photic_scene_set_light(photic_scene *scene, photic_light_id light,
                                                const photic_light_options *options, photic_error *error);
PHOTIC_API photic_status photic_scene_remove_light(photic_scene *scene, photic_light_id light, photic_error *error);

/* Frees the meshes, materials, textures and images that no object uses, and refuses their ids from then on. */
PHOTIC_API photic_status photic_scene_drop_unused(photic_scene *scene, photic_error *error);

#endif
