/* Scenes: loading, building and committing. Include photic.h, not this file. */
#ifndef PHOTIC_SCENE_H
#define PHOTIC_SCENE_H

#include "base.h"

typedef enum { PHOTIC_UINT8, PHOTIC_UINT16, PHOTIC_FLOAT } photic_pixel_type;

typedef struct photic_image_data {
    uint32_t width, height;
    uint32_t channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA; alpha is straight */
    photic_pixel_type type;
    const void *pixels;
} photic_image_data;

/* All arrays but `positions` may be NULL. A triangle with a NaN vertex is left out, and a zero normal is the flat
 * one. The front of a triangle is where its corners run counter-clockwise. */
typedef struct photic_mesh_data {
    uint32_t vertex_count, triangle_count;
    const float *positions;         /* 3 for each vertex */
    const float *normals;           /* 3 for each vertex; without them the mesh is faceted */
    const float *tangents;          /* 4 for each vertex, as in glTF; without them they follow the coordinates */
    const float *uvs[2];            /* 2 for each vertex; (0, 0) is the image's top left */
    const float *colors;            /* RGBA for each vertex, linear */
    const uint32_t *indices;        /* 3 for each triangle; without them the vertices are taken in order */
    const uint32_t *material_slots; /* 1 for each triangle: an index into the object's materials */
} photic_mesh_data;

/* What a scene file says about rendering and display. */
typedef struct photic_settings {
    photic_render_options render;
    photic_display_options display;
} photic_settings;

typedef struct photic_scene_stats {
    uint64_t objects, triangles, lights; /* triangles count once for each instance; lights include emissive ones */
    uint64_t texture_bytes;
    uint64_t textures_scaled_down;         /* to keep within texture_budget */
    double prepare_seconds, build_seconds; /* the two stages of the commit */
    uint64_t bvh_trees_built;              /* the others were kept, or refitted */
    uint64_t bvh_nodes, bvh_bytes;         /* 0 while Embree traces it, which does not tell */
} photic_scene_stats;

PHOTIC_API photic_status photic_scene_create(photic_engine *engine, photic_scene **scene, photic_error *error);
PHOTIC_API void photic_scene_destroy(photic_scene *scene);

/* Adds a model or a scene file (.json). The keys of a scene file's "render" and "display" are written over those of
 * `settings`, which may be NULL; a string that they give lasts as long as the scene. */
PHOTIC_API photic_status photic_scene_load(photic_scene *scene, const photic_model_options *model,
                                           photic_settings *settings, photic_error *error);

/* In each of these, the pointer for the new id may be NULL. */
PHOTIC_API photic_status photic_scene_add_image(photic_scene *scene, const photic_image_data *data,
                                                photic_image_id *image, photic_error *error);
PHOTIC_API photic_status photic_scene_add_texture(photic_scene *scene, const photic_texture_options *options,
                                                  photic_texture_id *texture, photic_error *error);
PHOTIC_API photic_status photic_scene_add_material(photic_scene *scene, const photic_material_options *options,
                                                   photic_material_id *material, photic_error *error);
PHOTIC_API photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh_data *data, photic_mesh_id *mesh,
                                               photic_error *error);
PHOTIC_API photic_status photic_scene_add_shape(photic_scene *scene, const photic_shape_options *options,
                                                photic_mesh_id *mesh, photic_error *error);
/* Shows a mesh. Objects that share one are instances and share its memory. */
PHOTIC_API photic_status photic_scene_add_object(photic_scene *scene, const photic_object_options *options,
                                                 photic_object_id *object, photic_error *error);
PHOTIC_API photic_status photic_scene_add_light(photic_scene *scene, const photic_light_options *options,
                                                photic_light_id *light, photic_error *error);
PHOTIC_API photic_status photic_scene_add_volume(photic_scene *scene, const photic_volume_options *options,
                                                 photic_error *error);
PHOTIC_API photic_status photic_scene_add_section(photic_scene *scene, const photic_section_options *options,
                                                  photic_error *error);

/* Moves a mesh's vertices and keeps its triangles. `normals` may be NULL to keep them. */
PHOTIC_API photic_status photic_scene_move_vertices(photic_scene *scene, photic_mesh_id mesh, const float *positions,
                                                    const float *normals, photic_error *error);

/* For motion blur: where the vertices are when the shutter closes. It holds until they are next moved. */
PHOTIC_API photic_status photic_scene_blur_vertices(photic_scene *scene, photic_mesh_id mesh,
                                                    const float *end_positions, photic_error *error);

/* Moves each model that was loaded with an animation, an animation_time or a shutter to another time, without reading
 * it again. After a failure, some of the scene may have moved. */
PHOTIC_API photic_status photic_scene_set_animation_time(photic_scene *scene, double seconds, photic_error *error);
PHOTIC_API double photic_scene_get_animation_length(const photic_scene *scene); /* the longest of them, in seconds */
/* From now on, automatic framing takes in the motion between these times, and so stays still. Moves to `start`. */
PHOTIC_API photic_status photic_scene_hold_framing(photic_scene *scene, double start, double end, photic_error *error);

/* Calls `receive` once, with the objects, materials, cameras, variants, animations and bounds as JSON. */
PHOTIC_API photic_status photic_scene_describe(const photic_scene *scene, void (*receive)(void *user, const char *json),
                                               void *user, photic_error *error);

/* A getter's strings belong to the scene and last until the matching setter returns. Its `file` is NULL, and `image`
 * names what was loaded. */
PHOTIC_API photic_camera_options photic_scene_get_camera(const photic_scene *scene);
PHOTIC_API photic_environment_options photic_scene_get_environment(const photic_scene *scene);
PHOTIC_API photic_backdrop_options photic_scene_get_backdrop(const photic_scene *scene);
PHOTIC_API photic_status photic_scene_set_camera(photic_scene *scene, const photic_camera_options *options,
                                                 photic_error *error);
PHOTIC_API photic_status photic_scene_set_environment(photic_scene *scene, const photic_environment_options *options,
                                                      photic_error *error);
PHOTIC_API photic_status photic_scene_set_backdrop(photic_scene *scene, const photic_backdrop_options *options,
                                                   photic_error *error);

/* What a commit found changed, as bits. Setting what was there already is no change. */
enum {
    PHOTIC_CHANGED_CAMERA = 1,     /* nothing is rebuilt */
    PHOTIC_CHANGED_MATERIALS = 2,  /* nor for these, unless they change a mesh: displacement, tangents or glass */
    PHOTIC_CHANGED_LIGHTING = 4,   /* lights, fog, environment or backdrop */
    PHOTIC_CHANGED_TRANSFORMS = 8, /* the top level of the BVH is refitted */
    PHOTIC_CHANGED_VERTICES = 16,  /* the mesh's BVH is refitted */
    PHOTIC_CHANGED_CONTENT = 32    /* objects came or went */
};

/* Makes the edits so far ready to trace, and gives their bits in `changes`, which may be NULL. If there are any, each
 * render of this scene starts afresh when it next samples. */
PHOTIC_API photic_status photic_scene_commit(photic_scene *scene, uint32_t *changes, photic_error *error);
PHOTIC_API photic_scene_stats photic_scene_get_stats(const photic_scene *scene); /* as of the last commit */

/* A scene may be loaded and committed on one thread while another renders. `watch` is called on that thread, with the
 * stage ("reading", "preparing" or "building") and how far it has come, from 0 to 1. Returning false cancels. */
typedef bool (*photic_scene_progress)(void *user, const char *stage, double done);
PHOTIC_API void photic_scene_watch(photic_scene *scene, photic_scene_progress watch, void *user);
/* Stops the running load or commit, or the next one. Safe from any thread or signal handler. */
PHOTIC_API void photic_scene_cancel(photic_scene *scene);

#endif
