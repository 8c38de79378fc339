/* The steps of flatten_scene, in their order, and what they share. */
#pragma once
#include "base/options.h"
#include "scene/flat/flat_scene.h"

typedef struct Flattener {
    const Scene *scene;
    FlatScene *flat;
    photic_error *error;
    ARRAY(KernelTexture) textures;
    KernelInstance *instances;
    Quad *motions;
    uint32_t moving_count; /* of instances: first all of them, then those that are done */
    bool has_floor;
    bool uses_model_lights;
} Flattener;

/* The scene's materials come first, then these. */
static inline uint32_t default_material_index(const Scene *scene) { return (uint32_t)scene->materials.count; }
static inline uint32_t floor_material_index(const Scene *scene) { return (uint32_t)scene->materials.count + 1; }
static inline uint32_t cap_material_index(const Scene *scene, size_t section) {
    return floor_material_index(scene) + 1 + (uint32_t)section;
}

photic_status number_light_groups(Flattener *flattener);
photic_status flatten_materials(Flattener *flattener, size_t texture_budget);
photic_status flatten_geometry(Flattener *flattener);
photic_status flatten_panes(Flattener *flattener);
photic_status flatten_lamps(Flattener *flattener, Lamp **lamps, uint32_t *lamp_count);
photic_status flatten_environment(Flattener *flattener);
photic_status flatten_volumes(Flattener *flattener);
photic_status flatten_emitters(Flattener *flattener, const Lamp *lamps, uint32_t lamp_count);

/* Makes the flat scene the owner of a block, which is freed at once if that fails. Passes on a NULL as a failure. */
photic_status flat_own(Flattener *flattener, void *block);
/* Records a pointer to a whole allocation. A null one needs no record. */
photic_status flat_link(Flattener *flattener, const void *place);
/* Allocates an owned array, and links the pointer at `place` to it. NULL when out of memory. */
void *flat_allocate(Flattener *flattener, const void *place, size_t count, size_t size);
#define flat_array(flattener, pointer, count) flat_allocate(flattener, &(pointer), count, sizeof *(pointer))

/* Appends a texture that shows the whole image as it is, for the caller to adjust until the next call. */
KernelTexture *flat_add_texture(Flattener *flattener, const Image *image, uint32_t flags, uint32_t *index);

bool has_visible_volume(const Scene *scene);
uint32_t light_group_number(const FlatScene *flat, const char *name); /* 0 for none */
Vector light_color(const photic_light_options *light);
static inline bool light_is_on(const Flattener *flattener, const SceneLight *light) {
    return (flattener->uses_model_lights || !light->from_model) && luminance_of(light_color(&light->options)) > 0;
}

static inline Quad quad_of(Vector a, double w) { return (Quad){(float)a.x, (float)a.y, (float)a.z, (float)w}; }
static inline Vector vector_of_quad(Quad q) { return (Vector){q.x, q.y, q.z}; }
