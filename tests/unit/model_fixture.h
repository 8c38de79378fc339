/* Loading small models that a test spells out. Each ' in their text stands for ". */
#pragma once
#include "write_file.h"

#include "model_checks.h"

static Memory memory;
static Scene scene;
static ModelNodes nodes;
static photic_model_options options;
static photic_error error;
static char notices[1024];

static struct {
    char views[4096], accessors[4096];
    uint8_t bytes[4096];
    size_t size, count;
} data;

#define model_test(test) cmocka_unit_test_setup_teardown(test, start_model_test, end_model_test)
#define append_text(text, ...) text_format((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static inline void keep_notice(void *user, const char *text) {
    (void)user;
    append_text(notices, "%s\n", text);
}

static inline void unload(void) {
    model_nodes_free(&nodes);
    scene_free(&scene);
    assert_int_equal(memory.bytes, 0);
    scene_init(&scene, (Host){.memory = &memory, .notices = {keep_notice, NULL}, .threads = 2}, 1);
    *notices = 0;
}

static inline int start_model_test(void **state) {
    options = default_model();
    memset(&data, 0, sizeof data);
    return enter_scratch(state);
}

static inline int end_model_test(void **state) {
    unload();
    return leave_scratch(state);
}

static inline photic_status load(const char *path) {
    unload();
    options.file = path;
    photic_status status = model_load(&scene, &options, &nodes, &error);
    if (status == PHOTIC_OK) assert_true(scene_is_sound(&scene));
    if (status == PHOTIC_INVALID) assert_memory_equal(error.message, path, strlen(path));
    return status;
}

#define assert_loaded(call) assert_string_equal((call) == PHOTIC_OK ? "" : error.message, "")

/* Loads the last model again with each allocation failing in turn. */
static inline void assert_survives_lack_of_memory(void) {
    for (int64_t countdown = 1;; countdown++) {
        memory.failure_countdown = countdown;
        photic_status status = load(options.file);
        if (memory.failure_countdown > 0) break;
        assert_true(status == PHOTIC_OUT_OF_MEMORY || status == PHOTIC_OK);
    }
    memory.failure_countdown = 0;
}

/* Adds the next buffer view, and the accessor of the same number. */
static inline void add_data(const void *bytes, size_t size, const char *accessor, size_t count) {
    const char *comma = data.count ? "," : "";
    append_text(data.views, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu}", comma, data.size, size);
    append_text(data.accessors, "%s{'bufferView':%zu,'count':%zu,%s}", comma, data.count++, count, accessor);
    memcpy(data.bytes + data.size, bytes, size);
    data.size += size;
}

#define ADD(Type, accessor, width, ...)                                      \
    add_data((Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}), accessor, \
             sizeof((Type[]){__VA_ARGS__}) / sizeof(Type) / (width))
#define ADD_SCALARS(...) ADD(float, "'componentType':5126,'type':'SCALAR'", 1, __VA_ARGS__)
#define ADD_VECTORS(width, ...) ADD(float, "'componentType':5126,'type':'VEC" #width "'", width, __VA_ARGS__)
#define ADD_INDICES(...) ADD(uint8_t, "'componentType':5121,'type':'SCALAR'", 1, __VA_ARGS__)
#define ADD_TRIANGLE() ADD_VECTORS(3, 0, 0, 0, 1, 0, 0, 0, 1, 0)

#define ONE_MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]"
#define ONE_NODE "'nodes':[{'mesh':0}]"

/* The document has the data so far. Keys of `members` win over those. */
static inline photic_status load_gltf(const char *members) {
    char text[16384];
    text_format(text, sizeof text,
                "{'asset':{'version':'2.0'},'buffers':[{'uri':'m.bin'}],'bufferViews':[%s],'accessors':[%s],%s}",
                data.views, data.accessors, members);
    write_bytes("m.bin", data.bytes, data.size);
    write_quoted("m.gltf", text);
    return load("m.gltf");
}

static inline const Mesh *mesh_of(size_t object) { return &scene.meshes.items[scene.objects.items[object].mesh].mesh; }

static inline const photic_material_options *material_of(size_t object, size_t slot) {
    return &scene.materials.items[scene.slots.items[scene.objects.items[object].first_slot + slot]].options;
}

static inline const photic_texture_options *texture_of(photic_texture_id id) {
    assert_true(id.stamp);
    return &scene.textures.items[id.index].options;
}

/* Corners count through the mesh, three for each triangle. */
static inline size_t vertex_at(size_t object, size_t corner) {
    return mesh_of(object)->triangles[corner / 3].corners[corner % 3];
}

static inline Vector corner_at(size_t object, size_t corner) {
    Transform last_copy = object_transform(&scene.objects.items[object], scene.objects.items[object].copy_count - 1);
    return transform_point(&last_copy, vector_of_floats(mesh_of(object)->vertices[vertex_at(object, corner)].position));
}

static inline Vector normal_at(size_t object, size_t corner) {
    return normal_unpack(mesh_of(object)->vertices[vertex_at(object, corner)].normal);
}

static inline Vector color_at(size_t object, size_t corner) {
    Quad color = mesh_of(object)->colors[vertex_at(object, corner)];
    return (Vector){color.x, color.y, color.z};
}

#define assert_near(value, expected) assert_true(fabs((double)(value) - (expected)) < 1e-4)
#define assert_vector(vector, ...) assert_near(vector_length(vector_sub(vector, (Vector){__VA_ARGS__})), 0)
