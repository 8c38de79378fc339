/* A 3MF package while it is read: the core, with colours, textures and objects in several parts. assimp is not used
 * here, since it loses the unit, the objects' names and the colours of single triangles. */
#pragma once
#include <jansson.h>

#include "io/3mf/zip.h"
#include "io/model_reader.h"

/* What a corner of a triangle looks like. */
typedef struct Property {
    uint32_t finish;
    bool has_color, has_uv;
    float color[4], uv[2];
} Property;

/* A material, and its slot in the last object that used it. */
typedef struct Finish {
    photic_material_id id;
    uint32_t last_object, slot;
} Finish;

typedef struct Component {
    uint32_t part, object; /* the latter is an id in that part */
    Transform transform;
} Component;

typedef enum { RESOURCE_OBJECT, RESOURCE_PROPERTIES, RESOURCE_TEXTURE, RESOURCE_UNREAD } ResourceKind;

typedef struct Resource {
    ResourceKind kind;
    size_t first, count; /* an object's components, or a group's properties */
    uint32_t finish;     /* of a texture, or of a group of colours or coordinates */
    char *name;
    bool is_hidden;
    photic_mesh_id mesh;
    size_t first_slot;
} Resource;

typedef struct Package {
    const ModelLoad *load;
    Memory *memory;
    Zip zip;
    bool *parts_read; /* a part is named by its place among the archive's entries */
    uint32_t root_part;
    double metres_per_unit;
    json_t *resource_indices; /* a hash table, by part and id */
    ARRAY(Resource) resources;
    ARRAY(Property) properties;
    ARRAY(Finish) finishes;
    ARRAY(Component) components;
    ARRAY(Component) items; /* of the build */
    ARRAY(photic_material_id) slots;
    size_t placements;
    bool has_unread_properties;
} Package;

photic_status package_read_part(Package *package, uint32_t index, photic_error *error);
Resource *package_find(const Package *package, uint32_t part, uint32_t id); /* NULL if there is none */
