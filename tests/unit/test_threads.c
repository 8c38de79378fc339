/* What may run at once. ThreadSanitizer runs these too. */
#include "playroom.h"

#include <pthread.h>

static App first, second, third;

static void *finish(void *app) { return finish_render(app) == PHOTIC_OK ? app : NULL; }

static void *build_and_edit(void *user) {
    static Playroom room;
    App *app = user;
    furnish(&room, 1);
    if (build_playroom(app, &room) != PHOTIC_OK) return NULL;
    for (int i = 0; i < 5; i++)
        if (edit_at_random(app, &room) != PHOTIC_OK || photic_scene_commit(app->scene, NULL, &app->error)) return NULL;
    return app;
}

static void join(pthread_t thread, App *app) {
    void *result = NULL;
    pthread_join(thread, &result);
    assert_works(app, result ? PHOTIC_OK : PHOTIC_FAILED);
}

static void renders_share_a_scene_while_the_next_is_prepared(void **state) {
    (void)state;
    assert_works(&first, open_app(&first, PHOTIC_DEVICE_CPU, NULL));
    assert_works(&first, commit_still_life(&first));
    second = third = first;
    assert_works(&first, start_render(&first, 32, false));
    assert_works(&second, start_render(&second, 32, false));
    pthread_t renderer, builder;
    pthread_create(&renderer, NULL, finish, &second);
    pthread_create(&builder, NULL, build_and_edit, &third);
    assert_works(&first, finish_render(&first));
    join(renderer, &second);
    join(builder, &third);
    assert_memory_equal(first.pixels, second.pixels, sizeof first.pixels);
    photic_render_destroy(second.render);
    photic_scene_destroy(third.scene);
    close_app(&first);
}

static atomic_bool is_done;

static void *keep_interrupting(void *loop) {
    for (int i = 0; i < 200 && !is_done; i++) {
        photic_loop_interrupt(loop);
        nanosleep(&(struct timespec){0, 500000}, NULL);
    }
    return NULL;
}

static void interruptions_change_no_sample(void **state) {
    (void)state;
    assert_works(&first, open_app(&first, PHOTIC_DEVICE_CPU, NULL));
    assert_works(&first, render_still_life(&first, 64, false));
    photic_settings settings = {photic_render_get_options(first.render), photic_display_defaults()};
    settings.display.denoise = PHOTIC_DENOISE_JNLM;
    photic_loop_options options = photic_loop_defaults();
    options.idle_time = 0;
    photic_loop *loop = NULL;
    assert_works(&first, photic_loop_create(first.scene, &settings, &options, &loop, &first.error));
    pthread_t interrupter;
    pthread_create(&interrupter, NULL, keep_interrupting, loop);
    for (photic_frame frame = {.is_finished = false}; !frame.is_finished;)
        assert_works(&first, photic_loop_tick(loop, &frame, &first.error));
    is_done = true;
    pthread_join(interrupter, NULL);
    assert_works(&first, photic_render_read(photic_loop_get_render(loop), second.pixels, VALUES, &first.error));
    assert_memory_equal(first.pixels, second.pixels, sizeof first.pixels);
    photic_loop_destroy(loop);
    close_app(&first);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(renders_share_a_scene_while_the_next_is_prepared),
                                       cmocka_unit_test(interruptions_change_no_sample)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
