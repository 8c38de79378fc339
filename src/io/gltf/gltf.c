/* The steps of reading a glTF file, in order. */
#include "io/gltf/gltf.h"

#include <string.h>

#include "base/options.h"

/* Those that are read, and those that do not change a picture. */
static const char *const KNOWN_EXTENSIONS[] = {"EXT_mesh_gpu_instancing",
                                               "EXT_meshopt_compression",
                                               "EXT_texture_webp",
                                               "KHR_draco_mesh_compression",
                                               "KHR_lights_punctual",
                                               "KHR_materials_anisotropy",
                                               "KHR_materials_clearcoat",
                                               "KHR_materials_diffuse_transmission",
                                               "KHR_materials_dispersion",
                                               "KHR_materials_emissive_strength",
                                               "KHR_materials_ior",
                                               "KHR_materials_iridescence",
                                               "KHR_materials_pbrSpecularGlossiness",
                                               "KHR_materials_sheen",
                                               "KHR_materials_specular",
                                               "KHR_materials_transmission",
                                               "KHR_materials_unlit",
                                               "KHR_materials_variants",
                                               "KHR_materials_volume",
                                               "KHR_mesh_quantization",
                                               "KHR_meshopt_compression",
                                               "KHR_node_visibility",
                                               "KHR_texture_basisu",
                                               "KHR_texture_transform",
                                               "KHR_xmp",
                                               "KHR_xmp_json_ld"};

static bool is_known(const char *extension) {
    for (size_t i = 0; i < sizeof KNOWN_EXTENSIONS / sizeof *KNOWN_EXTENSIONS; i++)
        if (strcmp(extension, KNOWN_EXTENSIONS[i]) == 0) return true;
    return false;
}

static void check_extensions(Reader *reader, const char *key, bool is_required) {
    const json_t *names = get_array(reader, reader->gltf->root, key);
    for (size_t i = 0; i < json_array_size(names) && is_ok(reader); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            refuse(reader, names, NULL, "item %zu must be a string", i);
        else if (!is_known(name) && is_required)
            refuse(reader, names, NULL, "the model needs %s, which Photic does not read", name);
        else if (!is_known(name))
            model_notify(&reader->gltf->load, "the extension %s is ignored", name);
    }
}

static void check_asset(Reader *reader) {
    const json_t *root = reader->gltf->root;
    require(reader, root, "asset");
    const json_t *asset = get_object(reader, root, "asset");
    require(reader, asset, "version");
    const char *version = get_text(reader, asset, "version", "2");
    if (version[0] != '2' || (version[1] && version[1] != '.'))
        refuse(reader, asset, "version", "this is glTF %s, and only version 2 is read", version);
    check_extensions(reader, "extensionsRequired", true);
    check_extensions(reader, "extensionsUsed", false);
}

static void read_lists(Reader *reader) {
    Gltf *gltf = reader->gltf;
    const json_t *root = gltf->root;
    gltf->lists.accessors = get_list(reader, root, "accessors");
    gltf->lists.animations = get_list(reader, root, "animations");
    gltf->lists.buffers = get_list(reader, root, "buffers");
    gltf->lists.views = get_list(reader, root, "bufferViews");
    gltf->lists.cameras = get_list(reader, root, "cameras");
    gltf->lists.images = get_list(reader, root, "images");
    gltf->lists.lights = get_list(reader, get_extension(reader, root, "KHR_lights_punctual"), "lights");
    gltf->lists.materials = get_list(reader, root, "materials");
    gltf->lists.meshes = get_list(reader, root, "meshes");
    gltf->lists.nodes = get_list(reader, root, "nodes");
    gltf->lists.samplers = get_list(reader, root, "samplers");
    gltf->lists.scenes = get_list(reader, root, "scenes");
    gltf->lists.skins = get_list(reader, root, "skins");
    gltf->lists.textures = get_list(reader, root, "textures");
    gltf->lists.variants = get_list(reader, get_extension(reader, root, "KHR_materials_variants"), "variants");

    gltf->buffers = reader_allocate(reader, json_array_size(gltf->lists.buffers), sizeof *gltf->buffers);
    gltf->views = reader_allocate(reader, json_array_size(gltf->lists.views), sizeof *gltf->views);
    gltf->images = reader_allocate(reader, json_array_size(gltf->lists.images), sizeof *gltf->images);
    gltf->materials = reader_allocate(reader, json_array_size(gltf->lists.materials) + 1, sizeof *gltf->materials);
    gltf->mesh_shapes = reader_allocate(reader, json_array_size(gltf->lists.meshes), sizeof *gltf->mesh_shapes);
    gltf->nodes = reader_allocate(reader, json_array_size(gltf->lists.nodes), sizeof *gltf->nodes);
    gltf->order = reader_allocate(reader, json_array_size(gltf->lists.nodes), sizeof *gltf->order);
}

/* Images come first: one of them cannot be shared among threads, and they take longest. */
static void decode_one(Reader *reader, size_t index) {
    const Gltf *gltf = reader->gltf;
    if (index < gltf->pictures.count) {
        gltf_decode_picture(reader, &gltf->pictures.items[index]);
        return;
    }
    const GltfShape *shape = &gltf->shapes.items[index - gltf->pictures.count];
    gltf_build_shape(reader, shape, &gltf->load.scene->meshes.items[shape->id.index].mesh);
}

static void decode_all(Reader *reader) {
    reader_for_each(reader, reader->gltf->pictures.count + reader->gltf->shapes.count, decode_one);
}

void gltf_add_choice(Reader *reader, ModelChoiceKind kind, const char *name, double seconds) {
    const Gltf *gltf = reader->gltf;
    ModelChoice *choice = array_push(gltf->memory, &gltf->load.scene->model_choices);
    if (!reader_has_memory(reader, choice)) return;
    *choice = (ModelChoice){kind, name ? memory_copy_text(gltf->memory, name) : NULL, seconds};
    if (name) reader_has_memory(reader, choice->name);
}

static void list_choices(Reader *reader) {
    const Gltf *gltf = reader->gltf;
    const json_t *lists[] = {[MODEL_SCENE] = gltf->lists.scenes, [MODEL_ANIMATION] = gltf->lists.animations};
    for (ModelChoiceKind kind = MODEL_SCENE; kind <= MODEL_ANIMATION; kind++) {
        for (size_t i = 0; i < json_array_size(lists[kind]); i++) {
            const json_t *item = json_array_get(lists[kind], i);
            gltf_add_choice(reader, kind, get_text(reader, item, "name", NULL),
                            kind == MODEL_ANIMATION ? gltf_animation_length(reader, item) : 0);
        }
    }
}

static void report_losses(Reader *reader) {
    Gltf *gltf = reader->gltf;
    size_t skipped = gltf->skipped_primitives;
    if (skipped && gltf->load.scene->objects.count == gltf->start.objects)
        refuse(reader, NULL, NULL, MODEL_WITHOUT_TRIANGLES);
    else if (skipped)
        model_notify(&gltf->load, "primitives of points or lines are skipped: %zu", skipped);
    model_report_left_out(&gltf->load, gltf->dropped_triangles);
}

static void free_spans(Span *spans) {
    for (size_t i = 0; i < memory_size(spans) / sizeof *spans; i++) memory_free(spans[i].owned);
    memory_free(spans);
}

static void gltf_free(void *state) {
    Gltf *gltf = state;
    free_spans(gltf->buffers);
    free_spans(gltf->views);
    void *blocks[] = {gltf->images,         gltf->materials,    gltf->mesh_shapes, gltf->nodes,         gltf->order,
                      gltf->pictures.items, gltf->shapes.items, gltf->slots.items, gltf->variants.items};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) memory_free(blocks[i]);
    json_decref(gltf->root);
    memory_free(gltf->root_claim);
    options_free_texts(PHOTIC_GROUP_MODEL, &gltf->options);
    memory_free(gltf->load.file.data);
    memory_free(gltf);
}

/* Leaves an animated model with the scene, to be moved later. */
static photic_status keep_playing(Gltf *gltf, photic_error *error) {
    gltf->options = *gltf->load.options;
    gltf->load.options = &gltf->options;
    gltf->load.nodes = NULL;
    TRY(options_copy_texts(gltf->memory, PHOTIC_GROUP_MODEL, &gltf->options, error));
    ModelPlayer *player = array_push(gltf->memory, &gltf->load.scene->players);
    if (!player) return out_of_memory(error);
    *player = (ModelPlayer){.state = gltf,
                            .seconds = gltf->seconds,
                            .to_world = &gltf->to_world,
                            .move_to = gltf_move_to,
                            .release = gltf_free};
    return PHOTIC_OK;
}

photic_status gltf_load(ModelLoad *load, photic_error *error) {
    static void (*const STEPS[])(Reader *) = {gltf_parse,
                                              check_asset,
                                              read_lists,
                                              gltf_choose_variants,
                                              gltf_load_buffers,
                                              gltf_read_nodes,
                                              gltf_choose_animations,
                                              gltf_pose_nodes,
                                              gltf_plan_shapes,
                                              decode_all,
                                              gltf_place_nodes,
                                              list_choices,
                                              report_losses};
    Memory *memory = load->scene->host.memory;
    Gltf *gltf = allocate(memory, Gltf, 1);
    if (!gltf) return out_of_memory(error);
    *gltf = (Gltf){.load = *load,
                   .start = scene_mark(load->scene),
                   .memory = memory,
                   .to_world = model_to_world(load, PHOTIC_UP_Y, 1)};
    load->file = (Bytes){0};
    Reader reader = {gltf, PHOTIC_OK, error};
    for (size_t i = 0; i < sizeof STEPS / sizeof *STEPS && is_ok(&reader); i++) STEPS[i](&reader);
    if (is_ok(&reader) && gltf->is_animated) reader.status = keep_playing(gltf, error);
    if (!is_ok(&reader) || !gltf->is_animated) gltf_free(gltf);
    return reader.status;
}
