/* An OBJ, PLY, STL or FBX file as assimp has read it. */
#pragma once
#include <assimp/scene.h>
#include <jansson.h>

#include "io/model_reader.h"

typedef struct Import {
    const ModelLoad *load;
    ModelFormat format;
    const struct aiScene *source;
    json_t *tilings; /* of the maps of its MTL files */
    void *claim;
    void (*release)(const struct aiScene *);
} Import;

/* Faces come back with at most three corners, all in range. Close it also after a failure. */
photic_status import_open(const ModelLoad *load, ModelFormat format, Import *import, photic_error *error);
void import_close(Import *import);

/* Adds the material of each mesh. `wants_colors` says whether the mesh's vertex colours apply. */
typedef struct ImportedMesh {
    photic_mesh_id id;
    photic_material_id material;
    bool wants_colors;
} ImportedMesh;

photic_status import_materials(const Import *import, ImportedMesh *meshes, photic_error *error);

/* assimp fills a PLY file that is cut short with zeros, and allocates whatever its header claims. */
photic_status ply_check_size(Bytes file, photic_error *error);

/* The same for STL. Also trims the padding after binary facets, for which assimp refuses a file. */
photic_status stl_check_size(Bytes *file, photic_error *error);

/* False when out of memory. A tiling is an offset and then a scale, with v running upwards. */
bool mtl_note_tilings(json_t *tilings, const char *text);
bool mtl_find_tiling(const json_t *tilings, const char *material, const char *file, double tiling[4]);
