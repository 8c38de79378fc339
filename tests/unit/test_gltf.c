#include "model_fixture.h"

#include <meshoptimizer.h>
#include <sys/stat.h>

#define PRIMITIVES(list) ONE_NODE ",'meshes':[{'primitives':[" list "]}]"

static void primitives_merge_and_nodes_share_them(void **state) {
    (void)state;
    ADD_TRIANGLE();
    ADD(uint8_t, "'componentType':5121,'type':'VEC3','normalized':true", 3, 255, 0, 0, 0, 51, 0, 0, 0, 255);
    options.position[2] = 5;
    assert_loaded(load_gltf("'materials':[{'name':'a'},{'name':'b'}],'meshes':[{'primitives':["
                            "{'attributes':{'POSITION':0},'material':1},{'attributes':{'POSITION':0},'mode':1},"
                            "{'attributes':{'POSITION':0,'COLOR_0':1},'material':0}]}],"
                            "'nodes':[{'name':'leaf','mesh':0,'translation':[1,0,0]},"
                            "{'name':'root','children':[0],'scale':[2,2,2],'rotation':[0,0,0.70710678,0.70710678]},"
                            "{'name':'other','mesh':0,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,7,8,9,1]}]"));
    assert_true(scene.meshes.count == 1 && scene.objects.count == 2 && mesh_of(0)->triangle_count == 2);
    assert_string_equal(scene.objects.items[0].name, "leaf");
    assert_string_equal(material_of(0, mesh_of(0)->triangles[0].slot)->name, "b");
    assert_string_equal(material_of(0, mesh_of(0)->triangles[1].slot)->name, "a");
    assert_vector(corner_at(0, 1), 0, 4, 5);
    assert_vector(corner_at(1, 5), 7, 9, 14);
    assert_vector(color_at(0, 1), 1, 1, 1);
    assert_vector(color_at(0, 4), 0, 0.2, 0);
    assert_string_equal(nodes.items[0].name, "root");
    assert_true(nodes.count == 3 && nodes.items[0].object_count == 1 && nodes.items[2].first_object == 1);
    assert_non_null(strstr(notices, "points or lines are skipped: 1"));
    assert_survives_lack_of_memory();
}

static void strips_and_fans_keep_their_winding(void **state) {
    (void)state;
    ADD_VECTORS(3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0);
    ADD_INDICES(0, 1, 3, 2);
    assert_loaded(load_gltf(
        PRIMITIVES("{'attributes':{'POSITION':0},'mode':5},{'attributes':{'POSITION':0},'mode':6,'indices':1}")));
    assert_int_equal(mesh_of(0)->triangle_count, 4);
    for (size_t i = 0; i < 12; i += 3)
        assert_vector(vector_cross(vector_sub(corner_at(0, i + 1), corner_at(0, i)),
                                   vector_sub(corner_at(0, i + 2), corner_at(0, i))),
                      0, 0, 1);
}

static void primitives_take_only_the_vertices_that_they_use(void **state) {
    (void)state;
    ADD_VECTORS(3, 0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0, 5, 0, 0, 6, 0, 0);
    ADD_INDICES(6, 0, 3);
    ADD_INDICES(5, 4, 3);
    assert_loaded(
        load_gltf(PRIMITIVES("{'attributes':{'POSITION':0},'indices':1},{'attributes':{'POSITION':0},'indices':2}")));
    assert_int_equal(mesh_of(0)->vertex_count, 6);
    for (size_t i = 0; i < 6; i++) assert_near(corner_at(0, i).x, ((double[]){6, 0, 3, 5, 4, 3})[i]);
}

static void sparse_and_quantised_values_are_decoded(void **state) {
    (void)state;
    ADD(int16_t,
        "'componentType':5122,'type':'VEC3','normalized':true,'sparse':{'count':1,"
        "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':2}}",
        3, -32768, 0, 0, 0, 32767, 0, 0, 0, 0);
    ADD_INDICES(2);
    ADD(int16_t, "'componentType':5122,'type':'VEC3'", 3, 0, 0, -16384);
    assert_loaded(load_gltf(ONE_NODE "," ONE_MESH));
    assert_vector(corner_at(0, 0), -1, 0, 0);
    assert_vector(corner_at(0, 1), 0, 1, 0);
    assert_vector(corner_at(0, 2), 0, 0, -0.5);
    assert_survives_lack_of_memory();
    data.bytes[18] = 3;
    assert_refused(load_gltf(ONE_NODE "," ONE_MESH), error,
                   "accessors[0].sparse.indices: entry 0 names element 3 of 3");
}

static void interleaved_attributes_are_told_apart(void **state) {
    (void)state;
    ADD_SCALARS(0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 2, 0, 1, 0, 0);
    assert_loaded(load_gltf(PRIMITIVES(
        "{'attributes':{'POSITION':0,'NORMAL':1}}") ",'bufferViews':[{'buffer':0,'byteLength':72,'byteStride':24}],"
                                                    "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','"
                                                    "count':3},"
                                                    "{'bufferView':0,'byteOffset':12,'componentType':5126,'type':'VEC3'"
                                                    ",'count':3}]"));
    assert_vector(corner_at(0, 2), 0, 2, 0);
    assert_vector(normal_at(0, 2), 1, 0, 0);
}

static void meshopt_views_are_expanded(void **state) {
    (void)state;
    static const float CORNERS[] = {0, 0, 0, 4, 0, 0, 0, 5, 0};
    uint8_t packed[256];
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, CORNERS, 3, 12);
    add_data(packed, size, "'componentType':5126,'type':'VEC3'", 3);
    const struct {
        size_t size, stride;
        const char *cause;
    } cases[] = {{size, 12, NULL}, {size - 1, 12, "damaged"}, {size, 13, "do not suit"}};
    for (size_t i = 0; i < 3; i++) {
        char text[512];
        text_format(text, sizeof text,
                    ONE_NODE "," ONE_MESH ",'bufferViews':[{'extensions':{'EXT_meshopt_compression':"
                             "{'buffer':0,'byteLength':%zu,'byteStride':%zu,'count':3,'mode':'ATTRIBUTES'}}}]",
                    cases[i].size, cases[i].stride);
        if (cases[i].cause) {
            assert_refused(load_gltf(text), error, cases[i].cause);
        } else {
            assert_loaded(load_gltf(text));
            assert_vector(corner_at(0, 2), 0, 5, 0);
        }
    }
}

static void scenes_visibility_and_instances_decide_what_is_shown(void **state) {
    (void)state;
    ADD_TRIANGLE();
    const char *members = ONE_MESH
        ",'scene':1,'scenes':[{'name':'many','nodes':[0]},{'nodes':[1,3]}],'nodes':["
        "{'mesh':0,'scale':[2,2,2],'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}},"
        "{'children':[2],'extensions':{'KHR_node_visibility':{'visible':false}}},{'mesh':0},{'mesh':0,'name':'seen'}]";
    assert_loaded(load_gltf(members));
    assert_int_equal(scene.objects.count, 1);
    assert_string_equal(scene.objects.items[0].name, "seen");
    options.scene = "many";
    assert_loaded(load_gltf(members));
    assert_int_equal(scene.objects.items[0].copy_count, 3);
    assert_vector(corner_at(0, 1), 2, 2, 0);
    options.scene = "2";
    assert_refused(load_gltf(members), error, "there is no scene \"2\"; the model has \"many\", 1");
}

static void cameras_and_lights_follow_their_nodes(void **state) {
    (void)state;
    options.up = PHOTIC_UP_Z;
    assert_loaded(load_gltf(
        "'cameras':[{'type':'perspective','perspective':{'yfov':1}},{'type':'orthographic','orthographic':{'ymag':3}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':7,'spot':{'outerConeAngle':0.5}}]}},"
        "'nodes':[{'name':'top','camera':0,'translation':[0,0,4],'scale':[9,9,9],'extensions':{'KHR_lights_punctual':{'"
        "light':0}}},{'camera':1}]"));
    const photic_camera_options *cameras = scene.model_cameras.items;
    assert_string_equal(cameras[0].name, "top");
    assert_vector(vector_of(cameras[0].position), 0, 4, 0);
    assert_vector(vector_of(cameras[0].up), 0, 0, -1);
    assert_near(cameras[0].fov_y, degrees(1));
    assert_true(cameras[1].projection == PHOTIC_ORTHOGRAPHIC && cameras[1].height == 6);
    const SceneLight *light = scene.lights.items;
    assert_true(light->from_model && light->options.type == PHOTIC_LIGHT_SPOT && light->options.intensity == 7);
    assert_vector(vector_of(light->options.target), 0, 3, 0);
    assert_near(light->options.outer_angle, degrees(0.5));
}

static void a_deep_tree_needs_no_stack(void **state) {
    (void)state;
    enum { DEPTH = 100000 };
    FILE *file = fopen("deep.gltf", "w");
    assert_non_null(file);
    (void)fprintf(file, "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[");
    for (int i = 1; i < DEPTH; i++) (void)fprintf(file, "{\"children\":[%d]},", i);
    (void)fprintf(file, "{\"name\":\"last\"}]}");
    assert_int_equal(fclose(file), 0);
    assert_loaded(load("deep.gltf"));
    assert_int_equal(nodes.count, 1);
}

static void faults_are_refused_with_their_place(void **state) {
    (void)state;
    ADD_TRIANGLE();
    ADD_INDICES(0, 1, 3);
    ADD_VECTORS(3, 0, 0, 1);
#define ACCESSOR(members) ONE_NODE "," ONE_MESH ",'accessors':[{'componentType':5126,'type':'VEC3'," members "}]"
    static const char *const CASES[][2] = {
        {"'asset':{'version':'1.0'}", "asset.version: this is glTF 1.0"},
        {"'extensionsRequired':['ACME_magic']", "needs ACME_magic"},
        {"'nodes':[{'mesh':0}]", "nodes[0].mesh: names item 0 of a list of 0"},
        {"'nodes':[{'children':[1]},{'children':[0]}]", "cycle"},
        {"'nodes':[{'children':[2]},{'children':[2]},{}]", "nodes[1].children: node 2 is already a child of node 0"},
        {"'nodes':[{'scale':[1,1]}]", "nodes[0].scale: must be 3 numbers"},
        {"'nodes':[3]", "nodes: item 0 must be an object"},
        {"'nodes':[{'mesh':0,'scale':[1e300,1,1]}]," ONE_MESH, "nodes[0]: the object's transform"},
        {"'nodes':[", "line 1, column"},
        {"'buffers':[{'uri':'m.bin','byteLength':999}]", "buffers[0].byteLength: is 999"},
        {"'buffers':[{'uri':'gone.bin'}]", "buffers[0]: gone.bin cannot be found"},
        {"'buffers':[{'uri':'https://example.invalid/m.bin'}]", "downloads nothing"},
        {"'buffers':[{'uri':'data:;base64,AA!A'}]", "not base64"},
        {"'bufferViews':[{'buffer':0,'byteOffset':50,'byteLength':2}]",
         "bufferViews[0]: ends at byte 52 of a buffer of 51"},
        {PRIMITIVES("{'attributes':{'POSITION':0},'indices':1}"), "meshes[0].primitives[0].indices: names vertex 3"},
        {PRIMITIVES("{'attributes':{'POSITION':0,'NORMAL':2}}"),
         "attributes.NORMAL: has 1 elements, but POSITION has 3"},
        {PRIMITIVES("{'attributes':{'POSITION':1}}"), "POSITION: needs elements of 3 numbers"},
        {ACCESSOR("'bufferView':0,'count':4"), "accessors[0]: 4 elements end at byte 48"},
        {ACCESSOR("'bufferView':0,'count':3,'byteOffset':-4"), "accessors[0].byteOffset: must be a whole number"},
        {PRIMITIVES("{'attributes':{'POSITION':0},'mode':0}"), "no triangles"},
        {ACCESSOR("'count':900000000"), "expands past the limit"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_refused(load_gltf(CASES[i][0]), error, CASES[i][1]);
}

static void files_are_found_as_saved_but_not_outside(void **state) {
    (void)state;
    ADD_TRIANGLE();
    assert_int_equal(mkdir("in", 0700) | mkdir("in/Sub Folder", 0700) | symlink("../secret.bin", "in/link.bin"), 0);
    write_bytes("secret.bin", data.bytes, data.size);
    write_bytes("in/Sub Folder/Été.bin", data.bytes, data.size);
    write_bytes("in/100%25.bin", data.bytes, data.size);
    char absolute[128], folder[64];
    text_format(absolute, sizeof absolute, "%s/secret.bin", getcwd(folder, sizeof folder));
    const char *const uris[] = {"Sub%20Folder/%C3%89té.bin",
                                "sub folder\\\\Été.BIN",
                                "C:\\\\Users\\\\Sub Folder\\\\Été.bin",
                                "100%25.bin",
                                "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA",
                                "../secret.bin",
                                "..%2Fsecret.bin",
                                "link.bin",
                                absolute};
    for (size_t i = 0; i < sizeof uris / sizeof *uris; i++) {
        char text[1024];
        text_format(text, sizeof text,
                    "\xef\xbb\xbf{'asset':{'version':'2.0'},\r\n'buffers':[{'uri':'%s'}],'bufferViews':[%s],'accessors'"
                    ":[%s]," ONE_NODE "," ONE_MESH "}",
                    uris[i], data.views, data.accessors);
        write_quoted("in/M.GLTF", text);
        options.allow_folder = NULL;
        if (i >= 5) {
            assert_refused(load("in/M.GLTF"), error, "outside the model's folder");
            options.allow_folder = ".";
        }
        assert_loaded(load("in/M.GLTF"));
        assert_vector(corner_at(0, 2), 0, 1, 0);
    }
}

static void a_triangle_that_is_not_finite_is_left_out(void **state) {
    (void)state;
    ADD_VECTORS(3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 9, 9, 9, NAN, 0, 0, 0, INFINITY, 0);
    assert_loaded(load_gltf(ONE_NODE "," ONE_MESH));
    assert_vector(mesh_of(0)->bounds.max, 1, 1, 0);
    assert_non_null(strstr(notices, "left out: 1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {model_test(primitives_merge_and_nodes_share_them),
                                       model_test(strips_and_fans_keep_their_winding),
                                       model_test(primitives_take_only_the_vertices_that_they_use),
                                       model_test(sparse_and_quantised_values_are_decoded),
                                       model_test(interleaved_attributes_are_told_apart),
                                       model_test(meshopt_views_are_expanded),
                                       model_test(scenes_visibility_and_instances_decide_what_is_shown),
                                       model_test(cameras_and_lights_follow_their_nodes),
                                       model_test(a_deep_tree_needs_no_stack),
                                       model_test(faults_are_refused_with_their_place),
                                       model_test(files_are_found_as_saved_but_not_outside),
                                       model_test(a_triangle_that_is_not_finite_is_left_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
