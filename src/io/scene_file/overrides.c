/* Changing a model that has just been loaded, by the names of its materials and nodes. */
#include <stdlib.h>

#include "io/scene_file/reader.h"

typedef struct Match {
    const ModelNode *node;
    json_t *changes;
} Match;

/* The last copy that was made of a material, so that the objects of one node go on sharing it. */
typedef struct Copy {
    const json_t *changes;
    uint32_t material;
} Copy;

typedef struct Overrides {
    Reader *reader;
    size_t first_material;
    const ModelNodes *nodes;
    json_t *unmatched; /* the entries whose name has not been met yet */
    ARRAY(Match) matches;
    ARRAY(Copy) copies; /* first of the default material, then of those from first_material on */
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

static photic_status change_in_place(Reader *reader, json_t *changes, size_t index) {
    photic_material_options *material = &reader->scene->materials.items[index].options, changed = *material;
    TRY(read_material(reader, changes, &changed));
    changed.name = material->name; /* the scene owns this one */
    *material = changed;
    return PHOTIC_OK;
}

static photic_status override_materials(Overrides *overrides, json_t *entries) {
    Reader *reader = overrides->reader;
    const Scene *scene = reader->scene;
    TRY(begin_matching(overrides, entries));
    for (size_t i = overrides->first_material; i < scene->materials.count; i++) {
        const char *name = scene->materials.items[i].options.name;
        json_t *changes = match(overrides, entries, name);
        if (changes) TRY_IN(reader, key_of(entries, name), change_in_place(reader, changes, i));
    }
    Nearest nearest = {.word = first_unmatched(overrides)};
    if (!nearest.word) return PHOTIC_OK;
    for (size_t i = overrides->first_material; i < scene->materials.count; i++)
        nearest_offer(&nearest, scene->materials.items[i].options.name);
    return refuse_unknown("material", &nearest, reader->error);
}

static photic_status change_slot(Overrides *overrides, json_t *changes, uint32_t *slot) {
    Reader *reader = overrides->reader;
    size_t index = *slot == NONE ? 0 : *slot - overrides->first_material + 1;
    while (overrides->copies.count <= index)
        if (!array_push(reader->scene->host.memory, &overrides->copies)) return out_of_memory(reader->error);
    Copy *copy = &overrides->copies.items[index];
    if (copy->changes != changes) {
        photic_material_options material =
            *slot == NONE ? default_material() : reader->scene->materials.items[*slot].options;
        photic_material_id id;
        TRY(read_material(reader, changes, &material));
        TRY(scene_add_material(reader->scene, &material, &id, reader->error));
        *copy = (Copy){changes, id.index};
    }
    *slot = copy->material;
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
        SceneObject *object = &scene->objects.items[node->first_object + i];
        if (color) vector_store(object->color, vector_of(given.color));
        if (catcher) object->shadow_catcher = given.shadow_catcher;
        for (uint32_t slot = 0; material && slot < scene->meshes.items[object->mesh].mesh.slot_count; slot++)
            TRY_IN(reader, "material",
                   change_slot(overrides, material, &scene->slots.items[object->first_slot + slot]));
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
    for (size_t i = 0; i < overrides->nodes->count; i++)
        if (overrides->nodes->items[i].object_count) nearest_offer(&nearest, overrides->nodes->items[i].name);
    return refuse_unknown("node with geometry", &nearest, overrides->reader->error);
}

static photic_status override_objects(Overrides *overrides, json_t *entries) {
    Reader *reader = overrides->reader;
    TRY(begin_matching(overrides, entries));
    for (size_t i = 0; i < overrides->nodes->count; i++) {
        const ModelNode *node = &overrides->nodes->items[i];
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

photic_status override_model(Reader *reader, json_t *model, const SceneMark *start, const ModelNodes *nodes) {
    Overrides overrides = {.reader = reader, .first_material = start->materials, .nodes = nodes};
    photic_status status = override_both(&overrides, model);
    json_decref(overrides.unmatched);
    memory_free(overrides.matches.items);
    memory_free(overrides.copies.items);
    return status;
}
