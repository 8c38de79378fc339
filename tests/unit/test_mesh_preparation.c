#include "scenery.h"

#include "scene/displace.h"
#include "scene/grow.h"
#include "scene/tangents.h"
#include "scene/weld.h"

static Mesh *shape_mesh(photic_shape_type type) {
    uint32_t index = shape_object(type).mesh.index;
    return &scene.meshes.items[index].mesh;
}

static Mesh *add_mesh(photic_mesh_data data) {
    Mesh mesh;
    assert_ok(mesh_from_data(&memory, &data, &mesh, &error));
    assert_ok(scene_add_mesh(&scene, &mesh, NULL, &error));
    return &scene.meshes.items[scene.meshes.count - 1].mesh;
}

static uint64_t hash_position(const Mesh *mesh, uint32_t vertex) {
    uint64_t hash = 1;
    for (int axis = 0; axis < 3; axis++)
        hash = hash_with(hash, (uint64_t)(int64_t)(mesh->vertices[vertex].position[axis] * 0x1p50));
    return hash;
}

/* Every edge has a twin between exactly the same positions. */
static void assert_watertight(const Mesh *mesh) {
    uint64_t balance = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i / 3].corners;
        uint64_t from = hash_position(mesh, corners[i % 3]), to = hash_position(mesh, corners[(i + 1) % 3]);
        balance += hash_with(3 * from, to) - hash_with(3 * to, from);
    }
    assert_int_equal(balance, 0);
}

static double volume_of(const Mesh *mesh) {
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        sum += vector_dot(mesh_corner(mesh, &mesh->triangles[i], 0), triangle_normal(mesh, &mesh->triangles[i])) / 6;
    return sum;
}

static void welding_forgives_rounding_and_nothing_more(void **state) {
    (void)state;
    enum { COUNT = 3000 };
    static float positions[3][COUNT][3];
    uint32_t seed = 1;
    for (int i = 0; i < 3 * COUNT; i++) {
        float value = positions[0][i / 3][i % 3] = 2 * next_random(&seed) - 1;
        positions[1][i / 3][i % 3] = value + 4e-7f * (next_random(&seed) - 0.5f);
        positions[2][i / 3][i % 3] = value + 2e-6f;
    }
    uint32_t *firsts =
        mesh_weld(&memory, add_mesh((photic_mesh_data){3 * COUNT, COUNT, .positions = positions[0][0]}), NULL);
    for (int i = 0; i < 3 * COUNT; i++) assert_int_equal(firsts[i], i / COUNT == 1 ? i - COUNT : i);
    memory_free(firsts);
}

static void tangents_are_smooth_round_a_sphere(void **state) {
    (void)state;
    DerivedMesh derived = {.mesh = *shape_mesh(PHOTIC_SHAPE_SPHERE)};
    derived.mesh.tangents = NULL;
    assert_survives_lack_of_memory(mesh_make_tangents(&memory, &derived, 0, &error));
    assert_null(derived.owned.vertices);
    for (size_t i = 0; i < derived.mesh.vertex_count; i++) {
        Vector normal = normal_unpack(derived.mesh.vertices[i].normal),
               east = vector_unit((Vector){normal.z, 0, -normal.x});
        Quad tangent = derived.mesh.tangents[i];
        if (fabs(normal.y) > 0.99) continue;
        bool is_on_seam = fmodf(derived.mesh.uvs[0][2 * i], 1) == 0; /* there it follows the chord on one side */
        assert_vector(east, is_on_seam ? 0.025 : 0.005, tangent.x, tangent.y, tangent.z);
        assert_within(tangent.w, 1, 0);
    }
    derived_mesh_free(&derived);
}

static void mirrored_coordinates_split_and_collapsed_ones_stay_zero(void **state) {
    (void)state;
    const Mesh *mesh =
        add_mesh((photic_mesh_data){6,
                                    3,
                                    (const float[]){0, 0, 0, 0, 1, 0, 1, 0, 0, -1, 0, 0, 0, -1, 0, 1, -1, 0},
                                    (const float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1},
                                    (const float[24]){[8] = 0.6f, 0.8f, 0, 1},
                                    {NULL, (const float[]){0, 1, 0, 0, 1, 1, 1, 1, 0, 1, 0, 1}},
                                    .indices = (const uint32_t[]){0, 2, 1, 0, 1, 3, 0, 4, 5}});
    DerivedMesh derived = {.mesh = *mesh};
    assert_ok(mesh_make_tangents(&memory, &derived, 0, &error));
    assert_null(derived.owned.tangents);
    assert_survives_lack_of_memory(mesh_make_tangents(&memory, &derived, 1, &error));
    assert_int_equal(derived.mesh.vertex_count, 8);
    const Quad right = {1, 0, 0, 1}, left = {-1, 0, 0, -1}, given = {0.6f, 0.8f, 0, 1}, none = {0, 0, 0, 0};
    const Quad wanted[9] = {right, given, right, left, left, left, right, none, none};
    for (int i = 0; i < 9; i++) {
        uint32_t vertex = derived.mesh.triangles[i / 3].corners[i % 3];
        Quad found = derived.mesh.tangents[vertex];
        assert_true(found.x == wanted[i].x && found.y == wanted[i].y && found.z == 0 && found.w == wanted[i].w);
        assert_memory_equal(&derived.mesh.vertices[vertex], &mesh->vertices[mesh->triangles[i / 3].corners[i % 3]],
                            sizeof(Vertex));
    }
    derived_mesh_free(&derived);
}

static void closed_solids_grow_by_their_distance(void **state) {
    (void)state;
    Mesh *cube = shape_mesh(PHOTIC_SHAPE_CUBE);
    cube->triangles[0].slot = 1;
    cube->slot_count = 2;
    DerivedMesh derived = {.mesh = *cube};
    const bool solid[] = {true, true};
    assert_survives_lack_of_memory(mesh_grow(&memory, &derived, solid, (Vector){0.001, 0.1, 0.01}, &error));
    assert_watertight(&derived.mesh);
    assert_vector(derived.mesh.bounds.max, 1e-6, 1.001, 1.1, 1.01);
    assert_within(volume_of(&derived.mesh), 8 * 1.001 * 1.1 * 1.01, 1e-5);
    derived_mesh_free(&derived);

    derived.mesh = *shape_mesh(PHOTIC_SHAPE_PLANE);
    assert_ok(mesh_grow(&memory, &derived, solid, (Vector){1, 1, 1}, &error));
    assert_null(derived.owned.vertices);
}

static void two_solids_of_one_mesh_grow_into_each_other(void **state) {
    (void)state;
    const Mesh *cube = shape_mesh(PHOTIC_SHAPE_CUBE);
    float positions[72][3];
    uint32_t slots[24];
    for (int i = 0; i < 72; i++) {
        vector_store(positions[i], mesh_corner(cube, &cube->triangles[i / 3 % 12], i % 3));
        positions[i][0] += i < 36 ? -1 : 1;
        slots[i / 3] = i >= 36;
    }
    DerivedMesh derived = {.mesh = *add_mesh((photic_mesh_data){72, 24, positions[0], .material_slots = slots})};
    assert_ok(mesh_grow(&memory, &derived, (const bool[]){true, false}, (Vector){0.1, 0.1, 0.1}, &error));
    assert_within(volume_of(&derived.mesh), pow(2.2, 3) + 8, 1e-5);
    derived_mesh_free(&derived);
}

static void displaced_solids_stay_closed_within_their_budget(void **state) {
    (void)state;
    float texels[13 * 40];
    uint32_t seed = 1;
    for (int i = 0; i < 13 * 40; i++) texels[i] = next_random(&seed);
    const Image image = {13, 40, 1, PHOTIC_FLOAT, texels};
    for (int trial = 0; trial < 12; trial++) {
        Mesh *mesh = shape_mesh(trial % 6 ? PHOTIC_SHAPE_CUBE : PHOTIC_SHAPE_SPHERE);
        mesh->slot_count = 3;
        for (size_t i = 0; i < mesh->triangle_count; i++) mesh->triangles[i].slot = (uint32_t)(3 * next_random(&seed));
        photic_texture_options texture = default_texture(), plain = default_texture();
        SET(texture.scale, 20 * next_random(&seed), 10 * next_random(&seed));
        texture.rotation = 90 * next_random(&seed);
        const HeightMap maps[3] = {height_map_make(&image, &texture, 0.1), height_map_make(&image, &plain, -0.05)};
        uint32_t budget = mesh->triangle_count + (uint32_t)(50000 * pow(next_random(&seed), 2));
        DerivedMesh derived = {.mesh = *mesh};
        assert_survives_lack_of_memory(mesh_displace(&memory, &derived, maps, budget, &error));
        assert_true(derived.mesh.triangle_count > mesh->triangle_count && derived.mesh.triangle_count <= budget);
        assert_watertight(&derived.mesh);
        const uint32_t *last = derived.mesh.triangles[derived.mesh.triangle_count - 1].corners;
        assert_true(last[0] != last[1]);
        derived_mesh_free(&derived);
    }
}

static void an_even_height_keeps_a_cube_a_cube_and_a_sphere_smooth(void **state) {
    (void)state;
    photic_texture_options texture = default_texture();
    texture.channel = PHOTIC_CHANNEL_G;
    SET(texture.range, -1, 4);
    SET(texture.scale, 150, 100);
    const Image image = {1, 1, 4, PHOTIC_UINT8, (uint8_t[]){0, 102, 0, 0}};
    const HeightMap map = height_map_make(&image, &texture, 0.25);
    DerivedMesh derived = {.mesh = *shape_mesh(PHOTIC_SHAPE_CUBE)};
    assert_ok(mesh_displace(&memory, &derived, &map, 5000, &error));
    assert_within(volume_of(&derived.mesh), pow(2.5, 3), 1e-4);
    derived_mesh_free(&derived);

    derived.mesh = *shape_mesh(PHOTIC_SHAPE_SPHERE);
    assert_ok(mesh_displace(&memory, &derived, &map, 200000, &error));
    for (const Vertex *vertex = derived.mesh.vertices; vertex < derived.mesh.vertices + derived.mesh.vertex_count;
         vertex++) {
        Vector position = vector_scale(vector_of_floats(vertex->position), 1 / 1.25);
        assert_vector(normal_unpack(vertex->normal), 0.003, position.x, position.y, position.z);
    }
    derived_mesh_free(&derived);
}

static void a_plane_follows_its_texels(void **state) {
    (void)state;
    const Image ramp = {4, 1, 1, PHOTIC_FLOAT, (float[]){0, 1, 2, 3}};
    photic_texture_options texture = default_texture();
    texture.wrap_u = PHOTIC_WRAP_CLAMP;
    const HeightMap map = height_map_make(&ramp, &texture, 0.5);
    DerivedMesh derived = {.mesh = *shape_mesh(PHOTIC_SHAPE_PLANE)};
    assert_ok(mesh_displace(&memory, &derived, &map, 1000000, &error));
    assert_true(derived.mesh.triangle_count <= 64);
    for (const Vertex *vertex = derived.mesh.vertices; vertex < derived.mesh.vertices + derived.mesh.vertex_count;
         vertex++) {
        assert_within(vertex->position[1], lesser(greater(vertex->position[0] + 0.75, 0), 1.5), 1e-6);
        if (fabsf(vertex->position[0]) < 0.3f)
            assert_vector(normal_unpack(vertex->normal), 1e-3, -sqrt(0.5), sqrt(0.5), 0);
    }
    derived_mesh_free(&derived);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(welding_forgives_rounding_and_nothing_more),
        scene_test(tangents_are_smooth_round_a_sphere),
        scene_test(mirrored_coordinates_split_and_collapsed_ones_stay_zero),
        scene_test(closed_solids_grow_by_their_distance),
        scene_test(two_solids_of_one_mesh_grow_into_each_other),
        scene_test(displaced_solids_stay_closed_within_their_budget),
        scene_test(an_even_height_keeps_a_cube_a_cube_and_a_sphere_smooth),
        scene_test(a_plane_follows_its_texels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
