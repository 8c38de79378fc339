/* For tests of the kernels: options from text, and the test's scene as the kernels read it. */
#pragma once
#include "base/option_input.h"
#include "kernel/path/stages.h"
#include "scene/flat/flat_scene.h"

/* Last, since parameters in the headers above would shadow its globals. */
#include "scenery.h"

static FlatScene flat;

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define kernel_test(test) cmocka_unit_test_setup_teardown(test, open_scene, close_flat_scene)

static inline int close_flat_scene(void **state) {
    flat_scene_free(&flat);
    return close_scene(state);
}

/* `format` gives pairs such as "base_color=1,0,0 coat_weight=1". */
__attribute__((format(printf, 3, 4))) static inline void set_options(photic_group group, void *options,
                                                                     const char *format, ...) {
    char text[1024], *rest = NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *pair = strtok_r(text, " ", &rest); pair; pair = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(pair, '=');
        *value++ = 0;
        assert_ok(option_parse(option_find(group, pair), options, value, &error));
    }
}

static inline void empty_the_scene(void) {
    Host host = scene.host;
    scene_free(&scene);
    scene_init(&scene, host, 0);
    SET(scene.environment.color, 0, 0, 0);
}

static inline const KernelScene *flatten(size_t texture_budget) {
    flat_scene_free(&flat);
    assert_ok(flatten_scene(&scene, texture_budget, NULL, &flat, &error));
    return &flat.kernel;
}

static inline photic_material_id add_material(const char *text) {
    photic_material_options options = default_material();
    photic_material_id id;
    set_options(PHOTIC_GROUP_MATERIAL, &options, "%s", text);
    assert_ok(scene_add_material(&scene, &options, &id, &error));
    return id;
}

static inline photic_image_id add_random_image(uint32_t width, uint32_t height, uint32_t channels,
                                               photic_pixel_type type, uint32_t seed) {
    Image image;
    photic_image_id id;
    assert_ok(image_create(&memory, width, height, channels, type, &image, &error));
    for (size_t i = 0; i < (size_t)width * height * channels; i++) {
        float value = next_random(&seed);
        if (type == PHOTIC_UINT8) ((uint8_t *)image.pixels)[i] = (uint8_t)(value * 256);
        if (type == PHOTIC_UINT16) ((uint16_t *)image.pixels)[i] = (uint16_t)(value * 65536);
        if (type == PHOTIC_FLOAT) ((float *)image.pixels)[i] = value;
    }
    assert_ok(scene_add_image(&scene, &image, &id, &error));
    return id;
}

/* Well spread, for means that converge quickly. */
static inline vec3 sobol_point(uint32_t index) {
    const KernelSampler settings = {SAMPLER_SOBOL, 1, 0};
    return sample_3d(sampler_for(&settings, splat_uint(0u), splat_uint(index), splat_uint(0u)), DIMENSION_SCATTER);
}
