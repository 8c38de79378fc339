#include "scratch.h"

#include "scene/shapes.h"

static Memory memory;
static Scene scene;

static const Mesh *make(photic_shape_type type) {
    photic_mesh_id id;
    assert_int_equal(scene_add_shape(&scene, type, &id, NULL), PHOTIC_OK);
    return &scene.meshes.items[id.index].mesh;
}

static Vector corner_of(const Mesh *mesh, size_t triangle, int corner) {
    return vector_of_floats(mesh->vertices[mesh->triangles[triangle].corners[corner % 3]].position);
}

static Vector area_of(const Mesh *mesh, size_t triangle) {
    Vector first = corner_of(mesh, triangle, 0);
    return vector_scale(
        vector_cross(vector_sub(corner_of(mesh, triangle, 1), first), vector_sub(corner_of(mesh, triangle, 2), first)),
        0.5);
}

static int compare_edges(const void *first, const void *second) {
    const Vector *a = first, *b = second;
    for (int i = 0; i < 6; i++) {
        double difference = vector_axis(a[i / 3], i % 3) - vector_axis(b[i / 3], i % 3);
        if (difference != 0) return difference < 0 ? -1 : 1;
    }
    return 0;
}

/* Each edge occurs once, and once the other way round, between the very same points. */
static void assert_watertight(const Mesh *mesh) {
    size_t count = (size_t)3 * mesh->triangle_count;
    Vector(*edges)[2] = calloc(count, sizeof *edges);
    for (size_t i = 0; i < count; i++)
        for (int end = 0; end < 2; end++) edges[i][end] = corner_of(mesh, i / 3, (int)(i % 3) + end);
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < count; i++) {
        Vector reversed[2] = {edges[i][1], edges[i][0]};
        assert_non_null(bsearch(reversed, edges, count, sizeof *edges, compare_edges));
        assert_true(i == 0 || compare_edges(edges[i - 1], edges[i]) != 0);
    }
    free(edges);
}

static double volume_of(const Mesh *mesh) {
    double volume = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) volume += vector_dot(corner_of(mesh, i, 0), area_of(mesh, i)) / 3;
    return volume;
}

static void solids_are_closed_and_face_outwards(void **state) {
    (void)state;
    const Mesh *sphere = make(PHOTIC_SHAPE_SPHERE);
    assert_int_equal(sphere->triangle_count, 2 * 128 * 63);
    assert_watertight(sphere);
    assert_true(fabs(volume_of(sphere) / (4 * M_PI / 3) - 1) < 2e-3);
    const Mesh *cube = make(PHOTIC_SHAPE_CUBE);
    assert_watertight(cube);
    assert_true(fabs(volume_of(cube) - 8) < 1e-12);
    assert_true(area_of(make(PHOTIC_SHAPE_PLANE), 0).y == 2);
}

static void triangles_have_area_fitting_normals_and_an_unmirrored_image(void **state) {
    (void)state;
    for (int type = 0; type < SHAPE_TYPE_COUNT; type++) {
        const Mesh *mesh = make((photic_shape_type)type);
        assert_true(mesh->bounds.min.x == -1 && mesh->bounds.max.x == 1 && mesh->bounds.min.z == -1 &&
                    mesh->bounds.max.z == 1);
        for (size_t i = 0; i < mesh->triangle_count; i++) {
            const uint32_t *corners = mesh->triangles[i].corners;
            assert_true(vector_length(area_of(mesh, i)) > 1e-5);
            uint32_t normal = mesh->vertices[corners[0]].normal;
            assert_int_equal(normal == FLAT_NORMAL, type == PHOTIC_SHAPE_CUBE || type == PHOTIC_SHAPE_PLANE);
            assert_true(normal == FLAT_NORMAL ||
                        vector_dot(normal_unpack(normal), vector_unit(area_of(mesh, i))) > 0.999);
            const float(*uvs)[2] = (const void *)mesh->uvs[0], *a = uvs[corners[0]], *b = uvs[corners[1]],
                  *c = uvs[corners[2]];
            assert_true((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) < 0); /* v runs down */
        }
    }
}

int main(void) {
    scene_init(&scene, (Host){.memory = &memory, .threads = 1}, 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(solids_are_closed_and_face_outwards),
                                       cmocka_unit_test(triangles_have_area_fitting_normals_and_an_unmirrored_image)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scene_free(&scene);
    return failures;
}
