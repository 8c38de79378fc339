/* The CUDA device on a stand-in driver: its images, and what it does when the GPU lets it down. */
#include "cuda/fake_driver.h"
#include "gpu_app.h"
#include "photic.h"

#define device_test(test) cmocka_unit_test_setup_teardown(test, reset_driver, check_driver)

static App app, wanted;

/* In place of the library's, so that builds without nvcc run these tests too. */
const void *module_image(GpuModule module) {
    (void)module;
    return "";
}

static int reset_driver(void **state) {
    (void)state;
    *fake_cuda() = (FakeCuda){0};
    return 0;
}

static int check_driver(void **state) {
    (void)state;
    return fake_cuda()->misuses || fake_cuda()->bytes || fake_cuda()->contexts;
}

static void render_wanted(photic_device device, int samples, bool is_plain) {
    assert_works(&wanted, open_app(&wanted, device, NULL));
    assert_works(&wanted, render_still_life(&wanted, samples, is_plain));
    assert_int_equal(device_of(&wanted), device);
    close_app(&wanted);
}

static void assert_notice(int count, const char *words) {
    assert_int_equal(app.notices, count);
    assert_string_equal(strstr(app.notice, words) ? words : app.notice, words);
}

static void it_agrees_with_the_cpu(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CPU, 12, true);
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_AUTO, NULL));
    assert_string_equal(photic_engine_get_stats(app.engine).device_name, "Fake GPU");
    assert_works(&app, render_still_life(&app, 12, true));
    assert_int_equal(device_of(&app), PHOTIC_DEVICE_CUDA);
    assert_alike(app.pixels, wanted.pixels);
    assert_int_equal(app.notices, 0);
    close_app(&app);
}

/* The stand-in could follow a pointer into the host's scene, which a GPU cannot. */
static void it_reads_only_its_own_copy_of_the_scene(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CUDA, 4, false);
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
    assert_works(&app, commit_still_life(&app));
    assert_works(&app, start_render(&app, 4, false));
    const FlatScene *flat = &app.scene->commit.flat;
    for (size_t i = 0; i < flat->owned.count; i++)
        memset(flat->owned.items[i].block, 0xff, memory_size(flat->owned.items[i].block));
    assert_works(&app, finish_render(&app));
    assert_memory_equal(app.pixels, wanted.pixels, sizeof app.pixels);
    close_app(&app);
}

/* Returns whether the fault came. */
static bool render_with_fault(FakeCuda settings, int samples, bool is_plain) {
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
    settings.contexts = fake_cuda()->contexts;
    *fake_cuda() = settings;
    assert_works(&app, render_still_life(&app, samples, is_plain));
    assert_float_equal(photic_render_get_stats(app.render).samples, samples, 0);
    bool has_faulted = fake_cuda()->faults;
    fake_cuda()->fault_at = 0;
    close_app(&app);
    assert_false(check_driver(NULL));
    reset_driver(NULL);
    return has_faulted;
}

static void a_fault_at_any_call_changes_no_byte(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CUDA, 2, true);
    long call = 1;
    for (; render_with_fault((FakeCuda){.fault_at = call}, 2, true); call++) {
        assert_notice(1, "a new context");
        assert_memory_equal(app.pixels, wanted.pixels, sizeof app.pixels);
    }
    assert_true(call > 40);
}

static double sum_of(const float *pixels) {
    double sum = 0;
    for (int i = 0; i < VALUES; i++) sum += i % 4 < 3 ? pixels[i] : 0;
    return sum;
}

static void a_render_that_learns_survives_a_fault_at_any_call(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CUDA, 4, false);
    for (long call = 1; render_with_fault((FakeCuda){.fault_at = call, .stays_broken = call % 2}, 4, false); call++)
        assert_float_equal(sum_of(app.pixels) / sum_of(wanted.pixels), 1, 0.02);
}

static void without_a_new_context_the_cpu_goes_on(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CPU, 2, true);
    for (long call = 1; render_with_fault((FakeCuda){.fault_at = call, .stays_broken = true}, 2, true); call += 3) {
        assert_notice(1, "the CPU");
        assert_alike(app.pixels, wanted.pixels);
    }
    /* Each new context gets as far as a few launches. */
    assert_true(render_with_fault((FakeCuda){.fault_at = 40, .faults_again = 100}, 64, true));
    assert_notice(3, "the CPU");
}

/* A mark in the host's first sample shows whether the render went on from there. */
static void samples_that_were_read_back_are_kept(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CUDA, 4, true);
    long call = 0;
    do {
        assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
        assert_works(&app, commit_still_life(&app));
        assert_works(&app, start_render(&app, 4, true));
        take_first_sample(&app);
        assert_works(&app, photic_render_read(app.render, app.pixels, VALUES, &app.error));
        app.render->render.light.film.host.planes->x += 400;
        fake_cuda()->fault_at = ++call;
        assert_works(&app, photic_render_converge(app.render, NULL, NULL, &app.error));
        fake_cuda()->fault_at = 0;
        assert_works(&app, photic_render_read(app.render, app.pixels, VALUES, &app.error));
        assert_float_equal(app.pixels[0], wanted.pixels[0] + 100.0f * (float)app.notices, 1e-3);
        assert_memory_equal(app.pixels + 1, wanted.pixels + 1, sizeof app.pixels - sizeof(float));
        close_app(&app);
    } while (app.notices);
    assert_true(call > 10);
}

static void a_full_card_is_an_error_or_one_notice(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CPU, 2, true);
    const long room_for_tables = sizeof(KernelTables),
               rooms[] = {1000, room_for_tables + 15000, room_for_tables + 1000000};
    for (size_t i = 0; i < sizeof rooms / sizeof *rooms; i++) {
        fake_cuda()->memory = rooms[i];
        assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
        assert_int_equal(render_still_life(&app, 2, true), PHOTIC_OUT_OF_MEMORY);
        assert_non_null(strstr(app.error.message, "memory of Fake GPU"));
        close_app(&app);

        assert_works(&app, open_app(&app, PHOTIC_DEVICE_AUTO, NULL));
        assert_works(&app, render_still_life(&app, 2, true));
        assert_works(&app, start_render(&app, 2, true));
        assert_works(&app, finish_render(&app));
        assert_notice(1, "rendering on the CPU");
        assert_int_equal(device_of(&app), PHOTIC_DEVICE_CPU);
        assert_alike(app.pixels, wanted.pixels);
        close_app(&app);
    }
}

static void an_unusable_card_is_an_error_or_one_notice(void **state) {
    (void)state;
    const FakeCuda drivers[] = {{.no_card = true}, {.capability = 61}, {.fault_at = 3}};
    const char *causes[] = {"no card", "6.1", "illegal address"};
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        *fake_cuda() = drivers[i];
        assert_int_equal(open_app(&app, PHOTIC_DEVICE_CUDA, NULL), PHOTIC_UNAVAILABLE);
        assert_non_null(strstr(app.error.message, causes[i]));
        assert_false(check_driver(NULL));
        *fake_cuda() = drivers[i];
        assert_works(&app, open_app(&app, PHOTIC_DEVICE_AUTO, NULL));
        assert_works(&app, render_still_life(&app, 1, true));
        assert_notice(1, causes[i]);
        assert_int_equal(photic_render_borrow_cuda_image(app.render, &(const float *){NULL}, NULL), PHOTIC_UNAVAILABLE);
        close_app(&app);
    }
}

static void the_application_replaces_its_context(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CPU, 8, true);
    void *first = fake_context_create(), *second = fake_context_create(), *third = fake_context_create();
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_AUTO, first));
    assert_int_equal(fake_cuda()->contexts, 3);
    assert_works(&app, commit_still_life(&app));
    assert_works(&app, start_render(&app, 8, true));
    fake_cuda()->fault_at = 2;
    take_first_sample(&app);
    assert_notice(1, "the CPU");
    assert_int_equal(device_of(&app), PHOTIC_DEVICE_CPU);

    assert_works(&app, photic_engine_set_cuda_context(app.engine, second, &app.error));
    fake_context_destroy(first);
    assert_works(&app, finish_render(&app));
    assert_int_equal(device_of(&app), PHOTIC_DEVICE_CUDA);
    assert_alike(app.pixels, wanted.pixels);

    assert_works(&app, photic_engine_set_cuda_context(app.engine, third, &app.error));
    fake_context_destroy(second);
    assert_borrowed_image_is_read_one(&app);
    assert_alike(app.pixels, wanted.pixels);
    assert_int_equal(app.notices, 1);
    close_app(&app);
    fake_context_destroy(third);
}

static void the_image_can_be_borrowed(void **state) {
    (void)state;
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
    assert_works(&app, render_still_life(&app, 2, true));
    assert_borrowed_image_is_read_one(&app);
    photic_backdrop_options backdrop = photic_backdrop_defaults();
    backdrop.type = PHOTIC_BACKDROP_TRANSPARENT;
    assert_works(&app, photic_scene_set_backdrop(app.scene, &backdrop, &app.error));
    assert_int_equal(photic_render_borrow_cuda_image(app.render, &(const float *){NULL}, NULL), PHOTIC_INVALID);
    assert_works(&app, photic_scene_commit(app.scene, NULL, &app.error));
    assert_works(&app, finish_render(&app));
    assert_borrowed_image_is_read_one(&app);
    assert_float_equal(app.pixels[3], 0, 0);
    close_app(&app);
}

static void *finish_on_thread(void *other) { return finish_render(other) == PHOTIC_OK ? other : NULL; }

static void renders_share_the_gpu_through_a_fault(void **state) {
    (void)state;
    render_wanted(PHOTIC_DEVICE_CUDA, 16, true);
    assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
    assert_works(&app, commit_still_life(&app));
    static App other;
    other = app;
    assert_works(&app, start_render(&app, 16, true));
    assert_works(&other, start_render(&other, 16, true));
    fake_cuda()->fault_at = 100;
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, NULL, finish_on_thread, &other), 0);
    photic_status status = finish_render(&app);
    pthread_join(thread, &result);
    assert_true(status == PHOTIC_OK && result);
    assert_notice(1, "a new context");
    assert_memory_equal(app.pixels, wanted.pixels, sizeof app.pixels);
    assert_memory_equal(other.pixels, wanted.pixels, sizeof app.pixels);
    photic_render_destroy(other.render);
    close_app(&app);
}

static void any_allocation_of_the_host_may_fail(void **state) {
    (void)state;
    for (int64_t nth = 1, left = 0; !left; nth++) {
        assert_works(&app, open_app(&app, PHOTIC_DEVICE_CUDA, NULL));
        Memory *memory = &app.engine->memory;
        int64_t before = memory->bytes;
        memory->failure_countdown = nth;
        photic_status status = render_still_life(&app, 1, true);
        left = memory->failure_countdown;
        assert_true(status == PHOTIC_OK || (status == PHOTIC_OUT_OF_MEMORY && !left));
        photic_render_destroy(app.render);
        photic_scene_destroy(app.scene);
        assert_int_equal(memory->bytes, before);
        photic_engine_destroy(app.engine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {device_test(it_agrees_with_the_cpu),
                                       device_test(it_reads_only_its_own_copy_of_the_scene),
                                       device_test(a_fault_at_any_call_changes_no_byte),
                                       device_test(a_render_that_learns_survives_a_fault_at_any_call),
                                       device_test(without_a_new_context_the_cpu_goes_on),
                                       device_test(samples_that_were_read_back_are_kept),
                                       device_test(a_full_card_is_an_error_or_one_notice),
                                       device_test(an_unusable_card_is_an_error_or_one_notice),
                                       device_test(the_application_replaces_its_context),
                                       device_test(the_image_can_be_borrowed),
                                       device_test(renders_share_the_gpu_through_a_fault),
                                       device_test(any_allocation_of_the_host_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
