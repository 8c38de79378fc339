/* An FBX file, or the materials of an OBJ file, as assimp has read it. */
#pragma once
#include <assimp/scene.h>
#include <jansson.h>

#include "io/model_reader.h"

typedef struct Import {
    const ModelLoad *load;
    ModelFormat format;
    const struct aiScene *source;
    json_t *mtl_notes; /* by the name of each material that its MTL files define, and the tilings of their maps */
    bool has_mtl;
    void *claim;
    void (*release)(const struct aiScene *);
} Import;

/* Faces come back with at most three corners, all in range. Close it also after a failure. */
photic_status import_open(const ModelLoad *load, ModelFormat format, Import *import, photic_error *error);
void import_close(Import *import);

/* Adds the material of each mesh. */
photic_status import_materials(const Import *import, MeshMaterial *meshes, photic_error *error);

/* Also takes out what assimp misreads: -s and -o, and spaces that end a line. False when out of memory. */
bool mtl_survey(json_t *notes, char *text);
/* A tiling is an offset and then a scale, with v running upwards. */
bool mtl_find_tiling(const json_t *notes, const char *material, const char *file, double tiling[4]);
