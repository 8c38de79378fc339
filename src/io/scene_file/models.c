/* The models of a scene file. One that is named again becomes instances of the meshes that are already there. */
#include <string.h>

#include "io/scene_file/reader.h"
#include "scene/mend.h"
#include "scene/variants.h"

static bool is_placement(const photic_option *option) {
    return option->offset == offsetof(photic_model_options, position) ||
           option->offset == offsetof(photic_model_options, rotation) ||
           option->offset == offsetof(photic_model_options, scale);
}

static bool is_same(const photic_option *option, const photic_model_options *a, const photic_model_options *b) {
    const void *first = (const char *)a + option->offset, *second = (const char *)b + option->offset;
    if (!memcmp(first, second, option->size)) return true;
    if (option->kind != PHOTIC_OPTION_TEXT && option->kind != PHOTIC_OPTION_PATH) return false;
    const char *texts[] = {*(const char *const *)first, *(const char *const *)second};
    return texts[0] && texts[1] && !strcmp(texts[0], texts[1]);
}

/* The caller's options win over the file's. */
static void pass_on(const photic_model_options *given, photic_model_options *model) {
    const photic_option_table *table = options_table(PHOTIC_GROUP_MODEL);
    photic_model_options defaults = default_model();
    defaults.file = given->file;
    model->outputs = given->outputs;
    model->aov = given->aov;
    model->may_read = given->may_read;
    model->user = given->user;
    for (const photic_option *option = table->options; option < table->options + table->count; option++)
        if (!is_same(option, given, &defaults))
            memcpy(option_field(option, model), (const char *)given + option->offset, option->size);
}

static bool differ_in_placement_alone(const photic_model_options *a, const photic_model_options *b) {
    const photic_option_table *table = options_table(PHOTIC_GROUP_MODEL);
    for (const photic_option *option = table->options; option < table->options + table->count; option++)
        if (!is_placement(option) && !is_same(option, a, b)) return false;
    return true;
}

static Transform placement_of(const photic_model_options *options) {
    return transform_from_placement(options->position, options->rotation, options->scale);
}

static photic_status repeat_object(Reader *reader, size_t index, const Transform *move) {
    Scene *scene = reader->scene;
    SceneObject original = scene->objects.items[index];
    const SceneMesh *mesh = &scene->meshes.items[original.mesh];
    photic_material_id *materials = allocate(scene->host.memory, photic_material_id, mesh->mesh.slot_count);
    if (!materials) return out_of_memory(reader->error);
    for (uint32_t i = 0; i < mesh->mesh.slot_count; i++) {
        uint32_t slot = scene->slots.items[original.first_slot + i];
        if (slot != NONE) materials[i] = (photic_material_id){slot, scene->materials.items[slot].stamp};
    }
    Transform start = transform_multiply(move, &original.transform), end;
    photic_object_options object = default_object();
    object.name = original.name;
    object.mesh = (photic_mesh_id){original.mesh, mesh->stamp};
    object.materials = materials;
    object.material_count = mesh->mesh.slot_count;
    object.matrix = (const double *)start.rows;
    if (original.motion != NONE) {
        end = transform_multiply(move, &scene->motions.items[original.motion]);
        object.end_matrix = (const double *)end.rows;
    }
    for (int i = 0; i < 3; i++) object.color[i] = original.color[i];
    photic_status status = scene_add_object(scene, &object, NULL, reader->error);
    memory_free(materials);
    if (status == PHOTIC_OK) status = scene_copy_variants(scene, &original, reader->error);
    if (status != PHOTIC_OK || !original.copies) return status;
    Memory *memory = scene->host.memory;
    Copy *copies = memory_copy(memory, original.copies, original.copy_count, sizeof(Copy));
    CopyDetail *details =
        copies && original.details ? memory_copy(memory, original.details, original.copy_count, sizeof *details) : NULL;
    if (copies && !details == !original.details)
        return scene_add_copies(scene, copies, details, original.copy_count, reader->error);
    memory_free(copies);
    return out_of_memory(reader->error);
}

static photic_status repeat(Reader *reader, const ModelSource *source, const photic_model_options *options) {
    Transform placement = placement_of(options), move = transform_multiply(&placement, &source->unplace);
    for (size_t i = source->start.objects; i < source->end.objects; i++) TRY(repeat_object(reader, i, &move));
    return PHOTIC_OK;
}

static photic_status load(Reader *reader, const photic_model_options *options, bool wants_nodes, uint32_t earlier) {
    Scene *scene = reader->scene;
    ModelSource *source = array_push(scene->host.memory, &reader->sources);
    if (!source) return out_of_memory(reader->error);
    *source = (ModelSource){.options = *options, .start = scene_mark(scene), .earlier = earlier};
    TRY(model_load(scene, options, wants_nodes ? &source->nodes : NULL, reader->error));
    source->end = scene_mark(scene);
    /* Only the reader knows how a model's lights and animations follow its placement. */
    Transform placement = placement_of(options);
    if (source->end.lights > source->start.lights || source->end.players > source->start.players ||
        !transform_invert(&placement, &source->unplace))
        return PHOTIC_OK;
    json_t *index = json_integer((json_int_t)reader->sources.count - 1);
    return json_object_set_new_nocheck(reader->source_indices, options->file, index) ? out_of_memory(reader->error)
                                                                                     : PHOTIC_OK;
}

static photic_status read_model(Reader *reader, json_t *item, bool wants_nodes, PlacedModel *placed) {
    static const char *const OTHERS[] = {"objects", "materials", NULL};
    photic_model_options options = default_model();
    TRY(read_keys(reader, item, (Keys){.structs = {{PHOTIC_GROUP_MODEL, &options}}, .others = OTHERS}));
    if (!options.file) return fail(reader->error, PHOTIC_INVALID, "a model needs a \"file\"");
    pass_on(reader->given, &options);
    const json_t *known = json_object_get(reader->source_indices, options.file);
    uint32_t latest = known ? (uint32_t)json_integer_value(known) : NONE, index = latest;
    while (index != NONE && !differ_in_placement_alone(&reader->sources.items[index].options, &options))
        index = reader->sources.items[index].earlier;
    *placed = (PlacedModel){index == NONE ? reader->sources.count : index, reader->scene->objects.count};
    return index == NONE ? load(reader, &options, wants_nodes, latest)
                         : repeat(reader, &reader->sources.items[index], &options);
}

/* Overrides wait until all are placed, so that each repeat starts from the model as its file has it. */
static photic_status place_and_override(Reader *reader, json_t *list, PlacedModel *placed) {
    size_t count = json_array_size(list);
    SceneMark start = scene_mark(reader->scene);
    bool wants_nodes = false;
    for (size_t i = 0; i < count; i++) wants_nodes |= json_object_get(json_array_get(list, i), "objects") != NULL;
    for (size_t i = 0; i < count; i++)
        TRY_AT(reader, NULL, i, read_model(reader, json_array_get(list, i), wants_nodes, &placed[i]));
    for (size_t i = 0; i < count; i++)
        TRY_AT(reader, NULL, i, override_model(reader, json_array_get(list, i), placed[i]));
    return scene_mend(reader->scene, &start, reader->given->file, reader->error);
}

photic_status read_models(Reader *reader, json_t *list) {
    TRY(expect_type(reader, list, JSON_ARRAY));
    PlacedModel *placed = allocate(reader->scene->host.memory, PlacedModel, json_array_size(list));
    photic_status status = placed ? place_and_override(reader, list, placed) : out_of_memory(reader->error);
    memory_free(placed);
    return status;
}
