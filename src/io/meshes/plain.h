/* The materials and objects of files that have no more than a colour or a texture, and no node tree. */
#pragma once
#include "io/meshes/words.h"
#include "io/surface.h"

/* `color` is linear. Without it, the material is the default grey, or white under vertex colours or a texture. */
typedef struct PlainLook {
    const char *name;
    const double *color;
    bool has_vertex_colors;
    Word texture; /* a file's name, or empty */
} PlainLook;

#define PLAIN_MATERIAL_NAME "DefaultMaterial"

photic_status plain_add_material(const ModelLoad *load, const PlainLook *look, photic_material_id *id,
                                 photic_error *error);

/* Adds a mesh as surface_add does, and one object of it, unless it is empty. */
photic_status plain_add_object(const ModelLoad *load, const char *name, Mesh *mesh, const photic_material_id *materials,
                               photic_up_axis up, photic_error *error);
