#include "model_fixture.h"

#include "scene/edits.h"

#define ANIMATION(name, node, path, output, method)                                                \
    "{'name':'" name "','channels':[{'sampler':0,'target':{'node':" #node ",'path':'" path "'}}]," \
    "'samplers':[{'input':1,'output':" #output ",'interpolation':'" method "'}]}"

static void add_triangle_and_times(void) {
    ADD_TRIANGLE();
    ADD(float, "'componentType':5126,'type':'SCALAR','max':[3]", 1, 1, 3);
}

static void move_to(double time) {
    assert_int_equal(scene.players.count, 1);
    assert_loaded(scene.players.items->move_to(scene.players.items->state, time, &error));
}

static void keys_are_interpolated(void **state) {
    (void)state;
    add_triangle_and_times();
    ADD_VECTORS(3, 2, 0, 0, 6, 0, 0);
    ADD_VECTORS(4, 0, 0, 0, 1, 0, 0, -0.70710678f, -0.70710678f);
    ADD_VECTORS(3, 9, 9, 9, 0, 0, 0, 4, 0, 0, 0, 8, 0, 0, 0, 16, 9, 9, 9);
    const char *members =
        ONE_NODE "," ONE_MESH ",'animations':[" ANIMATION("slide", 0, "translation", 2, "LINEAR") "," ANIMATION(
            "jump", 0, "translation", 2,
            "STEP") "," ANIMATION("turn", 0, "rotation", 3,
                                  "LINEAR") "," ANIMATION("ease", 0, "translation", 4,
                                                          "CUBICSPLINE") "," ANIMATION("short", 0, "scale", 2,
                                                                                       "CUBICSPLINE") "]";
    const struct {
        const char *animation;
        double time;
        Vector corner;
    } cases[] = {{NULL, PHOTIC_AUTO, {1, 0, 0}}, {NULL, 2, {5, 0, 0}},     {"slide", PHOTIC_AUTO, {3, 0, 0}},
                 {"slide", 99, {7, 0, 0}},       {"jump", 2.9, {3, 0, 0}}, {"turn", 1.5, {0.92387953, 0.38268343, 0}},
                 {"3", 1.5, {2.125, -0.75, 2.5}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        options.animation = cases[i].animation;
        options.animation_time = cases[i].time;
        assert_loaded(load_gltf(members));
        assert_vector(vector_sub(corner_at(0, 1), cases[i].corner), 0, 0, 0);
    }
    options.animation = "short";
    assert_refused(load_gltf(members), error, "animations[4].samplers[0].output: has 2 elements, but 2 keys need 6");
}

static void objects_lights_and_cameras_move_without_a_new_load(void **state) {
    (void)state;
    add_triangle_and_times();
    ADD_VECTORS(3, 2, 0, 0, 6, 0, 0);
    options.shutter = 0.5;
    assert_loaded(load_gltf(ONE_MESH ",'animations':[" ANIMATION(
        "slide", 1, "translation", 2, "LINEAR") "],"
                                                "'cameras':[{'type':'perspective','perspective':{'yfov':1}}],'"
                                                "extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}},"
                                                "'nodes':[{'mesh':0},{'children':[2]},{'mesh':0,'camera':0,'extensions'"
                                                ":{'KHR_lights_punctual':{'light':0}}}]"));
    move_to(2);
    assert_true(scene.objects.count == 2 && scene.lights.count == 1 && scene.players.items->seconds == 3);
    assert_int_equal(scene.objects.items[0].motion, NONE);
    assert_vector(corner_at(1, 0), 4, 0, 0);
    assert_vector(transform_column(&scene.motions.items[scene.objects.items[1].motion], 3), 5, 0, 0);
    assert_vector(vector_of(scene.lights.items->options.position), 4, 0, 0);
    assert_vector(vector_of(scene.model_cameras.items->position), 4, 0, 0);
    assert_survives_lack_of_memory();
}

static photic_object_id object_at(uint32_t index) {
    return (photic_object_id){index, scene.objects.items[index].stamp};
}

static void playing_leaves_edits_to_what_it_does_not_move(void **state) {
    (void)state;
    add_triangle_and_times();
    ADD_VECTORS(3, 2, 0, 0, 6, 0, 0);
    ADD_SCALARS(0, 1);
    options.animation_time = 1;
    assert_loaded(
        load_gltf("'meshes':[{'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':0}]}]}],"
                  "'nodes':[{'mesh':0},{'mesh':0},{'mesh':0}],'animations':[" ANIMATION(
                      "slide", 1, "translation", 2, "LINEAR") "," ANIMATION("swell", 2, "weights", 3, "LINEAR") "]"));
    assert_loaded(scene_set_transform(&scene, object_at(0), (double[12]){1, 0, 0, 7}, NULL, &(uint32_t){0}, &error));
    move_to(2);
    assert_vector(corner_at(0, 0), 7, 0, 0);
    assert_vector(corner_at(1, 0), 4, 0, 0);
    assert_vector(corner_at(2, 1), 1.5, 0, 0);

    for (uint32_t i = 1; i < 3; i++) assert_loaded(scene_remove_object(&scene, object_at(i), &error));
    photic_object_options newcomer = default_object();
    newcomer.mesh = (photic_mesh_id){0, scene.meshes.items->stamp};
    assert_loaded(scene_add_object(&scene, &newcomer, NULL, &error));
    assert_int_equal(scene_settle_object(&scene).index, 1);
    assert_loaded(scene_drop_unused(&scene, &error));
    assert_int_equal(scene.meshes.count, 1);
    move_to(3);
    assert_vector(corner_at(1, 0), 0, 0, 0);
}

static void each_node_has_its_own_morph_weights(void **state) {
    (void)state;
    add_triangle_and_times();
    ADD_VECTORS(3, 0, 0, 8, 0, 0, 0, 0, 0, 0);
    ADD_SCALARS(0, 0, 0, 1);
    options.animation_time = 2;
    assert_loaded(load_gltf("'meshes':[{'weights':[0,0.25],'primitives':[{'attributes':{'POSITION':0},'targets':[{'"
                            "POSITION':0},{'POSITION':2}]}]}],"
                            "'nodes':[{'mesh':0,'weights':[1,-1]},{'mesh':0},{'mesh':0}],'animations':[" ANIMATION(
                                "grow", 2, "weights", 3, "LINEAR") "]"));
    assert_vector(corner_at(0, 0), 0, 0, -8);
    assert_vector(corner_at(0, 1), 2, 0, 0);
    assert_vector(corner_at(1, 0), 0, 0, 2);
    assert_vector(corner_at(2, 0), 0, 0, 4);
    uint32_t still = scene.meshes.items[1].version, moving = scene.meshes.items[2].version;
    move_to(3);
    assert_vector(corner_at(2, 0), 0, 0, 8);
    assert_near(mesh_of(2)->bounds.max.z, 8);
    assert_true(scene.meshes.items[1].version == still && scene.meshes.items[2].version != moving);
}

static void only_its_joints_place_a_skin(void **state) {
    (void)state;
    ADD_TRIANGLE();
    ADD_VECTORS(3, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    ADD(uint8_t, "'componentType':5121,'type':'VEC4'", 4, 0, 9, 9, 9, 0, 1, 9, 9, 1, 9, 9, 9);
    ADD_VECTORS(4, 1, 0, 0, 0, 0.4f, 0.4f, 0, 0, 1, 0, 0, 0);
    ADD(float, "'componentType':5126,'type':'MAT4'", 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0,
        1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1);
#define SKINNED(joints)                                                                                             \
    "'skins':[{'joints':" joints ",'inverseBindMatrices':4}],'meshes':[{'primitives':[{'attributes':"               \
    "{'POSITION':0,'NORMAL':1,'JOINTS_0':2,'WEIGHTS_0':3}}]}],'nodes':[{'mesh':0,'skin':0,'translation':[50,0,0]}," \
    "{'translation':[0,0,3],'children':[2]},{'rotation':[0.70710678,0,0,0.70710678]}]"
    assert_loaded(load_gltf(SKINNED("[1,2]")));
    assert_vector(corner_at(0, 0), 0, 0, 3);
    assert_vector(corner_at(0, 1), 1, 0, 3.5);
    assert_vector(corner_at(0, 2), 0, 0, 5);
    assert_vector(normal_at(0, 2), 0, -1, 0);
    assert_survives_lack_of_memory();
    assert_refused(load_gltf(SKINNED("[1]")), error, "accessors[2]: names joint 1 of 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        model_test(keys_are_interpolated), model_test(objects_lights_and_cameras_move_without_a_new_load),
        model_test(playing_leaves_edits_to_what_it_does_not_move), model_test(each_node_has_its_own_morph_weights),
        model_test(only_its_joints_place_a_skin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
