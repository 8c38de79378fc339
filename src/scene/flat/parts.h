/* The steps of flatten_scene, in their order, and what they share. */
#pragma once
#include "base/options.h"
#include "scene/flat/blocks.h"

/* Each kind of key starts from its own. */
enum {
    KEY_OF_TABLES = 1,
    KEY_OF_IMAGE,
    KEY_OF_PROFILE,
    KEY_OF_STUDIO,
    KEY_OF_SKY,
    KEY_OF_SUN,
    KEY_OF_BLUR,
    KEY_OF_CELLS,
    KEY_OF_LOWEST_POINT,
    KEY_OF_SLABS,
    KEY_OF_PANES,
    KEY_OF_GRID,
    KEY_OF_EMITTERS
};

typedef struct KeyedTexture {
    KernelTexture texture;
    Key image_key;
} KeyedTexture;

typedef struct Flattener {
    const Scene *scene;
    FlatScene *flat;
    photic_error *error;
    Blocks blocks;
    ARRAY(KeyedTexture) textures;
    KernelInstance *instances;
    Quad *motions;
    uint32_t moving_count; /* of instances: first all of them, then those that are done */
    bool has_floor;
    bool uses_model_lights;
} Flattener;

static inline uint32_t floor_mesh_index(const Flattener *flattener) {
    return (uint32_t)(flattener->scene->meshes.count + flattener->flat->prepared.derived.count);
}

/* NULL if the object shows nothing. */
static inline const Mesh *traced_mesh(const Flattener *flattener, size_t object, uint32_t copy) {
    uint32_t index = *prepared_index(&flattener->flat->prepared, object, copy);
    const Mesh *mesh = index == NONE ? NULL : prepared_mesh(flattener->scene, &flattener->flat->prepared, index);
    return mesh && mesh->triangle_count ? mesh : NULL;
}

static inline bool is_blurred(const SceneObject *object, const Mesh *mesh) {
    return object->motion != NONE || mesh->drifts;
}

photic_status number_light_groups(Flattener *flattener);
photic_status flatten_materials(Flattener *flattener, size_t texture_budget);
void measure_scene(Flattener *flattener);
photic_status flatten_instances(Flattener *flattener);
photic_status flatten_meshes(Flattener *flattener);
photic_status flatten_panes(Flattener *flattener);
photic_status flatten_lamps(Flattener *flattener, Lamp **lamps, uint32_t *lamp_count);
photic_status flatten_environment(Flattener *flattener);
photic_status flatten_volumes(Flattener *flattener);
photic_status flatten_emitters(Flattener *flattener, const Lamp *lamps, uint32_t lamp_count);

/* Shorthands for scene/flat/blocks.h. */
#define flat_own(flattener, block) blocks_own(&(flattener)->blocks, 0, block)
#define flat_link(flattener, key, pointer) blocks_link(&(flattener)->blocks, key, &(pointer), memory_size(pointer))
#define flat_array(flattener, pointer, count) flat_kept_array(flattener, 0, pointer, count)
#define flat_kept_array(flattener, key, pointer, count) \
    blocks_allocate(&(flattener)->blocks, key, &(pointer), count, sizeof *(pointer))
#define flat_recall_array(flattener, key, pointer) blocks_recall(&(flattener)->blocks, key, &(pointer))
#define flat_keep(flattener, key, value) blocks_keep_value(&(flattener)->blocks, key, &(value), sizeof(value))
#define flat_recall(flattener, key, value) blocks_recall_value(&(flattener)->blocks, key, &(value), sizeof(value))

static inline KeyedImage keyed_scene_image(const Scene *scene, size_t index) {
    return (KeyedImage){scene->images.items[index].image, key_with(KEY_OF_IMAGE, scene->images.items[index].stamp)};
}

/* Appends a texture that shows the whole image as it is, for the caller to adjust until the next call. */
KernelTexture *flat_add_texture(Flattener *flattener, const KeyedImage *source, uint32_t flags, uint32_t *index);

bool has_visible_volume(const Scene *scene);
uint32_t light_group_number(const FlatScene *flat, const char *name); /* 0 for none */
Vector light_color(const photic_light_options *light);
static inline bool light_is_on(const Flattener *flattener, const SceneLight *light) {
    return (flattener->uses_model_lights || !light->from_model) && luminance_of(light_color(&light->options)) > 0;
}

static inline Quad quad_of(Vector a, double w) { return (Quad){(float)a.x, (float)a.y, (float)a.z, (float)w}; }
static inline Vector vector_of_quad(Quad q) { return (Vector){q.x, q.y, q.z}; }
