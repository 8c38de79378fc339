/* What the readers of model formats share. */
#pragma once
#include "base/options.h"
#include "io/file.h"
#include "io/model.h"

typedef struct ModelLoad {
    Scene *scene;
    const photic_model_options *options;
    ModelNodes *nodes; /* may be NULL */
    Bytes file;
} ModelLoad;

typedef enum { FORMAT_GLTF, FORMAT_3MF, FORMAT_OBJ, FORMAT_PLY, FORMAT_STL, FORMAT_FBX } ModelFormat;

/* Their messages leave out the model's path. */
photic_status gltf_load(ModelLoad *load, photic_error *error); /* may take over the file */
photic_status three_mf_load(const ModelLoad *load, photic_error *error);
photic_status obj_load(const ModelLoad *load, photic_error *error);
photic_status ply_load(const ModelLoad *load, photic_error *error);
photic_status stl_load(const ModelLoad *load, photic_error *error);
photic_status fbx_load(const ModelLoad *load, photic_error *error);

typedef struct MeshMaterial {
    photic_material_id id;
    bool wants_colors; /* whether the mesh's vertex colours apply */
} MeshMaterial;

/* assimp reads MTL files only for an OBJ file, so the sampler's is one that names them, and has one face of each
 * material. */
photic_status mtl_load(const ModelLoad *sampler, MeshMaterial *materials, size_t count, photic_error *error);

/* From a model whose format has this axis up and this unit, through the model's options, to the world. */
Transform model_to_world(const ModelLoad *load, photic_up_axis up, double metres_per_unit);

/* `materials` has one for each of the mesh's slots. */
photic_status model_add_object(const ModelLoad *load, const char *name, photic_mesh_id mesh,
                               const photic_material_id *materials, const Transform *to_world, photic_error *error);

#define MODEL_WITHOUT_TRIANGLES "it has no triangles, and points and lines are not rendered"
#define MODEL_FILE_NOT_FOUND "cannot be found"

/* Finds a file that a model names, as Windows would too, and refuses one outside the folders that it may read. */
photic_status model_find_file(Memory *memory, const photic_model_options *options, const char *name, char **path,
                              photic_error *error);

/* Records a node whose objects start at the scene's next. Gives its place for model_close_node, or NONE. */
photic_status model_open_node(const ModelLoad *load, const char *name, uint32_t *node, photic_error *error);
void model_close_node(const ModelLoad *load, uint32_t node);

/* Exporters push factors a little out of range, so readers bring them into the option table's ranges. */
void model_clamp_options(photic_group group, void *options);

void model_notify(const ModelLoad *load, const char *format, ...) PRINTF_LIKE(2);
void model_report_skipped(const ModelLoad *load, size_t points_and_lines);
void model_report_left_out(const ModelLoad *load, size_t triangle_count);
