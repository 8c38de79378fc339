/* The materials of MTL and FBX files and their images, as rows of the material table. */
#include <string.h>

#include "base/options.h"
#include "base/parallel.h"
#include "io/assimp/import.h"
#include "io/image_file.h"

typedef struct Picture {
    const char *name;
    photic_image_id id;
    photic_error problem;
} Picture;

typedef struct Materials {
    const Import *import;
    json_t *picture_indices; /* a hash table, by name */
    ARRAY(Picture) pictures;
    photic_error *error;
} Materials;

/* ---- Properties. assimp's keys expand to a name, a texture type and an index. ---- */

static const struct aiMaterialProperty *find_property(const struct aiMaterial *material, const char *key, unsigned type,
                                                      unsigned index) {
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        if (property->mSemantic == type && property->mIndex == index && strcmp(property->mKey.data, key) == 0)
            return property;
    }
    return NULL;
}

static bool read_numbers(const struct aiMaterial *material, const char *key, unsigned type, unsigned index, double *out,
                         size_t count) {
    const struct aiMaterialProperty *property = find_property(material, key, type, index);
    if (!property || property->mDataLength < count * sizeof(float)) return false;
    for (size_t i = 0; i < count; i++)
        out[i] = property->mType == aiPTI_Integer ? (double)((const int *)property->mData)[i]
                                                  : ((const float *)property->mData)[i];
    return true;
}

static double number_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                        double fallback) {
    read_numbers(material, key, type, index, &fallback, 1);
    return fallback;
}

/* A string is stored after its length. NULL if it is absent or empty. */
static const char *text_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index) {
    const struct aiMaterialProperty *property = find_property(material, key, type, index);
    return property && property->mType == aiPTI_String && property->mData[4] ? property->mData + 4 : NULL;
}

/* ---- Images ---- */

static const enum aiTextureType TYPES_READ[] = {
    aiTextureType_DIFFUSE,  aiTextureType_BASE_COLOR,    aiTextureType_OPACITY,
    aiTextureType_NORMALS,  aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT,
    aiTextureType_EMISSIVE, aiTextureType_METALNESS,     aiTextureType_DIFFUSE_ROUGHNESS};

static const char *file_name_of(const char *path) {
    for (const char *slash; (slash = strpbrk(path, "/\\"));) path = slash + 1;
    return path;
}

static photic_status decode_picture(const Import *import, const char *name, Image *image, photic_error *error) {
    const Host *host = &import->load->scene->host;
    for (unsigned i = 0; i < import->source->mNumTextures; i++) {
        const struct aiTexture *inside = import->source->mTextures[i];
        /* A height of 0 means that it is still encoded, in as many bytes as its width. */
        if (inside->mHeight || strcmp(file_name_of(inside->mFilename.data), file_name_of(name)) != 0) continue;
        return error_locate(error, image_decode(host, (const uint8_t *)inside->pcData, inside->mWidth, image, error),
                            "%s", name);
    }
    char *path = NULL;
    TRY(model_find_file(host->memory, import->load->options, name, &path, error));
    photic_status status = image_read(host, path, image, error);
    memory_free(path);
    return status;
}

static void decode_task(void *context, size_t index, int worker) {
    (void)worker;
    const Materials *materials = context;
    Picture *picture = &materials->pictures.items[index];
    Image image;
    if (decode_picture(materials->import, picture->name, &image, &picture->problem) != PHOTIC_OK) return;
    picture->problem.status = PHOTIC_OK;
    materials->import->load->scene->images.items[picture->id.index].image = image;
}

static photic_status list_pictures(Materials *materials, const struct aiMaterial *material) {
    Scene *scene = materials->import->load->scene;
    for (size_t i = 0; i < sizeof TYPES_READ / sizeof *TYPES_READ; i++) {
        const char *name = text_of(material, AI_MATKEY_TEXTURE(TYPES_READ[i], 0));
        if (!name || json_object_get(materials->picture_indices, name)) continue;
        Picture *picture = array_push(scene->host.memory, &materials->pictures);
        if (!picture || json_object_set_new_nocheck(materials->picture_indices, name,
                                                    json_integer((json_int_t)materials->pictures.count - 1)))
            return out_of_memory(materials->error);
        picture->name = name;
        TRY(scene_add_image(scene, &(Image){0}, &picture->id, materials->error));
    }
    return PHOTIC_OK;
}

static photic_image_id image_of(const Materials *materials, const struct aiMaterial *material,
                                enum aiTextureType type) {
    const char *name = text_of(material, AI_MATKEY_TEXTURE(type, 0));
    const json_t *index = name ? json_object_get(materials->picture_indices, name) : NULL;
    return index ? materials->pictures.items[json_integer_value(index)].id : (photic_image_id){0};
}

static bool has_alpha(const Image *image) {
    for (uint32_t y = 0; image && image->channels == 4 && y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            float rgba[4];
            image_texel(image, x, y, rgba);
            if (rgba[3] < 1) return true;
        }
    }
    return false;
}

/* Exporters put normals and heights under the same keyword. Heights are grey, and normals mostly blue. */
static bool holds_normals(const Image *image) {
    enum { STEPS = 16 };
    double blueness = 0;
    for (uint32_t i = 0; i < STEPS * STEPS; i++) {
        float rgba[4];
        image_texel(image, i % STEPS * image->width / STEPS, i / STEPS * image->height / STEPS, rgba);
        blueness += rgba[2] - (rgba[0] + rgba[1]) / 2;
    }
    return blueness > 0.15 * STEPS * STEPS;
}

/* ---- Materials ---- */

/* An image takes the place of its factor, which exporters leave at anything. */
static photic_status use_map(const Materials *materials, const struct aiMaterial *material, enum aiTextureType type,
                             photic_texture_id *map, double *factor, size_t factor_count) {
    Scene *scene = materials->import->load->scene;
    photic_texture_options texture = default_texture();
    texture.image = image_of(materials, material, type);
    if (!texture.image.stamp) return PHOTIC_OK;
    if (type == aiTextureType_OPACITY && has_alpha(scene_image(scene, texture.image)))
        texture.channel = PHOTIC_CHANNEL_A;
    if (number_of(material, AI_MATKEY_MAPPINGMODE_U(type, 0), 0) == aiTextureMapMode_Clamp)
        texture.wrap_u = texture.wrap_v = PHOTIC_WRAP_CLAMP;
    double moved_and_scaled[4];
    const char *name = text_of(material, AI_MATKEY_NAME), *file = text_of(material, AI_MATKEY_TEXTURE(type, 0));
    if (read_numbers(material, AI_MATKEY_UVTRANSFORM(type, 0), moved_and_scaled, 4) ||
        (name && file && mtl_find_tiling(materials->import->mtl_notes, name, file, moved_and_scaled))) {
        memcpy(texture.scale, moved_and_scaled + 2, sizeof texture.scale);
        texture.offset[0] = moved_and_scaled[0];
        texture.offset[1] = 1 - texture.scale[1] - moved_and_scaled[1]; /* its v runs upwards */
    }
    for (size_t i = 0; i < factor_count; i++) factor[i] = 1;
    model_clamp_options(PHOTIC_GROUP_TEXTURE, &texture);
    return scene_add_texture(scene, &texture, map, materials->error);
}

static photic_status read_maps(const Materials *materials, const struct aiMaterial *material,
                               photic_material_options *options) {
#define USE(type, field, count) \
    TRY(use_map(materials, material, aiTextureType_##type, &options->field##_map, (double *)&options->field, count))
    USE(DIFFUSE, base_color, 3);
    USE(BASE_COLOR, base_color, 3);
    USE(OPACITY, geometry_opacity, 1);
    USE(METALNESS, base_metalness, 1);
    USE(DIFFUSE_ROUGHNESS, specular_roughness, 1);
    USE(EMISSIVE, emission_color, 3);
#undef USE
    if (options->emission_color_map.stamp) options->emission_luminance = 1;
    const Image *bumps =
        scene_image(materials->import->load->scene, image_of(materials, material, aiTextureType_HEIGHT));
    if (bumps && holds_normals(bumps))
        TRY(use_map(materials, material, aiTextureType_HEIGHT, &options->geometry_normal_map, NULL, 0));
    else if (bumps)
        model_notify(materials->import->load, "the bump map of material %s is ignored",
                     options->name ? options->name : "");
    options->geometry_normal_scale = number_of(material, "$tex.bumpmult", aiTextureType_HEIGHT, 0, 1);
    TRY(use_map(materials, material, aiTextureType_NORMAL_CAMERA, &options->geometry_normal_map, NULL, 0));
    return use_map(materials, material, aiTextureType_NORMALS, &options->geometry_normal_map, NULL, 0);
}

static void read_mtl_glass(const struct aiMaterial *material, photic_material_options *options) {
    enum { REFRACTION = 6, REFRACTION_WITH_FRESNEL = 7 };
    double model = number_of(material, "$mat.illum", 0, 0, 0), ior = number_of(material, AI_MATKEY_REFRACTI, 1);
    if (ior > 1) options->specular_ior = ior;
    if (model != REFRACTION && model != REFRACTION_WITH_FRESNEL) return;
    options->transmission_weight = options->geometry_opacity = options->specular_weight = 1;
    double filter[3] = {0};
    read_numbers(material, AI_MATKEY_COLOR_TRANSPARENT, filter, 3);
    if (filter[0] + filter[1] + filter[2] > 0) memcpy(options->transmission_color, filter, sizeof filter);
    if (!(number_of(material, AI_MATKEY_SHININESS, 0) > 0)) options->specular_roughness = 0;
}

static void read_factors(ModelFormat format, const struct aiMaterial *material, photic_material_options *options) {
    if (!read_numbers(material, AI_MATKEY_BASE_COLOR, options->base_color, 3))
        read_numbers(material, AI_MATKEY_COLOR_DIFFUSE, options->base_color, 3);
    /* The inverse of how Blender writes roughness as an exponent. */
    double exponent = greater(0, number_of(material, AI_MATKEY_SHININESS, 0));
    options->specular_roughness = 1 - sqrt(exponent / (format == FORMAT_FBX ? 100 : 1000));
    bool is_physical = read_numbers(material, AI_MATKEY_ROUGHNESS_FACTOR, &options->specular_roughness, 1);
    is_physical |= read_numbers(material, AI_MATKEY_METALLIC_FACTOR, &options->base_metalness, 1);
    double specular[3], emission[3];
    if (!is_physical && read_numbers(material, AI_MATKEY_COLOR_SPECULAR, specular, 3))
        options->specular_weight = lesser(1, 2 * luminance_of(vector_of(specular)));
    read_numbers(material, AI_MATKEY_CLEARCOAT_FACTOR, &options->coat_weight, 1);
    read_numbers(material, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, &options->coat_roughness, 1);
    if (read_numbers(material, AI_MATKEY_COLOR_EMISSIVE, emission, 3) && luminance_of(vector_of(emission)) > 0) {
        memcpy(options->emission_color, emission, sizeof emission);
        options->emission_luminance = 1;
    }
    /* Exporters disagree on which end means opaque, and none means a material to be invisible. */
    double opacity = number_of(material, AI_MATKEY_OPACITY, 1);
    if (opacity > 0) options->geometry_opacity = opacity;
    if (format == FORMAT_OBJ) read_mtl_glass(material, options);
}

static bool is_authored(const struct aiMaterial *material) {
    const char *name = text_of(material, AI_MATKEY_NAME);
    return !(name && strcmp(name, AI_DEFAULT_MATERIAL_NAME) == 0);
}

static photic_status add_material(const Materials *materials, const struct aiMaterial *material, bool under_colors,
                                  photic_material_id *id) {
    ModelFormat format = materials->import->format;
    photic_material_options options = default_material();
    options.name = text_of(material, AI_MATKEY_NAME);
    options.vertex_alpha = false; /* scanners leave it at anything */
    const Import *import = materials->import;
    if (import->has_mtl && options.name && is_authored(material) && !json_object_get(import->mtl_notes, options.name))
        model_notify(import->load, "no MTL file defines the material %s, so it is grey", options.name);
    if (is_authored(material))
        read_factors(format, material, &options);
    else if (under_colors)
        options.base_color[0] = options.base_color[1] = options.base_color[2] = 1;
    TRY(read_maps(materials, material, &options));
    model_clamp_options(PHOTIC_GROUP_MATERIAL, &options);
    return scene_add_material(materials->import->load->scene, &options, id, materials->error);
}

/* A scan's colours repeat its texture, and beside an FBX material they are usually masks for a game's shaders. */
static bool wants_colors(ModelFormat format, const struct aiMesh *mesh, const struct aiMaterial *material) {
    return mesh->mColors[0] && !text_of(material, AI_MATKEY_TEXTURE_DIFFUSE(0)) &&
           !(format == FORMAT_FBX && is_authored(material));
}

/* `ids` has two for each material: without and with vertex colours. */
static photic_status add_materials(Materials *materials, photic_material_id *ids, MeshMaterial *meshes) {
    const Import *import = materials->import;
    const struct aiScene *source = import->source;
    if (!ids || !materials->picture_indices) return out_of_memory(materials->error);
    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        if (source->mMeshes[i]->mMaterialIndex >= source->mNumMaterials)
            return fail(materials->error, PHOTIC_INVALID, "mesh %u names a material that is not there", i);
        TRY(list_pictures(materials, source->mMaterials[source->mMeshes[i]->mMaterialIndex]));
    }
    parallel_for(import->load->scene->host.threads, materials->pictures.count, decode_task, materials);
    for (size_t i = 0; i < materials->pictures.count; i++) {
        const photic_error *problem = &materials->pictures.items[i].problem;
        if (problem->status != PHOTIC_OK)
            return fail(materials->error, problem->status, "a texture: %s", problem->message);
    }
    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        size_t index = source->mMeshes[i]->mMaterialIndex;
        meshes[i].wants_colors = wants_colors(import->format, source->mMeshes[i], source->mMaterials[index]);
        photic_material_id *id = &ids[2 * index + meshes[i].wants_colors];
        if (!id->stamp) TRY(add_material(materials, source->mMaterials[index], meshes[i].wants_colors, id));
        meshes[i].id = *id;
    }
    return PHOTIC_OK;
}

photic_status import_materials(const Import *import, MeshMaterial *meshes, photic_error *error) {
    Materials materials = {.import = import, .picture_indices = json_object(), .error = error};
    photic_material_id *ids =
        allocate(import->load->scene->host.memory, photic_material_id, 2 * (size_t)import->source->mNumMaterials);
    photic_status status = add_materials(&materials, ids, meshes);
    memory_free(ids);
    memory_free(materials.pictures.items);
    json_decref(materials.picture_indices);
    return status;
}
