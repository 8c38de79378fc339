/* Reading the XML parts of a 3MF package into its resources. */
#include <expat.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "io/image_file.h"
#include "io/mesh/3mf.h"
#include "io/mesh/surface.h"

typedef struct Point {
    float xyz[3];
} Point;

typedef struct Facet {
    uint32_t vertices[3], properties[3];
} Facet;

typedef struct Part {
    Package *package;
    uint32_t index;
    XML_Parser parser;
    const char **attributes; /* of the element at hand */
    photic_status status;
    photic_error *error;
    uint32_t resource;                     /* the one that is open, or NONE */
    uint32_t default_group, default_index; /* of the open object */
    uint32_t top_layer, layer_count;       /* of an open group of layered properties */
    size_t ignored_depth;
    ARRAY(Point) points;
    ARRAY(Facet) facets;
} Part;

enum { PLAIN = 0 }; /* the first property and the first finish of a package */

/* ---- Attributes ---- */

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *text_of(const Part *part, const char *name, const char *fallback) {
    for (const char **at = part->attributes; *at; at += 2)
        if (strcmp(without_prefix(*at), name) == 0) return at[1];
    return fallback;
}

static photic_status read_numbers(const Part *part, const char *name, double *numbers, size_t count) {
    const char *cursor = text_of(part, name, "");
    for (size_t i = 0; i < count; i++)
        if (!text_read_number(&cursor, &numbers[i])) cursor = "?";
    if (cursor[strspn(cursor, " ")] == 0) return PHOTIC_OK;
    return fail(part->error, PHOTIC_INVALID, count == 1 ? "%s must be a number" : "%s must be 12 numbers", name);
}

static bool parse_index(const char **cursor, uint32_t *index) {
    const char *digit = *cursor += strspn(*cursor, " +");
    uint64_t number = 0;
    for (; *digit >= '0' && *digit <= '9' && number < NONE; digit++) number = 10 * number + (uint64_t)(*digit - '0');
    if (digit == *cursor || number >= NONE) return false;
    *cursor = digit;
    *index = (uint32_t)number;
    return true;
}

/* Leaves `index` as it is where the attribute is absent. */
static photic_status read_index(const Part *part, const char *name, uint32_t *index) {
    const char *cursor = text_of(part, name, NULL);
    if (!cursor || (parse_index(&cursor, index) && !cursor[strspn(cursor, " ")])) return PHOTIC_OK;
    return fail(part->error, PHOTIC_INVALID, "%s must be a whole number", name);
}

static photic_status read_color(const Part *part, const char *name, double color[3]) {
    const char *text = text_of(part, name, "");
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits != 6 && digits != 8) return fail(part->error, PHOTIC_INVALID, "%s must be like #ff8800", name);
    /* Alpha only blends layers; the surface itself is opaque. */
    for (int i = 0; i < 3; i++)
        color[i] = srgb_decode((float)(16 * text_hex_value(text[1 + 2 * i]) + text_hex_value(text[2 + 2 * i])) / 255);
    return PHOTIC_OK;
}

static photic_status read_path(const Part *part, const char *name, uint32_t *index) {
    const char *path = text_of(part, name, "");
    const ZipEntry *entry = zip_find(&part->package->zip, path);
    if (!entry) return fail(part->error, PHOTIC_INVALID, "the archive has no \"%s\"", path);
    *index = (uint32_t)(entry - part->package->zip.entries.items);
    return PHOTIC_OK;
}

/* ---- Resources ---- */

Resource *package_find(const Package *package, uint32_t part, uint32_t id) {
    const uint32_t key[] = {part, id};
    const json_t *index = json_object_getn(package->resource_indices, (const char *)key, sizeof key);
    return index ? &package->resources.items[json_integer_value(index)] : NULL;
}

static Resource *open_one(const Part *part, ResourceKind kind) {
    Resource *resource = part->resource == NONE ? NULL : &part->package->resources.items[part->resource];
    return resource && resource->kind == kind ? resource : NULL;
}

static photic_status open_resource(Part *part, Resource resource) {
    Package *package = part->package;
    uint32_t key[] = {part->index, NONE};
    TRY(read_index(part, "id", &key[1]));
    if (key[1] == NONE || package_find(package, key[0], key[1]))
        return fail(part->error, PHOTIC_INVALID, "a resource needs an id of its own");
    Resource *item = array_push(package->memory, &package->resources);
    if (!item) return out_of_memory(part->error);
    *item = resource;
    item->first = resource.kind == RESOURCE_OBJECT ? package->components.count : package->properties.count;
    part->resource = (uint32_t)package->resources.count - 1;
    if (json_object_setn_new_nocheck(package->resource_indices, (const char *)key, sizeof key,
                                     json_integer(part->resource)))
        return out_of_memory(part->error);
    return PHOTIC_OK;
}

static photic_status misplaced(const Part *part) {
    return fail(part->error, PHOTIC_INVALID, "this element is out of place");
}

static photic_status add_finish(const Part *part, const photic_material_options *material, uint32_t *index) {
    Package *package = part->package;
    Finish *finish = array_push(package->memory, &package->finishes);
    if (!finish) return out_of_memory(part->error);
    finish->last_object = NONE;
    *index = (uint32_t)package->finishes.count - 1;
    return scene_add_material(package->load->scene, material, &finish->id, part->error);
}

static photic_status add_property(const Part *part, Property property) {
    Resource *group = open_one(part, RESOURCE_PROPERTIES);
    if (!group) return misplaced(part);
    Property *item = array_push(part->package->memory, &part->package->properties);
    if (!item) return out_of_memory(part->error);
    *item = property;
    if (property.finish == NONE) item->finish = group->finish;
    group->count++;
    return PHOTIC_OK;
}

static photic_status find_property(const Part *part, uint32_t group_id, uint32_t index, uint32_t *property) {
    const Resource *group = package_find(part->package, part->index, group_id);
    *property = PLAIN;
    if (group_id == NONE || index == NONE || (group && group->kind == RESOURCE_UNREAD)) return PHOTIC_OK;
    if (!group || group->kind != RESOURCE_PROPERTIES || index >= group->count)
        return fail(part->error, PHOTIC_INVALID, "there is no property %u in a group with id %u", index, group_id);
    *property = (uint32_t)group->first + index;
    return PHOTIC_OK;
}

/* ---- Colours and textures ---- */

static photic_material_options white_material(void) {
    photic_material_options material = default_material();
    material.base_color[0] = material.base_color[1] = material.base_color[2] = 1;
    return material;
}

static photic_status on_base_materials(Part *part) {
    return open_resource(part, (Resource){.kind = RESOURCE_PROPERTIES});
}

static photic_status on_base(Part *part) {
    photic_material_options material = default_material();
    material.name = text_of(part, "name", NULL);
    TRY(read_color(part, "displaycolor", material.base_color));
    Property property = {0};
    TRY(add_finish(part, &material, &property.finish));
    return add_property(part, property);
}

static photic_status on_color_group(Part *part) {
    Resource group = {.kind = RESOURCE_PROPERTIES};
    photic_material_options material = white_material();
    TRY(add_finish(part, &material, &group.finish));
    return open_resource(part, group);
}

static photic_status on_color(Part *part) {
    double color[3];
    TRY(read_color(part, "color", color));
    return add_property(part,
                        (Property){NONE, true, false, {(float)color[0], (float)color[1], (float)color[2], 1}, {0}});
}

static photic_wrap wrap_of(const char *style) {
    return strcmp(style, "wrap") == 0     ? PHOTIC_WRAP_REPEAT
           : strcmp(style, "mirror") == 0 ? PHOTIC_WRAP_MIRROR
                                          : PHOTIC_WRAP_CLAMP;
}

static photic_status on_texture(Part *part) {
    Package *package = part->package;
    uint32_t entry = 0;
    Bytes bytes;
    Image image;
    TRY(read_path(part, "path", &entry));
    photic_status status = zip_extract(&package->zip, &package->zip.entries.items[entry], &bytes, part->error);
    if (status == PHOTIC_OK) status = image_decode(package->memory, bytes.data, bytes.size, &image, part->error);
    memory_free(bytes.data);
    TRY(error_locate(part->error, status, "%s", text_of(part, "path", "")));

    photic_texture_options texture = default_texture();
    texture.wrap_u = wrap_of(text_of(part, "tilestyleu", "wrap"));
    texture.wrap_v = wrap_of(text_of(part, "tilestylev", "wrap"));
    texture.nearest = strcmp(text_of(part, "filter", ""), "nearest") == 0;
    photic_material_options material = white_material();
    Resource resource = {.kind = RESOURCE_TEXTURE};
    TRY(scene_add_image(package->load->scene, &image, &texture.image, part->error));
    TRY(scene_add_texture(package->load->scene, &texture, &material.base_color_map, part->error));
    TRY(add_finish(part, &material, &resource.finish));
    return open_resource(part, resource);
}

static photic_status on_texture_group(Part *part) {
    uint32_t id = NONE;
    TRY(read_index(part, "texid", &id));
    const Resource *texture = package_find(part->package, part->index, id);
    if (!texture || texture->kind != RESOURCE_TEXTURE)
        return fail(part->error, PHOTIC_INVALID, "texid names no texture");
    return open_resource(part, (Resource){.kind = RESOURCE_PROPERTIES, .finish = texture->finish});
}

static photic_status on_coordinates(Part *part) {
    double u = 0, v = 0;
    TRY(read_numbers(part, "u", &u, 1));
    TRY(read_numbers(part, "v", &v, 1));
    return add_property(part, (Property){NONE, false, true, {0}, {(float)u, (float)(1 - v)}});
}

static photic_status on_layered_group(Part *part) {
    part->top_layer = NONE;
    part->layer_count = 0;
    for (const char *ids = text_of(part, "pids", ""); parse_index(&ids, &part->top_layer);) part->layer_count++;
    part->package->has_unread_properties = true;
    return on_base_materials(part);
}

static photic_status on_layers(Part *part) {
    const char *indices = text_of(part, "pindices", "");
    uint32_t index = 0, count = 0, property = PLAIN;
    while (count < part->layer_count && parse_index(&indices, &index)) count++;
    TRY(find_property(part, part->top_layer, count == part->layer_count ? index : 0, &property));
    return add_property(part, part->package->properties.items[property]);
}

static photic_status on_mixtures(Part *part) {
    part->package->has_unread_properties = true;
    return open_resource(part, (Resource){.kind = RESOURCE_UNREAD});
}

/* ---- Objects ---- */

static photic_status on_object(Part *part) {
    part->default_group = part->default_index = NONE;
    part->points.count = part->facets.count = 0;
    TRY(read_index(part, "pid", &part->default_group));
    TRY(read_index(part, "pindex", &part->default_index));
    TRY(open_resource(part, (Resource){.kind = RESOURCE_OBJECT}));
    Resource *object = open_one(part, RESOURCE_OBJECT);
    /* Slicers keep their modifiers and cutters as objects of this type. */
    object->is_hidden = strcmp(text_of(part, "type", ""), "other") == 0;
    object->name = memory_copy_text(part->package->memory, text_of(part, "name", text_of(part, "id", "")));
    return object->name ? PHOTIC_OK : out_of_memory(part->error);
}

static photic_status on_vertex(Part *part) {
    double xyz[3];
    for (int axis = 0; axis < 3; axis++) TRY(read_numbers(part, (const char *[]){"x", "y", "z"}[axis], &xyz[axis], 1));
    Point *point = array_push(part->package->memory, &part->points);
    if (!point) return out_of_memory(part->error);
    vector_store(point->xyz, vector_of(xyz));
    return PHOTIC_OK;
}

static photic_status on_triangle(Part *part) {
    static const char *const VERTICES[] = {"v1", "v2", "v3"}, *const PROPERTIES[] = {"p1", "p2", "p3"};
    Facet *facet = array_push(part->package->memory, &part->facets);
    if (!facet) return out_of_memory(part->error);
    uint32_t group = part->default_group, first = part->default_index;
    if (text_of(part, "p1", NULL)) TRY(read_index(part, "pid", &group));
    TRY(read_index(part, "p1", &first));
    for (int corner = 0; corner < 3; corner++) {
        uint32_t vertex = NONE, index = first;
        TRY(read_index(part, VERTICES[corner], &vertex));
        if (vertex >= part->points.count)
            return fail(part->error, PHOTIC_INVALID, "%s must name one of %zu vertices", VERTICES[corner],
                        part->points.count);
        facet->vertices[corner] = vertex;
        TRY(read_index(part, PROPERTIES[corner], &index));
        TRY(find_property(part, group, index, &facet->properties[corner]));
    }
    return PHOTIC_OK;
}

static photic_status find_slots(const Part *part, Resource *object, uint32_t *slots) {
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
        slots[i] = finish->slot;
    }
    return PHOTIC_OK;
}

/* Properties belong to corners, so each corner starts as a vertex of its own. */
static void write_corners(const Part *part, uint32_t *indices, Point *points, float *colors, float *uvs) {
    static const float WHITE[4] = {1, 1, 1, 1};
    for (size_t i = 0; i < 3 * part->facets.count; i++) {
        const Facet *facet = &part->facets.items[i / 3];
        const Property *property = &part->package->properties.items[facet->properties[i % 3]];
        indices[i] = (uint32_t)i;
        points[i] = part->points.items[facet->vertices[i % 3]];
        if (colors) memcpy(colors + 4 * i, property->has_color ? property->color : WHITE, sizeof WHITE);
        if (uvs) memcpy(uvs + 2 * i, property->uv, sizeof property->uv);
    }
}

static photic_status close_mesh(Part *part, Resource *object) {
    Memory *memory = part->package->memory;
    size_t count = part->facets.count;
    TRY(mesh_check_counts(3 * count, count, part->error));
    bool has_colors = false, has_uvs = false;
    for (size_t i = 0; i < count; i++) {
        has_colors |= part->package->properties.items[part->facets.items[i].properties[0]].has_color;
        has_uvs |= part->package->properties.items[part->facets.items[i].properties[0]].has_uv;
    }
    uint32_t *indices = allocate(memory, uint32_t, 3 * count), *slots = allocate(memory, uint32_t, count);
    Point *points = allocate(memory, Point, 3 * count);
    float *colors = has_colors ? allocate(memory, float, 12 * count) : NULL;
    float *uvs = has_uvs ? allocate(memory, float, 6 * count) : NULL;
    photic_status status = indices && slots && points && (colors || !has_colors) && (uvs || !has_uvs)
                               ? find_slots(part, object, slots)
                               : out_of_memory(part->error);
    if (status == PHOTIC_OK) {
        write_corners(part, indices, points, colors, uvs);
        photic_mesh_data data = {3 * (uint32_t)count, (uint32_t)count,    (const float *)points,  .uvs = {uvs},
                                 .colors = colors,    .indices = indices, .material_slots = slots};
        status = surface_add(part->package->load, &data, &object->mesh, part->error);
    }
    void *blocks[] = {indices, slots, points, colors, uvs};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) memory_free(blocks[i]);
    return status;
}

static photic_status read_component(const Part *part, Component *component) {
    if (!component) return out_of_memory(part->error);
    *component = (Component){part->index, NONE, transform_identity()};
    if (text_of(part, "path", NULL)) TRY(read_path(part, "path", &component->part));
    if (text_of(part, "transform", NULL)) {
        double m[12];
        TRY(read_numbers(part, "transform", m, 12));
        component->transform =
            transform_from_columns(vector_of(m), vector_of(m + 3), vector_of(m + 6), vector_of(m + 9));
    }
    return read_index(part, "objectid", &component->object);
}

static photic_status on_component(Part *part) {
    Resource *object = open_one(part, RESOURCE_OBJECT);
    if (!object) return misplaced(part);
    object->count++;
    return read_component(part, array_push(part->package->memory, &part->package->components));
}

static photic_status on_item(Part *part) {
    if (part->index != part->package->root_part) return PHOTIC_OK;
    return read_component(part, array_push(part->package->memory, &part->package->items));
}

/* ---- The package ---- */

static photic_status check_extensions(const Part *part) {
    const char *prefixes = text_of(part, "requiredextensions", "");
    for (size_t length; (length = strcspn(prefixes += strspn(prefixes, " "), " ")); prefixes += length) {
        char prefix[64];
        text_format(prefix, sizeof prefix, "%.*s", (int)(length < sizeof prefix ? length : sizeof prefix), prefixes);
        const char *name = text_of(part, prefix, prefix);
        if (!strstr(name, "/material/") && !strstr(name, "/production/") && !strstr(name, "/core/"))
            return fail(part->error, PHOTIC_INVALID, "the model needs the extension %s, which Photic does not read",
                        name);
    }
    return PHOTIC_OK;
}

static photic_status on_model(Part *part) {
    static const struct {
        const char *name;
        double metres;
    } UNITS[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1}};
    TRY(check_extensions(part));
    const char *unit = text_of(part, "unit", "millimeter");
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
        if (strcmp(unit, UNITS[i].name) != 0) continue;
        if (part->index == part->package->root_part) part->package->metres_per_unit = UNITS[i].metres;
        return PHOTIC_OK;
    }
    return fail(part->error, PHOTIC_INVALID, "\"%s\" is not a unit of 3MF", unit);
}

static photic_status on_relationship(Part *part) {
    const char *kind = strrchr(text_of(part, "Type", ""), '/');
    if (part->package->root_part != NONE || !kind || strcmp(kind, "/3dmodel") != 0) return PHOTIC_OK;
    return read_path(part, "Target", &part->package->root_part);
}

static void settle(Part *part, const char *element, photic_status status) {
    if (status == PHOTIC_OK) return;
    part->status = error_locate(part->error, status, "line %lu, <%s>",
                                (unsigned long)XML_GetCurrentLineNumber(part->parser), element);
    XML_StopParser(part->parser, XML_FALSE);
}

static void start_element(void *user, const char *name, const char **attributes) {
    static const struct {
        const char *name;
        photic_status (*read)(Part *);
    } ELEMENTS[] = {{"triangle", on_triangle},
                    {"vertex", on_vertex},
                    {"tex2coord", on_coordinates},
                    {"color", on_color},
                    {"multi", on_layers},
                    {"base", on_base},
                    {"component", on_component},
                    {"item", on_item},
                    {"object", on_object},
                    {"basematerials", on_base_materials},
                    {"colorgroup", on_color_group},
                    {"texture2d", on_texture},
                    {"texture2dgroup", on_texture_group},
                    {"multiproperties", on_layered_group},
                    {"compositematerials", on_mixtures},
                    {"model", on_model},
                    {"Relationship", on_relationship}};
    Part *part = user;
    part->attributes = attributes;
    if (part->status != PHOTIC_OK || part->ignored_depth) {
        part->ignored_depth++;
        return;
    }
    /* The slice extension has vertices of its own. */
    part->ignored_depth = strcmp(without_prefix(name), "slicestack") == 0;
    for (size_t i = 0; i < sizeof ELEMENTS / sizeof *ELEMENTS; i++) {
        if (strcmp(without_prefix(name), ELEMENTS[i].name) != 0) continue;
        settle(part, name, ELEMENTS[i].read(part));
        return;
    }
}

static void end_element(void *user, const char *name) {
    Part *part = user;
    if (part->ignored_depth) {
        part->ignored_depth--;
        return;
    }
    Resource *object = open_one(part, RESOURCE_OBJECT);
    if (part->status == PHOTIC_OK && object && !object->mesh.stamp && part->facets.count &&
        strcmp(without_prefix(name), "mesh") == 0)
        settle(part, name, close_mesh(part, object));
}

static photic_status parse(Part *part, Bytes text) {
    enum { STEP = 1 << 20 };
    XML_SetUserData(part->parser, part);
    XML_SetElementHandler(part->parser, start_element, end_element);
    for (size_t at = 0; at <= text.size; at += STEP) {
        bool is_last = text.size - at < STEP;
        if (XML_Parse(part->parser, (const char *)text.data + at, is_last ? (int)(text.size - at) : STEP, is_last))
            continue;
        TRY(part->status);
        return fail(part->error, PHOTIC_INVALID, "line %lu: %s", (unsigned long)XML_GetCurrentLineNumber(part->parser),
                    XML_ErrorString(XML_GetErrorCode(part->parser)));
    }
    return PHOTIC_OK;
}

photic_status package_read_part(Package *package, uint32_t index, photic_error *error) {
    if (package->parts_read[index]) return PHOTIC_OK;
    package->parts_read[index] = true;
    const ZipEntry *entry = &package->zip.entries.items[index];
    Part part = {
        .package = package, .index = index, .parser = XML_ParserCreate(NULL), .error = error, .resource = NONE};
    Bytes text = {0};
    photic_status status = part.parser ? zip_extract(&package->zip, entry, &text, error) : out_of_memory(error);
    if (status == PHOTIC_OK) status = parse(&part, text);
    XML_ParserFree(part.parser);
    memory_free(text.data);
    memory_free(part.points.items);
    memory_free(part.facets.items);
    return error_locate(error, status, "%.*s", (int)entry->name_length, entry->name);
}
