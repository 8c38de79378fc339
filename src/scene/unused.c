/* Freeing what nothing in a scene uses any more. */
#include "base/options.h"
#include "scene/edits.h"
#include "scene/variants.h"

typedef struct Uses {
    bool *meshes, *materials, *textures, *images;
} Uses;

static void note_uses(const Scene *scene, const Uses *uses) {
    for (const SceneObject *object = scene->objects.items; object < array_end(&scene->objects); object++) {
        if (!object->stamp) continue;
        uses->meshes[object->mesh] = true;
        const uint32_t *slots = object_slots(scene, object);
        for (uint32_t slot = 0; slot < slots_with_variants(scene, object); slot++)
            if (slots[slot] != NONE) uses->materials[slots[slot]] = true;
    }
    const photic_option_table *table = options_table(PHOTIC_GROUP_MATERIAL);
    for (size_t i = 0; i < scene->materials.count; i++) {
        for (size_t row = 0; uses->materials[i] && row < table->count; row++) {
            const photic_texture_id *map = option_field(&table->options[row], &scene->materials.items[i].options);
            if (table->options[row].kind != PHOTIC_OPTION_MAP || !map->stamp) continue;
            uses->textures[map->index] = true;
            uses->images[scene->textures.items[map->index].options.image.index] = true;
        }
    }
    if (scene->environment.image.stamp) uses->images[scene->environment.image.index] = true;
    if (scene->backdrop.image.stamp) uses->images[scene->backdrop.image.index] = true;
}

#define DROP(array, release, blank)                                   \
    for (size_t i = 0; i < scene->array.count; i++) {                 \
        __typeof__(scene->array.items) item = &scene->array.items[i]; \
        if (uses->array[i]) continue;                                 \
        release;                                                      \
        *item = blank;                                                \
    }                                                                 \
    while (scene->array.count && !uses->array[scene->array.count - 1]) scene->array.count--

static void drop(Scene *scene, const Uses *uses) {
    DROP(meshes, mesh_free(&item->mesh), (SceneMesh){.mesh.bounds = box_empty()});
    DROP(materials, options_free_texts(PHOTIC_GROUP_MATERIAL, &item->options),
         (SceneMaterial){.options = default_material()});
    DROP(textures, (void)item, (SceneTexture){0});
    DROP(images, memory_free(item->image.pixels), (SceneImage){0});
}

/* Closes the gaps that removed objects have left in the slots and motions. */
static void pack(Scene *scene, uint32_t *slots, Transform *motions) {
    uint32_t slot_count = 0, motion_count = 0;
    for (; scene->objects.count && !scene->objects.items[scene->objects.count - 1].stamp; scene->objects.count--)
        scene->removed_objects.count--;
    for (SceneObject *object = scene->objects.items; object < array_end(&scene->objects); object++) {
        const uint32_t first = object->first_slot, count = object->stamp ? slots_with_variants(scene, object) : 0;
        object->first_slot = slot_count;
        for (uint32_t slot = 0; slot < count; slot++) slots[slot_count++] = scene->slots.items[first + slot];
        if (object->motion == NONE) continue;
        motions[motion_count] = scene->motions.items[object->motion];
        object->motion = motion_count++;
    }
    memory_free(scene->slots.items);
    memory_free(scene->motions.items);
    scene->slots = (__typeof__(scene->slots)){slots, slot_count};
    scene->motions = (__typeof__(scene->motions)){motions, motion_count};
}

photic_status scene_drop_unused(Scene *scene, photic_error *error) {
    Memory *memory = scene->host.memory;
    size_t before_textures = scene->meshes.count + scene->materials.count;
    bool *marks = allocate(memory, bool, before_textures + scene->textures.count + scene->images.count);
    uint32_t *slots = allocate(memory, uint32_t, scene->slots.count);
    Transform *motions = allocate(memory, Transform, scene->motions.count);
    if (!marks || !slots || !motions) {
        memory_free(marks);
        memory_free(slots);
        memory_free(motions);
        return out_of_memory(error);
    }
    pack(scene, slots, motions);
    Uses uses = {marks, marks + scene->meshes.count, marks + before_textures,
                 marks + before_textures + scene->textures.count};
    note_uses(scene, &uses);
    drop(scene, &uses);
    memory_free(marks);
    return PHOTIC_OK;
}
