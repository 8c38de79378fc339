/* Other materials that an object can switch to. They follow its own in Scene.slots, a whole set for each of its
 * `variant_count` variants. Their names are in Scene.texts from `first_variant`; the first is NULL, for "as loaded". */
#pragma once
#include "scene/scene.h"

/* How many entries of Scene.slots are the object's. */
static inline uint32_t slots_with_variants(const Scene *scene, const SceneObject *object) {
    return object_mesh(scene, object)->slot_count * (1 + object->variant_count);
}

/* Whether an earlier set has the same material in the same slot. */
static inline bool repeats_earlier_variant(const Scene *scene, const SceneObject *object, uint32_t entry) {
    const uint32_t *slots = object_slots(scene, object);
    uint32_t count = object_mesh(scene, object)->slot_count;
    for (uint32_t earlier = entry % count; earlier < entry; earlier += count)
        if (slots[earlier] == slots[entry]) return true;
    return false;
}

/* Gives the object that was added last the variants of `original`, which shows the same mesh. */
photic_status scene_copy_variants(Scene *scene, const SceneObject *original, photic_error *error);

/* As photic_scene_set_variant. */
photic_status scene_set_variant(Scene *scene, const char *name, bool *has_changed, photic_error *error);
