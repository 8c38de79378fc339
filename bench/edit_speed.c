/* Seconds from an edit to the next picture, and what cancelling takes. edits.py runs it beside Cycles.
 * Usage: edit_speed SCENE WIDTH HEIGHT BOUNCES. It prints JSON. */
#include <photic.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { EDITS = 21, CANCELS = 12 };

static photic_error error;
static photic_scene *scene;

static void check(photic_status status) {
    if (status == PHOTIC_OK) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static photic_object_id middle_object(void) {
    return photic_scene_object_at(scene, photic_scene_get_counts(scene).objects / 2);
}

static void move_camera(void) {
    photic_camera_options camera = photic_scene_get_camera(scene);
    camera.position[0] += 0.01;
    check(photic_scene_set_camera(scene, &camera, &error));
}

static void change_material(void) {
    photic_material_id material;
    photic_material_options options;
    check(photic_scene_get_slot(scene, middle_object(), 0, &material, &error));
    check(photic_scene_get_material(scene, material, &options, &error));
    options.base_color[0] = 0.9 * options.base_color[0] + 0.01;
    check(photic_scene_set_material(scene, material, &options, &error));
}

static void move_object(void) {
    photic_object_info info;
    check(photic_scene_get_object(scene, middle_object(), &info, &error));
    info.matrix[3] += 0.01;
    check(photic_scene_set_transform(scene, middle_object(), info.matrix, NULL, &error));
}

static void time_edit(const char *name, void (*edit)(void), photic_render *render, float *pixels, size_t count) {
    double whole[EDITS], commits[EDITS];
    for (int i = 0; i < EDITS; i++) {
        double start = now();
        edit();
        check(photic_scene_commit(scene, NULL, &error));
        commits[i] = now() - start;
        check(photic_render_converge(render, NULL, NULL, &error));
        check(photic_render_read(render, pixels, count, &error));
        whole[i] = now() - start;
    }
    printf("\"%s\": {\"first\": %.5f, ", name, whole[0]);
    qsort(whole, EDITS, sizeof *whole, by_value);
    qsort(commits, EDITS, sizeof *commits, by_value);
    printf("\"median\": %.5f, \"commit\": %.5f},\n", whole[EDITS / 2], commits[EDITS / 2]);
}

typedef struct Canceller {
    photic_render *render;
    long nanoseconds;
    double at;
} Canceller;

static void *cancel_later(void *user) {
    Canceller *canceller = user;
    nanosleep(&(struct timespec){0, canceller->nanoseconds}, NULL);
    canceller->at = now();
    photic_render_cancel(canceller->render);
    return NULL;
}

/* The longest of several, at moments spread over the first seconds of a full render. */
static double time_cancelling(const photic_render_options *options) {
    Canceller canceller = {0};
    double longest = 0;
    check(photic_render_create(scene, options, &canceller.render, &error));
    for (int i = 0; i < 4 * CANCELS; i++) {
        pthread_t thread;
        canceller.nanoseconds = 7000000L * (1 + i % CANCELS) * (i < CANCELS ? 1 : 3);
        pthread_create(&thread, NULL, cancel_later, &canceller);
        photic_status status = photic_render_converge(canceller.render, NULL, NULL, &error);
        double end = now();
        pthread_join(thread, NULL);
        if (status != PHOTIC_CANCELLED) check(status);
        longest = fmax(longest, end - canceller.at);
    }
    photic_render_destroy(canceller.render);
    return longest;
}

int main(int count, char **words) {
    if (count != 5) return 2;
    photic_engine *engine = NULL;
    photic_render *render = NULL;
    photic_model_options model = photic_model_defaults();
    photic_render_options options = photic_render_defaults(), full = options;
    photic_camera_options camera;
    model.file = words[1];
    for (int axis = 0; axis < 2; axis++) options.size[axis] = strtol(words[2 + axis], NULL, 10);
    options.bounces = strtol(words[4], NULL, 10);
    options.samples = 1;
    options.plain = true; /* as in a preview */
    size_t values = 4 * (size_t)(options.size[0] * options.size[1]);
    float *pixels = calloc(values, sizeof *pixels);
    check(photic_engine_create(NULL, &engine, &error));
    check(photic_scene_create(engine, &scene, &error));
    check(photic_scene_load(scene, &model, NULL, &error));
    check(photic_scene_resolve_camera(scene, (uint32_t)options.size[0], (uint32_t)options.size[1], &camera, &error));
    check(photic_scene_set_camera(scene, &camera, &error));
    check(photic_scene_commit(scene, NULL, &error));
    check(photic_render_create(scene, &options, &render, &error));
    printf("{");
    time_edit("camera", move_camera, render, pixels, values);
    time_edit("material", change_material, render, pixels, values);
    time_edit("object", move_object, render, pixels, values);
    full.samples = 1 << 20;
    printf("\"cancel\": %.4f}\n", time_cancelling(&full));
    photic_render_destroy(render);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    free(pixels);
    return 0;
}
