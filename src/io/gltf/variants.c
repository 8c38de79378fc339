/* Material variants: the one to show, and those to keep ready. */
#include <string.h>

#include "base/text.h"
#include "io/gltf/gltf.h"

static bool is_listed(const char *list, const char *name) {
    for (const char *item = list;; item++) {
        size_t length = strcspn(item, ",");
        if (length == strlen(name) && strncmp(item, name, length) == 0) return true;
        item += length;
        if (!*item) return false;
    }
}

static void keep(Reader *reader, uint32_t variant, const char *name) {
    Gltf *gltf = reader->gltf;
    uint32_t *kept = array_push(gltf->memory, &gltf->variants);
    char **text = array_push(gltf->memory, &gltf->load.scene->texts);
    if (text) *text = name ? memory_copy_text(gltf->memory, name) : NULL;
    if (reader_has_memory(reader, kept) && reader_has_memory(reader, text)) *kept = variant;
    if (name && text) reader_has_memory(reader, *text);
}

/* A variant without a name of its own goes by its number. */
static void offer(Reader *reader, uint32_t variant, json_t *names) {
    const Gltf *gltf = reader->gltf;
    char number[16];
    text_format(number, sizeof number, "%u", variant);
    const char *name = get_text(reader, json_array_get(gltf->lists.variants, variant), "name", "");
    if (!*name || json_object_get(names, name)) name = number;
    if (json_object_set_new_nocheck(names, name, json_true()) != 0) reader_has_memory(reader, NULL);
    gltf_add_choice(reader, MODEL_VARIANT, name, 0);

    const char *wanted = gltf->load.options->variants;
    if (!wanted || !(strcmp(wanted, "all") == 0 || is_listed(wanted, name) || is_listed(wanted, number))) return;
    if (!gltf->variants.count) keep(reader, gltf->variant, NULL);
    keep(reader, variant, name);
}

void gltf_choose_variants(Reader *reader) {
    Gltf *gltf = reader->gltf;
    const char *shown = gltf->load.options->variant;
    gltf->variant = shown ? find_named(reader, gltf->lists.variants, "variant", shown) : NONE;
    json_t *names = json_object();
    for (uint32_t i = 0; i < json_array_size(gltf->lists.variants) && is_ok(reader); i++) offer(reader, i, names);
    json_decref(names);
}

const json_t *gltf_mappings_of(Reader *reader, const json_t *primitive) {
    return get_list(reader, get_extension(reader, primitive, "KHR_materials_variants"), "mappings");
}

static void plan_slot(Reader *reader, const json_t *primitive, uint32_t variant) {
    Gltf *gltf = reader->gltf;
    const GltfMaterial *shown = gltf_material_of(reader, primitive, gltf->variant);
    const GltfMaterial *other = gltf_material_of(reader, primitive, variant);
    if (memcmp(shown->uv_sets, other->uv_sets, sizeof shown->uv_sets) != 0)
        refuse(reader, primitive, NULL,
               "its variants differ in their use of TEXCOORD_2 or above, and so load only one at a time (--variant)");
    photic_material_id *slot = array_push(gltf->memory, &gltf->slots);
    if (reader_has_memory(reader, slot)) *slot = other->id;
}

void gltf_plan_variants(Reader *reader, GltfShape *shape) {
    const Gltf *gltf = reader->gltf;
    const json_t *primitives = get_list(reader, shape->mesh, "primitives");
    size_t count = json_array_size(primitives);
    for (size_t i = 0; gltf->variants.count && i < count; i++)
        shape->has_variants |= json_array_size(gltf_mappings_of(reader, json_array_get(primitives, i))) > 0;
    if (!shape->has_variants ||
        !reader_spend(reader, shape->mesh, count * gltf->variants.count, sizeof *gltf->slots.items))
        return;
    for (size_t set = 0; set < gltf->variants.count; set++)
        for (size_t i = 0; i < count && is_ok(reader); i++)
            plan_slot(reader, json_array_get(primitives, i), gltf->variants.items[set]);
}

void gltf_add_variants(Reader *reader, const GltfShape *shape) {
    const Gltf *gltf = reader->gltf;
    Scene *scene = gltf->load.scene;
    size_t count = scene->meshes.items[shape->id.index].mesh.slot_count, sets = gltf->variants.count;
    size_t stride = json_array_size(get_list(reader, shape->mesh, "primitives"));
    if (!shape->has_variants || !reader_spend(reader, shape->mesh, count * sets, sizeof(uint32_t))) return;
    for (size_t i = 0; i < count * sets; i++) {
        uint32_t *slot = array_push(gltf->memory, &scene->slots);
        if (!reader_has_memory(reader, slot)) return;
        *slot = gltf->slots.items[shape->first_slot + (1 + i / count) * stride + i % count].index;
    }
    SceneObject *object = &scene->objects.items[scene->objects.count - 1];
    object->variant_count = (uint32_t)sets;
    object->first_variant = (uint32_t)gltf->start.texts;
}
