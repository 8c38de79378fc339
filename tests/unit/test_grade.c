#include "canvas.h"
#include "photic.h"

#include "display/exposure.h"

static uint8_t bytes[4 * COUNT][4];
static uint16_t words[4 * COUNT][4];

static void develop_as(photic_pixel_type type, void *pixels) {
    Display display;
    uint32_t size[2] = {WIDTH, HEIGHT};
    display_init(&display, &engine->host, &engine->devices, &options);
    assert_int_equal(display_size(&display, size, &error), PHOTIC_OK);
    Image image = {size[0], size[1], 4, type, pixels};
    assert_int_equal(
        display_develop(&display, &picture, &(Target){.image = image, .is_pq = !isnan(options.hdr_peak)}, &error),
        PHOTIC_OK);
    display_release(&display);
}

static void develop(void) {
    develop_as(PHOTIC_UINT8, bytes);
    develop_as(PHOTIC_UINT16, words);
}

static float linear(int pixel, int channel) { return srgb_decode(words[pixel][channel] / 65535.0f); }
static float alpha(int pixel) { return words[pixel][3] / 65535.0f; }

static void assert_linear(int pixel, float red, float green, float blue) {
    assert_float_equal(linear(pixel, 0), red, 1e-4f);
    assert_float_equal(linear(pixel, 1), green, 1e-4f);
    assert_float_equal(linear(pixel, 2), blue, 1e-4f);
}

static void set_backdrop(float red, float green, float blue) {
    picture.backdrop = (Backdrop){.color = {red, green, blue}};
}

/* Solid left of column 30 and clear right of it. In row y, that column is covered by y / HEIGHT. */
static void paint_outline(Quad color) {
    for (int i = 0; i < COUNT; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        float cover = x == 30 ? (float)y / HEIGHT : (float)(x < 30);
        radiance[i] = (Quad){cover * color.x, cover * color.y, cover * color.z, 0};
        transparency[i] = grey(1 - cover);
    }
}

static void tone_curves_give_their_published_values(void **state) {
    (void)state;
    /* Worked out in double precision from each curve's formula. */
    const float expected[][3][3] = {
        [PHOTIC_TONE_NEUTRAL] = {{0.14000f, 0.14000f, 0.14000f},
                                 {0.00250f, 0.03250f, 0.28250f},
                                 {0.98326f, 0.46830f, 0.33956f}},
        [PHOTIC_TONE_AGX] = {{0.21452f, 0.21452f, 0.21452f},
                             {0.02501f, 0.09617f, 0.35139f},
                             {0.93642f, 0.62359f, 0.43743f}},
        [PHOTIC_TONE_NONE] = {{0.18000f, 0.18000f, 0.18000f},
                              {0.02000f, 0.05000f, 0.30000f},
                              {1.00000f, 1.00000f, 0.25000f}},
        [PHOTIC_TONE_ACES] = {{0.21311f, 0.21311f, 0.21310f},
                              {0.00005f, 0.03238f, 0.34515f},
                              {1.00000f, 0.79609f, 0.50409f}},
        [PHOTIC_TONE_CINEON] = {{0.22540f, 0.22540f, 0.22540f},
                                {0.00747f, 0.04278f, 0.35525f},
                                {0.90186f, 0.68354f, 0.30602f}},
        [PHOTIC_TONE_REINHARD] = {{0.15254f, 0.15254f, 0.15254f},
                                  {0.01961f, 0.04762f, 0.23077f},
                                  {0.80000f, 0.50000f, 0.20000f}},
    };
    radiance[0] = grey(0.09f);
    radiance[1] = (Quad){0.01f, 0.025f, 0.15f, 0};
    radiance[2] = (Quad){2, 0.5f, 0.125f, 0};
    radiance[4] = grey(1e30f);
    options.exposure = 1;
    for (options.tone_map = 0; options.tone_map <= PHOTIC_TONE_REINHARD; options.tone_map++) {
        develop();
        for (int i = 0; i < 3; i++) {
            const float *color = expected[options.tone_map][i];
            assert_linear(i, color[0], color[1], color[2]);
        }
        assert_int_equal(words[3][0] | words[3][1] | words[3][2], 0);
        assert_true(bytes[4][1] >= 254);
    }
}

static void each_control_does_what_it_says(void **state) {
    (void)state;
    fill(radiance, (Quad){0.36f, 0.18f, 0.09f, 0});
    options.tone_map = PHOTIC_TONE_NONE;
    const photic_display_options plain = options;
    options.contrast = 2;
    develop();
    assert_linear(0, 0.72f, 0.18f, 0.045f);

    options = plain;
    options.saturation = 0;
    develop();
    assert_linear(0, 0.21177f, 0.21177f, 0.21177f);

    fill(radiance, grey(0.25f));
    options = plain;
    options.temperature = options.tint = 1;
    develop();
    assert_linear(0, 0.41234f, 0.20617f, 0.20617f);

    options = plain;
    options.vignette = 0.5;
    develop();
    assert_linear(MIDDLE, 0.25f, 0.25f, 0.25f);
    assert_float_equal(linear(0, 0), 0.125f, 0.005f);
}

static void a_backdrop_colour_comes_out_as_given(void **state) {
    (void)state;
    paint_outline(grey(0.1f));
    options.exposure = 2;
    options.contrast = options.saturation = 1.5;
    options.temperature = options.vignette = options.bloom = 0.5;
    for (int code = 0; code < 256; code += 5) {
        set_backdrop(srgb_decode(code / 255.0f), 1, 0.5f);
        options.tone_map = code % (PHOTIC_TONE_REINHARD + 1);
        options.upscale = 1 + code % 2;
        develop_as(PHOTIC_UINT8, bytes);
        int scale = (int)options.upscale;
        for (int i = 0; i < COUNT * scale * scale; i++)
            if (i % (WIDTH * scale) > 31 * scale) assert_memory_equal(bytes[i], ((uint8_t[]){code, 255, 188, 255}), 4);
    }
}

static void outlines_are_plain_blends_however_bright_the_object(void **state) {
    (void)state;
    const float levels[] = {0.03f, 0.9f, 3, 1000}, backdrops[] = {0, 0.5f, 1};
    for (int i = 0; i < 4 * 3 * (PHOTIC_TONE_REINHARD + 1); i++) {
        float level = levels[i % 4], backdrop = backdrops[i / 4 % 3];
        options.tone_map = i / 12;
        paint_outline((Quad){level, level / 2, level / 8, 0});
        set_backdrop(backdrop, backdrop, backdrop);
        develop();
        for (int y = 0; y < HEIGHT; y++)
            for (int channel = 0; channel < 3; channel++) {
                float cover = (float)y / HEIGHT, blend = cover * linear(0, channel) + (1 - cover) * backdrop;
                assert_float_equal(linear(y * WIDTH + 30, channel), blend, 2e-4f);
            }
    }
}

static void glass_keeps_its_highlights_and_its_tint(void **state) {
    (void)state;
    fill(transparency, (Quad){0.9f, 0.8f, 0.5f, 0});
    radiance[MIDDLE] = grey(0.8f);
    options.tone_map = PHOTIC_TONE_NONE;
    set_backdrop(0.1f, 0.1f, 0.1f);
    develop();
    assert_linear(0, 0.09f, 0.08f, 0.05f);
    assert_linear(MIDDLE, 0.89f, 0.88f, 0.85f);

    picture.backdrop.is_transparent = true;
    develop();
    assert_float_equal(alpha(0), 0.5f, 1e-4f);
    assert_linear(0, 0.8f, 0.6f, 0); /* over white, the transparency again */
    assert_float_equal(alpha(MIDDLE), 1, 1e-4f);
    assert_linear(MIDDLE, 1, 1, 0.8f);
}

static void straight_alpha_leaves_an_outline_the_colour_of_its_object(void **state) {
    (void)state;
    paint_outline((Quad){5, 0.5f, 0.1f, 0});
    picture.backdrop.is_transparent = true;
    develop();
    for (int y = 1; y < HEIGHT; y++) {
        assert_linear(y * WIDTH + 30, linear(0, 0), linear(0, 1), linear(0, 2));
        assert_float_equal(alpha(y * WIDTH + 30), (float)y / HEIGHT, 1e-4f);
        assert_true(bytes[y * WIDTH + 29][3] == 255 && bytes[y * WIDTH + 31][3] == 0);
    }
}

static void a_float_image_is_a_plain_sum(void **state) {
    (void)state;
    static Quad rgba[COUNT];
    fill(radiance, grey(1000));
    fill(transparency, (Quad){0.75f, 0.5f, 0.25f, 0});
    picture.has_real_units = true;
    set_backdrop(4, 4, 8);
    assert_int_equal(picture_compose(&engine->host, &engine->devices, &picture, rgba, &error), PHOTIC_OK);
    assert_memory_equal(&rgba[MIDDLE], ((float[]){1003, 1002, 1002, 1}), sizeof(Quad));
    picture.backdrop.is_transparent = true;
    assert_int_equal(picture_compose(&engine->host, &engine->devices, &picture, rgba, &error), PHOTIC_OK);
    assert_memory_equal(&rgba[MIDDLE], ((float[]){1000.5f, 1000.25f, 1000, 0.75f}), sizeof(Quad));
}

static void a_backdrop_image_covers_the_frame(void **state) {
    (void)state;
    static uint8_t texels[4 * COUNT];
    uint32_t seed = 1;
    for (int i = 0; i < 4 * COUNT; i++) texels[i] = (uint8_t)(256 * next_random(&seed));
    fill(transparency, grey(1));
    picture.backdrop.image = &(Image){WIDTH, 3 * HEIGHT, 1, PHOTIC_UINT8, texels};
    develop();
    for (int i = 0; i < COUNT; i++) assert_int_equal(bytes[i][1], texels[COUNT + i]);

    for (int i = 0; i < 4 * COUNT; i++) texels[i] = i % 2 ? 255 : 0;
    picture.backdrop.image = &(Image){2 * WIDTH, 2 * HEIGHT, 1, PHOTIC_UINT8, texels};
    develop();
    assert_linear(MIDDLE, 0.5f, 0.5f, 0.5f);
}

static void dithering_keeps_the_mean_between_two_codes(void **state) {
    (void)state;
    fill(radiance, grey(srgb_decode(100.3f / 255)));
    options.tone_map = PHOTIC_TONE_NONE;
    for (int is_on = 0; is_on < 2; is_on++) {
        options.dither = is_on;
        develop();
        int raised = 0;
        for (int i = 0; i < COUNT; i++) {
            assert_true(bytes[i][0] == 100 || bytes[i][0] == 101);
            raised += bytes[i][0] - 100;
        }
        assert_float_equal((float)raised / COUNT, 0.3f * is_on, 0.02f);
    }
}

static void bloom_spreads_only_what_passes_the_threshold(void **state) {
    (void)state;
    options.tone_map = PHOTIC_TONE_NONE;
    options.bloom = 0.5;
    options.bloom_threshold = 0.5;
    options.bloom_radius = 0.15;
    radiance[0] = grey(0.5f);
    radiance[MIDDLE] = grey(0.9f);
    develop();
    float total = 0;
    for (int i = 0; i < COUNT; i++) total += linear(i, 1);
    assert_float_equal(total, 0.5f + 0.9f + 0.5f * 0.4f, 0.005f);
    assert_int_equal(words[1][1], 0);
    for (int x = 0; x < 8; x++) assert_true(words[MIDDLE + x][1] > words[MIDDLE + x + 1][1]);
}

/* A slanted edge at any resolution, 1.5 output pixels wide. */
static float slanted_edge(float x, float y) { return fminf(fmaxf(0.5f + (x - 20 - 0.6f * y) / 1.5f, 0), 1); }

static void upscaling_is_sharper_than_bilinear_and_does_not_ring(void **state) {
    (void)state;
    static float coarse[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float sum = 0;
            for (int i = 0; i < 4; i++) sum += slanted_edge(2 * x + (i & 1), 2 * y + (i >> 1));
            coarse[y][x] = 0.2f + 0.6f * sum / 4;
            radiance[y * WIDTH + x] = grey(srgb_decode(coarse[y][x]));
        }
    options.tone_map = PHOTIC_TONE_NONE;
    options.upscale = 2;
    develop();
    float ours = 0, bilinear = 0;
    for (int y = 2; y < 2 * HEIGHT - 2; y++)
        for (int x = 2; x < 2 * WIDTH - 2; x++) {
            int far_x = x / 2 + x % 2 * 2 - 1, far_y = y / 2 + y % 2 * 2 - 1;
            float plain =
                (9 * coarse[y / 2][x / 2] + 3 * (coarse[far_y][x / 2] + coarse[y / 2][far_x]) + coarse[far_y][far_x]) /
                16;
            float truth = 0.2f + 0.6f * slanted_edge(x, y), found = words[y * 2 * WIDTH + x][0] / 65535.0f;
            assert_true(found > 0.1999f && found < 0.8001f);
            ours += (found - truth) * (found - truth);
            bilinear += (plain - truth) * (plain - truth);
        }
    assert_true(ours < 0.5f * bilinear);
}

static void a_preview_takes_any_size_and_keeps_flat_colours_and_outlines_clean(void **state) {
    (void)state;
    enum { WIDE = 9 * WIDTH + 2, HIGH = 20 };
    Display display;
    paint_outline((Quad){1, 0, 0, 0});
    options.tone_map = PHOTIC_TONE_NONE;
    display_init(&display, &engine->host, &engine->devices, &options);
    memcpy(display.preview_size, (uint32_t[]){WIDE, HIGH}, sizeof display.preview_size);
    Target target = {.image = {WIDE, HIGH, 4, PHOTIC_UINT8, bytes}};
    for (int is_clear = 0; is_clear < 2; is_clear++) {
        picture.backdrop.is_transparent = is_clear;
        assert_int_equal(display_develop(&display, &picture, &target, &error), PHOTIC_OK);
        for (int i = 0; i < WIDE * HIGH; i++) {
            int x = i % WIDE * WIDTH / WIDE;
            if (x < 27 || (is_clear && bytes[i][3])) assert_memory_equal(bytes[i], "\xff\0\0", 3);
            if (x > 33) assert_memory_equal(bytes[i], is_clear ? "\0\0\0\0" : "\xff\xff\xff\xff", 4);
        }
    }
    assert_int_in_range(bytes[HIGH / 2 * WIDE + (int)(30.5 * WIDE / WIDTH)][3], 115, 150);
    display_release(&display);
}

static void hdr_output_follows_the_pq_curve(void **state) {
    (void)state;
    radiance[0] = grey(100 / 203.0f);
    radiance[1] = grey(1e6f);
    transparency[2] = grey(1);
    options.hdr_peak = 1000;
    options.tone_map = PHOTIC_TONE_NONE;
    develop();
    const float codes[] = {0.50808f, 0.75183f, 0.58069f}; /* 100, 1000 and 203 cd/m² */
    for (int i = 0; i < 3; i++) assert_float_equal(words[i][1] / 65535.0f, codes[i], 1e-4f);
    options.tone_map = PHOTIC_TONE_AGX;
    develop();
    assert_float_equal(words[1][1] / 65535.0f, codes[1], 1e-3f);
}

static void every_vector_width_gives_the_same_picture(void **state) {
    (void)state;
    static uint16_t widest[4 * COUNT][4];
    uint32_t seed = 2;
    for (int i = 0; i < COUNT; i++) {
        radiance[i] = (Quad){3 * next_random(&seed), next_random(&seed), next_random(&seed), 0};
        transparency[i] = grey(i % 5 ? 0 : next_random(&seed));
    }
    options.bloom = options.vignette = 0.3;
    options.upscale = 1.5;
    develop_as(PHOTIC_UINT16, widest);
    for (int lanes = 1; lanes <= 8; lanes *= lanes == 1 ? 4 : 2) {
        photic_status status = start_engine(lanes, 1);
        if (status == PHOTIC_UNAVAILABLE && lanes > 1) continue; /* not in this build, or not on this processor */
        assert_int_equal(status, PHOTIC_OK);
        develop();
        for (int i = 0; i < 2 * COUNT; i++) assert_true(abs(words[i][i % 4] - widest[i][i % 4]) < 32);
    }
}

/* Where the meter puts a luminance of `level`. */
static double metered(float level) { return level * exp2(measure_exposure(&picture)); }

static void the_meter_exposes_for_the_subject(void **state) {
    (void)state;
    assert_true(isnan(measure_exposure(&picture)));

    /* Sunlit ground and shade under a sky, with the sun in view. */
    for (int i = 0; i < COUNT; i++) radiance[i] = grey(i < COUNT / 3 ? 5000 : i % WIDTH < 20 ? 900 : 7000);
    radiance[100] = grey(1e9f);
    assert_true(metered(7000) > 0.3 && metered(7000) < 0.8);

    /* A room with a window. */
    for (int i = 0; i < COUNT; i++) radiance[i] = grey(i % WIDTH < 6 ? 2000 : 20 + 40.0f * i / COUNT);
    assert_true(metered(40) > 0.07 && metered(40) < 0.3);

    /* A dim lamp in the dark, and then before a backdrop. */
    for (int i = 0; i < COUNT; i++) radiance[i] = grey(i % WIDTH < 8 ? 0.01f : 1e-7f);
    double in_the_dark = metered(0.01f);
    assert_true(in_the_dark > 0.3 && in_the_dark < 1);
    for (int i = 0; i < COUNT; i++)
        if (i % WIDTH >= 8) radiance[i] = grey(0), transparency[i] = grey(1);
    assert_float_equal(metered(0.01f), in_the_dark, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        canvas_test(tone_curves_give_their_published_values),
        canvas_test(each_control_does_what_it_says),
        canvas_test(a_backdrop_colour_comes_out_as_given),
        canvas_test(outlines_are_plain_blends_however_bright_the_object),
        canvas_test(glass_keeps_its_highlights_and_its_tint),
        canvas_test(straight_alpha_leaves_an_outline_the_colour_of_its_object),
        canvas_test(a_float_image_is_a_plain_sum),
        canvas_test(a_backdrop_image_covers_the_frame),
        canvas_test(dithering_keeps_the_mean_between_two_codes),
        canvas_test(bloom_spreads_only_what_passes_the_threshold),
        canvas_test(upscaling_is_sharper_than_bilinear_and_does_not_ring),
        canvas_test(a_preview_takes_any_size_and_keeps_flat_colours_and_outlines_clean),
        canvas_test(hdr_output_follows_the_pq_curve),
        canvas_test(every_vector_width_gives_the_same_picture),
        canvas_test(the_meter_exposes_for_the_subject),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
