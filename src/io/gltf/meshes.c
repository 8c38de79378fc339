/* Merging a mesh's primitives into one mesh of the scene, with a material slot for each. */
#include "io/gltf/deform.h"

enum { BLOCK = 256 }; /* vertices that are converted at a time, in the cache */

static void plan_slots(Reader *reader, const json_t *mesh) {
    Gltf *gltf = reader->gltf;
    const json_t *primitives = get_list(reader, mesh, "primitives");
    reader_spend(reader, mesh, json_array_size(primitives), sizeof(Primitive));
    for (size_t i = 0; i < json_array_size(primitives) && is_ok(reader); i++) {
        photic_material_id material = gltf_material_of(reader, json_array_get(primitives, i), gltf->variant)->id;
        photic_material_id *slot = array_push(gltf->memory, &gltf->slots);
        if (reader_has_memory(reader, slot)) *slot = material;
    }
}

static uint32_t plan_shape(Reader *reader, uint32_t index) {
    Gltf *gltf = reader->gltf;
    const GltfNode *node = &gltf->nodes[index];
    uint32_t mesh = get_index(reader, node->json, "mesh", gltf->lists.meshes);
    bool deforms = get_index(reader, node->json, "skin", gltf->lists.skins) != NONE || node->samplers[PATH_WEIGHTS];
    bool is_posed = deforms || get_array(reader, node->json, "weights");
    if (mesh == NONE || !is_ok(reader)) return NONE;
    if (!is_posed && gltf->mesh_shapes[mesh]) return gltf->mesh_shapes[mesh] - 1;

    GltfShape *shape = array_push(gltf->memory, &gltf->shapes);
    if (!reader_has_memory(reader, shape)) return NONE;
    *shape = (GltfShape){.mesh = json_array_get(gltf->lists.meshes, mesh),
                         .node = index,
                         .deforms = deforms,
                         .first_slot = gltf->slots.count};
    Mesh empty = {.slot_count = 1, .bounds = box_empty()};
    adopt(reader, NULL, scene_add_mesh(gltf->load.scene, &empty, &shape->id, reader->error));
    plan_slots(reader, shape->mesh);
    gltf_plan_variants(reader, shape);
    if (!is_posed) gltf->mesh_shapes[mesh] = (uint32_t)gltf->shapes.count;
    return (uint32_t)gltf->shapes.count - 1;
}

void gltf_plan_shapes(Reader *reader) {
    Gltf *gltf = reader->gltf;
    for (size_t i = 0; i < json_array_size(gltf->lists.nodes); i++) {
        GltfNode *node = &gltf->nodes[gltf->order[i]];
        if (node->is_shown && node->is_visible) node->shape = plan_shape(reader, gltf->order[i]);
    }
}

static void write_block(const Primitive *primitive, Selection block, Mesh *mesh, size_t first) {
    Vertex *vertices = mesh->vertices + first;
    float normals[BLOCK][3];
    accessor_read(&primitive->positions, block, (float *)vertices, 4);
    if (primitive->normals.data) accessor_read(&primitive->normals, block, (float *)normals, 3);
    if (primitive->tangents.data) accessor_read(&primitive->tangents, block, (float *)(mesh->tangents + first), 4);
    for (size_t i = 0; i < block.count; i++)
        vertices[i].normal = primitive->normals.data ? normal_pack(normals[i]) : FLAT_NORMAL;

    for (int set = 0; set < 2; set++)
        if (primitive->uvs[set].data) accessor_read(&primitive->uvs[set], block, mesh->uvs[set] + 2 * first, 2);
    for (size_t i = 0; mesh->colors && i < block.count; i++) mesh->colors[first + i] = (Quad){1, 1, 1, 1};
    if (primitive->colors.data) accessor_read(&primitive->colors, block, (float *)(mesh->colors + first), 4);
}

static void write_vertices(const Primitive *primitive, Mesh *mesh, size_t first) {
    Selection used = primitive->used;
    for (size_t done = 0; done < used.count; done += BLOCK) {
        Selection block = {used.first + done, used.count - done < BLOCK ? used.count - done : BLOCK, used.list};
        write_block(primitive, block, mesh, first + done);
    }
}

static MeshLayout layout_of(const Primitive *primitives, size_t count) {
    MeshLayout layout = {0};
    for (const Primitive *primitive = primitives; primitive < primitives + count; primitive++) {
        layout.vertex_count += primitive->used.count;
        layout.triangle_count += primitive->triangle_count;
        for (int set = 0; set < 2; set++) layout.uvs[set] |= primitive->uvs[set].data != NULL;
        layout.tangents |= primitive->tangents.data != NULL;
        layout.colors |= primitive->colors.data != NULL;
    }
    return layout;
}

static void merge_primitives(Reader *reader, const GltfShape *shape, const Primitive *primitives, size_t count,
                             bool at_close, Mesh *mesh) {
    Gltf *gltf = reader->gltf;
    MeshLayout layout = layout_of(primitives, count);
    size_t vertex_size = sizeof(Quad) * (1u + layout.tangents + layout.colors) + 8u * (layout.uvs[0] + layout.uvs[1]);
    if (!reader_spend(reader, shape->mesh, layout.vertex_count, vertex_size) ||
        !adopt(reader, shape->mesh, mesh_create(gltf->memory, &layout, mesh, reader->error)))
        return;
    Pose pose = pose_open(reader, shape, at_close);
    for (size_t i = 0, vertex = 0, triangle = 0; i < count && is_ok(reader); i++) {
        if (!primitives[i].triangle_count) continue;
        write_vertices(&primitives[i], mesh, vertex);
        pose_apply(reader, &pose, &primitives[i], mesh, vertex);
        primitive_write_triangles(&primitives[i], (uint32_t)vertex, (uint32_t)i, mesh->triangles + triangle);
        vertex += primitives[i].used.count;
        triangle += primitives[i].triangle_count;
        mesh->slot_count = (uint32_t)i + 1;
    }
    pose_close(&pose);
    if (!at_close) gltf->dropped_triangles += mesh_finish(mesh);
}

static void add_drifts(Reader *reader, const GltfShape *shape, const Primitive *primitives, size_t count, Mesh *mesh) {
    Mesh closed = {0};
    merge_primitives(reader, shape, primitives, count, true, &closed);
    if (is_ok(reader))
        adopt(reader, shape->mesh,
              mesh_set_drifts(reader->gltf->memory, mesh, closed.vertices->position, sizeof(Vertex) / sizeof(float),
                              reader->error));
    mesh_free(&closed);
}

void gltf_build_shape(Reader *reader, const GltfShape *shape, Mesh *mesh) {
    const json_t *list = get_array(reader, shape->mesh, "primitives");
    size_t count = json_array_size(list);
    Primitive *primitives = reader_allocate(reader, count, sizeof *primitives);
    if (!primitives) return;
    for (size_t i = 0; i < count && is_ok(reader); i++) primitive_open(reader, json_array_get(list, i), &primitives[i]);
    if (is_ok(reader)) merge_primitives(reader, shape, primitives, count, false, mesh);
    if (is_ok(reader) && shape->deforms && reader->gltf->load.options->shutter > 0)
        add_drifts(reader, shape, primitives, count, mesh);
    for (size_t i = 0; i < count; i++) primitive_close(&primitives[i]);
    memory_free(primitives);
}
