/* Milliseconds from a film to 1920×1080 display pixels, for several settings, and how many times less that is than with
 * OIDN's fast mode. The fastest of a few reads counts. On a GPU the pixels also go to the card's own memory.
 *
 *     build/display_speed cpu|cuda [HEIGHT] */
#include <math.h>
#include <photic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct Setting {
    const char *name;
    photic_denoiser denoise;
    photic_denoise_quality quality;
    double bloom, upscale;
} Setting;

static const Setting SETTINGS[] = {{"OIDN fast", PHOTIC_DENOISE_OIDN, PHOTIC_QUALITY_FAST, 0, 1},
                                   {"OIDN balanced", PHOTIC_DENOISE_OIDN, PHOTIC_QUALITY_BALANCED, 0, 1},
                                   {"OIDN high", PHOTIC_DENOISE_OIDN, PHOTIC_QUALITY_HIGH, 0, 1},
                                   {"jnlm", PHOTIC_DENOISE_JNLM, PHOTIC_QUALITY_AUTO, 0, 1},
                                   {"grading", PHOTIC_DENOISE_NONE, PHOTIC_QUALITY_AUTO, 0, 1},
                                   {"grading with bloom", PHOTIC_DENOISE_NONE, PHOTIC_QUALITY_AUTO, 0.2, 1},
                                   {"with bloom, upscaled 2x", PHOTIC_DENOISE_NONE, PHOTIC_QUALITY_AUTO, 0.2, 2}};

typedef photic_status Read(photic_display *, photic_render *, uint8_t *, size_t, photic_error *);

static photic_error error;

static void check(photic_status status) {
    if (status == PHOTIC_OK) return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

/* A floor that fills the frame, so that no denoiser can skip a part. */
static photic_scene *create_scene(photic_engine *engine) {
    static const float POSITIONS[] = {-99, 0, 99, 99, 0, 99, 0, 0, -99, -1, 0, 0, 1, 0, 0, 0, 1.5f, 0};
    photic_mesh_data mesh = {.vertex_count = 6, .triangle_count = 2, .positions = POSITIONS};
    photic_object_options object = photic_object_defaults();
    photic_camera_options camera = photic_camera_defaults();
    photic_environment_options sky = photic_environment_defaults();
    check(photic_option_parse(PHOTIC_GROUP_CAMERA, &camera, "position", "0,4,5", &error));
    check(photic_option_parse(PHOTIC_GROUP_ENVIRONMENT, &sky, "type", "sky", &error));
    photic_scene *scene = NULL;
    check(photic_scene_create(engine, &scene, &error));
    check(photic_scene_add_mesh(scene, &mesh, &object.mesh, &error));
    check(photic_scene_add_object(scene, &object, NULL, &error));
    check(photic_scene_set_camera(scene, &camera, &error));
    check(photic_scene_set_environment(scene, &sky, &error));
    check(photic_scene_commit(scene, NULL, &error));
    return scene;
}

static photic_render *create_render(photic_scene *scene, long height) {
    photic_render_options options = photic_render_defaults();
    options.size[0] = height / 9 * 16;
    options.size[1] = height;
    options.samples = 2;
    photic_render *render = NULL;
    check(photic_render_create(scene, &options, &render, &error));
    check(photic_render_converge(render, NULL, NULL, &error));
    return render;
}

/* The first read, which measures the exposure and traces the guides, is left out. NaN for a denoiser that is not there.
 */
static double time_reads(photic_engine *engine, photic_render *render, const Setting *setting, Read *read,
                         uint8_t *pixels, size_t count) {
    photic_display_options options = photic_display_defaults();
    options.denoise = setting->denoise;
    options.denoise_quality = setting->quality;
    options.bloom = setting->bloom;
    options.upscale = setting->upscale;
    photic_display *display = NULL;
    photic_status status = photic_display_create(engine, &options, &display, &error);
    if (status == PHOTIC_OK) status = read(display, render, pixels, count, &error);
    if (status == PHOTIC_UNAVAILABLE) {
        photic_display_destroy(display);
        return NAN;
    }
    check(status);
    double best = 1e30, end = milliseconds() + 1000;
    for (int i = 0; i < 50 && milliseconds() < end; i++) {
        double start = milliseconds();
        check(read(display, render, pixels, count, &error));
        double taken = milliseconds() - start;
        if (taken < best) best = taken;
    }
    photic_display_destroy(display);
    return best;
}

int main(int argc, char **argv) {
    photic_engine_options options = photic_engine_defaults();
    check(photic_option_parse(PHOTIC_GROUP_ENGINE, &options, "device", argc > 1 ? argv[1] : "cpu", &error));
    long height = (argc > 2 ? strtol(argv[2], NULL, 10) : 1080) / 18 * 18;
    size_t count = 4 * height * (height / 9 * 16);
    photic_engine *engine = NULL;
    check(photic_engine_create(&options, &engine, &error));
    photic_scene *scene = create_scene(engine);
    photic_render *full = create_render(scene, height), *half = create_render(scene, height / 2);
    uint8_t *pixels = malloc(count);
    const float *on_card = NULL; /* a borrowed image serves as memory there, so this needs no CUDA toolkit */
    if (options.device == PHOTIC_DEVICE_CUDA) check(photic_render_borrow_cuda_image(full, &on_card, &error));

    double baseline = 0;
    for (const Setting *setting = SETTINGS; setting < SETTINGS + sizeof SETTINGS / sizeof *SETTINGS; setting++) {
        photic_render *render = setting->upscale > 1 ? half : full;
        double taken = time_reads(engine, render, setting, photic_display_read, pixels, count);
        if (baseline == 0) baseline = taken;
        printf("%-24s %9.2f ms %7.1fx", setting->name, taken, baseline / taken);
        if (on_card && setting->denoise == PHOTIC_DENOISE_NONE)
            printf("   %.2f ms on the card",
                   time_reads(engine, render, setting, photic_display_read_cuda, (uint8_t *)on_card, count));
        printf("\n");
    }
    free(pixels);
    photic_render_destroy(half);
    photic_render_destroy(full);
    photic_scene_destroy(scene);
    photic_engine_destroy(engine);
    return 0;
}
