/* Putting the nodes' meshes, cameras and lights into the scene, and moving them there. */
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "io/gltf/accessors.h"
#include "scene/checks.h"
#include "scene/edits.h"

/* Gives the node's place in the world, and returns that at the shutter's close, or NULL if it is not blurred. */
static const double *place_of(const Gltf *gltf, const GltfNode *node, Transform ends[2]) {
    ends[0] = transform_multiply(&gltf->to_world, &node->to_model);
    if (!node->is_moving || !(gltf->load.options->shutter > 0)) return NULL;
    ends[1] = transform_multiply(&gltf->to_world, &node->to_model_at_close);
    return (const double *)ends[1].rows;
}

static void add_object(Reader *reader, GltfNode *node, photic_object_options object) {
    const Gltf *gltf = reader->gltf;
    Transform ends[2];
    object.end_matrix = place_of(gltf, node, ends);
    object.matrix = (const double *)ends[0].rows;
    if (adopt(reader, node->json, scene_add_object(gltf->load.scene, &object, &node->object, reader->error)))
        gltf_add_variants(reader, &gltf->shapes.items[node->shape]);
}

enum { TRANSLATION, ROTATION, SCALE, COLOR, KINDS };

static void add_copies(Reader *reader, const GltfNode *node, const Accessor accessors[KINDS], size_t count) {
    Copy *copies = reader_allocate(reader, count, sizeof *copies);
    CopyDetail *details = accessors[COLOR].data ? reader_allocate(reader, count, sizeof *details) : NULL;
    if (!is_ok(reader)) {
        memory_free(copies);
        memory_free(details);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float values[KINDS][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int kind = 0; kind < KINDS; kind++)
            if (accessors[kind].data) accessor_read_one(&accessors[kind], i, values[kind]);
        memcpy(copies[i].position, values[TRANSLATION], sizeof copies->position);
        memcpy(copies[i].rotation, values[ROTATION], sizeof copies->rotation);
        memcpy(copies[i].scale, values[SCALE], sizeof copies->scale);
        for (int c = 0; details && c < 3; c++) details[i].color[c] = (float)lesser(1, greater(0, values[COLOR][c]));
    }
    Scene *scene = reader->gltf->load.scene;
    adopt(reader, node->json, scene_add_copies(scene, copies, details, (uint32_t)count, reader->error));
}

static void add_instances(Reader *reader, GltfNode *node, const json_t *attributes, photic_object_options object) {
    static const char *const NAMES[KINDS] = {"TRANSLATION", "ROTATION", "SCALE", "_COLOR_0"};
    Accessor accessors[KINDS];
    size_t count = 0;
    for (int i = 0; i < KINDS; i++) {
        accessors[i] =
            accessor_open(reader, attributes, NAMES[i], i == ROTATION ? 4 : 3, i == ROTATION || i == COLOR ? 4 : 3);
        if (accessors[i].count > count) count = accessors[i].count;
    }
    for (int i = 0; i < KINDS; i++)
        if (accessors[i].data && accessors[i].count != count)
            refuse(reader, attributes, NAMES[i], "has %zu elements for %zu instances", accessors[i].count, count);
    if (count > MESH_MAX_COUNT) refuse(reader, attributes, NULL, "has more than %d instances", MESH_MAX_COUNT);
    reader_spend(reader, attributes, count, sizeof(Copy) + sizeof(KernelInstance));
    if (count && is_ok(reader)) add_object(reader, node, object);
    if (count && is_ok(reader)) add_copies(reader, node, accessors, count);
    for (int i = 0; i < KINDS; i++) accessor_close(&accessors[i]);
}

static void add_shape(Reader *reader, GltfNode *node, const char *name) {
    const Gltf *gltf = reader->gltf;
    const GltfShape *shape = &gltf->shapes.items[node->shape];
    const Mesh *mesh = &gltf->load.scene->meshes.items[shape->id.index].mesh;
    if (!mesh->triangle_count || !reader_spend(reader, node->json, mesh->slot_count, sizeof(uint32_t))) return;
    photic_object_options object = default_object();
    object.name = name;
    object.mesh = shape->id;
    object.materials = gltf->slots.items + shape->first_slot;
    object.material_count = mesh->slot_count;
    const json_t *attributes =
        get_object(reader, get_extension(reader, node->json, "EXT_mesh_gpu_instancing"), "attributes");
    if (attributes)
        add_instances(reader, node, attributes, object);
    else if (is_ok(reader))
        add_object(reader, node, object);
}

/* Cameras and lights look along their node's -Z, whatever its scale. */
static void aim(Reader *reader, const GltfNode *node, double position[3], double target[3], double up[3]) {
    Transform to_world = transform_multiply(&reader->gltf->to_world, &node->to_model);
    Vector origin = transform_column(&to_world, 3), back = vector_unit(transform_column(&to_world, 2));
    if (!(vector_length(back) > 0.5)) back = (Vector){0, 0, 1};
    if (!(vector_length(origin) <= PHOTIC_FAR / 2))
        refuse(reader, node->json, NULL, "lies further out than %g", PHOTIC_FAR / 2);
    vector_store_doubles(position, origin);
    vector_store_doubles(target, vector_sub(origin, vector_scale(back, greater(1, 1e-6 * vector_length(origin)))));
    vector_store_doubles(up, vector_unit(transform_column(&to_world, 1)));
}

static void add_camera(Reader *reader, GltfNode *node, uint32_t index) {
    static const char *const TYPES[] = {"perspective", "orthographic", NULL};
    const json_t *json = json_array_get(reader->gltf->lists.cameras, index);
    char number[16];
    text_format(number, sizeof number, "%u", index);
    photic_camera_options camera = default_camera();
    camera.name = get_text(reader, node->json, "name", get_text(reader, json, "name", number));
    camera.projection = (photic_projection)get_choice(reader, json, "type", TYPES);
    require(reader, json, TYPES[camera.projection]);
    const json_t *lens = get_object(reader, json, TYPES[camera.projection]);
    const char *key = camera.projection == PHOTIC_PERSPECTIVE ? "yfov" : "ymag";
    require(reader, lens, key);
    double size = fabs(get_number(reader, lens, key, 1));
    if (size == 0) refuse(reader, lens, key, "must not be 0");
    if (camera.projection == PHOTIC_PERSPECTIVE)
        camera.fov_y = degrees(size);
    else
        camera.height = 2 * size;
    aim(reader, node, camera.position, camera.target, camera.up);
    model_clamp_options(PHOTIC_GROUP_CAMERA, &camera);
    node->camera = (uint32_t)reader->gltf->load.scene->model_cameras.count;
    if (is_ok(reader)) adopt(reader, json, scene_add_model_camera(reader->gltf->load.scene, &camera, reader->error));
}

static void add_light(Reader *reader, GltfNode *node, const json_t *json) {
    static const char *const NAMES[] = {"point", "spot", "directional", NULL};
    static const photic_light_type TYPES[] = {PHOTIC_LIGHT_SPHERE, PHOTIC_LIGHT_SPOT, PHOTIC_LIGHT_DIRECTIONAL};
    photic_light_options light = default_light();
    require(reader, json, "type");
    light.type = TYPES[get_choice(reader, json, "type", NAMES)];
    get_numbers(reader, json, "color", light.color, 3);
    light.intensity = get_number(reader, json, "intensity", 1);
    light.range = get_number(reader, json, "range", 0);
    const json_t *spot = get_object(reader, json, "spot");
    light.outer_angle = degrees(get_number(reader, spot, "outerConeAngle", M_PI / 4));
    light.inner_angle = lesser(light.outer_angle, degrees(get_number(reader, spot, "innerConeAngle", 0)));
    aim(reader, node, light.position, light.target, light.up);
    model_clamp_options(PHOTIC_GROUP_LIGHT, &light);
    Scene *scene = reader->gltf->load.scene;
    uint32_t index = (uint32_t)scene->lights.count;
    if (is_ok(reader) && adopt(reader, json, scene_add_light(scene, &light, NULL, true, reader->error)))
        node->light = (photic_light_id){index, scene->lights.items[index].stamp};
}

static void place_node(Reader *reader, GltfNode *node) {
    const Gltf *gltf = reader->gltf;
    const json_t *mesh = node->shape == NONE ? NULL : gltf->shapes.items[node->shape].mesh;
    const char *name = get_text(reader, node->json, "name", get_text(reader, mesh, "name", NULL));
    if (!is_ok(reader) || !adopt(reader, NULL, model_open_node(&gltf->load, name, &node->record, reader->error)))
        return;
    if (mesh) add_shape(reader, node, name);
    uint32_t camera = get_index(reader, node->json, "camera", gltf->lists.cameras);
    if (camera != NONE) add_camera(reader, node, camera);
    uint32_t light =
        get_index(reader, get_extension(reader, node->json, "KHR_lights_punctual"), "light", gltf->lists.lights);
    if (light != NONE && node->is_visible) add_light(reader, node, json_array_get(gltf->lists.lights, light));
}

void gltf_place_nodes(Reader *reader) {
    Gltf *gltf = reader->gltf;
    for (uint32_t i = 0; i < json_array_size(gltf->lists.nodes) && is_ok(reader); i++) {
        uint32_t index = gltf->order[i];
        if (gltf->nodes[index].is_shown) place_node(reader, &gltf->nodes[index]);
        /* Close each node of which this is the last below it. */
        for (; index != NONE; index = gltf->nodes[index].parent) {
            const GltfNode *node = &gltf->nodes[index];
            if (node->position + node->subtree_size != i + 1) break;
            model_close_node(&gltf->load, node->record);
        }
    }
}

void gltf_move_node(Reader *reader, const GltfNode *node) {
    Scene *scene = reader->gltf->load.scene;
    if (holds(scene->objects, node->object)) {
        Transform ends[2];
        const double *end = place_of(reader->gltf, node, ends);
        adopt(
            reader, node->json,
            scene_set_transform(scene, node->object, (const double *)ends[0].rows, end, &(uint32_t){0}, reader->error));
    }
    if (holds(scene->lights, node->light)) {
        photic_light_options *light = &scene->lights.items[node->light.index].options;
        aim(reader, node, light->position, light->target, light->up);
        model_clamp_options(PHOTIC_GROUP_LIGHT, light);
    }
    if (node->camera != NONE) {
        photic_camera_options *camera = &scene->model_cameras.items[node->camera];
        aim(reader, node, camera->position, camera->target, camera->up);
        model_clamp_options(PHOTIC_GROUP_CAMERA, camera);
    }
}
