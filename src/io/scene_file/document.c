/* The top level of a scene file, and the items of its lists. */
#include "io/scene_file.h"

#include <string.h>

#include "base/watch.h"
#include "io/json_claim.h"
#include "io/light_file.h"
#include "io/scene_file/reader.h"
#include "io/volume_file.h"
#include "scene/shapes.h"

enum { FORMAT_VERSION = 1 };

/* What a scene has one of. It is replaced only once all else has been read. */
typedef struct View {
    photic_camera_options camera;
    photic_environment_options environment;
    photic_backdrop_options backdrop;
} View;

typedef struct Document {
    Reader reader;
    photic_mesh_id shapes[SHAPE_TYPE_COUNT];
    View view;
    photic_settings settings;
    photic_model_options given;
    SceneMark start;
} Document;

static photic_status read_struct(Document *document, json_t *object, photic_group group, void *options) {
    return read_keys(&document->reader, object, (Keys){.structs = {{group, options}}});
}

static photic_status read_all_models(Document *document, json_t *list) { return read_models(&document->reader, list); }

static photic_status read_shape(Document *document, json_t *item) {
    static const char *const OTHERS[] = {"material", NULL};
    Reader *reader = &document->reader;
    photic_shape_options shape = default_shape();
    photic_object_options object = default_object();
    TRY(read_keys(reader, item, (Keys){{{PHOTIC_GROUP_SHAPE, &shape}, {PHOTIC_GROUP_OBJECT, &object}}, OTHERS}));
    photic_material_id material = {0, 0};
    json_t *value = json_object_get(item, "material");
    if (value) TRY_IN(reader, "material", add_shared_material(reader, value, &material));
    photic_mesh_id *mesh = &document->shapes[shape.type];
    if (!mesh->stamp) TRY(scene_add_shape(reader->scene, shape.type, mesh, reader->error));
    object.mesh = *mesh;
    object.materials = &material;
    object.material_count = 1;
    return scene_add_object(reader->scene, &object, NULL, reader->error);
}

/* A "radius" on a light that is a rect by default would otherwise do nothing, without a word. */
static photic_status check_light_keys(const json_t *item, photic_light_type type, photic_error *error) {
    enum {
        RECT = 1 << PHOTIC_LIGHT_RECT,
        DIRECTIONAL = 1 << PHOTIC_LIGHT_DIRECTIONAL,
        SPHERE = 1 << PHOTIC_LIGHT_SPHERE,
        SPOT = 1 << PHOTIC_LIGHT_SPOT
    };
    static const struct {
        const char *key, *type_names;
        int types;
    } KEYS[] = {{"size", "rect", RECT},
                {"angular_diameter", "directional", DIRECTIONAL},
                {"radius", "sphere or spot", SPHERE | SPOT},
                {"range", "sphere or spot", SPHERE | SPOT},
                {"inner_angle", "spot", SPOT},
                {"outer_angle", "spot", SPOT}};
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++)
        if (!(KEYS[i].types >> type & 1) && json_object_get(item, KEYS[i].key))
            return fail(error, PHOTIC_INVALID, "only a light whose \"type\" is %s takes %s", KEYS[i].type_names,
                        KEYS[i].key);
    return PHOTIC_OK;
}

static photic_status read_light(Document *document, json_t *item) {
    photic_light_options light = default_light();
    TRY(read_struct(document, item, PHOTIC_GROUP_LIGHT, &light));
    TRY(check_light_keys(item, light.type, document->reader.error));
    return light_load(document->reader.scene, &light, document->reader.error);
}

static photic_status read_volume(Document *document, json_t *item) {
    photic_volume_options volume = default_volume();
    TRY(read_struct(document, item, PHOTIC_GROUP_VOLUME, &volume));
    return volume_load(document->reader.scene, &volume, document->reader.error);
}

static photic_status read_section(Document *document, json_t *item) {
    photic_section_options section = default_section();
    TRY(read_struct(document, item, PHOTIC_GROUP_SECTION, &section));
    return scene_add_section(document->reader.scene, &section, document->reader.error);
}

static photic_status read_last_edit(Document *document, json_t *item) {
    return read_edit(&document->reader, item, &document->start);
}

static photic_status read_environment(Document *document, json_t *object) {
    photic_environment_options *environment = &document->view.environment;
    *environment = default_environment();
    TRY(read_struct(document, object, PHOTIC_GROUP_ENVIRONMENT, environment));
    return environment->file ? want_image(&document->reader, environment->file, &environment->image) : PHOTIC_OK;
}

static photic_status read_backdrop(Document *document, json_t *object) {
    photic_backdrop_options *backdrop = &document->view.backdrop;
    *backdrop = default_backdrop();
    TRY(read_struct(document, object, PHOTIC_GROUP_BACKDROP, backdrop));
    return backdrop->file ? want_image(&document->reader, backdrop->file, &backdrop->image) : PHOTIC_OK;
}

static photic_status read_camera(Document *document, json_t *object) {
    document->view.camera = default_camera();
    return read_struct(document, object, PHOTIC_GROUP_CAMERA, &document->view.camera);
}

static photic_status read_render(Document *document, json_t *object) {
    TRY(read_struct(document, object, PHOTIC_GROUP_RENDER, &document->settings.render));
    document->given.aov |= document->settings.render.aov;
    return PHOTIC_OK;
}

static photic_status read_display(Document *document, json_t *object) {
    photic_display_options *display = &document->settings.display;
    const char *weights = display->denoise_weights;
    TRY(read_struct(document, object, PHOTIC_GROUP_DISPLAY, display));
    if (display->denoise_weights == weights) return PHOTIC_OK;
    /* The settings outlive the document. */
    Scene *scene = document->reader.scene;
    char **kept = array_push(scene->host.memory, &scene->texts);
    if (kept) display->denoise_weights = *kept = memory_copy_text(scene->host.memory, display->denoise_weights);
    return kept && *kept ? PHOTIC_OK : out_of_memory(document->reader.error);
}

typedef struct Part {
    const char *key;
    photic_status (*read)(Document *document, json_t *value);
    bool is_list; /* whose items `read` takes one by one */
} Part;

/* Quick parts come first, so that a slip in them is refused before a large model has loaded. */
static const Part PARTS[] = {{"render", read_render, false},     {"display", read_display, false},
                             {"camera", read_camera, false},     {"environment", read_environment, false},
                             {"backdrop", read_backdrop, false}, {"sections", read_section, true},
                             {"lights", read_light, true},       {"shapes", read_shape, true},
                             {"volumes", read_volume, true},     {"models", read_all_models, false},
                             {"edits", read_last_edit, true}};
enum { PART_COUNT = sizeof PARTS / sizeof *PARTS };

static photic_status read_part(Document *document, const Part *part, json_t *value) {
    if (!part->is_list) return part->read(document, value);
    TRY(expect_type(&document->reader, value, JSON_ARRAY));
    for (size_t i = 0; i < json_array_size(value); i++)
        TRY_AT(&document->reader, NULL, i, part->read(document, json_array_get(value, i)));
    return PHOTIC_OK;
}

/* The version goes first, as a later one may well have keys that are unknown here. */
static photic_status check_top_level(Reader *reader, json_t *root) {
    const json_t *version = json_object_get(root, "version");
    if (json_number_value(version) > FORMAT_VERSION)
        return fail(reader->error, PHOTIC_INVALID, "version %g needs a later Photic; this one reads version %d",
                    json_number_value(version), FORMAT_VERSION);
    if (version && json_number_value(version) != FORMAT_VERSION)
        return fail(reader->error, PHOTIC_INVALID, "version must be the number %d", FORMAT_VERSION);
    const json_t *schema = json_object_get(root, "$schema");
    if (schema && !json_is_string(schema)) return fail(reader->error, PHOTIC_INVALID, "$schema must be a string");
    const json_t *folder = json_object_get(root, "folder");
    if (folder) TRY(read_folder(reader, folder));
    const char *keys[PART_COUNT + 4] = {"version", "$schema", "folder"};
    for (size_t i = 0; i < PART_COUNT; i++) keys[i + 3] = PARTS[i].key;
    return read_keys(reader, root, (Keys){.others = keys});
}

static View view_of(const Scene *scene) { return (View){scene->camera, scene->environment, scene->backdrop}; }

static void put_view(Scene *scene, const View *view) {
    scene->camera = view->camera;
    scene->environment = view->environment;
    scene->backdrop = view->backdrop;
}

static photic_status set_view(Reader *reader, const View *view) {
    TRY_IN(reader, "camera", scene_set_camera(reader->scene, &view->camera, reader->error));
    TRY_IN(reader, "environment", scene_set_environment(reader->scene, &view->environment, reader->error));
    TRY_IN(reader, "backdrop", scene_set_backdrop(reader->scene, &view->backdrop, reader->error));
    return PHOTIC_OK;
}

/* Sets all three or none. */
static photic_status replace_view(Reader *reader, const View *view) {
    View spare = view_of(reader->scene);
    put_view(reader->scene, &(View){default_camera(), default_environment(), default_backdrop()});
    photic_status status = set_view(reader, view);
    if (status != PHOTIC_OK) {
        View partial = view_of(reader->scene);
        put_view(reader->scene, &spare);
        spare = partial;
    }
    options_free_texts(PHOTIC_GROUP_CAMERA, &spare.camera);
    options_free_texts(PHOTIC_GROUP_ENVIRONMENT, &spare.environment);
    return status;
}

static photic_status read_document(Document *document, json_t *root) {
    Reader *reader = &document->reader;
    if (!reader->source_indices || !reader->image_indices || !reader->material_indices)
        return out_of_memory(reader->error);
    TRY(check_top_level(reader, root));
    for (const Part *part = PARTS; part < PARTS + PART_COUNT; part++) {
        json_t *value = json_object_get(root, part->key);
        if (value) TRY_IN(reader, part->key, read_part(document, part, value));
    }
    TRY(load_wanted_images(reader));
    TRY(watch_check(reader->scene->host.watch, 1, reader->error)); /* the last step cannot be undone */
    return replace_view(reader, &document->view);
}

static photic_status refuse_placement(const photic_model_options *options, photic_error *error) {
    for (int axis = 0; axis < 3; axis++)
        if (options->position[axis] != 0 || options->rotation[axis] != 0 || options->scale[axis] != 1)
            return fail(error, PHOTIC_INVALID, "position, rotation and scale place a model, not a whole scene file");
    return PHOTIC_OK;
}

static void reader_free(Reader *reader) {
    for (size_t i = 0; i < reader->paths.count; i++) memory_free(reader->paths.items[i]);
    memory_free(reader->paths.items);
    for (size_t i = 0; i < reader->sources.count; i++) model_nodes_free(&reader->sources.items[i].nodes);
    memory_free(reader->sources.items);
    memory_free(reader->copies.items);
    memory_free(reader->images.items);
    json_decref(reader->source_indices);
    json_decref(reader->image_indices);
    json_decref(reader->material_indices);
}

static photic_status read_text(Scene *scene, const photic_model_options *options, Bytes content,
                               photic_settings *settings, photic_error *error) {
    json_t *root = NULL;
    TRY(error_locate(error, refuse_placement(options, error), "%s", options->file));
    TRY(error_locate(error, parse_scene_text(content, &root, error), "%s", options->file));
    Document document = {.reader = {.scene = scene,
                                    .given = &document.given,
                                    .neighbour = options->file,
                                    .source_indices = json_object(),
                                    .image_indices = json_object(),
                                    .material_indices = json_object(),
                                    .error = error},
                         .view = view_of(scene),
                         .settings = *settings,
                         .given = *options,
                         .start = scene_mark(scene)};
    photic_status status = read_document(&document, root);
    if (status == PHOTIC_OK) *settings = document.settings;
    char place[PLACE_SIZE];
    place_format(&document.reader.place, place);
    reader_free(&document.reader);
    json_decref(root);
    return error_locate(error, status, "%s%s%s", options->file, *place ? ": " : "", place);
}

photic_status scene_file_read(Scene *scene, const photic_model_options *options, Bytes content,
                              photic_settings *settings, photic_error *error) {
    void *claim = json_claim(scene->host.memory, content.data, content.size);
    photic_status status = claim ? read_text(scene, options, content, settings, error) : out_of_memory(error);
    memory_free(claim);
    return status;
}

photic_status scene_file_load(Scene *scene, const photic_model_options *options, photic_settings *settings,
                              photic_error *error) {
    Bytes content;
    TRY(file_read(scene->host.memory, options->file, &content, error));
    photic_status status = scene_file_read(scene, options, content, settings, error);
    memory_free(content.data);
    return status;
}
