#include "scene/prepare.h"
#include "scene/section/parts.h"
#include "scene/weld.h"

#include "scenery.h"

static Prepared prepared;

static photic_status prepare(void) {
    photic_status status = prepare_meshes(&scene, NULL, &prepared, &error);
    if (status != PHOTIC_OK) prepared_free(&prepared);
    return status;
}

static void add(photic_object_options object) { assert_ok(scene_add_object(&scene, &object, NULL, &error)); }

static photic_section_options *cut_at(Vector position, Vector normal) {
    photic_section_options section = default_section();
    SET(section.position, position.x, position.y, position.z);
    SET(section.normal, normal.x, normal.y, normal.z);
    assert_ok(scene_add_section(&scene, &section, &error));
    return &scene.sections.items[scene.sections.count - 1];
}

static const Mesh *traced(size_t object) { return prepared_mesh(&scene, &prepared, prepared.object_meshes[object]); }

/* In the mesh's own space. It must be closed: its faces' areas, as vectors, cancel. */
static double volume_of(const Mesh *mesh) {
    Vector sum = {0, 0, 0};
    double volume = 0;
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        sum = vector_add(sum, triangle_normal(mesh, triangle));
        volume += vector_dot(triangle_normal(mesh, triangle), mesh_corner(mesh, triangle, 0)) / 6;
    }
    assert_vector(sum, 2e-3, 0, 0, 0);
    return volume;
}

static double area_facing_z(const Mesh *mesh, uint32_t slot) {
    double area = 0;
    for (const Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
        Vector normal = triangle_normal(mesh, triangle);
        if (triangle->slot == slot && vector_unit(normal).z > 0.99) area += normal.z / 2;
    }
    return area;
}

typedef struct Block {
    Vector centre;
    double scale; /* negative for a cavity */
    uint32_t slot;
} Block;

static void add_blocks(const Block *blocks, uint32_t count) {
    photic_object_options object = shape_object(PHOTIC_SHAPE_CUBE);
    const Mesh *cube = &scene.meshes.items[object.mesh.index].mesh;
    size_t vertices = cube->vertex_count, triangles = cube->triangle_count;
    Mesh mesh;
    assert_ok(mesh_create(&memory, &(MeshLayout){.vertex_count = vertices * count, .triangle_count = triangles * count},
                          &mesh, &error));
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const Block *block = &blocks[i / vertices];
        Vector corner = vector_of_floats(cube->vertices[i % vertices].position);
        vector_store(mesh.vertices[i].position, vector_add(block->centre, vector_scale(corner, block->scale)));
    }
    for (size_t i = 0; i < mesh.triangle_count; i++) {
        for (int k = 0; k < 3; k++)
            mesh.triangles[i].corners[k] =
                (uint32_t)(i / triangles * vertices) + cube->triangles[i % triangles].corners[k];
        mesh.triangles[i].slot = blocks[i / triangles].slot;
    }
    mesh.slot_count = 2;
    mesh_finish(&mesh);
    assert_ok(scene_add_mesh(&scene, &mesh, &object.mesh, &error));
    photic_material_id materials[2] = {{0}};
    object.materials = materials;
    object.material_count = 2;
    add(object);
}

static double draw(uint64_t *seed) { return (double)((*seed = hash_with(*seed, 1)) >> 11) / 0x1p52 - 1; }

static void only_what_a_plane_crosses_gets_its_own_mesh(void **state) {
    (void)state;
    photic_object_options cube = shape_object(PHOTIC_SHAPE_CUBE);
    for (int z = -2; z <= 2; z++) {
        SET(cube.position, 3 * z, 0, z);
        add(cube);
    }
    cube.shadow_catcher = true;
    add(cube);
    cut_at((Vector){0, 0, 0}, (Vector){0, 0, 5});
    assert_survives_lack_of_memory(prepare());
    assert_memory_equal(prepared.object_meshes, ((uint32_t[]){0, 0, 1, NONE, NONE, 0}), 6 * sizeof(uint32_t));
    assert_within(volume_of(traced(2)), 4, 1e-4);
    prepared_free(&prepared);
}

static void any_plane_through_the_centre_leaves_a_closed_half(void **state) {
    (void)state;
    uint64_t seed = 1;
    photic_object_options shapes[] = {shape_object(PHOTIC_SHAPE_CUBE), shape_object(PHOTIC_SHAPE_SPHERE)};
    for (int i = 0; i < 20; i++) {
        photic_object_options object = shapes[i % 2];
        SET(object.position, 1, 2, 3);
        SET(object.rotation, 180 * draw(&seed), 180 * draw(&seed), 180 * draw(&seed));
        SET(object.scale, i % 4 < 2 ? -1 : 1, 1.5 + draw(&seed), 1.5 + draw(&seed));
        add(object);
    }
    cut_at((Vector){1, 2, 3}, (Vector){0.3, -1, 0.5});
    assert_ok(prepare());
    for (size_t i = 0; i < 20; i++)
        assert_within(volume_of(traced(i)) / volume_of(&scene.meshes.items[i % 2].mesh), 0.5, 1e-3);
    prepared_free(&prepared);
}

static void planes_trim_each_other_s_caps_and_attributes_follow(void **state) {
    (void)state;
    add(shape_object(PHOTIC_SHAPE_CUBE));
    add(shape_object(PHOTIC_SHAPE_PLANE));
    SET(cut_at((Vector){0, 0, 0}, (Vector){0, 0, 1})->cap_color, 1, 0, 0);
    cut_at((Vector){0.5, 0, 0}, (Vector){1, 0, 0});
    assert_ok(prepare());
    assert_within(volume_of(traced(0)), 3, 1e-3);
    assert_within(area_facing_z(traced(0), 1), 3, 1e-3);
    const Mesh *sheet = traced(1);
    assert_int_equal(sheet->slot_count, 1);
    assert_vector(sheet->bounds.max, 1e-3, 0.5, 0, 0);
    for (size_t i = 0; i < sheet->vertex_count; i++) {
        assert_within(sheet->uvs[0][2 * i], 0.5 + 0.5 * sheet->vertices[i].position[0], 1e-6);
        assert_within(sheet->uvs[0][2 * i + 1], 0.5 + 0.5 * sheet->vertices[i].position[2], 1e-6);
    }
    prepared_free(&prepared);
}

static void cavities_stay_open_and_overlaps_are_capped_once(void **state) {
    (void)state;
    add_blocks((Block[]){{{0, 0, 0}, 1, 0}, {{0, 0, 0}, -0.5, 1}}, 2);
    add_blocks((Block[]){{{0, 0, 0}, 1, 0}, {{1, 1, 0}, 1, 0}, {{0, 0, 0}, 1, 0}}, 3);
    add_blocks((Block[]){{{0, 0, 0}, -1, 0}}, 1);
    add_blocks((Block[]){{{0, 0, 0}, 1, 0}, {{0, 0, 0}, -0.5, 0}, {{0, 0, 0}, 0.6, 1}}, 3);
    SET(cut_at((Vector){0, 0, 0}, (Vector){0, 0, 1})->cap_color, 1, 0, 0);
    assert_survives_lack_of_memory(prepare());
    const double areas[] = {3, 7, 0, 3 + 1.44};
    for (size_t i = 0; i < 4; i++) assert_within(area_facing_z(traced(i), 2), areas[i], 1e-5);
    prepared_free(&prepared);
}

static void a_crack_is_bridged_but_a_missing_side_is_not(void **state) {
    (void)state;
    add_blocks((Block[]){{{0, 0, 0}, 1, 0}}, 1);
    add_blocks((Block[]){{{0, 0, 0}, 1, 0}}, 1);
    for (size_t i = 0; i < 2; i++) {
        Mesh *mesh = &scene.meshes.items[scene.objects.items[i].mesh].mesh;
        for (Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++) {
            if (triangle_normal(mesh, triangle).x <= 0) continue;
            for (int k = 0; k < 3 && i == 0; k++) mesh->vertices[triangle->corners[k]].position[0] = 1.01f;
            if (i == 1) *triangle = (Triangle){0};
        }
    }
    cut_at((Vector){0, 0, 0.25}, (Vector){0, 0, 1});
    assert_ok(prepare());
    assert_within(area_facing_z(traced(0), 0), 4.02, 1e-4);
    assert_within(area_facing_z(traced(1), 0), 0, 0);
    prepared_free(&prepared);
}

static void a_perforated_plate_takes_few_triangles(void **state) {
    (void)state;
    enum { SIDE = 60, HOLES = SIDE * SIDE };
    static Block blocks[1 + HOLES] = {{{0, 0, 0}, SIDE, 0}};
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            blocks[1 + row * SIDE + column] = (Block){{2 * column + 1 - SIDE, 2 * row + 1 - SIDE, 0}, -0.5, 0};
    add_blocks(blocks, 1 + HOLES);
    SET(cut_at((Vector){0, 0, 0}, (Vector){0, 0, 1})->cap_color, 1, 0, 0);
    assert_ok(prepare());
    assert_within(area_facing_z(traced(0), 2), 3 * HOLES, 0.05);
    assert_true(traced(0)->triangle_count < 50 * HOLES);
    prepared_free(&prepared);
}

static void tangled_loops_fill_where_they_wind(void **state) {
    (void)state;
    enum { KNOTS = 150 };
    uint64_t seed = 2;
    Knot knots[KNOTS];
    for (uint32_t i = 0; i < KNOTS; i++) {
        knots[i].x = draw(&seed);
        knots[i].y = draw(&seed);
        knots[i].loop = i / 5;
    }
    Trapezoids filled = {0};
    assert_true(fill_loops(&memory, knots, KNOTS, &filled));
    for (int probe = 0; probe < 2000; probe++) {
        double x = draw(&seed), y = draw(&seed);
        int winding = 0, covers = 0;
        for (int i = 0; i < KNOTS; i++) {
            Knot a = knots[i], b = knots[i / 5 * 5 + (i + 1) % 5];
            if ((a.y > y) != (b.y > y) && a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y) < x) winding += a.y > y ? 1 : -1;
        }
        for (const Trapezoid *t = filled.items; t < filled.items + filled.count; t++) {
            double share = (y - t->y[0]) / (t->y[1] - t->y[0]);
            covers += share >= 0 && share < 1 && x > t->left[0] + (t->left[1] - t->left[0]) * share &&
                      x < t->right[0] + (t->right[1] - t->right[0]) * share;
        }
        assert_int_equal(covers, winding > 0);
    }
    memory_free(filled.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(only_what_a_plane_crosses_gets_its_own_mesh),
        scene_test(any_plane_through_the_centre_leaves_a_closed_half),
        scene_test(planes_trim_each_other_s_caps_and_attributes_follow),
        scene_test(cavities_stay_open_and_overlaps_are_capped_once),
        scene_test(a_crack_is_bridged_but_a_missing_side_is_not),
        scene_test(a_perforated_plate_takes_few_triangles),
        scene_test(tangled_loops_fill_where_they_wind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
