#include "scene/prepare.h"

#include "scenery.h"

static Prepared prepared;

static photic_status prepare(void) {
    photic_status status = prepare_meshes(&scene, NULL, &prepared, &error);
    if (status != PHOTIC_OK) prepared_free(&prepared);
    return status;
}

static void place(photic_object_options object, photic_material_options material, double x) {
    photic_material_id id;
    assert_ok(scene_add_material(&scene, &material, &id, &error));
    object.materials = &id;
    object.material_count = 1;
    object.position[0] = x;
    assert_ok(scene_add_object(&scene, &object, NULL, &error));
}

static void only_solids_that_touch_grow_and_instances_share(void **state) {
    (void)state;
    photic_material_options glass = default_material(), pane;
    glass.transmission_weight = 1;
    pane = glass;
    pane.geometry_thin_walled = true;
    photic_object_options cube = shape_object(PHOTIC_SHAPE_CUBE);
    SET(cube.scale, 1, 0.1, 10);
    place(cube, glass, -1);
    place(cube, glass, 1);
    place(cube, pane, 3);
    place(cube, default_material(), -3);
    place(cube, glass, 5.01);
    assert_survives_lack_of_memory(prepare());
    assert_memory_equal(prepared.object_meshes, ((uint32_t[]){1, 1, 0, 0, 0}), 5 * sizeof(uint32_t));
    const Mesh *grown = prepared_mesh(&scene, &prepared, 1);
    assert_ptr_equal(grown->triangles, scene.meshes.items[0].mesh.triangles);
    for (int axis = 0; axis < 3; axis++)
        assert_within((vector_axis(grown->bounds.max, axis) - 1) * cube.scale[axis], 1.45e-4, 0.5e-4);
    prepared_free(&prepared);
}

static void materials_decide_which_meshes_are_made(void **state) {
    (void)state;
    photic_texture_options texture = default_texture();
    photic_material_options brushed = default_material(), mapped = brushed, lifted = brushed;
    Image image;
    assert_ok(
        image_from_data(&memory, &(photic_image_data){1, 1, 1, PHOTIC_FLOAT, (const float[]){1}}, &image, &error));
    assert_ok(scene_add_image(&scene, &image, &texture.image, &error));
    assert_ok(scene_add_texture(&scene, &texture, &mapped.geometry_normal_map, &error));
    brushed.specular_roughness_anisotropy = 0.5;
    lifted.displacement_map = mapped.geometry_normal_map;
    photic_object_options sphere = shape_object(PHOTIC_SHAPE_SPHERE);
    place(sphere, brushed, 0);
    place(sphere, mapped, 0);
    place(sphere, lifted, 0);
    lifted.displacement_height = 0.5;
    place(sphere, lifted, 0);
    assert_survives_lack_of_memory(prepare());
    assert_memory_equal(prepared.object_meshes, ((uint32_t[]){1, 1, 2, 3}), 4 * sizeof(uint32_t));
    assert_non_null(prepared_mesh(&scene, &prepared, 1)->tangents);
    assert_within(prepared_mesh(&scene, &prepared, 2)->bounds.max.y, 1.01, 1e-5);
    assert_within(prepared_mesh(&scene, &prepared, 3)->bounds.max.y, 1.5, 1e-5);
    prepared_free(&prepared);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(only_solids_that_touch_grow_and_instances_share),
        scene_test(materials_decide_which_meshes_are_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
