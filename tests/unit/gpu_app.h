/* For tests of the CUDA device: a small application, and what it has been told. */
#pragma once
#include "photic.h"
#include "scratch.h"

#include "api/handles.h"
#include "device/cuda/objects.h"

enum { WIDE = 40, HIGH = 32, VALUES = 4 * WIDE * HIGH };

typedef struct App {
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_error error;
    int notices;
    char notice[1024];
    float pixels[VALUES];
} App;

#define assert_works(app, call) assert_string_equal((call) == PHOTIC_OK ? "" : (app)->error.message, "")

static inline void keep_notice(void *user, const char *text) {
    App *app = user;
    app->notices++;
    snprintf(app->notice, sizeof app->notice, "%s", text);
}

static inline photic_status open_app(App *app, photic_device device, void *context) {
    photic_engine_options options = photic_engine_defaults();
    options.device = device;
    options.notice = keep_notice;
    options.user = app;
    options.cuda_context = context;
    *app = (App){0};
    return photic_engine_create(&options, &app->engine, &app->error);
}

static inline Gpu *gpu_of(const App *app) { return &((CudaDevice *)app->engine->devices.cuda)->gpu; }

/* A cube on a floor, under a lamp and a sky. */
static inline photic_status commit_still_life(App *app) {
    photic_error *error = &app->error;
    TRY(photic_scene_create(app->engine, &app->scene, error));
    for (int i = 0; i < 2; i++) {
        photic_shape_options shape = photic_shape_defaults();
        photic_object_options object = photic_object_defaults();
        shape.type = i ? PHOTIC_SHAPE_CUBE : PHOTIC_SHAPE_PLANE;
        object.position[1] = 0.5 * i;
        for (int axis = 0; axis < 3; axis++) object.scale[axis] = i ? 0.4 : 1;
        TRY(photic_scene_add_shape(app->scene, &shape, &object.mesh, error));
        TRY(photic_scene_add_object(app->scene, &object, NULL, error));
    }
    photic_light_options light = photic_light_defaults();
    light.position[1] = 3;
    TRY(photic_scene_add_light(app->scene, &light, NULL, error));
    photic_environment_options environment = photic_environment_defaults();
    for (int channel = 0; channel < 3; channel++) environment.color[channel] = 0.3;
    TRY(photic_scene_set_environment(app->scene, &environment, error));
    return photic_scene_commit(app->scene, NULL, error);
}

static inline photic_status start_render(App *app, int samples, bool is_plain) {
    photic_render_options options = photic_render_defaults();
    options.size[0] = WIDE;
    options.size[1] = HIGH;
    options.samples = samples;
    options.bounces = 3;
    options.plain = is_plain;
    photic_render_destroy(app->render);
    return photic_render_create(app->scene, &options, &app->render, &app->error);
}

static inline void take_first_sample(App *app) {
    for (photic_render_state now = PHOTIC_RENDER_STARTING; now == PHOTIC_RENDER_STARTING;)
        assert_works(app, photic_render_refine(app->render, 0, &now, &app->error));
}

static inline photic_status finish_render(App *app) {
    TRY(photic_render_converge(app->render, NULL, NULL, &app->error));
    return photic_render_read(app->render, app->pixels, VALUES, &app->error);
}

static inline photic_status render_still_life(App *app, int samples, bool is_plain) {
    TRY(commit_still_life(app));
    TRY(start_render(app, samples, is_plain));
    return finish_render(app);
}

static inline void close_app(App *app) {
    photic_render_destroy(app->render);
    photic_scene_destroy(app->scene);
    photic_engine_destroy(app->engine);
}

static inline photic_device device_of(const App *app) { return photic_render_get_stats(app->render).device; }

/* With the same random numbers, only the few paths that rounding sends another way differ. */
static inline void assert_alike(const float *found, const float *wanted) {
    int differences = 0;
    for (int i = 0; i < VALUES; i++) differences += !(fabsf(found[i] - wanted[i]) <= 1e-3f * (wanted[i] + 0.01f));
    assert_int_in_range(differences, 0, VALUES / 100);
}

static inline void assert_borrowed_image_is_read_one(App *app) {
    const float *address = NULL;
    static float borrowed[VALUES];
    assert_works(app, photic_render_borrow_cuda_image(app->render, &address, &app->error));
    gpu_enter(gpu_of(app));
    gpu_download(gpu_of(app), borrowed, address, sizeof borrowed);
    assert_works(app, gpu_leave(gpu_of(app), &app->error));
    assert_works(app, photic_render_read(app->render, app->pixels, VALUES, &app->error));
    assert_memory_equal(borrowed, app->pixels, sizeof borrowed);
}
