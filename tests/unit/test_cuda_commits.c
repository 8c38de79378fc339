/* Commits that are cut short, and commits of unusual scenes, on both tracers and the stand-in GPU. */
#include "cuda/fake_driver.h"
#include "device/cpu/objects.h"
#include "playroom.h"

const void *module_image(GpuModule module) { return (void)module, ""; }

static App live, fresh;
static Playroom room, twin;

enum { ON_EMBREE, ON_STREAM, ON_GPU, SETUPS };

/* False where there are too few lanes to stream. */
static bool open_on(App *app, int setup, bool spatial_splits) {
    photic_engine_options options = photic_engine_defaults();
    options.device = setup == ON_GPU ? PHOTIC_DEVICE_CUDA : PHOTIC_DEVICE_CPU;
    options.tracer = setup == ON_STREAM ? PHOTIC_TRACER_STREAM : PHOTIC_TRACER_EMBREE;
    options.spatial_splits = spatial_splits;
    *app = (App){0};
    photic_status status = photic_engine_create(&options, &app->engine, &app->error);
    if (setup != ON_STREAM) assert_works(app, status);
    return status == PHOTIC_OK;
}

static void commit(App *app) { assert_works(app, photic_scene_commit(app->scene, NULL, &app->error)); }

static void render(App *app) {
    assert_works(app, start_render(app, 1, true));
    assert_works(app, finish_render(app));
}

/* More tiny cubes than Embree takes one by one, around the toys. */
static void add_crowd(App *app, const Playroom *of) {
    enum { SIDE = 257 };
    static photic_instance places[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        places[i] = (photic_instance){
            {column / 64.0 - 2, -0.5, row / 64.0 - 2}, {0, 0, 0, 1}, {0.005f, 0.005f, 0.005f}, {1, (float)(i % 2), 1}};
    }
    photic_object_options object = photic_object_defaults();
    photic_object_id id;
    object.mesh = of->mesh_ids[MESH_CUBE];
    assert_works(app, photic_scene_add_object(app->scene, &object, &id, &app->error));
    assert_works(app, photic_scene_set_instances(app->scene, id, 0, SIDE * SIDE, places, &app->error));
    commit(app);
}

static void assert_matches_fresh_scene(bool has_crowd) {
    twin = room;
    assert_works(&fresh, build_playroom(&fresh, &twin));
    if (has_crowd) add_crowd(&fresh, &twin);
    render(&fresh);
    render(&live);
    assert_alike(live.pixels, fresh.pixels);
    close_playroom(&fresh);
}

static bool cancel_building(void *user, const char *stage, double done) {
    return (void)user, (void)done, strcmp(stage, "building") != 0;
}

/* Returns whether the trouble struck. */
static bool commit_in_trouble(int setup, int kind) {
    Memory *memory = live.engine->host.memory;
    long faults = fake_cuda()->faults;
    if (kind == 0) memory->failure_countdown = 1 + pick(&room, 90);
    if (kind == 1) photic_scene_watch(live.scene, cancel_building, NULL);
    if (kind == 2 && setup == ON_GPU) fake_cuda()->fault_at = 1 + pick(&room, 6);
    photic_status status = photic_scene_commit(live.scene, NULL, &live.error);
    if (status != PHOTIC_OK) assert_int_equal(status, kind ? PHOTIC_CANCELLED : PHOTIC_OUT_OF_MEMORY);
    memory->failure_countdown = fake_cuda()->fault_at = 0;
    photic_scene_watch(live.scene, NULL, NULL);
    if (setup == ON_GPU) gpu_of(&live)->faults = 0; /* or it would soon give up */
    return status != PHOTIC_OK || fake_cuda()->faults > faults;
}

static void a_commit_that_is_cut_short_leaves_nothing_stale(void **state) {
    (void)state;
    open_on(&fresh, ON_EMBREE, false);
    for (uint32_t variant = 0; variant < 2 * SETUPS; variant++) {
        int setup = variant % SETUPS, troubles = 0;
        if (!open_on(&live, setup, variant / SETUPS % 2)) continue;
        furnish(&room, 20 + variant);
        assert_works(&live, build_playroom(&live, &room));
        for (int turn = 0; turn < 24; turn++) {
            for (int edit = 0; edit < 2; edit++) assert_works(&live, edit_at_random(&live, &room));
            if (turn % 2) troubles += commit_in_trouble(setup, turn / 2 % 3);
            commit(&live);
            if (turn % 3) continue;
            assert_matches_fresh_scene(false);
            assert_int_equal(device_of(&live), setup == ON_GPU ? PHOTIC_DEVICE_CUDA : PHOTIC_DEVICE_CPU);
        }
        assert_true(troubles > 0);
        close_playroom(&live);
        assert_true(photic_engine_get_stats(live.engine).bytes <= 4096);
        close_app(&live);
    }
    close_app(&fresh);
    assert_int_equal(fake_cuda()->bytes, 0);
    assert_int_equal(fake_cuda()->misuses, 0);
}

static void edits_beside_a_crowd_match_fresh_scenes(void **state) {
    (void)state;
    open_on(&fresh, ON_EMBREE, false);
    for (int setup = 0; setup < SETUPS; setup++) {
        if (!open_on(&live, setup, false)) continue;
        furnish(&room, 4 * setup);
        for (int i = 0; i < TOYS; i++) room.toys[i].exists = true; /* so that the crowd stays last */
        assert_works(&live, build_playroom(&live, &room));
        add_crowd(&live, &room);
        for (int turn = 0; turn < 4; turn++) {
            for (int edit = 0; edit < 3; edit++) assert_works(&live, edit_toy(&live, &room));
            commit(&live);
        }
        assert_matches_fresh_scene(true);
        close_app(&live);
    }
    close_app(&fresh);
}

static void embree_goes_on_where_the_budget_cannot_spare_the_late_tree(void **state) {
    (void)state;
    open_on(&live, ON_EMBREE, false);
    assert_works(&live, commit_still_life(&live));
    CpuScene *scene = (CpuScene *)live.scene->commit.on_device;
    scene->paths_before_stream = 1;
    Memory *memory = live.engine->host.memory;
    memory->budget = memory->job_headroom = (int64_t)1 << 40;
    bool streams = true;
    assert_true(cpu_choose_tracer(scene, &(Pass){.earlier_paths = 1}, &streams));
    assert_false(streams);
    close_app(&live);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_commit_that_is_cut_short_leaves_nothing_stale),
                                       cmocka_unit_test(edits_beside_a_crowd_match_fresh_scenes),
                                       cmocka_unit_test(embree_goes_on_where_the_budget_cannot_spare_the_late_tree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
