/* Changing a model by the names of its materials and nodes. Materials are copied, as others may share them. */
#include <stdlib.h>

#include "io/scene_file/reader.h"
#include "scene/variants.h"

typedef struct Match {
    const ModelNode *node;
    json_t *changes;
} Match;

typedef struct Overrides {
    Reader *reader;
    const ModelSource *source;
    SceneObject *objects; /* in the order of the source's */
    json_t *unmatched;    /* the entries whose name has not been met yet */
    ARRAY(Match) matches;
} Overrides;

static photic_status begin_matching(Overrides *overrides, json_t *entries) {
    TRY(expect_type(overrides->reader, entries, JSON_OBJECT));
    json_decref(overrides->unmatched);
    overrides->unmatched = json_copy(entries);
    return overrides->unmatched ? PHOTIC_OK : out_of_memory(overrides->reader->error);
}

static json_t *match(Overrides *overrides, const json_t *entries, const char *name) {
    json_t *changes = name ? json_object_get(entries, name) : NULL;
    if (changes) json_object_del(overrides->unmatched, name);
    return changes;
}

static const char *first_unmatched(const Overrides *overrides) {
    return json_object_iter_key(json_object_iter(overrides->unmatched));
}

/* The document's own copy of a name, which lasts until a message is written. */
static const char *key_of(json_t *entries, const char *name) {
    return json_object_iter_key(json_object_iter_at(entries, name));
}

static photic_status change_slot(Reader *reader, json_t *changes, uint32_t *slot) {
    size_t index = *slot == NONE ? 0 : (size_t)*slot + 1;
    while (reader->copies.count <= index)
        if (!array_push(reader->scene->host.memory, &reader->copies)) return out_of_memory(reader->error);
    MaterialCopy *copy = &reader->copies.items[index];
    if (copy->changes != changes) {
        photic_material_options material =
            *slot == NONE ? default_material() : reader->scene->materials.items[*slot].options;
        photic_material_id id;
        TRY(read_material(reader, changes, &material));
        TRY(scene_add_material(reader->scene, &material, &id, reader->error));
        *copy = (MaterialCopy){changes, id.index};
    }
    *slot = copy->material;
    return PHOTIC_OK;
}

static photic_status change_named_slots(Reader *reader, json_t *entries, const SceneObject *object) {
    const Scene *scene = reader->scene;
    for (uint32_t i = 0; i < slots_with_variants(scene, object); i++) {
        uint32_t *slot = &scene->slots.items[object->first_slot + i];
        const char *name = *slot == NONE ? NULL : scene->materials.items[*slot].options.name;
        json_t *changes = name ? json_object_get(entries, name) : NULL;
        if (changes) TRY_IN(reader, key_of(entries, name), change_slot(reader, changes, slot));
    }
    return PHOTIC_OK;
}

static photic_status override_materials(Overrides *overrides, json_t *entries) {
    const ModelSource *source = overrides->source;
    const SceneMaterial *materials = overrides->reader->scene->materials.items;
    TRY(begin_matching(overrides, entries));
    for (size_t i = source->start.materials; i < source->end.materials; i++)
        match(overrides, entries, materials[i].options.name);
    Nearest nearest = {.word = first_unmatched(overrides)};
    for (size_t i = source->start.materials; nearest.word && i < source->end.materials; i++)
        nearest_offer(&nearest, materials[i].options.name);
    if (nearest.word) return refuse_unknown("material", &nearest, overrides->reader->error);
    for (size_t i = 0; i < source->end.objects - source->start.objects; i++)
        TRY(change_named_slots(overrides->reader, entries, &overrides->objects[i]));
    return PHOTIC_OK;
}

static photic_status change_node(Overrides *overrides, const ModelNode *node, json_t *changes) {
    static const char *const KEYS[] = {"material", "color", "shadow_catcher", NULL};
    Reader *reader = overrides->reader;
    TRY(read_keys(reader, changes, (Keys){.others = KEYS}));
    json_t *material = json_object_get(changes, "material"), *color = json_object_get(changes, "color");
    json_t *catcher = json_object_get(changes, "shadow_catcher");
    photic_object_options given = default_object();
    if (color) TRY(read_value(reader, option_find(PHOTIC_GROUP_OBJECT, "color"), color, &given));
    if (catcher) TRY(read_value(reader, option_find(PHOTIC_GROUP_OBJECT, "shadow_catcher"), catcher, &given));

    Scene *scene = reader->scene;
    for (size_t i = 0; i < node->object_count; i++) {
        SceneObject *object = &overrides->objects[node->first_object - overrides->source->start.objects + i];
        if (color) vector_store(object->color, vector_of(given.color));
        for (uint32_t copy = 0; color && object->details && copy < object->copy_count; copy++)
            vector_store(object->details[copy].color, vector_of(given.color));
        if (catcher) object->shadow_catcher = given.shadow_catcher;
        for (uint32_t slot = 0; material && slot < slots_with_variants(scene, object); slot++)
            TRY_IN(reader, "material", change_slot(reader, material, &scene->slots.items[object->first_slot + slot]));
    }
    return PHOTIC_OK;
}

/* A node comes before those below it, whose changes then win. */
static int outer_first(const void *first, const void *second) {
    const ModelNode *a = ((const Match *)first)->node, *b = ((const Match *)second)->node;
    if (a->object_count != b->object_count) return a->object_count > b->object_count ? -1 : 1;
    return (a > b) - (a < b);
}

static photic_status refuse_node(const Overrides *overrides, const char *name) {
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < overrides->source->nodes.count; i++)
        if (overrides->source->nodes.items[i].object_count)
            nearest_offer(&nearest, overrides->source->nodes.items[i].name);
    return refuse_unknown("node with geometry", &nearest, overrides->reader->error);
}

static photic_status override_objects(Overrides *overrides, json_t *entries) {
    Reader *reader = overrides->reader;
    TRY(begin_matching(overrides, entries));
    for (size_t i = 0; i < overrides->source->nodes.count; i++) {
        const ModelNode *node = &overrides->source->nodes.items[i];
        json_t *changes = node->object_count ? match(overrides, entries, node->name) : NULL;
        if (!changes) continue;
        Match *found = array_push(reader->scene->host.memory, &overrides->matches);
        if (!found) return out_of_memory(reader->error);
        *found = (Match){node, changes};
    }
    if (first_unmatched(overrides)) return refuse_node(overrides, first_unmatched(overrides));
    if (overrides->matches.count) qsort(overrides->matches.items, overrides->matches.count, sizeof(Match), outer_first);
    for (size_t i = 0; i < overrides->matches.count; i++) {
        const Match *found = &overrides->matches.items[i];
        TRY_IN(reader, key_of(entries, found->node->name), change_node(overrides, found->node, found->changes));
    }
    return PHOTIC_OK;
}

static photic_status override_both(Overrides *overrides, const json_t *model) {
    json_t *materials = json_object_get(model, "materials"), *objects = json_object_get(model, "objects");
    if (materials) TRY_IN(overrides->reader, "materials", override_materials(overrides, materials));
    if (objects) TRY_IN(overrides->reader, "objects", override_objects(overrides, objects));
    return PHOTIC_OK;
}

photic_status override_model(Reader *reader, json_t *item, PlacedModel model) {
    SceneObject *objects = reader->scene->objects.items;
    Overrides overrides = {.reader = reader,
                           .source = &reader->sources.items[model.source],
                           .objects = objects ? objects + model.first_object : NULL};
    photic_status status = override_both(&overrides, item);
    json_decref(overrides.unmatched);
    memory_free(overrides.matches.items);
    return status;
}
