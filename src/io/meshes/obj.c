/* From the arrays of an OBJ file to objects: one for each run of faces with the same name and material. */
#include <jansson.h>

#include "io/meshes/obj_text.h"
#include "io/meshes/plain.h"
#include "io/meshes/polygon.h"

#define UNNAMED "defaultobject"

typedef struct Run {
    Word name;
    size_t material, start, end; /* the last two are corners */
    bool starts_node;
} Run;

/* The last vertex that was made at a position. Numbers start at 1 and go on from mesh to mesh. */
typedef struct Latest {
    size_t number;
    uint32_t uv, normal;
} Latest;

typedef struct Obj {
    const ModelLoad *load;
    ObjText text;
    ARRAY(Run) runs;
    ARRAY(Word) material_names; /* of those in use; empty before the first usemtl */
    json_t *material_indices;   /* a hash table, by name */
    MeshMaterial *materials;
    bool names_materials;
    Latest *latest;
    size_t vertices_made;
    Mesh mesh;
    Polygon polygon;
    char *name;
    photic_error *error;
} Obj;

/* ---- Runs ---- */

static bool are_same(Word a, Word b) { return a.length == b.length && memcmp(a.text, b.text, a.length) == 0; }

static photic_status find_material(Obj *obj, Word name, size_t *index) {
    const json_t *known = json_object_getn(obj->material_indices, name.text, name.length);
    *index = known ? (size_t)json_integer_value(known) : obj->material_names.count;
    if (known) return PHOTIC_OK;
    Word *item = array_push(obj->load->scene->host.memory, &obj->material_names);
    if (!item ||
        json_object_setn_new_nocheck(obj->material_indices, name.text, name.length, json_integer((json_int_t)*index)))
        return out_of_memory(obj->error);
    *item = name;
    return PHOTIC_OK;
}

/* Adds it if it has faces, and starts the next. */
static photic_status end_run(Obj *obj, Run *run, Word material, size_t end) {
    while (run->start < end && !obj->text.corners[run->start].position) run->start++;
    if (run->start == end) return PHOTIC_OK;
    TRY(find_material(obj, material, &run->material));
    Run *item = array_push(obj->load->scene->host.memory, &obj->runs);
    if (!item) return out_of_memory(obj->error);
    run->end = end;
    *item = *run;
    *run = (Run){.name = run->name, .start = end};
    return PHOTIC_OK;
}

static photic_status find_runs(Obj *obj) {
    Word material = {"", 0}, group = material;
    Run run = {.name = {UNNAMED, sizeof UNNAMED - 1}, .starts_node = true};
    for (size_t i = 0; i < obj->text.counts.statements; i++) {
        const ObjStatement *statement = &obj->text.statements[i];
        ObjLine kind = statement->kind;
        obj->names_materials |= kind >= OBJ_MATERIAL;
        if (kind == OBJ_LIBRARY || (kind != OBJ_GROUP && !statement->name.length) ||
            (kind != OBJ_OBJECT && are_same(statement->name, kind == OBJ_GROUP ? group : material)))
            continue;
        TRY(end_run(obj, &run, material, statement->corner));
        if (kind == OBJ_MATERIAL) {
            material = statement->name;
        } else {
            run.name = statement->name;
            run.starts_node = true;
            if (kind == OBJ_GROUP) group = run.name;
        }
    }
    return end_run(obj, &run, material, obj->text.counts.corners);
}

/* ---- Materials ---- */

/* With no data, this only measures. */
static void append(Bytes *out, const char *before, Word word, const char *after) {
    size_t size = strlen(before) + word.length + strlen(after);
    if (out->data)
        text_format((char *)out->data + out->size, size + 1, "%s%.*s%s", before, (int)word.length, word.text, after);
    out->size += size;
}

static void write_sampler(const Obj *obj, Bytes *out) {
    append(out, "v 0 0 0", (Word){"", 0}, obj->text.has_colors ? " 1 1 1\n" : "\n");
    for (size_t i = 0; i < obj->text.counts.statements; i++)
        if (obj->text.statements[i].kind == OBJ_LIBRARY) append(out, "mtllib ", obj->text.statements[i].name, "\n\n");
    for (const Word *name = obj->material_names.items; name < array_end(&obj->material_names); name++)
        append(out, name->length ? "usemtl " : "", *name, "\n\nf 1 1 1\n");
}

static photic_status add_materials(Obj *obj) {
    Memory *memory = obj->load->scene->host.memory;
    obj->materials = allocate(memory, MeshMaterial, obj->material_names.count);
    if (!obj->materials) return out_of_memory(obj->error);
    if (!obj->names_materials) {
        obj->materials->wants_colors = obj->text.has_colors;
        PlainLook look = {PLAIN_MATERIAL_NAME, .has_vertex_colors = obj->text.has_colors};
        return plain_add_material(obj->load, &look, &obj->materials->id, obj->error);
    }
    ModelLoad sampler = *obj->load;
    sampler.file = (Bytes){0};
    write_sampler(obj, &sampler.file);
    sampler.file = (Bytes){allocate(memory, uint8_t, sampler.file.size + 1), 0};
    if (!sampler.file.data) return out_of_memory(obj->error);
    write_sampler(obj, &sampler.file);
    photic_status status = mtl_load(&sampler, obj->materials, obj->material_names.count, obj->error);
    memory_free(sampler.file.data);
    return status;
}

/* ---- Meshes ---- */

/* Numbers the vertices of a run. A corner that repeats one gets its number as `uv`, and NONE as `normal`. */
static MeshLayout number_vertices(Obj *obj, const Run *run) {
    MeshLayout layout = {.colors = obj->materials[run->material].wants_colors};
    size_t first = obj->vertices_made + 1;
    for (ObjCorner *corner = obj->text.corners + run->start; corner < obj->text.corners + run->end; corner++) {
        if (!corner->position) continue;
        layout.triangle_count += corner->position & OBJ_LAST_CORNER ? (size_t)-1 : 1;
        layout.uvs[0] |= corner->uv != 0;
        Latest *latest = &obj->latest[corner->position % OBJ_LAST_CORNER - 1];
        if (latest->number >= first && latest->uv == corner->uv && latest->normal == corner->normal)
            *corner = (ObjCorner){corner->position, (uint32_t)(latest->number - first), NONE};
        else
            *latest = (Latest){first + layout.vertex_count++, corner->uv, corner->normal};
    }
    obj->vertices_made += layout.vertex_count;
    return layout;
}

static void write_vertex(const ObjText *text, const ObjCorner *corner, Mesh *mesh, size_t index) {
    static const Quad WHITE = {INFINITY, INFINITY, INFINITY, 1}; /* on any scale */
    size_t position = corner->position % OBJ_LAST_CORNER - 1;
    memcpy(mesh->vertices[index].position, text->positions[position], sizeof *text->positions);
    mesh->vertices[index].normal = corner->normal ? text->normals[corner->normal - 1] : FLAT_NORMAL;
    if (corner->uv) memcpy(mesh->uvs[0] + 2 * index, text->uvs[corner->uv - 1], sizeof *text->uvs);
    if (mesh->colors) mesh->colors[index] = text->colors[position].w > 0 ? text->colors[position] : WHITE;
}

static photic_status write_mesh(Obj *obj, const Run *run) {
    Triangle *fan = obj->mesh.triangles;
    uint32_t vertex_count = 0;
    size_t count = 0;
    for (const ObjCorner *corner = obj->text.corners + run->start; corner < obj->text.corners + run->end; corner++) {
        if (!corner->position) continue;
        if (corner->normal != NONE) write_vertex(&obj->text, corner, &obj->mesh, vertex_count);
        fan_add(fan, count++, corner->normal == NONE ? corner->uv : vertex_count++);
        if (!(corner->position & OBJ_LAST_CORNER)) continue;
        if (count > 3) TRY(polygon_cut(&obj->polygon, fan, count - 2, obj->error));
        fan += count - 2;
        count = 0;
    }
    surface_decode_colors(&obj->mesh);
    return PHOTIC_OK;
}

static photic_status add_runs(Obj *obj) {
    Memory *memory = obj->load->scene->host.memory;
    obj->latest = allocate(memory, Latest, obj->text.counts.vertices[OBJ_POSITION]);
    if (!obj->latest) return out_of_memory(obj->error);
    uint32_t node = NONE;
    for (const Run *run = obj->runs.items; run < array_end(&obj->runs); run++) {
        if (run->starts_node) {
            memory_free(obj->name);
            obj->name = word_copy(memory, run->name);
            TRY(obj->name ? model_open_node(obj->load, obj->name, &node, obj->error) : out_of_memory(obj->error));
        }
        MeshLayout layout = number_vertices(obj, run);
        TRY(mesh_create(memory, &layout, &obj->mesh, obj->error));
        TRY(write_mesh(obj, run));
        TRY(plain_add_object(obj->load, obj->name, &obj->mesh, &obj->materials[run->material].id, PHOTIC_UP_Y,
                             obj->error));
        model_close_node(obj->load, node);
    }
    return PHOTIC_OK;
}

static photic_status read_all(Obj *obj) {
    if (!obj->material_indices) return out_of_memory(obj->error);
    TRY(obj_read_text(obj->load, &obj->text, obj->error));
    TRY(find_runs(obj));
    if (!obj->runs.count) return PHOTIC_OK;
    TRY(add_materials(obj));
    model_report_skipped(obj->load, obj->text.counts.skipped);
    return add_runs(obj);
}

photic_status obj_load(const ModelLoad *load, photic_error *error) {
    Obj obj = {.load = load,
               .material_indices = json_object(),
               .polygon = {.host = &load->scene->host, .mesh = &obj.mesh},
               .error = error};
    photic_status status = read_all(&obj);
    obj_free_text(&obj.text);
    json_decref(obj.material_indices);
    mesh_free(&obj.mesh);
    void *blocks[] = {obj.runs.items, obj.material_names.items, obj.materials,
                      obj.latest,     obj.polygon.rim.items,    obj.name};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) memory_free(blocks[i]);
    return status;
}
