#include "render/fingerprint.h"

#include <string.h>
#include <zlib.h>

#include "base/options.h"
#include "base/parallel.h"

enum { SMALL_BYTES = 1 << 10, PIECE_BYTES = 1 << 20 };

typedef struct Piece {
    const uint8_t *bytes;
    uint32_t size, checksum;
} Piece;

/* Only what the picture uses counts, numbered in the order of its first use. So a scene that was edited into shape
 * matches one that was loaded so. */
typedef struct Hasher {
    uint64_t hash;
    const Scene *scene;
    uint32_t *images, *textures, *materials, *meshes; /* those numbers; 0 until then */
    uint32_t last_number;
    ARRAY(Piece) pieces; /* of large arrays, put aside to be read on all threads */
    bool lacks_memory;
} Hasher;

static void add_word(Hasher *hasher, uint64_t word) {
    uint64_t mixed = (hasher->hash + word + 1) * 0x9e3779b97f4a7c15u;
    hasher->hash = mixed ^ mixed >> 32;
}

/* Without its last bits, in which two machines' sines may differ. */
static void add_number(Hasher *hasher, double number) {
    uint64_t bits = 0;
    number += 0.0; /* turns -0 into 0 */
    memcpy(&bits, &number, sizeof bits);
    add_word(hasher, (bits + (1 << 15)) >> 16);
}

static void add_transform(Hasher *hasher, const Transform *transform) {
    for (int column = 0; column < 4; column++) {
        Vector vector = transform_column(transform, column);
        add_number(hasher, vector.x);
        add_number(hasher, vector.y);
        add_number(hasher, vector.z);
    }
}

static void add_bytes(Hasher *hasher, const void *bytes, size_t size) {
    if (!bytes) size = 0;
    add_word(hasher, size);
    if (size <= SMALL_BYTES) {
        add_word(hasher, size ? crc32_z(0, bytes, size) : 0);
        return;
    }
    for (size_t start = 0; start < size && !hasher->lacks_memory; start += PIECE_BYTES) {
        Piece *piece = array_push(hasher->scene->host.memory, &hasher->pieces);
        if (piece)
            *piece = (Piece){(const uint8_t *)bytes + start, (uint32_t)lesser((double)(size - start), PIECE_BYTES), 0};
        hasher->lacks_memory = !piece;
    }
}

#define add_field(hasher, field) add_bytes(hasher, &(field), sizeof(field))
#define add_array(hasher, items, count) add_bytes(hasher, items, (size_t)(count) * sizeof *(items))

static void add_text(Hasher *hasher, const char *text) {
    for (; *text; text++) add_word(hasher, (uint8_t)*text);
}

/* Adds an item's number, and returns whether its content is still to be added. */
static bool add_use(Hasher *hasher, uint32_t *numbers, uint32_t index) {
    bool is_first = index != NONE && !numbers[index];
    if (is_first) numbers[index] = ++hasher->last_number;
    add_word(hasher, index == NONE ? 0 : numbers[index]);
    return is_first;
}

/* One at its default adds nothing, so a release may bring new options. */
static void add_option(Hasher *hasher, const photic_option *option, const void *options) {
    const char *text =
        option->kind == PHOTIC_OPTION_TEXT ? *(const char *const *)((const char *)options + option->offset) : NULL;
    if (!strcmp(option->name, "name")) return;
    bool is_set = text;
    if (text) add_text(hasher, text);
    for (uint32_t i = 0; i < option->count; i++) {
        double value = option_get(option, options, i);
        if (!is_given(value) || value == option->preset[i < option->preset_count ? i : option->preset_count - 1])
            continue;
        is_set = true;
        add_word(hasher, i);
        add_number(hasher, value);
    }
    if (is_set) add_text(hasher, option->name);
}

static void add_options(Hasher *hasher, photic_group group, const void *options) {
    const photic_option_table *table = options_table(group);
    add_text(hasher, table->name);
    for (size_t i = 0; i < table->count; i++) add_option(hasher, &table->options[i], options);
}

static void add_pixels(Hasher *hasher, const Image *image) {
    const uint32_t shape[] = {image->width, image->height, image->channels, image->type};
    add_field(hasher, shape);
    add_bytes(hasher, image->pixels, image_row_size(image) * image->height);
}

static void add_image(Hasher *hasher, photic_image_id id) {
    if (add_use(hasher, hasher->images, id.stamp ? id.index : NONE))
        add_pixels(hasher, &hasher->scene->images.items[id.index].image);
}

static void add_texture(Hasher *hasher, uint32_t index) {
    if (!add_use(hasher, hasher->textures, index)) return;
    const photic_texture_options *texture = &hasher->scene->textures.items[index].options;
    add_options(hasher, PHOTIC_GROUP_TEXTURE, texture);
    add_image(hasher, texture->image);
}

static void add_material(Hasher *hasher, uint32_t index) {
    if (!add_use(hasher, hasher->materials, index)) return;
    photic_material_options *material = &hasher->scene->materials.items[index].options;
    add_options(hasher, PHOTIC_GROUP_MATERIAL, material);
    const photic_option_table *table = options_table(PHOTIC_GROUP_MATERIAL);
    for (const photic_option *option = table->options; option < table->options + table->count; option++) {
        const photic_texture_id *map = option_field(option, material);
        if (option->kind != PHOTIC_OPTION_MAP || !map->stamp) continue;
        add_text(hasher, option->name);
        add_texture(hasher, map->index);
    }
}

static void add_mesh(Hasher *hasher, uint32_t index) {
    if (!add_use(hasher, hasher->meshes, index)) return;
    const Mesh *mesh = &hasher->scene->meshes.items[index].mesh;
    add_array(hasher, mesh->vertices, mesh->vertex_count);
    add_array(hasher, mesh->triangles, mesh->triangle_count);
    for (int set = 0; set < 2; set++) add_array(hasher, mesh->uvs[set], 2 * (size_t)mesh->vertex_count);
    add_array(hasher, mesh->tangents, mesh->vertex_count);
    add_array(hasher, mesh->colors, mesh->vertex_count);
    if (mesh->drifts) add_array(hasher, mesh->drifts, mesh->vertex_count);
}

static void add_object(Hasher *hasher, const SceneObject *object) {
    const Scene *scene = hasher->scene;
    if (!object->stamp || object->is_hidden) return;
    add_mesh(hasher, object->mesh);
    add_word(hasher, object->shadow_catcher);
    add_transform(hasher, &object->transform);
    add_field(hasher, object->color);
    add_array(hasher, object->copies, object->copy_count);
    if (object->details) add_array(hasher, object->details, object->copy_count);
    for (uint32_t slot = 0; slot < object_mesh(scene, object)->slot_count; slot++)
        add_material(hasher, object_slots(scene, object)[slot]);
    if (object->motion != NONE) add_transform(hasher, &scene->motions.items[object->motion]);
}

static void add_light(Hasher *hasher, const SceneLight *light) {
    if (!light->stamp) return;
    add_options(hasher, PHOTIC_GROUP_LIGHT, &light->options);
    add_pixels(hasher, &light->profile);
}

static void add_volume(Hasher *hasher, const SceneVolume *volume) {
    const DensityGrid *grid = &volume->grid;
    add_field(hasher, volume->options.extinction);
    add_field(hasher, volume->options.albedo);
    add_field(hasher, volume->options.anisotropy);
    add_transform(hasher, &volume->to_world);
    add_field(hasher, grid->resolution);
    add_bytes(hasher, grid->bricks, memory_size(grid->bricks));
    add_array(hasher, grid->cells, grid->cell_count);
}

static void read_piece(void *pieces, size_t index, int worker) {
    (void)worker;
    Piece *piece = (Piece *)pieces + index;
    piece->checksum = (uint32_t)crc32_z(0, piece->bytes, piece->size);
}

static void add_scene(Hasher *hasher, const Scene *scene) {
    for (size_t i = 0; i < scene->objects.count; i++) add_object(hasher, &scene->objects.items[i]);
    for (size_t i = 0; i < scene->lights.count; i++) add_light(hasher, &scene->lights.items[i]);
    for (size_t i = 0; i < scene->volumes.count; i++) add_volume(hasher, &scene->volumes.items[i]);
    for (size_t i = 0; i < scene->sections.count; i++)
        add_options(hasher, PHOTIC_GROUP_SECTION, &scene->sections.items[i]);
    add_options(hasher, PHOTIC_GROUP_ENVIRONMENT, &scene->environment);
    add_image(hasher, scene->environment.image);
    add_options(hasher, PHOTIC_GROUP_BACKDROP, &scene->backdrop);
    add_image(hasher, scene->backdrop.image);
    parallel_for(scene->host.threads, hasher->pieces.count, read_piece, hasher->pieces.items);
    for (size_t i = 0; i < hasher->pieces.count; i++) add_word(hasher, hasher->pieces.items[i].checksum);
}

photic_status scene_fingerprint(const Scene *scene, const FlatScene *flat, uint64_t *fingerprint, photic_error *error) {
    size_t count = scene->images.count + scene->textures.count + scene->materials.count + scene->meshes.count;
    Hasher hasher = {.scene = scene, .images = allocate(scene->host.memory, uint32_t, count)};
    if (!hasher.images) return out_of_memory(error);
    hasher.textures = hasher.images + scene->images.count;
    hasher.materials = hasher.textures + scene->textures.count;
    hasher.meshes = hasher.materials + scene->materials.count;
    add_scene(&hasher, scene);
    if (flat->stats.textures_scaled_down) add_word(&hasher, flat->stats.texture_bytes);
    memory_free(hasher.pieces.items);
    memory_free(hasher.images);
    if (hasher.lacks_memory) return out_of_memory(error);
    *fingerprint = hasher.hash | 1;
    return PHOTIC_OK;
}

bool shapes_samples(const photic_option *option) {
    static const char *const BUDGET[] = {"samples", "noise_threshold", "time", "timeout", "ray_budget"};
    for (size_t i = 0; i < sizeof BUDGET / sizeof *BUDGET; i++)
        if (!strcmp(option->name, BUDGET[i])) return false;
    return strncmp(option->name, "aov", strlen("aov")) != 0;
}

uint64_t fingerprint_with_options(uint64_t fingerprint, const photic_render_options *options) {
    Hasher hasher = {.hash = fingerprint};
    const photic_option_table *table = options_table(PHOTIC_GROUP_RENDER);
    for (size_t i = 0; i < table->count; i++)
        if (shapes_samples(&table->options[i])) add_option(&hasher, &table->options[i], options);
    return hasher.hash;
}
