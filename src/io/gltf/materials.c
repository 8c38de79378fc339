/* glTF's materials and their extensions, as rows of the material table. */
#include <string.h>

#include "base/options.h"
#include "io/gltf/gltf.h"

/* F0 of an index of 1.5 is 1/25, so this factor makes specular_color the reflectance itself. */
static const double COLOR_AS_REFLECTANCE = 25;
static const double NANOMETRES_PER_MICROMETRE = 1000;

typedef struct Builder {
    Reader *reader;
    const json_t *json;
    photic_material_options options;
    size_t uv_sets[2];
} Builder;

static const json_t *extension(Builder *builder, const char *name) {
    return get_extension(builder->reader, builder->json, name);
}

static photic_texture_id ranged_map(Builder *builder, const json_t *owner, const char *key, photic_channel channel,
                                    double at_zero, double at_one) {
    const json_t *info = get_object(builder->reader, owner, key);
    if (!info) return (photic_texture_id){0};
    photic_texture_options texture = default_texture();
    texture.channel = channel;
    texture.range[0] = at_zero;
    texture.range[1] = at_one;
    return gltf_add_texture(builder->reader, info, texture, builder->uv_sets);
}

static photic_texture_id map(Builder *builder, const json_t *owner, const char *key, photic_channel channel) {
    return ranged_map(builder, owner, key, channel, 0, 1);
}

/* These two say whether the input is above 0. Otherwise its map changes nothing, and is not loaded. */
#define READ_INPUT(builder, field, ...) \
    read_input(builder, &(builder)->options.field, &(builder)->options.field##_map, __VA_ARGS__)
static bool read_input(Builder *builder, double *value, photic_texture_id *texture, const json_t *owner,
                       const char *factor_key, double fallback, const char *texture_key, photic_channel channel) {
    *value = get_number(builder->reader, owner, factor_key, fallback);
    if (*value > 0) *texture = map(builder, owner, texture_key, channel);
    return *value > 0;
}

#define READ_COLOR(builder, field, ...) \
    read_color(builder, (builder)->options.field, &(builder)->options.field##_map, __VA_ARGS__)
static bool read_color(Builder *builder, double color[3], photic_texture_id *texture, const json_t *owner,
                       const char *factor_key, double fallback, const char *texture_key) {
    color[0] = color[1] = color[2] = fallback;
    get_numbers(builder->reader, owner, factor_key, color, 3);
    bool is_on = color[0] > 0 || color[1] > 0 || color[2] > 0;
    if (is_on) *texture = map(builder, owner, texture_key, PHOTIC_CHANNEL_R);
    return is_on;
}

static void read_normals(Builder *builder, const json_t *owner, const char *key, photic_texture_id *texture,
                         double *scale) {
    *texture = map(builder, owner, key, PHOTIC_CHANNEL_R);
    *scale = get_number(builder->reader, get_object(builder->reader, owner, key), "scale", 1);
}

static void read_base_color(Builder *builder, const json_t *owner, const char *factor_key, const char *texture_key) {
    enum { OPAQUE, MASK };
    static const char *const MODES[] = {"OPAQUE", "MASK", "BLEND", NULL};
    photic_material_options *options = &builder->options;
    double rgba[4] = {1, 1, 1, 1};
    get_numbers(builder->reader, owner, factor_key, rgba, 4);
    memcpy(options->base_color, rgba, sizeof options->base_color);
    options->base_color_map = map(builder, owner, texture_key, PHOTIC_CHANNEL_R);

    int mode = get_choice(builder->reader, builder->json, "alphaMode", MODES);
    options->vertex_alpha = mode != OPAQUE;
    if (mode == OPAQUE) return;
    options->geometry_opacity = rgba[3];
    options->geometry_opacity_map = map(builder, owner, texture_key, PHOTIC_CHANNEL_A);
    if (mode == MASK) options->geometry_opacity_cutoff = get_number(builder->reader, builder->json, "alphaCutoff", 0.5);
}

static void use_color_as_reflectance(photic_material_options *options) {
    options->specular_ior = 1.5;
    for (int i = 0; i < 3; i++) options->specular_color[i] *= COLOR_AS_REFLECTANCE;
}

static void read_specular_glossiness(Builder *builder, const json_t *owner) {
    photic_material_options *options = &builder->options;
    read_base_color(builder, owner, "diffuseFactor", "diffuseTexture");
    READ_COLOR(builder, specular_color, owner, "specularFactor", 1, "specularGlossinessTexture");
    use_color_as_reflectance(options);
    double roughness = greater(0, 1 - get_number(builder->reader, owner, "glossinessFactor", 1));
    options->specular_roughness_map =
        ranged_map(builder, owner, "specularGlossinessTexture", PHOTIC_CHANNEL_A, 1, lesser(1, roughness));
    options->specular_roughness = options->specular_roughness_map.stamp ? 1 : roughness;
}

static void read_metallic_roughness(Builder *builder, const json_t *owner) {
    read_base_color(builder, owner, "baseColorFactor", "baseColorTexture");
    READ_INPUT(builder, base_metalness, owner, "metallicFactor", 1, "metallicRoughnessTexture", PHOTIC_CHANNEL_B);
    READ_INPUT(builder, specular_roughness, owner, "roughnessFactor", 1, "metallicRoughnessTexture", PHOTIC_CHANNEL_G);

    const json_t *specular = extension(builder, "KHR_materials_specular");
    READ_INPUT(builder, specular_weight, specular, "specularFactor", 1, "specularTexture", PHOTIC_CHANNEL_A);
    READ_COLOR(builder, specular_color, specular, "specularColorFactor", 1, "specularColorTexture");
    builder->options.specular_weight = lesser(1, builder->options.specular_weight);
    double ior = get_number(builder->reader, extension(builder, "KHR_materials_ior"), "ior", 1.5);
    builder->options.specular_ior = greater(1, ior);
    if (ior == 0) use_color_as_reflectance(&builder->options);
}

static void read_emission(Builder *builder) {
    photic_material_options *options = &builder->options;
    const json_t *strength = extension(builder, "KHR_materials_emissive_strength");
    if (READ_COLOR(builder, emission_color, builder->json, "emissiveFactor", 0, "emissiveTexture"))
        options->emission_luminance = get_number(builder->reader, strength, "emissiveStrength", 1);
    else /* white, so that a scene file can turn it on by its luminance alone */
        options->emission_color[0] = options->emission_color[1] = options->emission_color[2] = 1;
}

static void read_transmission(Builder *builder) {
    Reader *reader = builder->reader;
    photic_material_options *options = &builder->options;
    bool is_glass = READ_INPUT(builder, transmission_weight, extension(builder, "KHR_materials_transmission"),
                               "transmissionFactor", 0, "transmissionTexture", PHOTIC_CHANNEL_R);
    const json_t *volume = extension(builder, "KHR_materials_volume");
    options->geometry_thin_walled = get_number(reader, volume, "thicknessFactor", 0) <= 0;
    double distance = get_number(reader, volume, "attenuationDistance", INFINITY);
    if (!options->geometry_thin_walled && distance > 0 && distance < PHOTIC_FAR &&
        get_numbers(reader, volume, "attenuationColor", options->transmission_color, 3))
        options->transmission_depth = distance;
    options->transmission_dispersion_scale =
        get_number(reader, extension(builder, "KHR_materials_dispersion"), "dispersion", 0);

    const json_t *diffuse = extension(builder, "KHR_materials_diffuse_transmission");
    if (!READ_INPUT(builder, subsurface_weight, diffuse, "diffuseTransmissionFactor", 0, "diffuseTransmissionTexture",
                    PHOTIC_CHANNEL_A))
        return;
    READ_COLOR(builder, subsurface_color, diffuse, "diffuseTransmissionColorFactor", 1,
               "diffuseTransmissionColorTexture");
    if (!is_glass) options->geometry_thin_walled = true;
    if (options->geometry_thin_walled) options->subsurface_scatter_anisotropy = 1;
}

static void read_anisotropy(Builder *builder) {
    const json_t *owner = extension(builder, "KHR_materials_anisotropy");
    if (!READ_INPUT(builder, specular_roughness_anisotropy, owner, "anisotropyStrength", 0, "anisotropyTexture",
                    PHOTIC_CHANNEL_B))
        return;
    builder->options.specular_rotation = degrees(get_number(builder->reader, owner, "anisotropyRotation", 0));
    builder->options.geometry_tangent_map = map(builder, owner, "anisotropyTexture", PHOTIC_CHANNEL_R);
}

static void read_clearcoat(Builder *builder) {
    const json_t *owner = extension(builder, "KHR_materials_clearcoat");
    builder->options.coat_ior = 1.5;
    if (!READ_INPUT(builder, coat_weight, owner, "clearcoatFactor", 0, "clearcoatTexture", PHOTIC_CHANNEL_R)) return;
    READ_INPUT(builder, coat_roughness, owner, "clearcoatRoughnessFactor", 0, "clearcoatRoughnessTexture",
               PHOTIC_CHANNEL_G);
    read_normals(builder, owner, "clearcoatNormalTexture", &builder->options.geometry_coat_normal_map,
                 &builder->options.geometry_coat_normal_scale);
}

static void read_sheen(Builder *builder) {
    const json_t *owner = extension(builder, "KHR_materials_sheen");
    if (!owner || !READ_COLOR(builder, fuzz_color, owner, "sheenColorFactor", 0, "sheenColorTexture")) return;
    builder->options.fuzz_weight = 1;
    READ_INPUT(builder, fuzz_roughness, owner, "sheenRoughnessFactor", 0, "sheenRoughnessTexture", PHOTIC_CHANNEL_A);
}

static void read_iridescence(Builder *builder) {
    Reader *reader = builder->reader;
    photic_material_options *options = &builder->options;
    const json_t *owner = extension(builder, "KHR_materials_iridescence");
    if (!READ_INPUT(builder, thin_film_weight, owner, "iridescenceFactor", 0, "iridescenceTexture", PHOTIC_CHANNEL_R))
        return;
    options->thin_film_ior = get_number(reader, owner, "iridescenceIor", 1.3);
    double thinnest =
        greater(0, get_number(reader, owner, "iridescenceThicknessMinimum", 100)) / NANOMETRES_PER_MICROMETRE;
    double thickest =
        greater(0, get_number(reader, owner, "iridescenceThicknessMaximum", 400)) / NANOMETRES_PER_MICROMETRE;
    options->thin_film_thickness_map =
        ranged_map(builder, owner, "iridescenceThicknessTexture", PHOTIC_CHANNEL_G, thinnest, thickest);
    options->thin_film_thickness = options->thin_film_thickness_map.stamp ? 1 : thickest;
}

static void read_material(Builder *builder) {
    photic_material_options *options = &builder->options;
    options->name = get_text(builder->reader, builder->json, "name", NULL);
    options->conventions = PHOTIC_CONVENTIONS_GLTF;
    options->geometry_thin_walled = true;
    bool is_double_sided = get_flag(builder->reader, builder->json, "doubleSided", false);
    options->emission_sides = is_double_sided ? PHOTIC_SIDES_BOTH : PHOTIC_SIDES_FRONT;
    options->visible_sides = is_double_sided ? PHOTIC_VISIBLE_BOTH : PHOTIC_VISIBLE_FRONT;

    const json_t *metallic = get_object(builder->reader, builder->json, "pbrMetallicRoughness");
    const json_t *glossy = extension(builder, "KHR_materials_pbrSpecularGlossiness");
    options->unlit = extension(builder, "KHR_materials_unlit");
    if (options->unlit) {
        read_base_color(builder, metallic, "baseColorFactor", "baseColorTexture");
        return;
    }
    if (glossy)
        read_specular_glossiness(builder, glossy);
    else
        read_metallic_roughness(builder, metallic);
    read_normals(builder, builder->json, "normalTexture", &options->geometry_normal_map,
                 &options->geometry_normal_scale);
    read_emission(builder);
    read_transmission(builder);
    read_anisotropy(builder);
    read_clearcoat(builder);
    read_sheen(builder);
    read_iridescence(builder);
}

static uint32_t material_index(Reader *reader, const json_t *primitive, uint32_t variant) {
    const Gltf *gltf = reader->gltf;
    const json_t *mappings = gltf_mappings_of(reader, primitive);
    for (size_t i = 0; variant != NONE && i < json_array_size(mappings); i++) {
        const json_t *mapping = json_array_get(mappings, i), *variants = get_array(reader, mapping, "variants");
        for (size_t k = 0; k < json_array_size(variants); k++)
            if (index_at(reader, variants, k, gltf->lists.variants) == variant)
                return need_index(reader, mapping, "material", gltf->lists.materials);
    }
    return get_index(reader, primitive, "material", gltf->lists.materials);
}

const GltfMaterial *gltf_material_of(Reader *reader, const json_t *primitive, uint32_t variant) {
    Gltf *gltf = reader->gltf;
    uint32_t index = material_index(reader, primitive, variant);
    GltfMaterial *material = &gltf->materials[index == NONE ? json_array_size(gltf->lists.materials) : index];
    if (material->id.stamp || !is_ok(reader)) return material;

    Builder builder = {reader, json_array_get(gltf->lists.materials, index), default_material(), {SIZE_MAX, SIZE_MAX}};
    read_material(&builder);
    model_clamp_options(PHOTIC_GROUP_MATERIAL, &builder.options);
    for (size_t set = 0; set < 2; set++)
        material->uv_sets[set] = builder.uv_sets[set] == SIZE_MAX ? set : builder.uv_sets[set];
    if (is_ok(reader))
        adopt(reader, builder.json,
              scene_add_material(gltf->load.scene, &builder.options, &material->id, reader->error));
    return material;
}
