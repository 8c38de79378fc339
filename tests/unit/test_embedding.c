/* The public API, as a program that embeds Photic uses it. */
#include "photic.h"
#include "write_file.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "api/handles.h" /* only to make allocations fail */

enum { SIDE = 16, VALUES = 4 * SIDE * SIDE };

typedef struct App {
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_display *display;
    photic_mesh_id mesh;
    photic_material_id material;
    photic_error error;
    photic_status status;
    int64_t samples;
    float pixels[VALUES];
} App;

static const float SQUARE[] = {-1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, -1};
static const float ALBEDO[] = {0.2f, 0.4f, 0.8f};

static void open_engine(App *app, int threads) {
    photic_engine_options options = photic_engine_defaults();
    options.device = PHOTIC_DEVICE_CPU;
    options.threads = threads;
    *app = (App){.samples = 64};
    app->status = photic_engine_create(&options, &app->engine, &app->error);
}

static void close_scene(App *app) {
    photic_display_destroy(app->display);
    photic_render_destroy(app->render);
    photic_scene_destroy(app->scene);
    *app = (App){.engine = app->engine, .samples = app->samples};
}

static void close_engine(App *app) {
    close_scene(app);
    photic_engine_destroy(app->engine);
}

static photic_status add_floor(App *app) {
    photic_texture_options texture = photic_texture_defaults();
    photic_material_options material = photic_material_defaults();
    photic_object_options object = photic_object_defaults();
    photic_mesh_data mesh = {4, 2, SQUARE, .uvs = {SQUARE}, .indices = (const uint32_t[]){0, 1, 2, 0, 2, 3}};
    material.specular_weight = 0;
    material.base_color[0] = material.base_color[1] = material.base_color[2] = 1;
    TRY(photic_scene_add_image(app->scene, &(photic_image_data){1, 1, 3, PHOTIC_FLOAT, ALBEDO}, &texture.image,
                               &app->error));
    TRY(photic_scene_add_texture(app->scene, &texture, &material.base_color_map, &app->error));
    TRY(photic_scene_add_material(app->scene, &material, &app->material, &app->error));
    TRY(photic_scene_add_mesh(app->scene, &mesh, &app->mesh, &app->error));
    object.mesh = app->mesh;
    object.materials = &app->material;
    object.material_count = 1;
    return photic_scene_add_object(app->scene, &object, NULL, &app->error);
}

/* A matte floor that fills the view under a white sky, and so shows its albedo. */
static photic_status build_scene(App *app) {
    photic_camera_options camera = photic_camera_defaults();
    photic_environment_options sky = photic_environment_defaults();
    TRY(photic_option_parse(PHOTIC_GROUP_CAMERA, &camera, "position", "0,0.5,0", &app->error));
    TRY(photic_option_parse(PHOTIC_GROUP_CAMERA, &camera, "target", "0,0,0", &app->error));
    TRY(photic_option_parse(PHOTIC_GROUP_ENVIRONMENT, &sky, "color", "1", &app->error));
    TRY(photic_scene_create(app->engine, &app->scene, &app->error));
    TRY(add_floor(app));
    TRY(photic_scene_set_camera(app->scene, &camera, &app->error));
    return photic_scene_set_environment(app->scene, &sky, &app->error);
}

static photic_status start_render(App *app) {
    photic_render_options options = photic_render_defaults();
    options.size[0] = options.size[1] = SIDE;
    options.samples = app->samples;
    TRY(photic_scene_commit(app->scene, NULL, &app->error));
    return app->render ? PHOTIC_OK : photic_render_create(app->scene, &options, &app->render, &app->error);
}

static photic_status draw(App *app) {
    TRY(start_render(app));
    TRY(photic_render_converge(app->render, NULL, NULL, &app->error));
    return photic_render_read(app->render, app->pixels, VALUES, &app->error);
}

static photic_status build_and_draw(App *app) {
    TRY(build_scene(app));
    return draw(app);
}

static void assert_shows(const App *app, const float color[3]) {
    for (int channel = 0; channel < 4; channel++) {
        double sum = 0, wanted = channel < 3 ? color[channel] : 1;
        for (int i = channel; i < VALUES; i += 4) sum += app->pixels[i];
        assert_true(fabs(sum / (SIDE * SIDE) - wanted) < 0.01 * wanted);
    }
}

#define assert_done(app, call)                                                           \
    do {                                                                                 \
        if ((call) != PHOTIC_OK) assert_string_equal((app).error.message, "no failure"); \
    } while (0)

static void arrays_become_pixels_and_follow_edits(void **state) {
    (void)state;
    App app;
    open_engine(&app, 2);
    assert_done(app, build_and_draw(&app));
    assert_shows(&app, ALBEDO);
    assert_int_equal(photic_scene_get_stats(app.scene).triangles, 2);
    assert_refused(photic_render_read(app.render, app.pixels, VALUES - 1, &app.error), app.error, "");

    float moved[12];
    for (int i = 0; i < 12; i++) moved[i] = SQUARE[i] + (i % 3 ? 0.0f : 10.0f);
    assert_done(app, photic_scene_move_vertices(app.scene, app.mesh, moved, NULL, &app.error));
    assert_done(app, draw(&app));
    assert_shows(&app, (const float[]){1, 1, 1});
    close_engine(&app);
}

static bool stop_at_once(void *user, const photic_render_stats *stats) {
    *(photic_render_stats *)user = *stats;
    return false;
}

static void progress_can_cancel(void **state) {
    (void)state;
    App app;
    open_engine(&app, 2);
    app.samples = UINT32_MAX;
    assert_done(app, build_scene(&app) || start_render(&app));
    photic_render_stats seen = {.progress = -1};
    assert_int_equal(photic_render_converge(app.render, stop_at_once, &seen, &app.error), PHOTIC_CANCELLED);
    assert_true(seen.progress >= 0 && seen.progress < 1 && photic_render_get_stats(app.render).samples >= 1);
    close_engine(&app);
}

static void a_resumed_render_equals_an_unbroken_one(void **state) {
    (void)state;
    App whole, broken;
    open_engine(&whole, 2);
    open_engine(&broken, 2);
    whole.samples = broken.samples = 2048;
    assert_done(whole, build_and_draw(&whole));
    assert_done(broken, build_scene(&broken) || start_render(&broken));
    assert_done(broken, photic_render_refine(broken.render, 0, NULL, &broken.error));
    photic_render_cancel(broken.render);
    assert_int_equal(photic_render_converge(broken.render, NULL, NULL, NULL), PHOTIC_CANCELLED);
    double samples = photic_render_get_stats(broken.render).samples;
    assert_true(samples >= 1 && samples < 2048);
    assert_done(broken, photic_render_converge(broken.render, NULL, NULL, &broken.error) ||
                            photic_render_read(broken.render, broken.pixels, VALUES, &broken.error));
    assert_memory_equal(whole.pixels, broken.pixels, sizeof whole.pixels);
    close_engine(&whole);
    close_engine(&broken);
}

static void assert_ids_refused(App *app, photic_mesh_id mesh, photic_material_id material) {
    photic_object_options object = photic_object_defaults();
    object.mesh = mesh;
    assert_refused(photic_scene_add_object(app->scene, &object, NULL, &app->error), app->error, "mesh is not an id");
    assert_refused(photic_scene_move_vertices(app->scene, mesh, SQUARE, NULL, &app->error), app->error, "not an id");
    object.mesh = app->mesh;
    object.materials = &material;
    object.material_count = 1;
    assert_refused(photic_scene_add_object(app->scene, &object, NULL, &app->error), app->error,
                   "material is not an id");
}

static void stale_and_foreign_ids_are_refused(void **state) {
    (void)state;
    App app, other;
    open_engine(&app, 1);
    open_engine(&other, 1);
    assert_done(app, build_scene(&app) || build_scene(&other));
    assert_ids_refused(&app, other.mesh, other.material);
    App before = app;
    close_scene(&app);
    assert_done(app, build_scene(&app));
    assert_ids_refused(&app, before.mesh, before.material);
    assert_ids_refused(&app, (photic_mesh_id){0, 0}, (photic_material_id){UINT32_MAX, 1});
    close_engine(&app);
    close_engine(&other);
}

static void wrong_arguments_are_refused_and_change_nothing(void **state) {
    (void)state;
    App app;
    open_engine(&app, 1);
    assert_done(app, build_scene(&app));
    photic_error error;
    photic_engine *engine = NULL;
    assert_refused(photic_engine_create(&(photic_engine_options){0}, &engine, &error), error, "photic_engine_defaults");
    assert_refused(photic_scene_add_light(app.scene, &(photic_light_options){0}, NULL, &error), error,
                   "photic_light_defaults");
    assert_refused(photic_scene_set_camera(app.scene, &(photic_camera_options){0}, &error), error,
                   "photic_camera_defaults");
    assert_refused(photic_scene_add_light(NULL, NULL, NULL, &error), error, "scene is NULL");
    assert_refused(photic_scene_add_mesh(app.scene, NULL, NULL, &error), error, "NULL");
    assert_refused(photic_scene_load(app.scene, NULL, NULL, &error), error, "file is NULL");
    assert_int_equal(photic_scene_add_texture(app.scene, NULL, NULL, NULL), PHOTIC_INVALID);

    photic_material_options material = photic_material_defaults();
    material.coat_ior = NAN;
    assert_refused(photic_scene_add_material(app.scene, &material, NULL, &error), error, "coat_ior");
    photic_environment_options sky = photic_environment_defaults();
    sky.file = "absent.hdr";
    assert_refused(photic_scene_set_environment(app.scene, &sky, &error), error, "absent.hdr");
    photic_model_options model = photic_model_defaults();
    model.file = "half.json";
    write_quoted(model.file, "{'environment': {'color': 0}, 'shapes': [{'scale': 9}], 'models': [{'file': 'no.glb'}]}");
    assert_refused(photic_scene_load(app.scene, &model, &(photic_settings){0}, &error), error,
                   "photic_render_defaults");
    assert_refused(photic_scene_load(app.scene, &model, NULL, &error), error, "no.glb");

    assert_done(app, draw(&app));
    assert_shows(&app, ALBEDO);
    close_engine(&app);
}

static void *run_app(void *user) {
    App *app = user;
    open_engine(app, 2);
    if (app->status == PHOTIC_OK) app->status = build_and_draw(app);
    return NULL;
}

static void two_engines_run_side_by_side(void **state) {
    (void)state;
    App apps[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) assert_int_equal(pthread_create(&threads[i], NULL, run_app, &apps[i]), 0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++) assert_done(apps[i], apps[i].status);
    assert_shows(&apps[0], ALBEDO);
    assert_memory_equal(apps[0].pixels, apps[1].pixels, sizeof apps[0].pixels);
    for (int i = 0; i < 2; i++) close_engine(&apps[i]);
}

/* Few machines have such a locale installed, so this compiles one. */
static bool enter_comma_locale(const char *folder) {
    write_quoted("numbers", "LC_NUMERIC\ndecimal_point '<U002C>'\nthousands_sep ''\ngrouping -1\nEND LC_NUMERIC\n");
    write_quoted("letters", "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    char *const words[] = {"localedef", "-c", "--quiet", "-i", "./numbers", "-f", "./letters", "./comma", NULL};
    pid_t child = 0;
    if (posix_spawnp(&child, words[0], NULL, NULL, words, environ) != 0 || waitpid(child, NULL, 0) != child)
        return false;
    bool is_set = setenv("LOCPATH", folder, 1) == 0 && setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    return is_set;
}

static void a_decimal_comma_changes_nothing(void **state) {
    if (!enter_comma_locale(*state)) skip();
    App app;
    open_engine(&app, 1);
    assert_done(app, build_scene(&app));
    assert_true(photic_scene_get_camera(app.scene).position[1] == 0.5);
    photic_settings settings = {photic_render_defaults(), photic_display_defaults()};
    photic_model_options model = photic_model_defaults();
    model.file = "s.json";
    write_quoted(model.file, "{'render': {'time': 2.5}}");
    assert_done(app, photic_scene_load(app.scene, &model, &settings, &app.error));
    assert_true(settings.render.time == 2.5);
    write_quoted(model.file, "{'render': {'time': -1.5}}");
    assert_refused(photic_scene_load(app.scene, &model, NULL, &app.error), app.error, "not -1.5");
    close_engine(&app);
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_NUMERIC, "C"));
}

static photic_status develop(App *app, photic_denoiser denoiser) {
    uint8_t picture[VALUES];
    photic_display_options options = photic_display_defaults();
    options.denoise = denoiser;
    TRY(photic_display_create(app->engine, &options, &app->display, &app->error));
    TRY(photic_display_read(app->display, app->render, picture, VALUES, &app->error));
    return photic_display_save(app->display, app->render, "picture.png", &app->error);
}

static void the_host_keeps_its_arithmetic_and_signals(void **state) {
    (void)state;
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < SIGRTMIN - 2; number++) sigaction(number, NULL, &before[number]);
    assert_int_equal(fesetround(FE_UPWARD), 0);
    App app;
    open_engine(&app, 2);
    assert_done(app, build_and_draw(&app) || develop(&app, PHOTIC_DENOISE_AUTO));
    assert_shows(&app, ALBEDO);
    close_engine(&app);

    volatile float one = 1, subnormal = 1e-40f;
    assert_true(one + 1e-20f > 1 && subnormal * one > 0);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    for (int number = 1; number < SIGRTMIN - 2; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        assert_true(after.sa_handler == before[number].sa_handler);
    }
}

static photic_status do_everything(App *app) {
    photic_model_options model = photic_model_defaults();
    model.file = "s.json";
    TRY(build_scene(app));
    TRY(photic_scene_load(app->scene, &model, NULL, &app->error));
    TRY(draw(app));
    return develop(app, PHOTIC_DENOISE_NONE);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    write_car("car.gltf");
    write_quoted("s.json", "{'models': [{'file': 'car.gltf'}], 'lights': [{}], 'environment': {'file': 'paint.pfm'},"
                           "'shapes': [{'type': 'cube', 'position': [0, 3, 0], 'material': {'emission_luminance': 1}}],"
                           "'volumes': [{'min': [0, 0, 0], 'max': [1, 1, 1]}], 'backdrop': {'floor': true}}");
    App app;
    open_engine(&app, 1);
    app.samples = 1;
    assert_done(app, do_everything(&app));
    close_scene(&app);
    uint64_t idle_bytes = photic_engine_get_stats(app.engine).bytes;
    Memory *memory = &app.engine->memory;
    for (int64_t failing = 1; !memory->failure_countdown; failing++) {
        memory->failure_countdown = failing;
        photic_status status = do_everything(&app);
        if (status != PHOTIC_OUT_OF_MEMORY || memory->failure_countdown) assert_done(app, status);
        close_scene(&app);
        assert_int_equal(photic_engine_get_stats(app.engine).bytes, idle_bytes);
    }
    close_engine(&app);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(arrays_become_pixels_and_follow_edits),
                                       scratch_test(progress_can_cancel),
                                       scratch_test(a_resumed_render_equals_an_unbroken_one),
                                       scratch_test(stale_and_foreign_ids_are_refused),
                                       scratch_test(wrong_arguments_are_refused_and_change_nothing),
                                       scratch_test(two_engines_run_side_by_side),
                                       scratch_test(a_decimal_comma_changes_nothing),
                                       scratch_test(the_host_keeps_its_arithmetic_and_signals),
                                       scratch_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
