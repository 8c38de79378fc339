/* Putting the meshes and nodes that assimp has read into the scene. */
#include <string.h>

#include "io/assimp/import.h"
#include "io/surface.h"

enum { MAX_NESTING = 1024 };

static uint32_t write_indices(const struct aiMesh *mesh, uint32_t *indices) {
    uint32_t count = 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        if (mesh->mFaces[i].mNumIndices == 3)
            memcpy(indices + 3 * (size_t)count++, mesh->mFaces[i].mIndices, 3 * sizeof *indices);
    return count;
}

static void write_attributes(const struct aiMesh *mesh, float *uvs, float *colors) {
    for (size_t i = 0; uvs && i < mesh->mNumVertices; i++) {
        uvs[2 * i] = mesh->mTextureCoords[0][i].x;
        uvs[2 * i + 1] = 1 - mesh->mTextureCoords[0][i].y;
    }
    if (!colors) return;
    /* Some OBJ exporters write colours from 0 to 255. */
    float brightest = 0;
    memcpy(colors, mesh->mColors[0], memory_size(colors));
    for (size_t i = 0; i < 4 * (size_t)mesh->mNumVertices; i++) brightest = (float)greater(brightest, colors[i]);
    for (size_t i = 0; i < 4 * (size_t)mesh->mNumVertices; i++)
        colors[i] = i % 4 == 3 ? 1 : srgb_decode((float)lesser(1, brightest >= 2 ? colors[i] / 255 : colors[i]));
}

static photic_status add_mesh(const Import *import, const struct aiMesh *mesh, ImportedMesh *result, size_t *skipped,
                              photic_error *error) {
    Memory *memory = import->load->scene->host.memory;
    uint32_t *indices = allocate(memory, uint32_t, 3 * (size_t)mesh->mNumFaces);
    float *uvs = mesh->mTextureCoords[0] ? allocate(memory, float, 2 * (size_t)mesh->mNumVertices) : NULL;
    float *colors = result->wants_colors ? allocate(memory, float, 4 * (size_t)mesh->mNumVertices) : NULL;
    photic_status status = PHOTIC_OK;
    if (indices && (uvs || !mesh->mTextureCoords[0]) && (colors || !result->wants_colors)) {
        write_attributes(mesh, uvs, colors);
        /* An STL file has only the normals of its facets. */
        photic_mesh_data data = {mesh->mNumVertices,
                                 write_indices(mesh, indices),
                                 (const float *)mesh->mVertices,
                                 import->format == FORMAT_STL ? NULL : (const float *)mesh->mNormals,
                                 .uvs = {uvs},
                                 .colors = colors,
                                 .indices = indices};
        *skipped += mesh->mNumFaces - data.triangle_count;
        if (data.triangle_count) status = surface_add(import->load, &data, &result->id, error);
    } else {
        status = out_of_memory(error);
    }
    memory_free(indices);
    memory_free(uvs);
    memory_free(colors);
    return status;
}

static photic_status place_node(const Import *import, const ImportedMesh *meshes, const struct aiNode *node,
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
        const ImportedMesh *mesh = node->mMeshes[i] < import->source->mNumMeshes ? &meshes[node->mMeshes[i]] : NULL;
        if (mesh && mesh->id.stamp)
            TRY(model_add_object(import->load, name, mesh->id, &mesh->material, &to_world, error));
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
    if (import->format != FORMAT_FBX)
        return model_to_world(import->load, import->format == FORMAT_STL ? PHOTIC_UP_Z : PHOTIC_UP_Y, 1);
    const struct aiMetadata *settings = import->source->mMetaData;
    double axis = setting_of(settings, "UpAxis", 1), centimetres = setting_of(settings, "UnitScaleFactor", 1);
    int up = (setting_of(settings, "UpAxisSign", 1) < 0 ? PHOTIC_UP_MINUS_X : PHOTIC_UP_X) + (axis == 0   ? 0
                                                                                              : axis == 2 ? 2
                                                                                                          : 1);
    return model_to_world(import->load, (photic_up_axis)up, centimetres / 100);
}

static photic_status add_all(const Import *import, ImportedMesh *meshes, photic_error *error) {
    const struct aiScene *source = import->source;
    if (!meshes) return out_of_memory(error);
    TRY(import_materials(import, meshes, error));
    size_t skipped = 0;
    for (unsigned i = 0; i < source->mNumMeshes; i++)
        TRY(add_mesh(import, source->mMeshes[i], &meshes[i], &skipped, error));
    Transform to_world = find_to_world(import);
    if (source->mRootNode) TRY(place_node(import, meshes, source->mRootNode, &to_world, 0, error));
    if (skipped) model_notify(import->load, "points and lines are skipped: %zu", skipped);
    if (source->mNumCameras || source->mNumLights || source->mNumAnimations)
        model_notify(import->load, "cameras, lights and animations are read only from glTF, and are skipped here");
    return PHOTIC_OK;
}

photic_status assimp_load(const ModelLoad *load, ModelFormat format, photic_error *error) {
    Import import;
    photic_status status = import_open(load, format, &import, error);
    if (status == PHOTIC_OK) {
        ImportedMesh *meshes = allocate(load->scene->host.memory, ImportedMesh, import.source->mNumMeshes);
        status = add_all(&import, meshes, error);
        memory_free(meshes);
    }
    import_close(&import);
    return status;
}
