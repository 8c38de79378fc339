/* Editing a committed scene. */
#include "playroom.h"
#include "write_file.h"

static App live, fresh;
static Playroom room;

#define works(function, ...) assert_works(&live, function(live.scene, __VA_ARGS__, &live.error))
#define refuses(function, ...) assert_int_equal(function(live.scene, __VA_ARGS__, &live.error), PHOTIC_INVALID)
#define edit_test(test) cmocka_unit_test_setup_teardown(test, open_room, close_room)

static int open_room(void **state) {
    furnish(&room, 0);
    return enter_scratch(state) || open_app(&live, PHOTIC_DEVICE_CPU, NULL) || build_playroom(&live, &room);
}

static int close_room(void **state) {
    photic_render_destroy(live.render);
    photic_scene_destroy(live.scene);
    uint64_t left = photic_engine_get_stats(live.engine).bytes;
    photic_engine_destroy(live.engine);
    return leave_scratch(state) || left > 4096;
}

static uint32_t commit(void) {
    uint32_t changes = 0;
    works(photic_scene_commit, &changes);
    return changes;
}

static void random_edits_match_fresh_scenes(void **state) {
    (void)state;
    assert_works(&fresh, open_app(&fresh, PHOTIC_DEVICE_CPU, NULL));
    for (uint32_t seed = 0; seed < 6; seed++) {
        photic_engine_options options = photic_engine_defaults();
        options.device = PHOTIC_DEVICE_CPU;
        options.tracer = seed % 3;
        live = (App){0};
        if (photic_engine_create(&options, &live.engine, &live.error) == PHOTIC_UNAVAILABLE)
            continue; /* too few lanes to stream */
        assert_edits_match_fresh_scenes(&live, &fresh, seed, 30);
        assert_vertices_blur_as_objects_do(&live);
        close_app(&live);
    }
    close_app(&fresh);
}

static void a_commit_says_what_has_changed(void **state) {
    (void)state;
    photic_material_options paint = paint_for(&room, 0);
    for (int is_change = 0; is_change < 2; is_change++) {
        room.camera.sensor_height += is_change;
        works(photic_scene_set_camera, &room.camera);
        assert_int_equal(commit(), is_change * PHOTIC_CHANGED_CAMERA);
        paint.coat_weight += is_change;
        works(photic_scene_set_material, room.paint_ids[0], &paint);
        assert_int_equal(commit(), is_change * PHOTIC_CHANGED_MATERIALS);
        if (is_change) assert_int_equal(photic_scene_get_stats(live.scene).bvh_trees_built, 0);
        room.toys[1].matrix[3] += is_change;
        works(photic_scene_set_transform, room.toy_ids[1], room.toys[1].matrix, NULL);
        assert_int_equal(commit(), is_change * PHOTIC_CHANGED_TRANSFORMS);
        room.lamps[0].intensity += is_change;
        works(photic_scene_set_light, room.lamp_ids[0], &room.lamps[0]);
        works(photic_scene_set_environment, &room.environment);
        assert_int_equal(commit(), is_change * PHOTIC_CHANGED_LIGHTING);
        works(photic_scene_set_visible, room.toy_ids[2], !is_change);
        assert_int_equal(commit(), is_change * PHOTIC_CHANGED_CONTENT);
    }
}

static void edits_that_move_nothing_give_the_bytes_of_a_fresh_scene(void **state) {
    (void)state;
    assert_works(&live, start_render(&live, 8, false));
    assert_works(&live, finish_render(&live));
    room.paints[0].emission_luminance = room.paints[1].geometry_opacity = 0.5;
    for (uint32_t i = 0; i < 2; i++) {
        photic_material_options paint = paint_for(&room, i);
        works(photic_scene_set_material, room.paint_ids[i], &paint);
        assert_works(&live, edit_lamp(&live, &room));
        commit();
    }
    assert_works(&live, finish_render(&live));
    assert_works(&fresh, open_app(&fresh, PHOTIC_DEVICE_CPU, NULL));
    assert_works(&fresh, build_playroom(&fresh, &room));
    assert_works(&fresh, start_render(&fresh, 8, false));
    assert_works(&fresh, finish_render(&fresh));
    assert_memory_equal(live.pixels, fresh.pixels, sizeof live.pixels);
    close_app(&fresh);
}

static void a_bad_edit_changes_nothing(void **state) {
    (void)state;
    photic_object_id toy = room.toy_ids[0];
    photic_material_options paint = photic_material_defaults();
    paint.base_color_map = (photic_texture_id){7, 7};
    refuses(photic_scene_set_material, room.paint_ids[0], &paint);
    refuses(photic_scene_set_transform, toy, (double[12]){NAN}, NULL);
    refuses(photic_scene_set_transform, toy, room.toys[1].matrix, (double[12]){1e30});
    refuses(photic_scene_set_slot, toy, 1, room.paint_ids[0]);
    refuses(photic_scene_set_instances, toy, 1, 1, &(photic_instance){.color = {1}});
    refuses(photic_scene_set_instances, toy, 0, 1, &(photic_instance){.position = {INFINITY}});
    refuses(photic_scene_find_object, "nothing", &toy);
    room.lamps[0].type = PHOTIC_LIGHT_SPOT, room.lamps[0].inner_angle = 90;
    refuses(photic_scene_set_light, room.lamp_ids[0], &room.lamps[0]);
    assert_int_equal(commit(), 0);
}

static void ids_of_what_was_removed_are_refused(void **state) {
    (void)state;
    photic_object_id old = room.toy_ids[2];
    works(photic_scene_remove_object, old);
    assert_int_equal(photic_scene_object_at(live.scene, old.index).stamp, 0);
    assert_works(&live, add_toy(&live, &room, 2));
    assert_int_equal(room.toy_ids[2].index, old.index);
    refuses(photic_scene_set_visible, old, false);
    works(photic_scene_remove_light, room.lamp_ids[0]);
    refuses(photic_scene_remove_light, room.lamp_ids[0]);
}

static void memory_stays_flat_while_things_come_and_go(void **state) {
    (void)state;
    uint64_t settled = 0;
    for (int turn = 0; turn < 60; turn++) {
        for (uint32_t i = 0; i < TOYS - 2; i++) works(photic_scene_remove_object, room.toy_ids[i]);
        assert_works(&live, photic_scene_drop_unused(live.scene, &live.error));
        if (turn % 2) commit();
        assert_works(&live, add_parts(&live, &room));
        for (uint32_t i = 0; i < TOYS - 2; i++) assert_works(&live, add_toy(&live, &room, i));
        commit();
        if (turn == 9) settled = photic_engine_get_stats(live.engine).bytes;
    }
    assert_int_equal(photic_engine_get_stats(live.engine).bytes, settled);
}

/* A millimetre cube, a thousand kilometres out, moves by its own size. */
static void places_far_from_the_origin_keep_their_detail(void **state) {
    (void)state;
    for (uint32_t i = 0; i < TOYS - 2; i++) works(photic_scene_set_visible, room.toy_ids[i], i == MESH_CUBE);
    photic_object_id cube = room.toy_ids[MESH_CUBE];
    photic_instance place = {{1e6}, {0, 0, 0, 1}, {5e-4f, 5e-4f, 5e-4f}, {1, 1, 1}};
    works(photic_scene_set_transform, cube, (double[12]){1, [5] = 1, [10] = 1}, NULL);
    assert_works(&live,
                 photic_option_parse(PHOTIC_GROUP_CAMERA, &room.camera, "position", "1000000.01,0,0", &live.error));
    works(photic_scene_set_camera, &room.camera);
    for (int turn = 0; turn < 2; turn++) {
        place.position[0] = 1e6 + 1e-3 * turn;
        works(photic_scene_set_instances, cube, 0, 1, &place);
        commit();
        photic_hit hit;
        assert_works(&live, start_render(&live, 1, true));
        assert_works(&live, photic_render_pick(live.render, 0.5, 0.5, &hit, &live.error));
        assert_true(fabs(hit.point[0] - place.position[0] - 5e-4) < 1e-7);
    }
}

typedef struct Watcher {
    int calls, cancel_at;
    const char *stage;
    double done;
} Watcher;

static bool watch(void *user, const char *stage, double done) {
    Watcher *watcher = user;
    assert_true(done <= 1 && done >= (stage == watcher->stage ? watcher->done : 0));
    *watcher = (Watcher){watcher->calls + 1, watcher->cancel_at, stage, done};
    return watcher->calls != watcher->cancel_at;
}

static void a_commit_reports_and_can_be_cancelled(void **state) {
    (void)state;
    for (int cancel_at = 1; cancel_at <= 3; cancel_at++) {
        Watcher watcher = {.cancel_at = cancel_at};
        photic_scene_watch(live.scene, watch, &watcher);
        draw_sheet(&room);
        works(photic_scene_move_vertices, room.mesh_ids[MESH_SHEET], room.sheet, NULL);
        assert_int_equal(photic_scene_commit(live.scene, NULL, &live.error), PHOTIC_CANCELLED);
        assert_int_equal(commit(), PHOTIC_CHANGED_VERTICES);
        assert_string_equal(watcher.stage, "building");
        assert_true(watcher.done == 1);
    }
    photic_scene_watch(live.scene, NULL, NULL);
    photic_scene_cancel(live.scene);
    works(photic_scene_set_visible, room.toy_ids[0], false);
    assert_int_equal(photic_scene_commit(live.scene, NULL, &live.error), PHOTIC_CANCELLED);
    commit();
    assert_works(&live, start_render(&live, 1, true));
    assert_works(&live, finish_render(&live));
}

static void a_hidden_object_may_gain_instances_beside_a_section(void **state) {
    (void)state;
    works(photic_scene_add_section, NULL);
    works(photic_scene_set_visible, room.toy_ids[0], false);
    commit();
    uint64_t shown = photic_scene_get_stats(live.scene).objects;
    photic_instance place = {.rotation[3] = 1, .scale = {1, 1, 1}};
    for (uint32_t i = 0; i < TOYS; i++) works(photic_scene_set_instances, room.toy_ids[0], i, 1, &place);
    commit();
    assert_int_equal(photic_scene_get_stats(live.scene).objects, shown);
}

static void meshes_made_for_like_materials_are_kept(void **state) {
    (void)state;
    photic_material_options paint = photic_material_defaults();
    paint.displacement_map = room.texture;
    paint.displacement_triangles = 500;
    for (uint32_t i = 0; i < 3; i++) {
        paint.displacement_height = i ? 0.1 : 0.2;
        works(photic_scene_set_material, room.paint_ids[i], &paint);
        room.toys[i].mesh = MESH_SHEET, room.toys[i].paint = i;
        assert_works(&live, add_toy(&live, &room, i));
    }
    for (int turn = 0; turn < 3; turn++) {
        for (uint32_t i = 0; i < 3; i++) {
            room.toys[i].matrix[3] += 0.1;
            works(photic_scene_set_transform, room.toy_ids[i], room.toys[i].matrix, NULL);
        }
        commit();
    }
    const Prepared *prepared = &live.scene->commit.flat.prepared;
    assert_int_equal(*prepared_index(prepared, room.toy_ids[1].index, 0),
                     *prepared_index(prepared, room.toy_ids[2].index, 0));
    assert_int_equal(photic_scene_get_stats(live.scene).bvh_trees_built, 0);
}

static void hiding_leaves_the_focus_and_nothing_to_fit(void **state) {
    (void)state;
    photic_object_options object = photic_object_defaults();
    photic_object_id id;
    object.name = room.camera.focus_object = "pet";
    object.mesh = room.mesh_ids[MESH_CUBE];
    for (int axis = 0; axis < 3; axis++) room.camera.position[axis] = 5, room.camera.target[axis] = 0;
    room.camera.f_stop = 2;
    works(photic_scene_add_object, &object, &id);
    works(photic_scene_set_camera, &room.camera);
    photic_camera_options before, after;
    works(photic_scene_resolve_camera, WIDE, HIGH, &before);
    for (uint32_t i = 0; i <= id.index; i++)
        works(photic_scene_set_visible, photic_scene_object_at(live.scene, i), false);
    works(photic_scene_resolve_camera, WIDE, HIGH, &after);
    assert_true(before.focus_distance == after.focus_distance);
    refuses(photic_scene_fit, NULL);
}

static photic_status load(const char *text) {
    photic_model_options model = photic_model_defaults();
    write_grey_pixel("grey.pfm");
    write_quoted(model.file = "scene.json", text);
    return photic_scene_load(live.scene, &model, NULL, &live.error);
}

static bool cancel_at_the_end(void *user, const char *stage, double done) {
    (void)user, (void)stage;
    return done < 1;
}

static void a_load_that_is_cancelled_at_its_end_changes_nothing(void **state) {
    (void)state;
    photic_scene_watch(live.scene, cancel_at_the_end, NULL);
    assert_int_equal(load("{'environment': {'file': 'grey.pfm'}}"), PHOTIC_CANCELLED);
    assert_int_equal(photic_scene_get_environment(live.scene).image.stamp, 0);
}

static void a_load_that_fails_leaves_the_committed_backdrop(void **state) {
    (void)state;
    assert_works(&live, load("{'backdrop': {'file': 'grey.pfm'}}"));
    commit();
    const Scene *scene = &live.scene->scene;
    const Image *backdrop = live.scene->commit.flat.backdrop_image;
    assert_ptr_not_equal(backdrop, scene_image(scene, scene->backdrop.image)); /* which moves as the list grows */
    assert_int_equal(load("{'environment': {'file': 'missing.pfm'}}"), PHOTIC_INVALID);
    assert_int_equal(commit(), 0);
    assert_ptr_equal(backdrop->pixels, scene_image(scene, scene->backdrop.image)->pixels);
}

static void numbers_are_given_out_again_from_the_lowest(void **state) {
    (void)state;
    static const uint32_t REMOVED[] = {3, 1, 4}, GIVEN[] = {1, 3, 4, TOYS - 2};
    for (int i = 0; i < 3; i++) works(photic_scene_remove_object, room.toy_ids[REMOVED[i]]);
    for (int i = 0; i < 4; i++) {
        assert_works(&live, add_toy(&live, &room, 0));
        assert_int_equal(room.toy_ids[0].index, GIVEN[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_edits_match_fresh_scenes),
                                       edit_test(a_commit_says_what_has_changed),
                                       edit_test(edits_that_move_nothing_give_the_bytes_of_a_fresh_scene),
                                       edit_test(a_bad_edit_changes_nothing),
                                       edit_test(ids_of_what_was_removed_are_refused),
                                       edit_test(memory_stays_flat_while_things_come_and_go),
                                       edit_test(places_far_from_the_origin_keep_their_detail),
                                       edit_test(a_commit_reports_and_can_be_cancelled),
                                       edit_test(a_hidden_object_may_gain_instances_beside_a_section),
                                       edit_test(meshes_made_for_like_materials_are_kept),
                                       edit_test(hiding_leaves_the_focus_and_nothing_to_fit),
                                       edit_test(a_load_that_is_cancelled_at_its_end_changes_nothing),
                                       edit_test(a_load_that_fails_leaves_the_committed_backdrop),
                                       edit_test(numbers_are_given_out_again_from_the_lowest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
