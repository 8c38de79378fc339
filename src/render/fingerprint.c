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

/* Large arrays are put aside in pieces, to be read on all threads. */
typedef struct Hasher {
    uint64_t hash;
    Memory *memory;
    ARRAY(Piece) pieces;
    bool lacks_memory;
} Hasher;

static void add_word(Hasher *hasher, uint64_t word) {
    uint64_t mixed = (hasher->hash + word + 1) * 0x9e3779b97f4a7c15u;
    hasher->hash = mixed ^ mixed >> 32;
}

static void add_bytes(Hasher *hasher, const void *bytes, size_t size) {
    if (!bytes) size = 0;
    add_word(hasher, size);
    if (size <= SMALL_BYTES) {
        add_word(hasher, size ? crc32_z(0, bytes, size) : 0);
        return;
    }
    for (size_t start = 0; start < size && !hasher->lacks_memory; start += PIECE_BYTES) {
        Piece *piece = array_push(hasher->memory, &hasher->pieces);
        if (piece) *piece = (Piece){(const uint8_t *)bytes + start, (uint32_t)lesser(size - start, PIECE_BYTES), 0};
        hasher->lacks_memory = !piece;
    }
}

#define add_field(hasher, field) add_bytes(hasher, &(field), sizeof(field))
#define add_array(hasher, items, count) add_bytes(hasher, items, (size_t)(count) * sizeof *(items))

static void add_text(Hasher *hasher, const char *text) {
    for (; *text; text++) add_word(hasher, (uint8_t)*text);
}

/* One at its default adds nothing, so a release may bring new options. */
static void add_option(Hasher *hasher, const photic_option *option, const void *options) {
    const void *field = (const char *)options + option->offset;
    const photic_texture_id *map = option->kind == PHOTIC_OPTION_MAP ? field : NULL;
    const char *text = option->kind == PHOTIC_OPTION_TEXT ? *(const char *const *)field : NULL;
    bool is_set = text || (map && map->stamp);
    if (text) add_text(hasher, text);
    if (map && map->stamp) add_word(hasher, map->index);
    for (uint32_t i = 0; i < option->count; i++) {
        double value = option_get(option, options, i);
        if (!is_given(value) || value == option->preset[i < option->preset_count ? i : option->preset_count - 1])
            continue;
        is_set = true;
        add_word(hasher, i);
        add_field(hasher, value);
    }
    if (is_set) add_text(hasher, option->name);
}

static void add_options(Hasher *hasher, photic_group group, const void *options) {
    const photic_option_table *table = options_table(group);
    add_text(hasher, table->name);
    for (size_t i = 0; i < table->count; i++) add_option(hasher, &table->options[i], options);
}

static void add_image(Hasher *hasher, const Image *image) {
    const uint32_t shape[] = {image->width, image->height, image->channels, image->type};
    add_field(hasher, shape);
    add_bytes(hasher, image->pixels, image_row_size(image) * image->height);
}

static void add_image_id(Hasher *hasher, photic_image_id id) { add_word(hasher, id.stamp ? id.index : NONE); }

static void add_mesh(Hasher *hasher, const Mesh *mesh) {
    add_array(hasher, mesh->vertices, mesh->vertex_count);
    add_array(hasher, mesh->triangles, mesh->triangle_count);
    for (int set = 0; set < 2; set++) add_array(hasher, mesh->uvs[set], 2 * (size_t)mesh->vertex_count);
    add_array(hasher, mesh->tangents, mesh->vertex_count);
    add_array(hasher, mesh->colors, mesh->vertex_count);
}

static void add_object(Hasher *hasher, const Scene *scene, const SceneObject *object) {
    if (!object->stamp || object->is_hidden) return;
    add_word(hasher, object->mesh);
    add_word(hasher, object->shadow_catcher);
    add_field(hasher, object->transform);
    add_field(hasher, object->color);
    add_array(hasher, object->copies, object->copy_count);
    for (uint32_t slot = 0; slot < object_mesh(scene, object)->slot_count; slot++)
        add_word(hasher, scene->slots.items[object->first_slot + slot]);
    if (object->motion != NONE) add_field(hasher, scene->motions.items[object->motion]);
}

static void add_volume(Hasher *hasher, const SceneVolume *volume) {
    const DensityGrid *grid = &volume->grid;
    add_field(hasher, volume->options.extinction);
    add_field(hasher, volume->options.albedo);
    add_field(hasher, volume->options.anisotropy);
    add_field(hasher, volume->to_world);
    add_field(hasher, grid->resolution);
    add_bytes(hasher, grid->bricks, memory_size(grid->bricks));
    add_array(hasher, grid->cells, grid->cell_count);
}

static void add_looks(Hasher *hasher, const Scene *scene) {
    for (size_t i = 0; i < scene->images.count; i++) add_image(hasher, &scene->images.items[i].image);
    for (size_t i = 0; i < scene->textures.count; i++) {
        add_options(hasher, PHOTIC_GROUP_TEXTURE, &scene->textures.items[i].options);
        add_image_id(hasher, scene->textures.items[i].options.image);
    }
    for (size_t i = 0; i < scene->materials.count; i++)
        add_options(hasher, PHOTIC_GROUP_MATERIAL, &scene->materials.items[i].options);
    for (size_t i = 0; i < scene->lights.count; i++) {
        if (!scene->lights.items[i].stamp) continue;
        add_options(hasher, PHOTIC_GROUP_LIGHT, &scene->lights.items[i].options);
        add_image(hasher, &scene->lights.items[i].profile);
    }
    add_options(hasher, PHOTIC_GROUP_ENVIRONMENT, &scene->environment);
    add_image_id(hasher, scene->environment.image);
    add_options(hasher, PHOTIC_GROUP_BACKDROP, &scene->backdrop);
    add_image_id(hasher, scene->backdrop.image);
}

static void add_geometry(Hasher *hasher, const Scene *scene) {
    for (size_t i = 0; i < scene->meshes.count; i++) add_mesh(hasher, &scene->meshes.items[i].mesh);
    for (size_t i = 0; i < scene->objects.count; i++) add_object(hasher, scene, &scene->objects.items[i]);
    for (size_t i = 0; i < scene->volumes.count; i++) add_volume(hasher, &scene->volumes.items[i]);
    for (size_t i = 0; i < scene->sections.count; i++)
        add_options(hasher, PHOTIC_GROUP_SECTION, &scene->sections.items[i]);
}

static void read_piece(void *pieces, size_t index, int worker) {
    (void)worker;
    Piece *piece = (Piece *)pieces + index;
    piece->checksum = (uint32_t)crc32_z(0, piece->bytes, piece->size);
}

photic_status scene_fingerprint(const Scene *scene, const FlatScene *flat, uint64_t *fingerprint, photic_error *error) {
    Hasher hasher = {.memory = scene->host.memory};
    add_looks(&hasher, scene);
    add_geometry(&hasher, scene);
    if (flat->stats.textures_scaled_down) add_word(&hasher, flat->stats.texture_bytes);
    parallel_for(scene->host.threads, hasher.pieces.count, read_piece, hasher.pieces.items);
    for (size_t i = 0; i < hasher.pieces.count; i++) add_word(&hasher, hasher.pieces.items[i].checksum);
    memory_free(hasher.pieces.items);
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
