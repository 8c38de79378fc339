#include "scenery.h"

#include "scene/camera.h"

static CameraView view;

static photic_status resolve(photic_camera_options camera, uint32_t width, uint32_t height) {
    assert_ok(scene_set_camera(&scene, &camera, &error));
    return camera_resolve(&scene, &scene.camera, width, height, &view, &error);
}

/* Pixels in x and y, and depth in z. */
static Vector project(Vector point) {
    Transform to_camera;
    assert_true(transform_invert(&view.to_world, &to_camera));
    Vector p = transform_point(&to_camera, point);
    double divisor = view.projection == PHOTIC_PERSPECTIVE ? -p.z : 1;
    return (Vector){(p.x / divisor - view.plane_offset[0]) / view.plane_scale[0],
                    (p.y / divisor - view.plane_offset[1]) / view.plane_scale[1], -p.z};
}

static Box projected_subject(void) {
    Box box = box_empty();
    for (const SceneObject *object = scene.objects.items; object < scene.objects.items + scene.objects.count;
         object++) {
        const Mesh *mesh = &scene.meshes.items[object->mesh].mesh;
        for (size_t i = 0; i < mesh->vertex_count && !object->shadow_catcher; i++)
            box = box_with(box,
                           project(transform_point(&object->transform, vector_of_floats(mesh->vertices[i].position))));
    }
    return box;
}

static void add_cube(const char *name, double x, double z) {
    photic_object_options object = shape_object(PHOTIC_SHAPE_CUBE);
    object.name = name;
    SET(object.position, x, 0, z);
    assert_ok(scene_add_object(&scene, &object, NULL, &error));
}

static photic_camera_options from_z(double z) {
    photic_camera_options camera = default_camera();
    SET(camera.position, 0, 0, z);
    SET(camera.target, 0, 0, 0);
    return camera;
}

static void framing_is_tight_from_any_side_at_any_aspect(void **state) {
    (void)state;
    uint32_t seed = 1;
    photic_object_options floor = shape_object(PHOTIC_SHAPE_PLANE);
    floor.shadow_catcher = true;
    SET(floor.scale, 100, 100, 100);
    assert_ok(scene_add_object(&scene, &floor, NULL, &error));
    for (int i = 0; i < 3; i++) {
        photic_object_options object = shape_object(i ? PHOTIC_SHAPE_CUBE : PHOTIC_SHAPE_SPHERE);
        SET(object.position, 50 + i, 3 * next_random(&seed), -7);
        SET(object.rotation, 90 * next_random(&seed), 90 * next_random(&seed), 0);
        SET(object.scale, 1, i ? 0.2 : 3, -0.7);
        assert_ok(scene_add_object(&scene, &object, NULL, &error));
    }
    for (int trial = 0; trial < 40; trial++) {
        photic_camera_options camera = default_camera();
        SET(camera.orbit, 360 * next_random(&seed), trial < 4 ? 90 : 180 * next_random(&seed) - 90);
        if (trial % 2) camera.projection = PHOTIC_ORTHOGRAPHIC;
        if (trial % 3 == 0) SET(camera.target, 51, 1, -7);
        uint32_t width = 50 + (uint32_t)(900 * next_random(&seed)), height = 1000 - width;
        assert_ok(resolve(camera, width, height));
        Box seen = projected_subject();
        double margin = lesser(lesser(seen.min.x / width, 1 - seen.max.x / width),
                               lesser(seen.min.y / height, 1 - seen.max.y / height));
        assert_within(margin, 0.05, 1e-6);
        assert_true(seen.min.z > 0);
        if (trial % 3)
            assert_within(hypot(box_centre(seen).x / width - 0.5, box_centre(seen).y / height - 0.5), 0, 0.01);
        if (trial % 3) assert_within(greater(box_size(seen).x / width, box_size(seen).y / height), 0.9, 1e-6);
    }
}

static void many_instances_stay_in_the_frame(void **state) {
    (void)state;
    photic_object_options object = shape_object(PHOTIC_SHAPE_SPHERE);
    for (int i = 0; i < 20000; i++) {
        SET(object.position, i, 0, 0);
        assert_ok(scene_add_object(&scene, &object, NULL, &error));
    }
    assert_ok(resolve(default_camera(), 1000, 1000));
    assert_within(project((Vector){0, 0, 0}).x, 50, 1);
    assert_within(project((Vector){19999, 0, 0}).x, 950, 1);
}

static void an_empty_scene_gets_the_three_quarter_view(void **state) {
    (void)state;
    assert_ok(resolve(default_camera(), 100, 100));
    assert_vector(transform_column(&view.to_world, 2), 1e-4, 0.53899, 0.34202, 0.76975);
    assert_within(project((Vector){0, 0, 0}).x, 50, 5);
    assert_within(project((Vector){0, 0, 0}).z, 7, 2);
}

static void model_cameras_go_by_name_or_index(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) {
        photic_camera_options camera = from_z(i + 1);
        camera.name = (const char *[]){"Front", NULL, "Top"}[i];
        camera.fov_y = 90;
        assert_ok(scene_add_model_camera(&scene, &camera, &error));
    }
    photic_camera_options camera = default_camera();
    for (int i = 0; i < 3; i++) {
        camera.name = (const char *[]){NULL, "1", "Top"}[i];
        assert_ok(resolve(camera, 10, 10));
        assert_vector(transform_column(&view.to_world, 3), 0, 0, 0, i + 1);
        assert_within(view.plane_offset[1], 1, 1e-12);
    }
    camera.name = "auto";
    assert_ok(resolve(camera, 10, 10));
    assert_within(view.plane_offset[1], tan(radians(15)), 1e-12);
    camera.name = "top";
    assert_refused(resolve(camera, 10, 10), error, "no camera is called \"top\"; there are: auto, Front, 1, Top");
}

static void opencv_projection_is_exact(void **state) {
    (void)state;
    Transform pose = transform_from_placement((double[]){0.3, -0.2, 4}, (double[]){20, 130, -50}, (double[]){1, 1, 1});
    photic_camera_options camera = default_camera();
    memcpy(camera.pose, pose.rows, sizeof camera.pose);
    SET(camera.intrinsics, 800, 760, 300.25, 251);
    assert_ok(resolve(camera, 640, 480));
    Vector point = {0.5, -0.4, 0.9}, p = transform_point(&pose, point);
    assert_vector(project(point), 1e-9, 800 * p.x / p.z + 300.25 + 0.5, 760 * p.y / p.z + 251 + 0.5, p.z);
    camera.pose[0] = 2;
    assert_refused(resolve(camera, 640, 480), error, "not a rotation");
}

static void the_lens_focuses_on_the_visible_surface(void **state) {
    (void)state;
    add_cube("near", 0, 0);
    add_cube("far", 5, -10);
    photic_camera_options camera = from_z(10);
    camera.fov_y = 90;
    camera.f_stop = 2;
    camera.metres_per_unit = 0.001;
    assert_ok(resolve(camera, 100, 100));
    assert_within(view.lens_radius, 3, 1e-9);
    assert_within(view.focus_distance, 10, 1e-9);
    camera.focus_object = "far";
    assert_ok(resolve(camera, 100, 100));
    assert_within(view.focus_distance, 19, 1e-9);
    camera.focus_object = "absent";
    assert_refused(resolve(camera, 100, 100), error, "no object is called \"absent\"");
    camera.focus_object = NULL;
    for (int i = 0; i < 3; i++) {
        SET(camera.focus_pixel, (double[]){50, 62, 0}[i], 50);
        assert_ok(resolve(camera, 100, 100));
        assert_within(view.focus_distance, ((double[]){9, 19, PHOTIC_FAR})[i], 1e-9);
    }
    assert_refused(resolve(camera, 100, 50), error, "focus_pixel lies outside");
}

static void contradictions_are_refused_by_name(void **state) {
    (void)state;
    photic_camera_options camera = from_z(1);
    SET(camera.orbit, 0, 0);
    assert_refused(resolve(camera, 8, 8), error, "orbit cannot be combined with position");
    camera = from_z(1);
    camera.height = 2;
    assert_refused(resolve(camera, 8, 8), error, "height cannot be combined with the perspective");
    camera.projection = PHOTIC_ORTHOGRAPHIC;
    camera.f_stop = 2;
    assert_refused(resolve(camera, 8, 8), error, "f_stop cannot be combined with the orthographic");
    assert_refused(resolve(from_z(0), 8, 8), error, "no direction");
    camera = from_z(1);
    camera.position[2] = PHOTIC_AUTO;
    assert_refused(resolve(camera, 8, 8), error, "position needs all of its 3 numbers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(framing_is_tight_from_any_side_at_any_aspect),
        scene_test(many_instances_stay_in_the_frame),
        scene_test(an_empty_scene_gets_the_three_quarter_view),
        scene_test(model_cameras_go_by_name_or_index),
        scene_test(opencv_projection_is_exact),
        scene_test(the_lens_focuses_on_the_visible_surface),
        scene_test(contradictions_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
