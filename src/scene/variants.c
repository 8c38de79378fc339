#include "scene/variants.h"

#include <string.h>

photic_status scene_copy_variants(Scene *scene, const SceneObject *original, photic_error *error) {
    for (uint32_t i = object_mesh(scene, original)->slot_count; i < slots_with_variants(scene, original); i++) {
        uint32_t *slot = array_push(scene->host.memory, &scene->slots);
        if (!slot) return out_of_memory(error);
        *slot = scene->slots.items[original->first_slot + i];
    }
    SceneObject *object = &scene->objects.items[scene->objects.count - 1];
    object->variant_count = original->variant_count;
    object->first_variant = original->first_variant;
    return PHOTIC_OK;
}

/* 0 if the object has no such variant. */
static uint32_t find_variant(const Scene *scene, const SceneObject *object, const char *name) {
    for (uint32_t i = 1; name && i < object->variant_count; i++)
        if (strcmp(scene->texts.items[object->first_variant + i], name) == 0) return i;
    return 0;
}

/* A variant that changes nothing in the chosen scene of its model belongs to no object. */
static bool is_loaded(const Scene *scene, const char *name) {
    for (size_t i = 0; i < scene->texts.count; i++)
        if (scene->texts.items[i] && strcmp(scene->texts.items[i], name) == 0) return true;
    return false;
}

photic_status scene_set_variant(Scene *scene, const char *name, bool *has_changed, photic_error *error) {
    if (name && !is_loaded(scene, name))
        return fail(error, PHOTIC_INVALID, "no variant \"%s\" was loaded; the option variants names those to load",
                    name);
    for (size_t i = 0; i < scene->objects.count; i++) {
        const SceneObject *object = &scene->objects.items[i];
        if (!object->stamp || !object->variant_count) continue;
        size_t count = object_mesh(scene, object)->slot_count;
        uint32_t *shown = object_slots(scene, object);
        const uint32_t *wanted = shown + (1 + find_variant(scene, object, name)) * count;
        *has_changed |= memcmp(shown, wanted, count * sizeof *shown) != 0;
        memcpy(shown, wanted, count * sizeof *shown);
    }
    return PHOTIC_OK;
}
