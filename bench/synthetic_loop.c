/* The loop of synthetic.py in C, which runs it. Prints its seconds and the sum of the last mask.
 *
 *     build/synthetic_loop SCENE POSES SAMPLES cpu|cuda THREADS */
#include <photic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OBJECTS = 12, PIXELS = 256 * 256 };

typedef struct Camera {
    photic_engine *engine;
    photic_scene *scene;
    photic_render *render;
    photic_object_id parts[OBJECTS];
    photic_settings settings;
    float color[4 * PIXELS];
    uint32_t depth[PIXELS], mask[PIXELS]; /* the depths are floats, copied as bits */
} Camera;

static photic_error error;

static void check(photic_status status) {
    if (status == PHOTIC_OK) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static void set_up(Camera *camera, char **words) {
    photic_engine_options engine = photic_engine_defaults();
    check(photic_option_parse(PHOTIC_GROUP_ENGINE, &engine, "device", words[4], &error));
    check(photic_option_parse(PHOTIC_GROUP_ENGINE, &engine, "threads", words[5], &error));
    check(photic_engine_create(&engine, &camera->engine, &error));
    check(photic_scene_create(camera->engine, &camera->scene, &error));
    photic_model_options model = photic_model_defaults();
    model.file = words[1];
    camera->settings = (photic_settings){photic_render_defaults(), photic_display_defaults()};
    check(photic_scene_load(camera->scene, &model, &camera->settings, &error));
    check(photic_scene_commit(camera->scene, NULL, &error));
    for (int i = 0; i < OBJECTS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "Part%d", i);
        check(photic_scene_find_object(camera->scene, name, &camera->parts[i], &error));
    }
    photic_render_options *options = &camera->settings.render;
    check(photic_option_parse(PHOTIC_GROUP_RENDER, options, "samples", words[3], &error));
    options->filter = PHOTIC_FILTER_BOX;
    options->aov = 1u << PHOTIC_OUTPUT_RAW_DEPTH | 1u << PHOTIC_OUTPUT_MASK;
    check(photic_render_create(camera->scene, options, &camera->render, &error));
}

static void read_first_channel(photic_render *render, photic_output output, uint32_t *values) {
    photic_output_image image;
    check(photic_render_get_output(render, output, &image, &error));
    for (size_t i = 0; i < PIXELS; i++) memcpy(&values[i], (const char *)image.pixels + 16 * i, sizeof *values);
}

static void shoot(Camera *camera, double poses[OBJECTS][12], int64_t seed) {
    for (int i = 0; i < OBJECTS; i++)
        check(photic_scene_set_transform(camera->scene, camera->parts[i], poses[i], NULL, &error));
    check(photic_scene_commit(camera->scene, NULL, &error));
    camera->settings.render.seed = seed;
    check(photic_render_set_options(camera->render, &camera->settings.render, &error));
    check(photic_render_converge(camera->render, NULL, NULL, &error));
    check(photic_render_read(camera->render, camera->color, sizeof camera->color / sizeof(float), &error));
    read_first_channel(camera->render, PHOTIC_OUTPUT_RAW_DEPTH, camera->depth);
    read_first_channel(camera->render, PHOTIC_OUTPUT_MASK, camera->mask);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int count, char **words) {
    static Camera camera;
    double poses[OBJECTS][12];
    FILE *file = count == 6 ? fopen(words[2], "rb") : NULL;
    if (!file) {
        (void)fprintf(stderr, "bench/synthetic.py runs this program\n");
        exit(2);
    }
    set_up(&camera, words);
    check(photic_render_converge(camera.render, NULL, NULL, &error));

    double start = now();
    for (int64_t frame = 0; fread(poses, sizeof poses, 1, file) == 1; frame++) shoot(&camera, poses, frame);
    double seconds = now() - start;

    unsigned long sum = 0;
    for (size_t i = 0; i < PIXELS; i++) sum += camera.mask[i];
    printf("%f %lu\n", seconds, sum);
    photic_render_destroy(camera.render);
    photic_scene_destroy(camera.scene);
    photic_engine_destroy(camera.engine);
    return fclose(file) != 0;
}
