/* Objects: their meshes and components, and the items of the build. */
#include <string.h>

#include "io/3mf/part.h"
#include "io/surface.h"

photic_status part_on_object(Part *part) {
    part->default_group = part->default_index = NONE;
    part->points.count = part->facets.count = 0;
    TRY(part_index(part, "pid", &part->default_group));
    TRY(part_index(part, "pindex", &part->default_index));
    TRY(part_open_resource(part, (Resource){.kind = RESOURCE_OBJECT}));
    Resource *object = part_resource(part, RESOURCE_OBJECT);
    /* Slicers keep their modifiers and cutters as objects of this type. */
    object->is_hidden = strcmp(part_text(part, "type", ""), "other") == 0;
    object->name = memory_copy_text(part->package->memory, part_text(part, "name", part_text(part, "id", "")));
    return object->name ? PHOTIC_OK : out_of_memory(part->error);
}

photic_status part_on_vertex(Part *part) {
    double xyz[3];
    for (int axis = 0; axis < 3; axis++) TRY(part_numbers(part, (const char *[]){"x", "y", "z"}[axis], &xyz[axis], 1));
    Point *point = array_push(part->package->memory, &part->points);
    if (!point) return out_of_memory(part->error);
    vector_store(point->xyz, vector_of(xyz));
    return PHOTIC_OK;
}

photic_status part_on_triangle(Part *part) {
    static const char *const VERTICES[] = {"v1", "v2", "v3"}, *const PROPERTIES[] = {"p1", "p2", "p3"};
    Facet *facet = array_push(part->package->memory, &part->facets);
    if (!facet) return out_of_memory(part->error);
    uint32_t group = part->default_group, first = part->default_index;
    if (part_text(part, "p1", NULL)) TRY(part_index(part, "pid", &group));
    TRY(part_index(part, "p1", &first));
    for (int corner = 0; corner < 3; corner++) {
        uint32_t vertex = NONE, index = first;
        TRY(part_index(part, VERTICES[corner], &vertex));
        if (vertex >= part->points.count)
            return fail(part->error, PHOTIC_INVALID, "%s must name one of %zu vertices", VERTICES[corner],
                        part->points.count);
        facet->vertices[corner] = vertex;
        TRY(part_index(part, PROPERTIES[corner], &index));
        TRY(part_find_property(part, group, index, &facet->properties[corner]));
    }
    return PHOTIC_OK;
}

static photic_status find_slots(const Part *part, Resource *object, Mesh *mesh) {
    Package *package = part->package;
    object->first_slot = package->slots.count;
    for (size_t i = 0; i < part->facets.count; i++) {
        Finish *finish =
            &package->finishes.items[package->properties.items[part->facets.items[i].properties[0]].finish];
        if (finish->last_object != part->resource) {
            *finish = (Finish){finish->id, part->resource, (uint32_t)(package->slots.count - object->first_slot)};
            photic_material_id *slot = array_push(package->memory, &package->slots);
            if (!slot) return out_of_memory(part->error);
            *slot = finish->id;
        }
        mesh->triangles[i].slot = finish->slot;
        if (finish->slot >= mesh->slot_count) mesh->slot_count = finish->slot + 1;
    }
    return PHOTIC_OK;
}

/* Properties belong to corners, so each corner starts as a vertex of its own. */
static void write_corners(const Part *part, Mesh *mesh) {
    static const float WHITE[4] = {1, 1, 1, 1};
    for (size_t i = 0; i < 3 * part->facets.count; i++) {
        const Facet *facet = &part->facets.items[i / 3];
        const Property *property = &part->package->properties.items[facet->properties[i % 3]];
        mesh->triangles[i / 3].corners[i % 3] = (uint32_t)i;
        memcpy(mesh->vertices[i].position, &part->points.items[facet->vertices[i % 3]], sizeof(Point));
        mesh->vertices[i].normal = FLAT_NORMAL;
        if (mesh->colors) memcpy(mesh->colors + i, property->has_color ? property->color : WHITE, sizeof WHITE);
        if (mesh->uvs[0]) memcpy(mesh->uvs[0] + 2 * i, property->uv, sizeof property->uv);
    }
}

photic_status part_close_mesh(Part *part, Resource *object) {
    size_t count = part->facets.count;
    bool has_colors = false, has_uvs = false;
    for (size_t i = 0; i < count; i++) {
        has_colors |= part->package->properties.items[part->facets.items[i].properties[0]].has_color;
        has_uvs |= part->package->properties.items[part->facets.items[i].properties[0]].has_uv;
    }
    Mesh mesh;
    MeshLayout layout = {3 * count, count, {has_uvs, false}, .colors = has_colors};
    TRY(mesh_create(part->package->memory, &layout, &mesh, part->error));
    write_corners(part, &mesh);
    photic_status status = find_slots(part, object, &mesh);
    if (status == PHOTIC_OK) status = surface_add(part->package->load, &mesh, &object->mesh, part->error);
    mesh_free(&mesh);
    return status;
}

static photic_status read_component(const Part *part, Component *component) {
    if (!component) return out_of_memory(part->error);
    *component = (Component){part->index, NONE, transform_identity()};
    if (part_text(part, "path", NULL)) TRY(part_path(part, "path", &component->part));
    if (part_text(part, "transform", NULL)) {
        double m[12];
        TRY(part_numbers(part, "transform", m, 12));
        component->transform =
            transform_from_columns(vector_of(m), vector_of(m + 3), vector_of(m + 6), vector_of(m + 9));
    }
    return part_index(part, "objectid", &component->object);
}

photic_status part_on_component(Part *part) {
    Resource *object = part_resource(part, RESOURCE_OBJECT);
    if (!object) return part_misplaced(part);
    object->count++;
    return read_component(part, array_push(part->package->memory, &part->package->components));
}

photic_status part_on_item(Part *part) {
    if (part->index != part->package->root_part) return PHOTIC_OK;
    return read_component(part, array_push(part->package->memory, &part->package->items));
}
