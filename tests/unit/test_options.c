#include "photic.h"
#include "scratch.h"

#include "base/option_input.h"

static photic_error error;

static void every_default_is_valid_and_every_name_unique(void **state) {
    (void)state;
    for (photic_group group = 0; group < PHOTIC_GROUP_COUNT; group++) {
        const photic_option_table *table = photic_option_table_of(group);
        void *options = malloc(table->struct_size);
        options_reset(group, options);
        assert_int_equal(options_check(group, options, &error), PHOTIC_OK);
        for (const photic_option *option = table->options; option < table->options + table->count; option++) {
            assert_ptr_equal(option_find(group, option->name), option);
            assert_true(option->count <= OPTION_MAX_COUNT && option->offset + option->size <= table->struct_size);
        }
        free(options);
    }
    assert_null(photic_option_table_of(PHOTIC_GROUP_COUNT));
}

/* photic_scene_load hands these structs out of a scene file, which gives an owner to one string only. */
static void settings_hold_no_other_string(void **state) {
    (void)state;
    const photic_group groups[] = {PHOTIC_GROUP_RENDER, PHOTIC_GROUP_DISPLAY};
    for (size_t i = 0; i < 2; i++)
        for (size_t row = 0; row < options_table(groups[i])->count; row++) {
            const photic_option *option = &options_table(groups[i])->options[row];
            if (!option->count) assert_string_equal(option->name, "denoise_weights");
        }
}

#define parse(GROUP, options, name, text) photic_option_parse(PHOTIC_GROUP_##GROUP, &(options), name, text, &error)

static void text_sets_each_kind(void **state) {
    (void)state;
    photic_render_options render = photic_render_defaults();
    assert_int_equal(parse(RENDER, render, "size", "640X480") | parse(RENDER, render, "seed", "4294967295") |
                         parse(RENDER, render, "time", "1.5e1") | parse(RENDER, render, "sampler", "random"),
                     PHOTIC_OK);
    assert_true(render.size[0] == 640 && render.size[1] == 480 && render.seed == 4294967295 && render.time == 15);
    assert_int_equal(render.sampler, PHOTIC_SAMPLER_RANDOM);

    photic_object_options object = photic_object_defaults();
    assert_int_equal(parse(OBJECT, object, "position", "-1, 2 ,3") | parse(OBJECT, object, "scale", "2") |
                         parse(OBJECT, object, "shadow_catcher", "true") | parse(OBJECT, object, "name", "1,2"),
                     PHOTIC_OK);
    assert_true(object.position[0] == -1 && object.position[2] == 3 && object.scale[2] == 2 && object.shadow_catcher);
    assert_string_equal(object.name, "1,2");
}

static void hex_colours_are_srgb(void **state) {
    (void)state;
    photic_object_options object = photic_object_defaults();
    assert_int_equal(parse(OBJECT, object, "color", "#Ff8000"), PHOTIC_OK);
    assert_true(object.color[0] == 1 && fabs(object.color[1] - 0.2158605) < 1e-6 && object.color[2] == 0);
    assert_int_equal(parse(OBJECT, object, "color", "#08f"), PHOTIC_OK);
    assert_true(object.color[0] == 0 && fabs(object.color[1] - 0.2462013) < 1e-6 && object.color[2] == 1);
}

static void wrong_text_is_refused_and_changes_nothing(void **state) {
    (void)state;
    static const char *const CASES[][3] = {{"size", "0x10", "from 1 to 32768, not 0"},
                                           {"size", "64x99999", "not 99999"},
                                           {"size", "64", "width and height"},
                                           {"size", "64x", "\"64x\""},
                                           {"samples", "1.5", "whole number, not 1.5"},
                                           {"samples", "", "whole number"},
                                           {"samples", "1,000", "not 2 numbers"},
                                           {"time", "nan", "\"nan\""},
                                           {"time", "10s", "\"10s\""},
                                           {"sampler", "sob", "one of sobol|zsobol|random"},
                                           {"sampler", "1", "one of"},
                                           {"smaples", "1", "nearest is \"samples\""}};
    photic_render_options render = photic_render_defaults();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_refused(parse(RENDER, render, CASES[i][0], CASES[i][1]), error, CASES[i][2]);
    assert_true(render.size[0] == 1280 && render.samples == 0 && render.time == 0);

    photic_object_options object = photic_object_defaults(), bare = {0};
    assert_refused(parse(OBJECT, object, "position", "1"), error, "3 numbers");
    assert_refused(parse(OBJECT, object, "color", "#12345"), error, "#rrggbb");
    assert_refused(parse(OBJECT, object, "color", "255,0,0"), error, "from 0 to 1");
    assert_refused(parse(OBJECT, bare, "scale", "1"), error, "photic_object_defaults");
    assert_refused(parse(RENDER, object, "seed", "1"), error, "photic_render_defaults");
}

static void the_nearest_name_is_the_one_meant(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"base_colour", "base_color"},   {"BaseColor", "base_color"},
                                           {"metalness", "base_metalness"}, {"emission", "emission_luminance"},
                                           {"opacity", "geometry_opacity"}, {"ior", "specular_ior"},
                                           {"color", "base_color"},         {"normal_map", "geometry_normal_map"},
                                           {"caot_weight", "coat_weight"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Nearest nearest = {.word = CASES[i][0]};
        options_offer(PHOTIC_GROUP_MATERIAL, &nearest);
        assert_string_equal(nearest.name, CASES[i][1]);
    }
    assert_null(photic_option_nearest("word", NULL, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_default_is_valid_and_every_name_unique),
                                       cmocka_unit_test(settings_hold_no_other_string),
                                       cmocka_unit_test(text_sets_each_kind),
                                       cmocka_unit_test(hex_colours_are_srgb),
                                       cmocka_unit_test(wrong_text_is_refused_and_changes_nothing),
                                       cmocka_unit_test(the_nearest_name_is_the_one_meant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
