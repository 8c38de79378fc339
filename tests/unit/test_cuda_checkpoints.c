/* Checkpoints and parts, on the CPU and on a stand-in GPU. */
#include <zlib.h>

#include "caustic_room.h"
#include "cuda/fake_driver.h"
#include "gpu_app.h"
#include "io/file.h"
#include "render/records.h"
#include "write_file.h"

#define works(call) assert_works(&app, call)
#define refuses(call, words) assert_refused(call, app.error, words)

static App app;
static float wanted[VALUES];
static photic_render_options options;

const void *module_image(GpuModule module) {
    (void)module;
    return "";
}

static void open_room(photic_device device) {
    *fake_cuda() = (FakeCuda){0};
    app = (App){0};
    photic_engine_options engine = photic_engine_defaults();
    engine.device = device;
    engine.threads = 1; /* so that each call of refine takes one batch */
    engine.notice = keep_notice;
    engine.user = &app;
    works(photic_engine_create(&engine, &app.engine, &app.error));
    write_quoted("room.json", CAUSTIC_ROOM);
    photic_model_options model = photic_model_defaults();
    model.file = "room.json";
    works(photic_scene_create(app.engine, &app.scene, &app.error));
    works(photic_scene_load(app.scene, &model, NULL, &app.error));
    works(photic_scene_commit(app.scene, NULL, &app.error));
    options = photic_render_defaults();
    options.size[0] = WIDE;
    options.size[1] = HIGH;
    options.bounces = 4;
}

static void start(int samples) {
    options.samples = samples;
    photic_render_destroy(app.render);
    works(photic_render_create(app.scene, &options, &app.render, &app.error));
}

static void render_wanted(int samples) {
    start(samples);
    works(finish_render(&app));
    memcpy(wanted, app.pixels, sizeof wanted);
}

static void save(const char *path) { works(photic_render_save_checkpoint(app.render, path, NULL, &app.error)); }
static photic_status resume(const char *path) { return photic_render_resume(app.render, path, &app.error); }
static photic_status merge(const char *path) { return photic_render_merge(app.render, path, &app.error); }
static Accumulation *light(void) { return &app.render->render.light; }

static bool step(void) {
    photic_render_state state;
    works(photic_render_refine(app.render, 0, &state, &app.error));
    return state != PHOTIC_RENDER_FINISHED;
}

static void assert_counts(uint32_t samples) {
    SampleCounts counts = film_counts(&light()->film);
    assert_int_equal(counts.fewest, samples);
    assert_int_equal(counts.most, samples);
}

static void assert_close(double tolerance) {
    for (int i = 0; i < VALUES; i++) assert_true(fabsf(app.pixels[i] - wanted[i]) <= tolerance * (wanted[i] + 0.01));
}

/* Highlights are compressed, or a few caustic paths would decide it. */
static double relative_mean(void) {
    double sums[2] = {0, 0};
    for (int i = 0; i < VALUES; i += 4) {
        sums[0] += app.pixels[i] / (1 + app.pixels[i]);
        sums[1] += wanted[i] / (1 + wanted[i]);
    }
    return sums[0] / sums[1];
}

/* ---- Resuming ---- */

/* Returns how often it was cut within a pass. */
static int assert_cuts_change_nothing(int samples) {
    render_wanted(samples);
    uint64_t rays = photic_render_get_stats(app.render).rays;
    int cuts = 0;
    start(samples);
    for (bool goes_on = true; goes_on;) {
        goes_on = step();
        cuts += light()->film.pass.samples && light()->film.pass.done;
        save("c");
        start(samples);
        works(resume("c"));
    }
    works(finish_render(&app));
    assert_memory_equal(app.pixels, wanted, sizeof wanted);
    assert_int_equal(photic_render_get_stats(app.render).rays, rays);
    assert_int_equal(app.notices, 0);
    return cuts;
}

static void a_render_resumed_after_every_batch_has_the_same_bytes(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    assert_true(assert_cuts_change_nothing(40) > 3);
    assert_true(light()->photons.maps > 3 && light()->schedule.regions.count > 3);
    options.noise_threshold = 0.01;
    assert_cuts_change_nothing(24);
    assert_true(light()->schedule.is_uneven);
    close_app(&app);
}

static void so_has_one_on_a_gpu(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CUDA);
    assert_cuts_change_nothing(8);
    assert_int_equal(device_of(&app), PHOTIC_DEVICE_CUDA);
    close_app(&app);
}

static void a_cut_in_the_first_pass_keeps_its_landmarks(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    options.size[0] = options.size[1] = 70; /* more pixels than a batch has paths */
    Quad *films[2];
    for (int is_cut = 0; is_cut < 2; is_cut++) {
        start(3);
        while (is_cut && !light()->film.pass.done) step();
        assert_true(light()->film.samples == 0);
        save("c");
        start(3);
        works(resume("c"));
        while (step()) continue;
        films[is_cut] = memory_copy(&app.engine->memory, light()->film.host.planes, 70 * 70, sizeof(Quad));
    }
    assert_memory_equal(films[0], films[1], memory_size(films[0]));
    for (int i = 0; i < 2; i++) memory_free(films[i]);
    close_app(&app);
}

static void extend(int before, int after) {
    start(before);
    works(finish_render(&app));
    save("c");
    options.noise_threshold = 0;
    start(after);
    works(resume("c"));
    works(finish_render(&app));
    assert_counts((uint32_t)after);
}

static void it_goes_on_to_a_higher_count(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    render_wanted(32);
    extend(8, 32);
    assert_memory_equal(app.pixels, wanted, sizeof wanted);
    extend(11, 32);
    assert_float_equal(relative_mean(), 1, 0.02);
    options.noise_threshold = 0.01;
    extend(20, 32);
    assert_float_equal(relative_mean(), 1, 0.02);
    /* The blocks stay as they were, or samples would repeat. */
    options.sampler = PHOTIC_SAMPLER_ZSOBOL;
    extend(4, 32);
    assert_int_equal(light()->film.view.sampler.block_bits, 2);
    close_app(&app);
}

static void it_changes_device_and_survives_a_fault_at_any_call(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    render_wanted(2);
    start(2);
    while (light()->film.samples < 1) step();
    save("cpu");
    close_app(&app);
    for (long call = 1, has_faulted = true; has_faulted; call += 9) {
        open_room(PHOTIC_DEVICE_CUDA);
        start(2);
        *fake_cuda() = (FakeCuda){.fault_at = call, .stays_broken = true, .contexts = 1, .bytes = fake_cuda()->bytes};
        works(resume("cpu"));
        save("gpu");
        has_faulted = fake_cuda()->faults;
        fake_cuda()->fault_at = 0;
        works(resume("gpu"));
        works(finish_render(&app));
        assert_counts(2);
        assert_float_equal(relative_mean(), 1, 0.03);
        close_app(&app);
    }
}

/* ---- Refusals ---- */

static void edit_and_commit(double fov, double glow) {
    photic_camera_options camera = photic_scene_get_camera(app.scene);
    photic_environment_options environment = photic_scene_get_environment(app.scene);
    camera.fov_y = fov;
    environment.intensity = glow;
    works(photic_scene_set_camera(app.scene, &camera, &app.error));
    works(photic_scene_set_environment(app.scene, &environment, &app.error));
    works(photic_scene_commit(app.scene, NULL, &app.error));
}

static void one_of_another_render_is_refused(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    render_wanted(4);
    save("c");
    start(2);
    refuses(resume("c"), "c: it has reached 4 samples a pixel, more than the 2");
    start(4);
    works(photic_render_add_range(app.render, 8, 4, &app.error));
    refuses(resume("c"), "starts at 0, and this render's at 8");
    options.seed = 1;
    start(4);
    refuses(resume("c"), "option seed");
    options.seed = 0;
    options.aov = 1;
    start(4);
    edit_and_commit(50, 1);
    refuses(resume("c"), "another camera");
    edit_and_commit(PHOTIC_AUTO, 1.001);
    refuses(merge("c"), "c: it belongs to another scene");
    edit_and_commit(PHOTIC_AUTO, 1);
    works(resume("c"));
    app.scene->scene.meshes.items[1].mesh.vertices[3].position[2] += 1e-3f;
    start(4);
    refuses(resume("c"), "another scene");
    close_app(&app);
}

static void write_sealed(Bytes bytes) {
    uint32_t checksum = (uint32_t)crc32_z(0, bytes.data, bytes.size - sizeof checksum);
    memcpy(bytes.data + bytes.size - sizeof checksum, &checksum, sizeof checksum);
    write_bytes("bad", bytes.data, bytes.size);
}

static Bytes read_bytes(const char *path) {
    Bytes bytes;
    works(file_read(&app.engine->memory, path, &bytes, &app.error));
    return bytes;
}

static photic_status resume_with(const char *name, size_t word, uint32_t value) {
    Bytes bytes = read_bytes("c");
    Records records;
    size_t size = 0;
    works(records_open(bytes.data, bytes.size, &records, &app.error));
    uint32_t *words = (uint32_t *)records_find(&records, name, &size);
    assert_true(4 * word < size);
    words[word] = value;
    write_sealed(bytes);
    memory_free(bytes.data);
    return resume("bad");
}

static void a_damaged_one_is_refused(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    render_wanted(2);
    save("c");
    Bytes bytes = read_bytes("c");
    write_bytes("bad", bytes.data, bytes.size / 2);
    refuses(resume("bad"), "bad: it is damaged or cut short");
    bytes.data[bytes.size / 2] ^= 1;
    write_bytes("bad", bytes.data, bytes.size);
    refuses(resume("bad"), "checksum");
    bytes.data[12] = 2;
    write_sealed(bytes);
    refuses(resume("bad"), "format version 2");
    memory_free(bytes.data);
    refuses(resume("room.json"), "not a checkpoint");
    refuses(resume("absent"), "absent: cannot open it");
    assert_counts(2);

    refuses(resume_with("pass.pixel_count", 0, WIDE * HIGH + 1), "pass.pixel_count");
    refuses(resume_with("round.pixel_counts", MOST_PASSES, 1), "round.pixel_counts");
    refuses(resume_with("round.next_pass", 0, MOST_PASSES + 1), "round.next_pass");
    refuses(resume_with("counts", 7, 3), "counts");
    close_app(&app);
}

static void lessons_that_cannot_be_used_cost_no_sample(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    render_wanted(4);
    start(4);
    while (light()->film.samples < 2) step();
    save("c");
    const char *const names[] = {"learning.version",     "regions.count",  "regions.divisions",
                                 "plan.landmark_stride", "map.cell_count", "rest.samples"};
    for (int i = 0; i < 6; i++) {
        works(resume_with(names[i], !strcmp(names[i], "regions.divisions"), 1 << 30));
        assert_int_equal(app.notices, i + 1);
        assert_counts(2);
        works(finish_render(&app));
        assert_float_equal(relative_mean(), 1, 0.03);
    }
    /* A table that its photons fill would be searched for ever. */
    works(resume_with("map.cell_count", 0, 3));
    works(finish_render(&app));
    close_app(&app);
}

static void lack_of_memory_leaves_the_render_usable(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    options.bounces = 2;
    render_wanted(1);
    save("c");
    for (int64_t nth = 1, was_reached = true; was_reached; nth++) {
        start(1);
        app.engine->memory.failure_countdown = nth;
        photic_status status = resume("c");
        if (status == PHOTIC_OK) status = photic_render_save_checkpoint(app.render, "c", NULL, &app.error);
        was_reached = !app.engine->memory.failure_countdown;
        app.engine->memory.failure_countdown = 0;
        assert_int_equal(status, was_reached ? PHOTIC_OUT_OF_MEMORY : PHOTIC_OK);
        works(finish_render(&app));
        assert_memory_equal(app.pixels, wanted, sizeof wanted);
    }
    close_app(&app);
}

/* ---- Parts ---- */

static void take_range(uint32_t first, uint32_t count) {
    works(photic_render_add_range(app.render, first, count, &app.error));
    works(finish_render(&app));
}

static void assert_parts_make_the_whole(photic_device device) {
    open_room(device);
    options.plain = true; /* so the parts take the very same samples */
    render_wanted(12);
    start(12);
    take_range(0, 3);
    take_range(7, 2);
    refuses(photic_render_add_range(app.render, 8, 2, &app.error), "does not lie past");
    save("a");
    start(12);
    take_range(3, 4);
    save("b");
    start(12);
    works(merge("b"));
    works(merge("a"));
    refuses(merge("b"), "b: it overlaps another part in the samples 3-6");
    assert_counts(9);
    works(finish_render(&app));
    assert_counts(12);
    assert_close(1e-4);
    close_app(&app);
}

static void merged_ranges_are_the_whole_render(void **state) {
    (void)state;
    assert_parts_make_the_whole(PHOTIC_DEVICE_CPU);
    assert_parts_make_the_whole(PHOTIC_DEVICE_CUDA);
}

static void a_part_resumes_in_its_range(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    start(64);
    take_range(16, 8);
    memcpy(wanted, app.pixels, sizeof wanted);
    start(64);
    works(photic_render_add_range(app.render, 16, 8, &app.error));
    while (!light()->film.pass.done || light()->film.samples < 4) step();
    save("c");
    start(64);
    works(photic_render_add_range(app.render, 16, 8, &app.error));
    works(resume("c"));
    works(finish_render(&app));
    assert_memory_equal(app.pixels, wanted, sizeof wanted);
    photic_part part;
    works(photic_render_get_part(app.render, &part, &app.error));
    assert_true(part.first == 16 && part.end == 24 && part.samples == 8);
    close_app(&app);
}

/* Stands for a team of two: the follower leaves each array here, and the leader adds it. */
typedef struct Post {
    float planes[MOST_PLANES][VALUES];
    double tally[4];
    int plane;
} Post;

static void sum_by_post(void *user, void *values, size_t count, photic_sum_type type) {
    Post *post = user;
    float *floats = values, *plane = post->planes[post->plane];
    double *doubles = values;
    post->plane += type == PHOTIC_SUM_FLOAT;
    for (size_t i = 0; i < count; i++) {
        if (type == PHOTIC_SUM_UINT32) ((uint32_t *)values)[i] = 5;
        if (type == PHOTIC_SUM_FLOAT) floats[i] = plane[i] += floats[i];
        if (type == PHOTIC_SUM_DOUBLE) doubles[i] = post->tally[i] += doubles[i];
    }
}

static void a_gpu_and_a_cpu_combine_their_ranges(void **state) {
    (void)state;
    static Post post;
    open_room(PHOTIC_DEVICE_CPU);
    options.plain = true;
    render_wanted(6);
    start(6);
    take_range(0, 2);
    works(photic_render_combine(app.render, &(photic_team){sum_by_post, &post, false}, 0, &app.error));
    assert_counts(0);
    close_app(&app);

    open_room(PHOTIC_DEVICE_CUDA);
    options.plain = true;
    start(6);
    take_range(2, 3);
    post.plane = 0;
    works(photic_render_combine(app.render, &(photic_team){sum_by_post, &post, true}, 0, &app.error));
    take_range(5, 1);
    assert_counts(6);
    assert_alike(app.pixels, wanted);
    close_app(&app);
}

static void an_uneven_render_is_evened_out_before_a_range(void **state) {
    (void)state;
    open_room(PHOTIC_DEVICE_CPU);
    options.noise_threshold = 0.01;
    start(64);
    while (!light()->schedule.is_uneven || light()->film.samples < 10) step();
    refuses(photic_render_add_range(app.render, 100, 1, &app.error), "every pixel");
    works(photic_render_even_out(app.render, &app.error));
    uint32_t most = film_counts(&light()->film).most;
    take_range(100, 1);
    assert_counts(most + 1);
    close_app(&app);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(a_render_resumed_after_every_batch_has_the_same_bytes),
                                       scratch_test(so_has_one_on_a_gpu),
                                       scratch_test(a_cut_in_the_first_pass_keeps_its_landmarks),
                                       scratch_test(it_goes_on_to_a_higher_count),
                                       scratch_test(it_changes_device_and_survives_a_fault_at_any_call),
                                       scratch_test(one_of_another_render_is_refused),
                                       scratch_test(a_damaged_one_is_refused),
                                       scratch_test(lessons_that_cannot_be_used_cost_no_sample),
                                       scratch_test(lack_of_memory_leaves_the_render_usable),
                                       scratch_test(merged_ranges_are_the_whole_render),
                                       scratch_test(a_part_resumes_in_its_range),
                                       scratch_test(a_gpu_and_a_cpu_combine_their_ranges),
                                       scratch_test(an_uneven_render_is_evened_out_before_a_range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
