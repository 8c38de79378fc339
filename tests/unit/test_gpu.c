/* What only a real GPU can show. Without one, these tests skip. */
#define LANES 1
#include "kernel/sampler.h"
#include "photic.h"

#include "gpu_outputs.h"
#include "playroom.h"

static App app, wanted;

static void open_or_skip(void *context) {
    if (open_app(&app, PHOTIC_DEVICE_CUDA, context) == PHOTIC_OK) return;
    assert_int_equal(app.error.status, PHOTIC_UNAVAILABLE);
    print_message("%s\n", app.error.message);
    skip();
}

static void the_sampler_gives_the_same_bits(void **state) {
    (void)state;
    enum { DRAWS = 1 << 16 };
    static Quad asked[DRAWS], drawn[DRAWS];
    open_or_skip(NULL);
    for (uint32_t i = 0; i < DRAWS; i++)
        asked[i] = make4(from_bits(hash(i) & 0x7fff7fffu), from_bits(hash(~i) >> i % 32),
                         from_bits(hash(i + DRAWS) >> (12 + i % 20)), from_bits(i % DIMENSION_COUNT));
    Gpu *gpu = gpu_of(&app);
    for (uint32_t kind = SAMPLER_SOBOL; kind <= SAMPLER_RANDOM; kind++) {
        Buffer buffer = {0};
        Launch launch = {.kernel.view.sampler = {kind, 12345, 6}, .count = DRAWS};
        gpu_enter(gpu);
        gpu_reserve(gpu, &buffer, sizeof asked);
        launch.kernel.batch.outputs = (Quad *)buffer.address;
        gpu_upload(gpu, buffer.address, asked, sizeof asked);
        gpu_launch(gpu, KERNEL_draw_samples, blocks_for(DRAWS, BLOCK_THREADS), &launch);
        gpu_download(gpu, drawn, buffer.address, sizeof drawn);
        gpu_free(gpu, &buffer);
        assert_works(&app, gpu_leave(gpu, &app.error));
        for (const Quad *q = asked; q < asked + DRAWS; q++) {
            Sampler sampler = sampler_for(&launch.kernel.view.sampler, bits_of(q->x), bits_of(q->y), bits_of(q->z));
            Quad sample = with_w(sample_3d(sampler, (Dimension)bits_of(q->w)), 0);
            assert_memory_equal(&drawn[q - asked], &sample, sizeof sample);
        }
    }
    close_app(&app);
}

static void render_on_cpu(void) {
    assert_works(&wanted, open_app(&wanted, PHOTIC_DEVICE_CPU, NULL));
    assert_works(&wanted, render_still_life(&wanted, 8, true));
    close_app(&wanted);
}

static void it_renders_in_the_context_of_the_application(void **state) {
    (void)state;
    open_or_skip(NULL);
    App owner = app;
    open_or_skip(gpu_of(&owner)->context);
    render_on_cpu();
    assert_works(&app, render_still_life(&app, 8, true));
    assert_int_equal(device_of(&app), PHOTIC_DEVICE_CUDA);
    assert_alike(app.pixels, wanted.pixels);
    assert_borrowed_image_is_read_one(&app);
    close_app(&app);
    close_app(&owner);
}

static void outputs_and_detail_are_on_the_card(void **state) {
    (void)state;
    open_or_skip(NULL);
    assert_works(&app, render_still_life(&app, 4, true));
    assert_detail_on_card_is_the_hosts(&app);
    assert_borrowed_outputs_are_the_hosts(&app);
    close_app(&app);
}

/* Last, since a driver may give this process no context afterwards. */
static void random_edits_match_fresh_scenes(void **state) {
    (void)state;
    open_or_skip(NULL);
    assert_works(&wanted, open_app(&wanted, PHOTIC_DEVICE_CPU, NULL));
    for (uint32_t seed = 20; seed < 28; seed++) assert_edits_match_fresh_scenes(&app, &wanted, seed, 40);
    assert_vertices_blur_as_objects_do(&app);
    close_app(&app);
    close_app(&wanted);
}

static void a_render_outlives_a_real_fault(void **state) {
    (void)state;
    open_or_skip(NULL);
    render_on_cpu();
    assert_works(&app, commit_still_life(&app));
    assert_works(&app, start_render(&app, 8, true));
    take_first_sample(&app);
    assert_works(&app, photic_render_read(app.render, app.pixels, VALUES, &app.error));

    Gpu *gpu = gpu_of(&app);
    gpu_enter(gpu);
    gpu_launch(gpu, KERNEL_draw_samples, 1, &(Launch){.count = 1}); /* reads a null pointer */
    gpu_wait(gpu);
    assert_int_equal(gpu_leave(gpu, NULL), PHOTIC_FAILED);
    assert_works(&app, finish_render(&app));
    print_message("%s\n", app.notice);
    assert_int_equal(app.notices, 1);
    assert_alike(app.pixels, wanted.pixels);
    close_app(&app);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_sampler_gives_the_same_bits),
                                       cmocka_unit_test(it_renders_in_the_context_of_the_application),
                                       cmocka_unit_test(outputs_and_detail_are_on_the_card),
                                       cmocka_unit_test(random_edits_match_fresh_scenes),
                                       cmocka_unit_test(a_render_outlives_a_real_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
