/* Each allocation of the library and of Embree fails in turn. The call that meets it says so and works when it is made
 * again, the picture is what it would have been, and nothing leaks. */
#include "photic.h"
#include "write_file.h"

#include "api/handles.h" /* only to make allocations fail */

enum { SIDE = 8, VALUES = 4 * SIDE * SIDE };

typedef struct App {
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_display *display;
    photic_settings settings;
    photic_error error;
    bool has_failed;
    float pixels[VALUES];
} App;

static bool met_the_failure(App *app, photic_status status) {
    if (status != PHOTIC_OUT_OF_MEMORY || app->has_failed || app->engine->memory.failure_countdown) return false;
    assert_non_null(strstr(app->error.message, "out of memory"));
    return app->has_failed = true;
}

/* For a function with `app` and `error` in scope. */
#define STEP(call)                                                               \
    do {                                                                         \
        photic_status status_ = PHOTIC_OK;                                       \
        do status_ = (call);                                                     \
        while (met_the_failure(app, status_));                                   \
        if (status_ != PHOTIC_OK) assert_string_equal(error->message, "" #call); \
    } while (0)

typedef void Story(App *app, photic_error *error);

static void load(App *app, const char *file, photic_error *error) {
    photic_model_options model = photic_model_defaults();
    model.file = file;
    app->settings = (photic_settings){photic_render_defaults(), photic_display_defaults()};
    app->settings.render.size[0] = app->settings.render.size[1] = SIDE;
    app->settings.render.samples = app->settings.render.bounces = 2;
    app->settings.display.denoise = PHOTIC_DENOISE_JNLM;
    STEP(photic_scene_create(app->engine, &app->scene, error));
    STEP(photic_scene_load(app->scene, &model, &app->settings, error));
}

static void draw(App *app, photic_error *error) {
    STEP(photic_scene_commit(app->scene, NULL, error));
    if (!app->render) STEP(photic_render_create(app->scene, &app->settings.render, &app->render, error));
    STEP(photic_render_converge(app->render, NULL, NULL, error));
    STEP(photic_render_read(app->render, app->pixels, VALUES, error));
}

static void close_all(App *app) {
    photic_display_destroy(app->display);
    photic_render_destroy(app->render);
    photic_scene_destroy(app->scene);
    *app = (App){.engine = app->engine};
}

static double brightness(const App *app) {
    double sum = 0;
    for (int i = 0; i < VALUES; i++) sum += i % 4 < 3 ? app->pixels[i] : 0;
    return sum;
}

/* `opening` may be NULL, and never fails. */
static void fail_each_allocation(photic_tracer tracer, Story *opening, Story *story) {
    photic_engine_options options = photic_engine_defaults();
    options.device = PHOTIC_DEVICE_CPU;
    options.threads = 1;
    options.tracer = tracer;
    App app = {0};
    if (photic_engine_create(&options, &app.engine, NULL) == PHOTIC_UNAVAILABLE) skip();
    Memory *memory = &app.engine->memory;
    const int64_t idle = memory->used;
    double wanted = 0;
    int64_t failing = 0, failures = 0;
    for (bool was_reached = true; was_reached; failing++) {
        if (opening) opening(&app, &app.error);
        memory->failure_countdown = failing;
        story(&app, &app.error);
        was_reached = !memory->failure_countdown;
        memory->failure_countdown = 0;
        if (!failing) wanted = brightness(&app);
        assert_int_equal(fabs(brightness(&app) - wanted) < 1e-4 * wanted ? -1 : failing, -1);
        failures += app.has_failed;
        close_all(&app);
        assert_int_equal(memory->used, idle);
    }
    print_message("%ld allocations, of which %ld fail a call\n", (long)failing - 2, (long)failures);
    assert_true(failures > failing / 2);
    photic_engine_destroy(app.engine);
}

static void write_scenes(void) {
    write_car("car.gltf");
    write_quoted("plain.json", "{'models': [{'file': 'car.gltf'}], 'shapes': [{'type': 'cube', 'name': 'box'}],"
                               "'lights': [{'position': [0, 4, 0]}], 'environment': {'color': 1}}");
    write_quoted("rich.json",
                 "{'models': [{'file': 'car.gltf', 'objects': {'wheel': {'material': {'emission_luminance': 1}}}}],"
                 "'shapes': [{'type': 'cube', 'material': {'transmission_weight': 1, 'specular_roughness': 0}},"
                 "  {'type': 'plane', 'position': [0, -2, 0], 'material': {'base_color_map': 'paint.pfm'}}],"
                 "'lights': [{'type': 'sphere', 'position': [0, 4, 0], 'intensity': 50}],"
                 "'environment': {'file': 'paint.pfm'}, 'backdrop': {'floor': true}, 'render': {'caustics': 'on'}}");
}

static void load_and_draw_everything(App *app, photic_error *error) {
    photic_volume_options fog = photic_volume_defaults();
    fog.densities = (const float[]){0, 1, 0.5f, 1, 0, 1, 1, 0.2f};
    fog.resolution[0] = fog.resolution[1] = fog.resolution[2] = 2;
    load(app, "rich.json", error);
    STEP(photic_scene_add_volume(app->scene, &fog, error));
    draw(app, error);
    assert_true(app->render->render.light.photons.maps > 0);
}

static void in_loading_and_rendering(void **state) {
    (void)state;
    write_scenes();
    fail_each_allocation(PHOTIC_TRACER_EMBREE, NULL, load_and_draw_everything);
    fail_each_allocation(PHOTIC_TRACER_STREAM, NULL, load_and_draw_everything);
}

static void draw_plain(App *app, photic_error *error) {
    load(app, "plain.json", error);
    draw(app, error);
}

static void save_everything(App *app, photic_error *error) {
    photic_render_options with_outputs = app->settings.render;
    with_outputs.aov = (1u << PHOTIC_OUTPUT_COUNT) - 1;
    with_outputs.aov_samples = 1;
    app->settings.display.bloom = 1;
    app->settings.display.upscale = 2;
    app->settings.display.upscale_detail = true;
    STEP(photic_display_create(app->engine, &app->settings.display, &app->display, error));
    for (const char *const *name = (const char *const[]){"a.png", "a.jpg", "a.webp", "a.pfm", NULL}; *name; name++)
        STEP(photic_display_save(app->display, app->render, *name, error));
    STEP(photic_render_set_options(app->render, &with_outputs, error));
    STEP(photic_display_save(app->display, app->render, "a.exr", error));
    STEP(photic_display_grade(app->display, "a.exr", "b.png", error));
    for (const char *const *name = (const char *const[]){"a.png", "a.jpg", "a.webp", NULL}; *name; name++) {
        photic_texture_options texture = photic_texture_defaults();
        texture.file = *name;
        STEP(photic_scene_add_texture(app->scene, &texture, NULL, error));
    }
}

static void in_displaying_and_saving(void **state) {
    (void)state;
    write_scenes();
    fail_each_allocation(PHOTIC_TRACER_EMBREE, draw_plain, save_everything);
}

static void move_things(App *app, photic_object_id box, photic_error *error) {
    const photic_instance places[] = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}, {1, 0, 0}},
                                      {{0, 0, -3}, {0, 0, 0, 1}, {1, 2, 1}, {0, 1, 0}}};
    photic_object_info triangle;
    photic_object_id body;
    STEP(photic_scene_find_object(app->scene, "body", &body, error));
    STEP(photic_scene_set_transform(app->scene, box, (const double[12]){1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0}, NULL,
                                    error));
    STEP(photic_scene_commit(app->scene, NULL, error));
    STEP(photic_scene_get_object(app->scene, body, &triangle, error));
    assert_int_equal(triangle.vertex_count, 3);
    STEP(
        photic_scene_move_vertices(app->scene, triangle.mesh, (const float[]){0, 0, 2, 2, 0, 2, 0, 2, 2}, NULL, error));
    STEP(photic_scene_commit(app->scene, NULL, error));
    STEP(photic_scene_set_instances(app->scene, box, 0, 2, places, error));
    STEP(photic_scene_commit(app->scene, NULL, error));
}

static void edit_and_ask(App *app, photic_error *error) {
    photic_object_id box;
    photic_material_id paint;
    photic_material_options material;
    photic_light_options light;
    photic_hit hit;
    STEP(photic_scene_find_object(app->scene, "box", &box, error));
    move_things(app, box, error);
    STEP(photic_scene_find_material(app->scene, "paint", &paint, error));
    STEP(photic_scene_get_material(app->scene, paint, &material, error));
    material.emission_luminance = 3;
    STEP(photic_scene_set_material(app->scene, paint, &material, error));
    STEP(photic_scene_set_slot(app->scene, box, 0, paint, error));
    STEP(photic_scene_get_light(app->scene, photic_scene_light_at(app->scene, 0), &light, error));
    light.intensity *= 2;
    STEP(photic_scene_set_light(app->scene, photic_scene_light_at(app->scene, 0), &light, error));
    STEP(photic_scene_commit(app->scene, NULL, error));
    STEP(photic_scene_remove_object(app->scene, photic_scene_object_at(app->scene, 2), error));
    STEP(photic_scene_drop_unused(app->scene, error));
    draw(app, error);
    STEP(photic_render_pick(app->render, 0.5, 0.5, &hit, error));
    STEP(photic_render_sample_depths(app->render, 0.5, 0.5, 0.2, (float[49]){0}, error));
}

static void in_edits_and_queries(void **state) {
    (void)state;
    write_scenes();
    fail_each_allocation(PHOTIC_TRACER_EMBREE, draw_plain, edit_and_ask);
    fail_each_allocation(PHOTIC_TRACER_STREAM, draw_plain, edit_and_ask);
}

static bool hold_once(void *ticks, photic_scene *scene) {
    (void)scene;
    return !(*(int *)ticks)++;
}

static void run_loop(App *app, photic_error *error) {
    photic_loop_options options = photic_loop_defaults();
    options.idle_time = 0;
    options.frame_time = 10;
    photic_loop *loop = NULL;
    photic_frame frame = {0};
    int ticks = 0;
    STEP(photic_loop_create(app->scene, &app->settings, &options, &loop, error));
    STEP(photic_loop_add_sync(loop, hold_once, &ticks, error));
    while (!frame.is_finished) STEP(photic_loop_tick(loop, &frame, error));
    STEP(photic_render_read(photic_loop_get_render(loop), app->pixels, VALUES, error));
    photic_loop_destroy(loop);
}

static void in_the_loop(void **state) {
    (void)state;
    write_scenes();
    fail_each_allocation(PHOTIC_TRACER_EMBREE, draw_plain, run_loop);
}

static void save_resume_and_merge(App *app, photic_error *error) {
    STEP(photic_render_save_checkpoint(app->render, "first", "a note", error));
    photic_render_destroy(app->render);
    STEP(photic_render_create(app->scene, &app->settings.render, &app->render, error));
    STEP(photic_render_add_range(app->render, 2, 2, error));
    draw(app, error);
    STEP(photic_render_save_checkpoint(app->render, "second", NULL, error));
    photic_render_destroy(app->render);
    STEP(photic_render_create(app->scene, &app->settings.render, &app->render, error));
    STEP(photic_render_resume(app->render, "first", error));
    STEP(photic_render_merge(app->render, "second", error));
    STEP(photic_render_read(app->render, app->pixels, VALUES, error));
}

static void in_checkpoints(void **state) {
    (void)state;
    write_scenes();
    fail_each_allocation(PHOTIC_TRACER_EMBREE, draw_plain, save_resume_and_merge);
}

static void check_and_draw(App *app, photic_error *error) {
    photic_render_destroy(app->render);
    app->render = NULL;
    STEP(photic_scene_preflight(app->scene, &app->settings, "a.png", 0, NULL, error));
    draw(app, error);
}

static void in_a_preflight(void **state) {
    (void)state;
    write_scenes();
    fail_each_allocation(PHOTIC_TRACER_EMBREE, draw_plain, check_and_draw);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(in_loading_and_rendering), scratch_test(in_displaying_and_saving),
                                       scratch_test(in_edits_and_queries),     scratch_test(in_the_loop),
                                       scratch_test(in_checkpoints),           scratch_test(in_a_preflight)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
