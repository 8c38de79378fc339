/* The body of a PLY file. A first pass finds that all is there and counts the triangles; a second fills the mesh. */
#include "base/watch.h"
#include "io/meshes/plain.h"
#include "io/meshes/ply_header.h"
#include "io/meshes/polygon.h"

enum { WATCHED_ROWS = 1 << 16, BARE_TRIANGLE = 13 /* bytes */ };

typedef struct List {
    const char *at;
    size_t count;
    PlyType type;
} List;

typedef struct Row {
    float values[PLY_ROLE_COUNT];
    List corners, corner_uvs, ignored;
} Row;

/* An element that is read, and where its rows start. */
typedef struct Table {
    const PlyElement *element;
    const char *start;
} Table;

typedef struct Ply {
    const ModelLoad *load;
    PlyHeader header;
    const char *end;
    Table vertices, faces;
    bool has_strips;
    size_t bare_count;                            /* of the faces at the start that are bare triangles */
    size_t triangle_count, corner_count, skipped; /* the second of faces that have triangles */
    Mesh mesh, shared; /* the second has the file's vertices, if each corner needs one of its own */
    Polygon polygon;
    photic_material_id *materials;
    photic_error *error;
} Ply;

/* ---- Rows ---- */

static inline double binary_value(const Ply *ply, const char *at, PlyType type) {
    uint64_t bits = eight_bytes(at);
    if (ply->header.is_big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * ply_size_of(type));
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {bits};
    if (type == PLY_FLOAT32) return number.single;
    if (type == PLY_INT32) return (int32_t)bits;
    if (type == PLY_UINT8) return (uint8_t)bits;
    if (type == PLY_UINT32) return (uint32_t)bits;
    if (type == PLY_FLOAT64) return number.wide;
    return type == PLY_INT8 ? (int8_t)bits : type == PLY_INT16 ? (int16_t)bits : (uint16_t)bits;
}

static inline bool take_value(const Ply *ply, const char **at, PlyType type, double *value) {
    if (ply->header.is_text) return take_number(at, value);
    if ((size_t)(ply->end - *at) < ply_size_of(type)) return false;
    *value = binary_value(ply, *at, type);
    *at += ply_size_of(type);
    return true;
}

static inline bool take_list(const Ply *ply, const char **at, const PlyProperty *property, List *list) {
    double count = 0, ignored = 0;
    if (!take_value(ply, at, property->count_type, &count) || !(count >= 0 && count <= UINT32_MAX)) return false;
    *list = (List){*at, (uint32_t)count, property->type};
    if (ply->header.is_text) {
        for (size_t i = 0; i < list->count; i++)
            if (!take_number(at, &ignored)) return false;
        return true;
    }
    size_t size = list->count * ply_size_of(list->type);
    bool fits = size <= (size_t)(ply->end - *at);
    if (fits) *at += size;
    return fits;
}

/* take_list has seen that it is there. */
static inline double next_item(const Ply *ply, List *list) {
    double value = 0;
    take_value(ply, &list->at, list->type, &value);
    return value;
}

static photic_status refuse_row(const Ply *ply, const PlyElement *element, size_t index, const char *at) {
    Word name = element->name;
    if (ply->header.is_text && skip_blank_lines(at, ply->end) < ply->end)
        return locate_line(
            ply->load->file, at,
            fail(ply->error, PHOTIC_INVALID, "%.*s %zu lacks a number", (int)name.length, name.text, index),
            ply->error);
    return fail(ply->error, PHOTIC_INVALID, "the file is cut short at %.*s %zu of %zu", (int)name.length, name.text,
                index, element->count);
}

static inline photic_status take_row(const Ply *ply, const PlyElement *element, size_t index, const char **cursor,
                                     Row *row) {
    if (index % WATCHED_ROWS == 0) TRY(watch_advance(ply->load->scene->host.watch, 0.01, ply->error));
    const char *at = ply->header.is_text ? skip_blank_lines(*cursor, ply->end) : *cursor;
    const PlyProperty *property = ply->header.properties.items + element->first_property;
    for (const PlyProperty *end = property + element->property_count; property < end; property++) {
        double value = 0;
        List *list = property->role == PLY_CORNERS      ? &row->corners
                     : property->role == PLY_CORNER_UVS ? &row->corner_uvs
                                                        : &row->ignored;
        if (!(property->count_type == PLY_NO_TYPE ? take_value(ply, &at, property->type, &value)
                                                  : take_list(ply, &at, property, list)))
            return refuse_row(ply, element, index, at);
        row->values[property->role] = (float)value;
    }
    *cursor = ply->header.is_text ? end_of_line(at) : at;
    return PHOTIC_OK;
}

/* ---- The first pass ---- */

/* 0 if rows may differ in size. */
static size_t row_size(const Ply *ply, const PlyElement *element) {
    size_t size = 0;
    for (size_t i = 0; !ply->header.is_text && i < element->property_count; i++) {
        const PlyProperty *property = &ply->header.properties.items[element->first_property + i];
        if (property->count_type != PLY_NO_TYPE) return 0;
        size += ply_size_of(property->type);
    }
    return size;
}

/* A negative number starts a new strip. */
static size_t count_strips(const Ply *ply, List list) {
    size_t count = 0;
    for (size_t i = 0, length = 0; i < list.count; i++) {
        length = next_item(ply, &list) < 0 ? 0 : length + 1;
        count += length >= 3;
    }
    return count;
}

static void count_face(Ply *ply, List corners) {
    if (corners.count < 3) {
        ply->skipped++;
    } else {
        ply->triangle_count += ply->has_strips ? count_strips(ply, corners) : corners.count - 2;
        ply->corner_count += corners.count;
    }
}

/* Most large files have nothing else: a byte that says 3, and three integers that can be copied as they are. */
static size_t skip_bare_triangles(Ply *ply, const char **at) {
    const PlyElement *faces = ply->faces.element;
    const PlyProperty *list = &ply->header.properties.items[faces->first_property];
    ply->bare_count = 0;
    if (ply->header.is_text || ply->header.is_big_endian || ply->has_strips || faces->property_count > 1 ||
        list->count_type != PLY_UINT8 || (list->type != PLY_INT32 && list->type != PLY_UINT32))
        return 0;
    size_t count = 0, room = (size_t)(ply->end - *at) / BARE_TRIANGLE;
    while (count < faces->count && count < room && (*at)[BARE_TRIANGLE * count] == 3) count++;
    *at += BARE_TRIANGLE * count;
    ply->corner_count = 3 * count;
    return ply->triangle_count = ply->bare_count = count;
}

static photic_status survey_element(Ply *ply, const PlyElement *element, const char **at) {
    bool is_strips = word_is(element->name, "tristrips");
    if (word_is(element->name, "vertex") && element->count) ply->vertices = (Table){element, *at};
    if ((is_strips || word_is(element->name, "face")) && ply_has(element, PLY_CORNERS) && !ply->corner_count) {
        ply->faces = (Table){element, *at};
        ply->has_strips = is_strips;
    }
    if (word_is(element->name, "edge")) ply->skipped += element->count;
    if (!element->property_count) return element->count ? refuse_row(ply, element, 0, ply->end) : PHOTIC_OK;
    size_t size = row_size(ply, element), left = (size_t)(ply->end - *at);
    if (size * element->count > left) return refuse_row(ply, element, left / size, *at);
    *at += size * element->count;
    Row row = {0};
    for (size_t i = element == ply->faces.element ? skip_bare_triangles(ply, at) : 0; !size && i < element->count;
         i++) {
        TRY(take_row(ply, element, i, at, &row));
        if (element == ply->faces.element) count_face(ply, row.corners);
    }
    return PHOTIC_OK;
}

/* ---- The second pass ---- */

static float color_scale(const Ply *ply, const PlyElement *element) {
    for (size_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &ply->header.properties.items[element->first_property + i];
        if (property->role == PLY_RED && property->type <= PLY_UINT16)
            return property->type <= PLY_UINT8 ? UINT8_MAX : UINT16_MAX;
    }
    return 1;
}

static photic_status read_vertices(const Ply *ply, Mesh *mesh) {
    const PlyElement *element = ply->vertices.element;
    const char *at = ply->vertices.start;
    float scale = color_scale(ply, element);
    Row row = {0};
    const float *values = row.values;
    for (size_t i = 0; i < element->count; i++) {
        TRY(take_row(ply, element, i, &at, &row));
        mesh->vertices[i] = (Vertex){{values[PLY_X], values[PLY_Y], values[PLY_Z]}, normal_pack(values + PLY_NX)};
        if (mesh->uvs[0]) mesh->uvs[0][2 * i] = values[PLY_U], mesh->uvs[0][2 * i + 1] = 1 - values[PLY_V];
        if (mesh->colors)
            mesh->colors[i] = (Quad){values[PLY_RED] / scale, values[PLY_GREEN] / scale, values[PLY_BLUE] / scale, 1};
    }
    surface_decode_colors(mesh);
    return PHOTIC_OK;
}

static inline photic_status check_vertex(const Ply *ply, size_t face, double vertex) {
    if (vertex >= 0 && vertex < (double)(uint32_t)ply->vertices.element->count) return PHOTIC_OK;
    return fail(ply->error, PHOTIC_INVALID, "face %zu names vertex %.0f, but there are only %zu", face, vertex,
                ply->vertices.element->count);
}

static photic_status read_strips(Ply *ply, size_t face, List corners) {
    uint32_t last[2] = {0, 0};
    for (size_t i = 0, length = 0; i < corners.count; i++) {
        double vertex = next_item(ply, &corners);
        length = vertex < 0 ? 0 : length + 1;
        if (!length) continue;
        TRY(check_vertex(ply, face, vertex));
        if (length >= 3)
            ply->mesh.triangles[ply->triangle_count++] = (Triangle){{last[0], last[1], (uint32_t)vertex}, 0};
        last[(length - 1) % 2] = (uint32_t)vertex;
    }
    return PHOTIC_OK;
}

static uint32_t copy_vertex(Ply *ply, uint32_t source, List *uvs) {
    size_t copy = ply->corner_count++;
    ply->mesh.vertices[copy] = ply->shared.vertices[source];
    if (ply->mesh.colors) ply->mesh.colors[copy] = ply->shared.colors[source];
    if (uvs->count >= 2) {
        uvs->count -= 2;
        ply->mesh.uvs[0][2 * copy] = (float)next_item(ply, uvs);
        ply->mesh.uvs[0][2 * copy + 1] = 1 - (float)next_item(ply, uvs);
    }
    return (uint32_t)copy;
}

static photic_status read_polygon(Ply *ply, size_t face, Row *row) {
    Triangle *fan = ply->mesh.triangles + ply->triangle_count;
    size_t count = row->corners.count - 2;
    List corners = row->corners;
    for (size_t i = 0; i < corners.count; i++) {
        double vertex = next_item(ply, &corners);
        TRY(check_vertex(ply, face, vertex));
        fan_add(fan, i, ply->shared.vertices ? copy_vertex(ply, (uint32_t)vertex, &row->corner_uvs) : (uint32_t)vertex);
    }
    ply->triangle_count += count;
    if (count > 1) TRY(error_locate(ply->error, polygon_cut(&ply->polygon, fan, count, ply->error), "face %zu", face));
    float texture = row->values[PLY_TEXTURE];
    for (size_t i = 0; texture >= 1 && texture < (double)ply->mesh.slot_count && i < count; i++)
        fan[i].slot = (uint32_t)texture;
    return PHOTIC_OK;
}

static photic_status read_faces(Ply *ply) {
    const char *at = ply->faces.start;
    Row row = {0};
    size_t i = 0, vertex_count = ply->mesh.vertex_count;
    for (; i < ply->bare_count; i++, at += BARE_TRIANGLE) {
        uint32_t *corners = memcpy(ply->mesh.triangles[i].corners, at + 1, BARE_TRIANGLE - 1);
        if (corners[0] >= vertex_count || corners[1] >= vertex_count || corners[2] >= vertex_count) break;
    }
    ply->triangle_count = i;
    ply->corner_count = 0;
    for (; i < ply->faces.element->count; i++) {
        TRY(take_row(ply, ply->faces.element, i, &at, &row));
        if (row.corners.count >= 3)
            TRY(ply->has_strips ? read_strips(ply, i, row.corners) : read_polygon(ply, i, &row));
    }
    return PHOTIC_OK;
}

/* A scan's colours repeat its texture, and give way to it. */
static photic_status create_mesh(Ply *ply) {
    Memory *memory = ply->load->scene->host.memory;
    const PlyElement *vertices = ply->vertices.element, *faces = ply->faces.element;
    bool has_corner_uvs = ply_has(faces, PLY_CORNER_UVS) && !ply->has_strips;
    bool has_uvs = has_corner_uvs || ply_has(vertices, PLY_U);
    if (!has_uvs) ply->header.textures.count = 0;
    bool has_colors = ply_has(vertices, PLY_RED) && !ply->header.textures.count;
    if (has_corner_uvs)
        TRY(mesh_create(memory, &(MeshLayout){vertices->count, .colors = has_colors}, &ply->shared, ply->error));
    MeshLayout layout = {has_corner_uvs ? ply->corner_count : vertices->count,
                         ply->triangle_count,
                         {has_uvs, false},
                         .colors = has_colors};
    TRY(mesh_create(memory, &layout, &ply->mesh, ply->error));
    if (ply_has(faces, PLY_TEXTURE) && ply->header.textures.count)
        ply->mesh.slot_count = (uint32_t)ply->header.textures.count;
    return PHOTIC_OK;
}

static photic_status add_materials(Ply *ply) {
    ply->materials = allocate(ply->load->scene->host.memory, photic_material_id, ply->mesh.slot_count);
    if (!ply->materials) return out_of_memory(ply->error);
    for (size_t i = 0; i < ply->mesh.slot_count; i++) {
        PlainLook look = {.has_vertex_colors = ply->mesh.colors};
        if (ply->header.textures.count) look.texture = ply->header.textures.items[i];
        TRY(plain_add_material(ply->load, &look, &ply->materials[i], ply->error));
    }
    return PHOTIC_OK;
}

static photic_status read_all(Ply *ply) {
    TRY(ply_read_header(ply->load->scene->host.memory, ply->load->file, &ply->header, ply->error));
    const char *at = ply->header.body;
    for (size_t i = 0; i < ply->header.elements.count; i++)
        TRY(survey_element(ply, &ply->header.elements.items[i], &at));
    if (!ply->triangle_count) return PHOTIC_OK;
    const PlyElement *vertices = ply->vertices.element;
    if (!vertices || !ply_has(vertices, PLY_X) || !ply_has(vertices, PLY_Y))
        return fail(ply->error, PHOTIC_INVALID, "it has faces, but no vertices with x and y");
    TRY(create_mesh(ply));
    TRY(read_vertices(ply, ply->shared.vertices ? &ply->shared : &ply->mesh));
    TRY(read_faces(ply));
    TRY(add_materials(ply));
    model_report_skipped(ply->load, ply->skipped);
    return plain_add_object(ply->load, NULL, &ply->mesh, ply->materials, PHOTIC_UP_Y, ply->error);
}

photic_status ply_load(const ModelLoad *load, photic_error *error) {
    Ply ply = {.load = load,
               .end = (const char *)load->file.data + load->file.size,
               .polygon = {.host = &load->scene->host, .mesh = &ply.mesh},
               .error = error};
    photic_status status = read_all(&ply);
    ply_free_header(&ply.header);
    mesh_free(&ply.mesh);
    mesh_free(&ply.shared);
    memory_free(ply.polygon.rim.items);
    memory_free(ply.materials);
    return status;
}
