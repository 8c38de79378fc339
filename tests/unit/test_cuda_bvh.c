/* The GPU's BVH and its traversal, held against Embree. */
#include "device/bvh/scene_bvh.h"
#include "device/cuda/kernels/traverse.h"

#include "device/cpu/embree_scene.h"
#include "flat_scenery.h"

#define bvh_test(test) cmocka_unit_test_setup_teardown(test, open_builder, close_builder)

static TreeBuilder builder;
static SceneBvh bvh;
static KernelBvh all_trees;
static uint32_t seed;

static int open_builder(void **state) {
    open_scene(state);
    empty_the_scene();
    seed = 1;
    builder = (TreeBuilder){.host = scene.host};
    return (int)embree_open(&scene.host, &builder.embree, &error);
}

static int close_builder(void **state) {
    scene_bvh_free(&bvh);
    memory_free((void *)all_trees.quads);
    all_trees.quads = NULL;
    rtcReleaseDevice(builder.embree);
    return close_flat_scene(state);
}

static void commit(void) {
    flatten(0);
    SceneBvh previous = bvh;
    assert_ok(scene_bvh_build(&builder, &flat, previous.trees ? &previous : NULL, &bvh, &error));
    scene_bvh_free(&previous);
    memory_free((void *)all_trees.quads);
    Quad *quads = allocate(&memory, Quad, bvh.quad_count);
    for (const PlacedTree *placed = bvh.trees; placed < bvh.trees + bvh.tree_count; placed++)
        if (placed->tree.nodes)
            memcpy(quads + placed->start, placed->tree.nodes, tree_quads(&placed->tree) * sizeof(Quad));
    all_trees = (KernelBvh){quads, bvh.root};
}

/* An emptied scene stamps its meshes as before, so no tree may outlive it. */
static void start_anew(void) {
    empty_the_scene();
    scene_bvh_free(&bvh);
}

static float signed_random(void) { return 2 * next_random(&seed) - 1; }

static vec3 random_point(float reach) {
    float x = signed_random(), y = signed_random();
    return scale(make3(x, y, signed_random()), reach);
}

/* Returns the record after tracing. Its light arrives in `arrived` unless something is in the way. */
static PathState trace(vec3 origin, vec3 direction, float time, uint32_t plane, float *arrived) {
    Quad outputs[PLANE_COUNT] = {0}, identity = make4(0, 0, 0, from_bits(plane));
    PathRecord record = {
        .state = {.origin = with_w(origin, ENDLESS), .direction = with_w(direction, time), .identity = identity}};
    record.shadow = (ShadowRay){record.state.origin, record.state.direction, make4(1, 1, 1, 0), identity};
    Kernel kernel = {
        .scene = flat.kernel, .view.plane_count = PLANE_COUNT, .batch = {.paths = &record, .outputs = outputs}};
    QueryMemory stack;
    for (int is_shadow = 0; is_shadow < 2; is_shadow++)
        trace_alone(&(Tracer){&kernel, &all_trees, &stack, bvh.features, is_shadow}, 0);
    *arrived = outputs[plane].x;
    return record.state;
}

/* Rays that graze an edge may differ, which one in 2000 is allowed for. */
static void assert_agrees_with_embree(float reach) {
    enum { RAYS = 6000 };
    EmbreeTrees reference;
    assert_ok(embree_build(builder.embree, &flat, false, NULL, &reference, &error));
    int hits = 0, differences = 0;
    for (int i = 0; i < RAYS; i++) {
        vec3 origin = random_point(reach), direction = normalize(sub(random_point(0.5f * reach), origin));
        if (i % 10 == 0) direction = make3(i % 3 == 0, -(float)(i % 3 == 1), i % 3 == 2);
        uint32_t plane = flat.kernel.has_catchers && i % 4 == 0 ? PLANE_CATCHER_BARE : PLANE_RADIANCE;
        float time = next_random(&seed), arrived = 0;
        struct RTCRayHit wanted = {{origin.x, origin.y, origin.z, 0, direction.x, direction.y, direction.z, time,
                                    ENDLESS, ray_mask(plane), 0, 0},
                                   {.geomID = NONE, .instID = {NONE}}};
        rtcIntersect1(reference.scene.top, &wanted, NULL);
        PathState found = trace(origin, direction, time, plane, &arrived);
        uint32_t instance = wanted.hit.geomID == NONE ? NONE
                            : wanted.hit.instID[0] == NONE
                                ? reference.scene.first_instances[wanted.hit.geomID]
                                : reference.scene.first_instances[wanted.hit.instID[0]] + wanted.hit.instPrimID[0];
        assert_within(arrived, bits_of(found.hit.w) == NONE, 0);
        if (instance != bits_of(found.hit.w) || (instance != NONE && wanted.hit.primID != bits_of(found.hit.z))) {
            differences++;
        } else if (instance != NONE) {
            hits++;
            assert_within(found.origin.w, wanted.ray.tfar, 2e-4 * reach);
            differences += fabsf(found.hit.x - wanted.hit.u) + fabsf(found.hit.y - wanted.hit.v) > 0.02f;
        }
    }
    embree_free(&reference);
    assert_int_in_range(hits, RAYS / 10, RAYS);
    assert_int_in_range(differences, 0, RAYS / 2000);
}

static photic_mesh_id add_triangles(const vec3 *corners, uint32_t count) {
    Mesh mesh;
    photic_object_options object = default_object();
    photic_mesh_data data = {.vertex_count = 3 * count, .triangle_count = count, .positions = &corners->x};
    assert_ok(mesh_from_data(&memory, &data, &mesh, &error));
    assert_ok(scene_add_mesh(&scene, &mesh, &object.mesh, &error));
    assert_ok(scene_add_object(&scene, &object, NULL, &error));
    return object.mesh;
}

/* Small triangles, with some long slivers among them. */
static photic_mesh_id add_soup(uint32_t count) {
    vec3 *corners = allocate(&memory, vec3, 3 * count);
    for (uint32_t i = 0; i < 3 * count; i++)
        corners[i] = i % 3 ? add(corners[i - 1], random_point(i % 60 == 1 ? 2.0f : 0.15f)) : random_point(2);
    photic_mesh_id mesh = add_triangles(corners, count);
    memory_free(corners);
    return mesh;
}

/* Too many to bake. Some are mirrored, some move, and some only catch shadows. */
static void add_crowd(void) {
    photic_object_options object = shape_object(PHOTIC_SHAPE_SPHERE);
    uint32_t count = (1 << 19) / scene.meshes.items[object.mesh.index].mesh.triangle_count + 20;
    for (uint32_t i = 0; i < count; i++) {
        vec3 place = random_point(2), turn = random_point(180);
        SET(object.position, place.x, place.y, place.z);
        SET(object.rotation, turn.x, turn.y, turn.z);
        SET(object.scale, i % 2 ? 0.3 : -0.3, 0.1, 0.2);
        object.shadow_catcher = i % 3 == 0;
        object.end_matrix = i % 4 ? NULL : (const double[]){1, 0.3, 0, 1, -0.3, 1, 0, 0, 0, 0, 1.5, 0};
        assert_ok(scene_add_object(&scene, &object, NULL, &error));
    }
}

static void triangles_agree(void **state) {
    (void)state;
    add_soup(20000);
    commit();
    assert_int_equal(bvh.features, TRACES_TRIANGLES);
    assert_agrees_with_embree(3);
}

static void instances_motion_and_masks_agree(void **state) {
    (void)state;
    add_soup(500);
    add_crowd();
    commit();
    assert_int_equal(bvh.features, TRACES_INSTANCES);
    assert_agrees_with_embree(3);
}

static void spatial_splits_agree(void **state) {
    (void)state;
    builder.spatial_splits = true;
    add_soup(3000);
    add_crowd();
    commit();
    assert_true(world_tree(&bvh, TREE_STILL)->tree.leaf_count > world_tree(&bvh, TREE_STILL)->fitted_to);
    assert_agrees_with_embree(3);
}

static void the_smallest_scenes_work(void **state) {
    (void)state;
    float arrived = 0;
    for (int count = 0; count < 12; count++) {
        commit();
        vec3 origin = sub(make3(0.2f, 0.2f, 0), make3(flat.origin.x, flat.origin.y, flat.origin.z));
        PathState found = trace(origin, make3(0, 0, 1), 0, 0, &arrived);
        assert_int_equal(bits_of(found.hit.w), (uint32_t)(count - 1));
        if (count) assert_within(found.origin.w, 21 - count, 1e-5);
        float z = (float)(20 - count);
        add_triangles((const vec3[]){{0, 0, z}, {1, 0, z}, {0, 1, z}}, 1);
    }
    assert_int_equal(bits_of(trace(make3(NAN, 0, 0), make3(0, 0, 1), 0, 0, &arrived).hit.w), NONE);
}

/* Aims at the vertices and edges of closed shapes, from inside: baked and instanced, tiny and huge, and far off. */
static void no_ray_slips_through(void **state) {
    (void)state;
    const double sizes[] = {1, 1e-5, 3e6, 0.37}, still[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1e-9};
    for (size_t variant = 0; variant < 4 * COUNT(sizes); variant++) {
        start_anew();
        photic_object_options object = shape_object(variant & 1 ? PHOTIC_SHAPE_CUBE : PHOTIC_SHAPE_SPHERE);
        double size = sizes[variant / 4], turn = variant < 4 ? 0 : 31;
        SET(object.scale, size, size, size);
        SET(object.rotation, turn, turn, 0);
        SET(object.position, turn * size / 8, 0, 0);
        object.end_matrix = variant & 2 ? still : NULL;
        assert_ok(scene_add_object(&scene, &object, NULL, &error));
        commit();
        const KernelMesh *mesh = &flat.kernel.meshes[flat.kernel.instances->mesh];
        Affine m = {{flat.kernel.instances->to_world[0], flat.kernel.instances->to_world[1],
                     flat.kernel.instances->to_world[2]}};
        for (uint32_t i = 0; i < 5000; i++) {
            const uint32_t *corners = mesh->triangles[hash(i) % mesh->triangle_count].corners;
            vec3 target =
                mix3(broadcast(mesh->vertices[corners[i % 3]].position),
                     broadcast(mesh->vertices[corners[(i + 1) % 3]].position), i % 2 ? 0 : next_random(&seed));
            vec3 origin = affine_point(&m, random_point(i % 5 ? 0.5f : 0));
            float arrived = 0;
            assert_int_equal(
                bits_of(trace(origin, normalize(sub(affine_point(&m, target), origin)), 0, 0, &arrived).hit.w), 0);
        }
    }
}

static void move_vertices(photic_mesh_id id, float reach, uint32_t run) {
    Mesh *mesh = &scene.meshes.items[id.index].mesh;
    vec3 shift = grey(0);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (i % run == 0) shift = random_point(reach);
        vec3 moved = add(broadcast(mesh->vertices[i].position), shift);
        memcpy(mesh->vertices[i].position, &moved, sizeof moved);
    }
    scene_mark_moved(&scene, id.index);
}

static void small_moves_refit_and_large_ones_rebuild(void **state) {
    (void)state;
    photic_mesh_id soup = add_soup(3000);
    add_crowd();
    commit();
    assert_int_equal(bvh.trees_built, 2);
    commit();
    assert_int_equal(bvh.trees_built, 0);

    /* The first move makes a tree for the baked mesh, and one for all that is restless. */
    for (int turn = 0; turn < 3; turn++) {
        move_vertices(soup, 0.01f, 1);
        move_vertices((photic_mesh_id){soup.index + 1, 0}, 0.2f, UINT32_MAX);
        commit();
        if (turn) assert_int_equal(bvh.trees_built, 0);
        assert_agrees_with_embree(3);
    }

    move_vertices(soup, 1.5f, 3);
    commit();
    assert_int_equal(bvh.trees_built, 1);
    assert_agrees_with_embree(3);
}

static void moving_or_hiding_an_object_leaves_the_still_tree(void **state) {
    (void)state;
    add_soup(3000);
    add_soup(300);
    add_crowd();
    commit();
    const WideNode *still = world_tree(&bvh, TREE_STILL)->tree.nodes;
    for (int turn = 0; turn < 6; turn++) {
        scene.objects.items[1 + turn % 3].transform.rows[turn % 3][3] += 0.3;
        scene.objects.items[5].is_hidden = turn % 2;
        commit();
        assert_ptr_equal(world_tree(&bvh, TREE_STILL)->tree.nodes, still);
        assert_int_equal(bvh.root, world_tree(&bvh, TREE_JOINT)->start);
        assert_agrees_with_embree(3);
    }
}

static void a_triangle_may_vanish_and_return(void **state) {
    (void)state;
    photic_mesh_id id =
        add_triangles((const vec3[]){{0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {0, 0, 2}, {1, 0, 2}, {0, 1, 2}}, 2);
    for (int turn = 0; turn < 4; turn++) {
        scene.meshes.items[id.index].mesh.vertices[0].position[0] = turn % 2 ? NAN : 0;
        scene_mark_moved(&scene, id.index);
        commit();
        assert_within(trace(make3(0.2f, 0.2f, 0), make3(0, 0, 1), 0, 0, &(float){0}).origin.w, 1 + turn % 2, 1e-6);
    }
}

/* Each triangle is half the size of the last, which makes about the deepest tree that floats allow. */
static void a_lopsided_tree_fits_the_stack(void **state) {
    (void)state;
    enum { TRIANGLES = 60 };
    vec3 corners[3 * TRIANGLES];
    for (int i = 0; i < TRIANGLES; i++) {
        float size = ldexpf(1, 30 - i);
        memcpy(corners + 3 * i, (const vec3[]){{-size, -size, size}, {2 * size, -size, size}, {-size, 2 * size, size}},
               3 * sizeof(vec3));
    }
    add_triangles(corners, TRIANGLES);
    commit();
    assert_int_in_range(world_tree(&bvh, TREE_STILL)->tree.depth, 4, STACK_DEPTH);
    for (int i = 0; i < TRIANGLES; i++)
        assert_int_equal(bits_of(trace(make3(0, 0, 0.75f * corners[3 * i].z), make3(0, 0, 1), 0, 0, &(float){0}).hit.z),
                         i);
}

/* A small triangle flies through the origin, by its transform or by its vertices. Tracers round its place as coarsely
 * there as at the ends of its way. */
static void rays_leave_a_fast_triangle_without_meeting_it(void **state) {
    (void)state;
    const vec3 corners[] = {{-90, -70, -50}, {-89.9f, -70.03f, -50}, {-90.02f, -70, -49.9f}}, way = {180, 140, 100};
    for (int by_vertices = 0; by_vertices < 2; by_vertices++) {
        start_anew();
        photic_object_options object = default_object();
        vec3 starts[3], ends[3];
        for (int i = 0; i < 3; i++) {
            starts[i] = by_vertices ? corners[i] : sub(corners[i], corners[0]);
            ends[i] = add(corners[i], way);
        }
        Mesh mesh;
        assert_ok(mesh_from_data(&memory, &(photic_mesh_data){3, 1, .positions = &starts->x}, &mesh, &error));
        if (by_vertices) assert_ok(mesh_set_drifts(&memory, &mesh, &ends->x, 3, &error));
        assert_ok(scene_add_mesh(&scene, &mesh, &object.mesh, &error));
        const double at_close[12] = {1, 0, 0, way.x, 0, 1, 0, way.y, 0, 0, 1, way.z};
        if (!by_vertices) SET(object.position, -90, -70, -50), object.end_matrix = at_close;
        assert_ok(scene_add_object(&scene, &object, NULL, &error));
        commit();
        EmbreeTrees trees;
        assert_ok(embree_build(builder.embree, &flat, false, NULL, &trees, &error));
        int hits = 0;
        for (int i = 0; i < 2000; i++) {
            float time = 0.5f + 0.01f * signed_random(), arrived = 0;
            Surface surface;
            load_triangle(&flat.kernel, true, 0, 0, time, &surface);
            place_on_triangle(&surface, 0.3f, 0.3f);
            vec3 out = negate_where(i % 2, surface.normal), from = add_scaled(surface.position, out, surface.error);
            struct RTCRay ray = {from.x, from.y, from.z, 0, out.x, out.y, out.z, time, ENDLESS, RAY_SEES_ALL, 0, 0};
            rtcOccluded1(trees.scene.top, &ray, NULL);
            trace(from, out, time, 0, &arrived);
            hits += ray.tfar < 0 || arrived == 0;
        }
        embree_free(&trees);
        assert_int_equal(hits, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {bvh_test(triangles_agree),
                                       bvh_test(instances_motion_and_masks_agree),
                                       bvh_test(spatial_splits_agree),
                                       bvh_test(the_smallest_scenes_work),
                                       bvh_test(no_ray_slips_through),
                                       bvh_test(small_moves_refit_and_large_ones_rebuild),
                                       bvh_test(moving_or_hiding_an_object_leaves_the_still_tree),
                                       bvh_test(a_triangle_may_vanish_and_return),
                                       bvh_test(rays_leave_a_fast_triangle_without_meeting_it),
                                       bvh_test(a_lopsided_tree_fits_the_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
