/* Putting the meshes and nodes of an FBX file, or the materials of MTL files, into the scene. */
#include <string.h>

#include "io/assimp/import.h"
#include "io/surface.h"

enum { MAX_NESTING = 1024 };

typedef struct ImportedMeshes {
    photic_mesh_id *ids;
    MeshMaterial *materials;
} ImportedMeshes;

static void write_vertices(const struct aiMesh *source, Mesh *mesh) {
    for (size_t i = 0; i < source->mNumVertices; i++) {
        memcpy(mesh->vertices[i].position, &source->mVertices[i], sizeof mesh->vertices[i].position);
        mesh->vertices[i].normal = source->mNormals ? normal_pack((const float *)&source->mNormals[i]) : FLAT_NORMAL;
        if (!mesh->uvs[0]) continue;
        mesh->uvs[0][2 * i] = source->mTextureCoords[0][i].x;
        mesh->uvs[0][2 * i + 1] = 1 - source->mTextureCoords[0][i].y;
    }
    if (mesh->colors) memcpy(mesh->colors, source->mColors[0], memory_size(mesh->colors));
    surface_decode_colors(mesh);
}

static photic_status add_mesh(const Import *import, const struct aiMesh *source, bool wants_colors, photic_mesh_id *id,
                              size_t *skipped, photic_error *error) {
    MeshLayout layout = {source->mNumVertices, 0, {source->mTextureCoords[0], false}, .colors = wants_colors};
    for (unsigned i = 0; i < source->mNumFaces; i++) layout.triangle_count += source->mFaces[i].mNumIndices == 3;
    *skipped += source->mNumFaces - layout.triangle_count;
    if (!layout.triangle_count) return PHOTIC_OK;
    Mesh mesh;
    TRY(mesh_create(import->load->scene->host.memory, &layout, &mesh, error));
    write_vertices(source, &mesh);
    for (unsigned i = 0, count = 0; i < source->mNumFaces; i++)
        if (source->mFaces[i].mNumIndices == 3)
            memcpy(mesh.triangles[count++].corners, source->mFaces[i].mIndices, sizeof mesh.triangles->corners);
    return surface_add(import->load, &mesh, id, error);
}

static photic_status place_node(const Import *import, const ImportedMeshes *meshes, const struct aiNode *node,
                                const Transform *outer, int depth, photic_error *error) {
    if (depth > MAX_NESTING) return fail(error, PHOTIC_INVALID, "nodes nest more than %d deep", MAX_NESTING);
    const struct aiMatrix4x4 *m = &node->mTransformation;
    Transform local = {{{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    Transform to_world = transform_multiply(outer, &local);
    /* assimp makes up names in angle brackets. */
    const char *name = node->mName.length && node->mName.data[0] != '<' ? node->mName.data : NULL;
    uint32_t record = NONE;
    TRY(model_open_node(import->load, depth || node->mNumMeshes ? name : NULL, &record, error));
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        unsigned mesh = node->mMeshes[i];
        if (mesh < import->source->mNumMeshes && meshes->ids[mesh].stamp)
            TRY(model_add_object(import->load, name, meshes->ids[mesh], &meshes->materials[mesh].id, &to_world, error));
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        TRY(place_node(import, meshes, node->mChildren[i], &to_world, depth + 1, error));
    model_close_node(import->load, record);
    return PHOTIC_OK;
}

static double setting_of(const struct aiMetadata *settings, const char *key, double fallback) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        if (strcmp(settings->mKeys[i].data, key) != 0) continue;
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT) return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE) return *(const double *)entry->mData;
    }
    return fallback;
}

static Transform find_to_world(const Import *import) {
    const struct aiMetadata *settings = import->source->mMetaData;
    double axis = setting_of(settings, "UpAxis", 1), centimetres = setting_of(settings, "UnitScaleFactor", 1);
    int up = (setting_of(settings, "UpAxisSign", 1) < 0 ? PHOTIC_UP_MINUS_X : PHOTIC_UP_X) + (axis == 0   ? 0
                                                                                              : axis == 2 ? 2
                                                                                                          : 1);
    return model_to_world(import->load, (photic_up_axis)up, centimetres / 100);
}

static photic_status add_all(const Import *import, const ImportedMeshes *meshes, photic_error *error) {
    const struct aiScene *source = import->source;
    if (!meshes->ids || !meshes->materials) return out_of_memory(error);
    TRY(import_materials(import, meshes->materials, error));
    size_t skipped = 0;
    for (unsigned i = 0; i < source->mNumMeshes; i++)
        TRY(add_mesh(import, source->mMeshes[i], meshes->materials[i].wants_colors, &meshes->ids[i], &skipped, error));
    Transform to_world = find_to_world(import);
    if (source->mRootNode) TRY(place_node(import, meshes, source->mRootNode, &to_world, 0, error));
    model_report_skipped(import->load, skipped);
    if (source->mNumCameras || source->mNumLights || source->mNumAnimations)
        model_notify(import->load, "cameras, lights and animations are read only from glTF, and are skipped here");
    return PHOTIC_OK;
}

photic_status fbx_load(const ModelLoad *load, photic_error *error) {
    Import import;
    photic_status status = import_open(load, FORMAT_FBX, &import, error);
    if (status == PHOTIC_OK) {
        Memory *memory = load->scene->host.memory;
        size_t count = import.source->mNumMeshes;
        ImportedMeshes meshes = {allocate(memory, photic_mesh_id, count), allocate(memory, MeshMaterial, count)};
        status = add_all(&import, &meshes, error);
        memory_free(meshes.ids);
        memory_free(meshes.materials);
    }
    import_close(&import);
    return status;
}

photic_status mtl_load(const ModelLoad *sampler, MeshMaterial *materials, size_t count, photic_error *error) {
    Import import;
    photic_status status = import_open(sampler, FORMAT_OBJ, &import, error);
    if (status == PHOTIC_OK)
        status = import.source->mNumMeshes == count
                     ? import_materials(&import, materials, error)
                     : fail(error, PHOTIC_INVALID, "the names of its materials cannot be told apart");
    import_close(&import);
    return status;
}
