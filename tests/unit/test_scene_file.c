#include "write_file.h"

#include <sys/stat.h>

#include "base/options.h"
#include "io/scene_file.h"

static Memory memory;
static Scene scene;
static photic_model_options given;
static photic_settings settings;
static photic_error error;

static void start_scene(void) {
    scene_init(&scene, (Host){.memory = &memory, .threads = 3}, 1);
    settings = (photic_settings){default_render(), default_display()};
}

static int set_up(void **state) {
    start_scene();
    given = default_model();
    given.file = "s.json";
    return enter_scratch(state);
}

static int tear_down(void **state) {
    scene_free(&scene);
    return leave_scratch(state) || memory.bytes;
}

static photic_status load(const char *text) {
    write_quoted(given.file, text);
    return scene_file_load(&scene, &given, &settings, &error);
}

static void expect_load(const char *text) {
    if (load(text) != PHOTIC_OK) assert_string_equal(error.message, "");
}

static const photic_material_options *material_of(size_t object) {
    return &scene.materials.items[scene.slots.items[scene.objects.items[object].first_slot]].options;
}

static void every_part_reaches_the_scene(void **state) {
    (void)state;
    write_grey_pixel("grey.pfm");
    settings.render.seed = 7;
    expect_load(
        "\xef\xbb\xbf{'version': 1, '$schema': 'x',\r\n"
        "'shapes': [{'type': 'cube', 'name': 'box', 'scale': 2, 'position': [1, 2, 3], 'color': '#000000'}],"
        "'lights': [{'type': 'spot', 'color': 0.5}], 'sections': [{'cap': false}],"
        "'volumes': [{'min': [0, 0, 0], 'max': [1, 1, 1], 'extinction': 3}],"
        "'environment': {'file': 'grey.pfm'}, 'backdrop': {'floor': true}, 'camera': {'focus_object': 'box'},"
        "'render': {'size': [3, 4], 'samples': 1e3}, 'display': {'tone_map': 'agx', 'denoise_weights': 'a.tza'}}");
    assert_string_equal(settings.display.denoise_weights, "a.tza");
    const SceneObject *box = &scene.objects.items[0];
    assert_true(box->transform.rows[1][1] == 2 && box->transform.rows[2][3] == 3 && box->color[0] == 0);
    assert_true(scene.lights.items[0].options.color[2] == 0.5 && scene.volumes.items[0].options.extinction == 3);
    assert_true(!scene.sections.items[0].cap && scene.backdrop.floor);
    assert_true(*(const float *)scene_image(&scene, scene.environment.image)->pixels == 0.5f);
    assert_string_equal(scene.camera.focus_object, "box");
    assert_true(settings.render.size[1] == 4 && settings.render.samples == 1000 && settings.render.seed == 7);
    assert_int_equal(settings.display.tone_map, PHOTIC_TONE_AGX);
}

static void mistakes_are_refused_with_their_place(void **state) {
    (void)state;
    write_car("car.gltf");
    static const char *const CASES[][2] = {
        {"", "the file is empty"},
        {"{'camera': {} // mine\n}", "no comments"},
        {"{'lights': [{},\r\n]}", "no comma after the last item"},
        {"{'lights': [{'radius': 1}]}", "is sphere or spot takes radius"},
        {"[]", "s.json: must be an object, not a list"},
        {"{\n'camera': {},}", "s.json: line 2, column 14"},
        {"{'camera': {}, 'camera': {}}", "duplicate"},
        {"\xff\xfe{", "UTF-16"},
        {"{'version': 2, 'news': 1}", "version 2 needs a later Photic"},
        {"{'version': '1'}", "version must be"},
        {"{'version': null}", "version must be"},
        {"{'shape': []}", "unknown key \"shape\"; the nearest is \"shapes\""},
        {"{'camera': null}", "s.json: camera: must be an object, not null"},
        {"{'lights': {}}", "lights: must be a list"},
        {"{'lights': [{}, {'intensity': null}]}", "lights[1]: intensity must be a number, not null"},
        {"{'lights': [{'intensity': '5'}]}", "intensity must be a number, not \"5\""},
        {"{'lights': [{'intensity': [5]}]}", "not a list of 1"},
        {"{'lights': [{'position': [0, 0, 0]}]}", "lights[0]: the light's target is its position"},
        {"{'shapes': [{'position': [1, 2, true]}]}", "a list that holds true"},
        {"{'shapes': [{'position': 1}]}", "position must be 3 numbers"},
        {"{'shapes': [{'shadow_catcher': 1}]}", "true or false"},
        {"{'shapes': [{'shadow_catcher': 'true'}]}", "true or false"},
        {"{'shapes': [{'type': 'ball'}]}", "one of sphere|cube"},
        {"{'shapes': [{'materials': {}}]}", "nearest is \"material\""},
        {"{'shapes': [{'material': null}]}", "shapes[0].material: must be a file name or an object"},
        {"{'shapes': [{'material': '#ff0000'}]}", "base_color"},
        {"{'shapes': [{'material': {'base_metalness': 7}}]}", "shapes[0].material: base_metalness must be from 0 to 1"},
        {"{'shapes': [{'material': {'base_color_map': {}}}]}", "material.base_color_map: a map needs"},
        {"{'shapes': [{}, {'material': {'base_color_map': 'no.png'}}]}", "shapes[1].material.base_color_map: no.png"},
        {"{'environment': {'file': ''}}", "file must be a file name"},
        {"{'render': {'samples': 2.5}}", "whole number"},
        {"{'render': {'seed': 99999999999999999999999}}", "seed must be from"},
        {"{'models': [{}]}", "models[0]: a model needs"},
        {"{'models': [{'file': 'car.gltf', 'objects': {'Wheel ': {}}}]}", "\"Wheel \"; the nearest is \"wheel\""},
        {"{'models': [{'file': 'car.gltf', 'objects': {'empty': {}}}]}", "node with geometry \"empty\""},
        {"{'models': [{'file': 'car.gltf', 'objects': null}]}", "models[0].objects: must be an object"},
        {"{'models': [{'file': 'car.gltf', 'objects': {'car': {'scale': 2}}}]}", "objects.car: unknown key"},
        {"{'models': [{'file': 'car.gltf', 'objects': {'car': {'material': {'base_color_map': 'no.png'}}}}]}",
         "models[0].objects.car.material.base_color_map: no.png"},
        {"{'models': [{'file': 'car.gltf', 'materials': {'pain': {}}}]}", "the nearest is \"paint\""},
        {"{'models': [{'file': 'car.gltf', 'materials': {'paint': 3}}]}", "materials.paint: must be"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        assert_refused(load(CASES[i][0]), error, CASES[i][1]);
        scene_roll_back(&scene, &(SceneMark){0});
    }
}

static void shapes_share_meshes_materials_and_images(void **state) {
    (void)state;
    assert_int_equal(mkdir("maps", 0700), 0);
    write_grey_pixel("maps/a.PFM");
    given.file = "maps/s.json";
    expect_load(
        "{'shapes': [{'material': {'base_metalness_map': 'a.PFM'}}, {'material': {'base_metalness_map': 'a.PFM'}},"
        "{'material': {'base_color': 0.5, 'base_color_map': {'file': 'a.PFM', 'scale': 4}}}]}");
    assert_true(scene.meshes.count == 1 && scene.materials.count == 2 && scene.images.count == 1);
    assert_true(material_of(0)->base_metalness == 1 && material_of(2)->base_color[1] == 0.5);
    assert_true(scene.textures.items[material_of(2)->base_color_map.index].options.scale[1] == 4);
    expect_load("{'backdrop': {'file': '..\\\\maps\\\\a.PFM'}}");
    assert_non_null(scene_image(&scene, scene.backdrop.image)->pixels);
}

#define GOLD "<materialx><open_pbr_surface><input name='base_metalness' value='1'/></open_pbr_surface></materialx>"

static void a_material_file_can_be_changed(void **state) {
    (void)state;
    write_quoted("gold.MTLX", GOLD);
    expect_load("{'shapes': [{'material': 'gold.MTLX'}, {'material': {'coat_weight': 1, 'file': 'gold.MTLX'}}]}");
    assert_true(material_of(0)->base_metalness == 1 && material_of(0)->coat_weight == 0);
    assert_true(material_of(1)->base_metalness == 1 && material_of(1)->coat_weight == 1);
}

enum { BODY, WHEEL, BOLT, SPARE };

static void a_node_changes_with_those_below_it_and_no_others(void **state) {
    (void)state;
    write_car("car.gltf");
    expect_load("{'models': [{'file': 'car.gltf', 'objects': {"
                "'bolt': {'material': {'coat_weight': 0.25}, 'color': 0.5},"
                "'car': {'material': {'coat_weight': 1, 'base_color': [1, 0, 0]}, 'shadow_catcher': true}}}]}");
    assert_ptr_equal(material_of(BODY), material_of(WHEEL));
    assert_true(material_of(BODY)->coat_weight == 1 && material_of(BODY)->specular_roughness == 0.25);
    assert_int_equal(material_of(BODY)->base_color_map.stamp, 0);
    assert_true(material_of(BOLT)->coat_weight == 0.25 && material_of(BOLT)->base_color[1] == 0);
    assert_true(material_of(SPARE)->coat_weight == 0 && material_of(SPARE)->base_color_map.stamp);
    const SceneObject *objects = scene.objects.items;
    assert_true(objects[BOLT].shadow_catcher && !objects[SPARE].shadow_catcher);
    assert_true(objects[BOLT].color[0] == 0.5f && objects[WHEEL].color[0] == 1);
}

static void a_material_changes_in_its_own_model_alone(void **state) {
    (void)state;
    write_car("car.gltf");
    write_quoted("gold.mtlx", GOLD);
    expect_load(
        "{'models': [{'file': 'car.gltf', 'materials': {'paint': {'emission_luminance': 9, 'geometry_opacity': 0.3}},"
        "  'objects': {'wheel': {'material': 'gold.mtlx'}}}, {'file': 'car.gltf', 'position': [5, 0, 0]}]}");
    const photic_material_options *paint = material_of(SPARE);
    assert_true(paint->emission_luminance == 9 && paint->emission_color[1] == 1 && paint->base_color_map.stamp);
    assert_false(is_given(paint->geometry_opacity_cutoff));
    assert_true(material_of(WHEEL)->emission_luminance == 0 && material_of(WHEEL)->specular_roughness == 0.3);
    assert_true(material_of(4 + BODY)->emission_luminance == 0 && material_of(4 + WHEEL)->specular_roughness == 0.25);
}

static void a_model_named_again_shares_its_meshes(void **state) {
    (void)state;
    write_car("car.gltf");
    expect_load(
        "{'models': [{'file': 'car.gltf', 'scale': 0}, {'file': 'car.gltf', 'scale': 2, 'rotation': [0, 90, 0]},"
        "{'file': 'car.gltf', 'position': [5, 0, 0], 'objects': {'spare': {'color': 0}}}]}");
    const SceneObject *first = &scene.objects.items[4 + SPARE], *second = first + 4;
    assert_true(first->mesh == second->mesh && first->color[0] == 1 && second->color[0] == 0);
    assert_ptr_equal(material_of(4 + SPARE), material_of(8 + SPARE));
    assert_true(first->transform.rows[0][3] == 6);
    assert_true(second->transform.rows[0][3] == 5 && second->transform.rows[2][3] == 3 &&
                second->transform.rows[0][0] == 1);
}

static void the_callers_options_reach_each_model(void **state) {
    (void)state;
    write_car("car.gltf");
    given.variant = "midnight";
    assert_refused(load("{'models': [{'file': 'car.gltf'}]}"), error, "midnight");
    given.scale[0] = 2;
    assert_refused(load("{}"), error, "not a whole scene file");
}

static void a_load_that_runs_out_of_memory_changes_nothing(void **state) {
    (void)state;
    write_car("car.gltf");
    expect_load("{'camera': {'name': 'before'}, 'environment': {'intensity': 2}}");
    photic_status status = PHOTIC_OUT_OF_MEMORY;
    for (int64_t failing = 1; status != PHOTIC_OK; failing++) {
        assert_int_equal(status, PHOTIC_OUT_OF_MEMORY);
        assert_string_equal(scene.camera.name, "before");
        assert_true(scene.environment.intensity == 2 && settings.render.seed == 0);
        scene_roll_back(&scene, &(SceneMark){0});
        memory.failure_countdown = failing;
        status =
            load("{'camera': {'name': 'after'}, 'environment': {'type': 'sky', 'time': '2027-06-21T15:30Z'},"
                 "'render': {'seed': 1}, 'shapes': [{'type': 'cube', 'material': {'base_color_map': 'paint.pfm'}}],"
                 "'models': [{'file': 'car.gltf', 'objects': {'car': {'material': {'name': 'new'}}}},"
                 "{'file': 'car.gltf', 'materials': {'paint': {}}}]}");
    }
    assert_true(memory.failure_countdown > 0);
    memory.failure_countdown = 0;
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {scene_test(every_part_reaches_the_scene),
                                       scene_test(mistakes_are_refused_with_their_place),
                                       scene_test(shapes_share_meshes_materials_and_images),
                                       scene_test(a_material_file_can_be_changed),
                                       scene_test(a_node_changes_with_those_below_it_and_no_others),
                                       scene_test(a_material_changes_in_its_own_model_alone),
                                       scene_test(a_model_named_again_shares_its_meshes),
                                       scene_test(the_callers_options_reach_each_model),
                                       scene_test(a_load_that_runs_out_of_memory_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
