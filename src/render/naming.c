#include "render/naming.h"

#include <jansson.h>

#include "base/text.h"

uint32_t kernel_material_count(const Scene *scene) { return cap_material_index(scene, scene->sections.count); }

Identity *identify_instances(const Scene *scene, const FlatScene *flat) {
    Identity *identities = allocate(flat->host.memory, Identity, flat->kernel.instance_count);
    if (!identities) return NULL;
    const SceneObject *objects = scene->objects.items;
    uint32_t count = 0, object = NONE;
    for (uint32_t i = 0, first = 0, instance = 0, mask = 1; i < scene->objects.count; i++) {
        if (!is_instance_of(&objects[i], &objects[first])) {
            first = i;
            instance = 0;
            object++;
        }
        for (uint32_t copy = 0; copy < objects[i].copy_count; copy++, instance++, mask++) {
            uint32_t mesh = *prepared_index(&flat->prepared, i, copy);
            if (mesh != NONE && prepared_mesh(scene, &flat->prepared, mesh)->triangle_count)
                identities[count++] = (Identity){i, copy, first, object, instance, mask};
        }
    }
    while (count < flat->kernel.instance_count) identities[count++] = (Identity){NONE, 0, NONE, NONE, NONE, 0};
    return identities;
}

/* Names in the older formats need not be UTF-8. */
static void spell(const char *given, const char *noun, uint32_t number, char name[NAME_SIZE_MOST]) {
    text_format(name, NAME_SIZE_MOST, "%s", given ? given : "");
    if (!*name) text_format(name, NAME_SIZE_MOST, "%s %u", noun, number);
    json_t *checked = json_string(name);
    for (char *c = name; !checked && *c; c++)
        if (*c & 0x80) *c = '?';
    json_decref(checked);
}

void name_object(const Scene *scene, Identity identity, char name[NAME_SIZE_MOST]) {
    spell(identity.scene_object == NONE ? "floor" : scene->objects.items[identity.named].name, "object",
          identity.object, name);
}

void name_material(const Scene *scene, uint32_t material, char name[NAME_SIZE_MOST]) {
    const char *given = material < default_material_index(scene)    ? scene->materials.items[material].options.name
                        : material == default_material_index(scene) ? "default"
                        : material == floor_material_index(scene)   ? "floor"
                                                                    : "cap";
    spell(given, "material", material, name);
}

char *text_of_json(Memory *memory, json_t *json) {
    size_t size = json ? json_dumpb(json, NULL, 0, JSON_COMPACT) : 0;
    char *text = size ? allocate(memory, char, size + 1) : NULL;
    if (text) json_dumpb(json, text, size, JSON_COMPACT);
    json_decref(json);
    return text;
}

/* One row for each object, whose instances have consecutive masks. */
static bool list_objects(const Scene *scene, const FlatScene *flat, const Identity *identities, json_t *list) {
    for (uint32_t i = 0; i < flat->kernel.instance_count; i++) {
        Identity last = identities[i];
        if (last.object == NONE || (i + 1 < flat->kernel.instance_count && identities[i + 1].object == last.object))
            continue;
        char name[NAME_SIZE_MOST];
        name_object(scene, last, name);
        if (json_array_append_new(list, json_pack("{sI ss sI sI}", "id", (json_int_t)last.object, "name", name, "mask",
                                                  (json_int_t)last.mask - last.instance, "instances",
                                                  (json_int_t)last.instance + 1)))
            return false;
    }
    return true;
}

char *table_of_names(const Scene *scene, const FlatScene *flat) {
    Identity *identities = identify_instances(scene, flat);
    json_t *objects = json_array(), *materials = json_array();
    bool is_whole = identities && list_objects(scene, flat, identities, objects);
    memory_free(identities);
    for (uint32_t i = 0; is_whole && i < kernel_material_count(scene); i++) {
        char name[NAME_SIZE_MOST];
        name_material(scene, i, name);
        is_whole = !json_array_append_new(materials, json_pack("{sI ss}", "id", (json_int_t)i, "name", name));
    }
    json_t *table = json_pack("{so so}", "objects", objects, "materials", materials);
    if (is_whole) return text_of_json(flat->host.memory, table);
    json_decref(table);
    return NULL;
}
