/* Materials and the textures that they use. */
#include <stdlib.h>

#include "scene/flat/parts.h"
#include "scene/flat/texture_budget.h"

/* The map of each MAP_ constant. */
static void list_maps(const photic_material_options *options, photic_texture_id maps[MAP_COUNT]) {
#define X(...) LIST_MAP(__VA_ARGS__, )
#define LIST_MAP(name, ...) maps[MAP_##name] = options->name##_map;
    MATERIAL_COLORS(X) MATERIAL_NUMBERS(X) MATERIAL_DIRECTIONS(X)
#undef X
}

static bool is_srgb(const photic_texture_options *texture, const Image *image, int map) {
    bool is_color = map <= MAP_emission_color;
    return texture->encoding == PHOTIC_ENCODING_SRGB ||
           (texture->encoding == PHOTIC_ENCODING_AUTO && is_color && image->type != PHOTIC_FLOAT);
}

static photic_status add_map(Flattener *flattener, const photic_texture_options *options, const KeyedImage *image,
                             int map, uint32_t *index) {
    static const uint32_t WRAP_U[] = {0, TEXTURE_CLAMP_U, TEXTURE_MIRROR_U},
                          WRAP_V[] = {0, TEXTURE_CLAMP_V, TEXTURE_MIRROR_V};
    uint32_t flags = WRAP_U[options->wrap_u] | WRAP_V[options->wrap_v] |
                     (uint32_t)options->channel << TEXTURE_CHANNEL_SHIFT | (options->nearest ? TEXTURE_NEAREST : 0) |
                     (options->uv_set ? TEXTURE_SECOND_UV : 0) |
                     (is_srgb(options, &image->image, map) ? TEXTURE_SRGB : 0);
    KernelTexture *texture = flat_add_texture(flattener, image, flags, index);
    if (!texture) return PHOTIC_OUT_OF_MEMORY;
    double c = cos(radians(options->rotation)), s = sin(radians(options->rotation));
    const double *scale = options->scale, *range = options->range;
    texture->to_u = quad_of((Vector){c * scale[0], s * scale[1], options->offset[0]}, range[0]);
    texture->to_v = quad_of((Vector){-s * scale[0], c * scale[1], options->offset[1]}, range[1] - range[0]);
    return PHOTIC_OK;
}

static bool has_color(const double color[3]) { return color[0] > 0 || color[1] > 0 || color[2] > 0; }

/* A roughness map may leave parts of a thin wall clear. */
static bool is_pane(const photic_material_options *m) {
    if (!(m->transmission_weight > 0) || m->subsurface_weight > 0 || m->bevel_radius > 0 || m->unlit) return false;
    bool is_smooth = m->specular_roughness < 0.01;
    if (!material_is_solid(m)) return is_smooth || m->specular_roughness_map.stamp;
    return is_smooth && !m->geometry_normal_map.stamp && !(m->transmission_dispersion_scale > 0);
}

/* A map, or an index so near to 1 that roughness blurs nothing, can make a lobe sharp in places. */
static bool may_be_sharp(const photic_material_options *m) {
    bool has_gloss = m->specular_weight > 0 || m->base_metalness > 0 || m->transmission_weight > 0;
    bool is_smooth = m->specular_roughness <= SHARP_ROUGHNESS || m->specular_roughness_map.stamp ||
                     (m->transmission_weight > 0 && fabs(m->specular_ior - 1) < 1e-3);
    bool has_smooth_coat = m->coat_weight > 0 && (m->coat_roughness <= SHARP_ROUGHNESS || m->coat_roughness_map.stamp);
    return !m->unlit && (((has_gloss || m->thin_film_weight > 0) && is_smooth) || has_smooth_coat);
}

static uint32_t material_flags(const photic_material_options *m) {
    bool is_gltf = m->conventions == PHOTIC_CONVENTIONS_GLTF, transmits = m->transmission_weight > 0;
    bool is_solid = material_is_solid(m), has_coat = m->coat_weight > 0;
    const struct {
        uint32_t flag;
        bool is_set;
    } rules[] = {
        {MATERIAL_SPECULAR, m->specular_weight > 0 || m->base_metalness > 0 || transmits || m->thin_film_weight > 0},
        {MATERIAL_METAL, m->base_metalness > 0},
        {MATERIAL_TRANSMISSION, transmits},
        {MATERIAL_EMISSION, m->emission_luminance > 0 && has_color(m->emission_color) && !m->unlit},
        {MATERIAL_ROUGH_DIFFUSE, m->base_diffuse_roughness > 0},
        {MATERIAL_ANISOTROPY, m->specular_roughness_anisotropy > 0 || (has_coat && m->coat_roughness_anisotropy > 0)},
        {MATERIAL_SUBSURFACE, m->subsurface_weight > 0},
        {MATERIAL_COAT, has_coat},
        {MATERIAL_FUZZ, m->fuzz_weight > 0 && (!is_gltf || has_color(m->fuzz_color))},
        {MATERIAL_FILM, m->thin_film_weight > 0 && m->thin_film_thickness > 0},
        {MATERIAL_DISPERSION, is_solid && m->transmission_dispersion_scale > 0},
        {MATERIAL_BEVEL, m->bevel_radius > 0},
        {MATERIAL_UNLIT, m->unlit},
        {MATERIAL_HOLES, m->geometry_opacity < 1 || m->geometry_opacity_map.stamp || m->geometry_opacity_cutoff > 1},
        {MATERIAL_INTERIOR, is_solid && m->transmission_depth > 0},
        {MATERIAL_SOLID, is_solid},
        {MATERIAL_THIN, m->geometry_thin_walled},
        {MATERIAL_EMITS_BOTH_SIDES, m->emission_sides == PHOTIC_SIDES_BOTH},
        {MATERIAL_HIDES_BACK, m->visible_sides == PHOTIC_VISIBLE_FRONT && !is_solid},
        {MATERIAL_HOLES_IF_PAINTED, m->vertex_alpha},
        {MATERIAL_PANE, is_pane(m)},
        {MATERIAL_CASTS, may_be_sharp(m)},
        {MATERIAL_GLTF, is_gltf}};
    uint32_t flags = 0;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) flags |= rules[i].is_set ? rules[i].flag : 0;
    return flags;
}

static photic_status flatten_material(Flattener *flattener, const photic_material_options *options,
                                      const KeyedImage *images, KernelMaterial *material) {
    material->flags = material_flags(options);
    material->light_group = light_group_number(flattener->flat, options->group);
#define X(name) material->name = quad_of(vector_of(options->name), 0);
    MATERIAL_COLORS(X)
#undef X
#define X(name, least, most) material->name = (float)options->name;
    MATERIAL_NUMBERS(X)
#undef X
    material->geometry_normal_scale = (float)options->geometry_normal_scale;
    material->geometry_coat_normal_scale = (float)options->geometry_coat_normal_scale;
    material->geometry_opacity_cutoff =
        is_given(options->geometry_opacity_cutoff) ? (float)options->geometry_opacity_cutoff : -1;
    material->bevel_radius = (float)options->bevel_radius;

    photic_texture_id maps[MAP_COUNT];
    list_maps(options, maps);
    for (int map = 0; map < MAP_COUNT; map++) {
        if (!maps[map].stamp) continue;
        const photic_texture_options *texture = &flattener->scene->textures.items[maps[map].index].options;
        TRY(add_map(flattener, texture, &images[texture->image.index], map, &material->maps[map]));
        material->map_bits[map / 32] |= 1u << map % 32;
    }
    return PHOTIC_OK;
}

static photic_material_options floor_material(const photic_backdrop_options *backdrop) {
    photic_material_options floor = default_material();
    floor.specular_weight = 0;
    floor.visible_sides = PHOTIC_VISIBLE_FRONT;
    for (int i = 0; i < 3; i++)
        floor.base_color[i] = is_given(backdrop->color[0]) ? greater(0.05, lesser(0.8, backdrop->color[i])) : 0.6;
    return floor;
}

static photic_material_options cap_material(const photic_section_options *section) {
    photic_material_options cap = default_material();
    cap.specular_weight = 0;
    for (int i = 0; i < 3 && is_given(section->cap_color[0]); i++) cap.base_color[i] = section->cap_color[i];
    return cap;
}

static int by_work(const void *left, const void *right) {
    const KernelMaterial *a = *(KernelMaterial *const *)left, *b = *(KernelMaterial *const *)right;
    uint32_t work_a = a->flags & MATERIAL_WORK, work_b = b->flags & MATERIAL_WORK;
    if (work_a != work_b) return work_a < work_b ? -1 : 1;
    for (int i = 0; i < 2; i++)
        if (a->map_bits[i] != b->map_bits[i]) return a->map_bits[i] < b->map_bits[i] ? -1 : 1;
    return a < b ? -1 : a > b;
}

/* Materials that run the same code get neighbouring keys, so that sorted paths fill vectors with one kind. */
static photic_status assign_keys(Memory *memory, KernelMaterial *materials, size_t count) {
    KernelMaterial **order = memory_allocate(memory, count, sizeof(void *));
    if (!order) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++) order[i] = &materials[i];
    qsort(order, count, sizeof(void *), by_work);
    for (size_t i = 0; i < count; i++)
        order[i]->key = (uint32_t)(KEY_FIRST_MATERIAL + i * (KEY_COUNT - KEY_FIRST_MATERIAL) / count);
    memory_free(order);
    return PHOTIC_OK;
}

static void note_uses(const Scene *scene, ImageUse *uses) {
    for (size_t i = 0; i < scene->materials.count; i++) {
        photic_texture_id maps[MAP_COUNT];
        list_maps(&scene->materials.items[i].options, maps);
        for (int map = 0; map < MAP_COUNT; map++) {
            if (!maps[map].stamp) continue;
            const photic_texture_options *texture = &scene->textures.items[maps[map].index].options;
            ImageUse use = is_srgb(texture, scene_image(scene, texture->image), map) ? IMAGE_AS_SRGB : IMAGE_AS_DATA;
            if (use > uses[texture->image.index]) uses[texture->image.index] = use;
        }
    }
}

photic_status flatten_materials(Flattener *flattener, size_t texture_budget) {
    const Scene *scene = flattener->scene;
    FlatScene *flat = flattener->flat;
    ImageUse *uses = allocate(flat->host.memory, ImageUse, scene->images.count);
    TRY(flat_own(flattener, uses));
    KeyedImage *images = allocate(flat->host.memory, KeyedImage, scene->images.count);
    TRY(flat_own(flattener, images));
    note_uses(scene, uses);
    TRY(fit_images_to_budget(flattener, uses, texture_budget, images));

    size_t count = cap_material_index(scene, scene->sections.count);
    KernelMaterial *materials = flat_array(flattener, flat->kernel.materials, count);
    if (!materials) return PHOTIC_OUT_OF_MEMORY;
    for (size_t i = 0; i < scene->materials.count; i++)
        TRY(flatten_material(flattener, &scene->materials.items[i].options, images, &materials[i]));
    photic_material_options plain = default_material(), floor = floor_material(&scene->backdrop);
    TRY(flatten_material(flattener, &plain, images, &materials[default_material_index(scene)]));
    TRY(flatten_material(flattener, &floor, images, &materials[floor_material_index(scene)]));
    for (size_t i = 0; i < scene->sections.count; i++) {
        photic_material_options cap = cap_material(&scene->sections.items[i]);
        TRY(flatten_material(flattener, &cap, images, &materials[cap_material_index(scene, i)]));
    }
    return assign_keys(flat->host.memory, materials, count);
}
