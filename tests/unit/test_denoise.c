#include "canvas.h"

#include "display/denoise.h"

static Display display;
static CleanPicture clean;
static Quad truth[COUNT];

#ifdef PHOTIC_HAS_OIDN
static const photic_denoiser BUILT_IN[] = {PHOTIC_DENOISE_JNLM, PHOTIC_DENOISE_OIDN};
#else
static const photic_denoiser BUILT_IN[] = {PHOTIC_DENOISE_JNLM};
#endif
#define EACH_DENOISER                                     \
    const photic_denoiser *wish = BUILT_IN;               \
    wish < BUILT_IN + sizeof BUILT_IN / sizeof *BUILT_IN; \
    wish++

static void start(photic_denoiser wish) {
    options.denoise = wish;
    display_init(&display, &engine->host, &engine->devices, &options);
}

static photic_status run(void) {
    Denoiser denoiser = DENOISER_NONE;
    clean = (CleanPicture){0};
    TRY(denoiser_choose(&display, false, &denoiser, &error));
    return denoise(&display, denoiser, &picture, &clean, &error);
}

static void finish(void) {
    clean_picture_release(&clean);
    clean = (CleanPicture){0};
    display_release(&display);
}

/* The mean of 4 shadow rays, each of which finds the light with this chance. */
static float estimate(float chance, uint32_t *seed) {
    float sum = 0;
    for (int i = 0; i < 4; i++) sum += next_random(seed) < chance;
    return sum / 4;
}

/* A chequered floor in a soft shadow. */
static void paint_floor(float brightness) {
    uint32_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        float light = 0.2f + 0.6f * (float)(i % WIDTH) / WIDTH,
              color = (i % WIDTH / 5 + i / WIDTH / 5) % 2 ? 0.8f : 0.2f;
        albedo[i] = grey(color);
        truth[i] = grey(brightness * color * light);
        radiance[i] = grey(brightness * color * estimate(light, &seed));
    }
}

static double squared_error(const Quad *plane) {
    double sum = 0;
    for (int i = 0; i < COUNT; i++) sum += pow(plane[i].y - truth[i].y, 2);
    return sum;
}

static double total(const Quad *plane) {
    double sum = 0;
    for (int i = 0; i < COUNT; i++) sum += plane[i].x + plane[i].y + plane[i].z;
    return sum;
}

static void noise_goes_and_light_and_texture_stay(void **state) {
    (void)state;
    picture.transparency = NULL;
    picture.has_variance = true; /* and it is 0, as on a shadow catcher */
    for (EACH_DENOISER)
        for (options.denoise_quality = PHOTIC_QUALITY_HIGH; options.denoise_quality <= PHOTIC_QUALITY_FAST;
             options.denoise_quality++) {
            paint_floor(powf(1e4f, (float)options.denoise_quality - PHOTIC_QUALITY_BALANCED));
            start(*wish);
            assert_int_equal(run(), PHOTIC_OK);
            assert_true(squared_error(clean.radiance) < squared_error(radiance) / 16);
            assert_float_equal(total(clean.radiance) / total(radiance), 1, 0.02);
            finish();
        }
}

#ifdef PHOTIC_HAS_OIDN
static double error_after(photic_denoise_quality quality, double rays_per_pixel) {
    options.denoise_quality = quality;
    picture.sampling_cost = rays_per_pixel * COUNT;
    start(PHOTIC_DENOISE_OIDN);
    assert_int_equal(run(), PHOTIC_OK);
    double left = squared_error(clean.radiance);
    finish();
    return left;
}

static void the_quality_follows_what_the_sampling_cost(void **state) {
    (void)state;
    paint_floor(1);
    double high = error_after(PHOTIC_QUALITY_HIGH, 10), balanced = error_after(PHOTIC_QUALITY_BALANCED, 1000);
    assert_true(high != balanced);
    assert_true(error_after(PHOTIC_QUALITY_AUTO, 10) == balanced && error_after(PHOTIC_QUALITY_AUTO, 1000) == high);
    picture.is_view_sharp = true; /* which spares a short render the cleaning of its guides */
    double unfiltered = error_after(PHOTIC_QUALITY_AUTO, 50);
    assert_true(unfiltered != high && unfiltered != balanced && error_after(PHOTIC_QUALITY_HIGH, 50) == high);
}
#endif

static void jnlm_leaves_a_converged_picture_alone(void **state) {
    (void)state;
    for (int i = 0; i < COUNT; i++)
        radiance[i] = truth[i] = (Quad){0.1f, i % WIDTH > i / WIDTH ? 0.7f : 0.1f, 0.3f, 1e-8f};
    radiance[MIDDLE].y = truth[MIDDLE].y = 50;
    picture.has_variance = true;
    start(PHOTIC_DENOISE_JNLM);
    assert_int_equal(run(), PHOTIC_OK);
    assert_true(squared_error(clean.radiance) < 1e-6);
    finish();
}

static void jnlm_does_not_flood_the_surroundings_of_a_glint(void **state) {
    (void)state;
    paint_floor(1);
    radiance[MIDDLE] = (Quad){1000, 1000, 1000, 1e6f};
    for (int i = 0; i < COUNT; i++) radiance[i].w += 0.02f;
    picture.has_variance = true;
    start(PHOTIC_DENOISE_JNLM);
    assert_int_equal(run(), PHOTIC_OK);
    for (int x = 4; x < 20; x++) assert_float_equal(clean.radiance[MIDDLE + x].y, truth[MIDDLE + x].y, 0.15f);
    finish();
}

static void jnlm_makes_no_pattern_of_glints(void **state) {
    (void)state;
    paint_floor(1);
    for (int i = 0; i < COUNT; i++) radiance[i].w = 0.02f;
    radiance[MIDDLE] = radiance[MIDDLE + WIDTH + 1] = (Quad){1000, 1000, 1000, 2e5f};
    picture.has_variance = true;
    start(PHOTIC_DENOISE_JNLM);
    assert_int_equal(run(), PHOTIC_OK);
    int bright = 0;
    for (int i = 0; i < COUNT; i++) bright += clean.radiance[i].y > 1;
    assert_int_equal(bright, 2);
    finish();
}

static void a_noisy_shadow_is_smoothed_and_exact_pixels_stay(void **state) {
    (void)state;
    uint32_t seed = 3;
    for (int i = 0; i < COUNT; i++) { /* an object, its shadow on a catcher, and the bare backdrop */
        int x = i % WIDTH;
        truth[i] = grey(x < 15 ? 0 : x < 50 ? 0.3f + 0.02f * (float)(x - 15) : 1);
        transparency[i] = grey(estimate(truth[i].x, &seed));
        radiance[i] = grey(x < 15 ? estimate(0.5f, &seed) : 0);
        albedo[i] = x < 15 ? (Quad){0.8f, 0.3f, 0.1f, 0} : grey(0);
    }
    picture.is_transparency_noisy = true;
    for (EACH_DENOISER) {
        start(*wish);
        assert_int_equal(run(), PHOTIC_OK);
        assert_true(squared_error(clean.transparency) < squared_error(transparency) / 8);
        for (int i = 0; i < COUNT; i++) {
            assert_true(clean.transparency[i].x == clean.transparency[i].z);
            if (i % WIDTH < 15 || i % WIDTH >= 50)
                assert_memory_equal(&clean.transparency[i], &truth[i], 3 * sizeof(float));
            if (i % WIDTH >= 50) assert_true(clean.radiance[i].x + clean.radiance[i].y + clean.radiance[i].z == 0);
        }
        finish();
    }
}

static void a_small_object_is_denoised_where_it_is(void **state) {
    (void)state;
    paint_floor(1);
    for (int i = 0; i < COUNT; i++) {
        if (i % WIDTH >= 40 && i / WIDTH >= 20) continue;
        radiance[i] = truth[i] = albedo[i] = normal[i] = grey(0);
        transparency[i] = grey(1);
    }
    for (EACH_DENOISER) {
        start(*wish);
        assert_int_equal(run(), PHOTIC_OK);
        assert_true(squared_error(clean.radiance) < squared_error(radiance) / 8);
        assert_ptr_equal(clean.picture.transparency, transparency);
        finish();
    }
}

static void a_sky_in_sharp_view_keeps_its_samples(void **state) {
    (void)state;
    paint_floor(1);
    for (int i = 0; i < COUNT / 2; i++) normal[i] = grey(0);
    picture.transparency = NULL;
    for (EACH_DENOISER)
        for (int is_sharp = 0; is_sharp < 2; is_sharp++) {
            picture.is_view_sharp = is_sharp;
            start(*wish);
            assert_int_equal(run(), PHOTIC_OK);
            assert_int_equal(
                !memcmp((const void *)clean.radiance, (const void *)radiance, sizeof(Quad) * (COUNT / 2 - WIDTH)),
                is_sharp);
            assert_true(squared_error(clean.radiance) < 0.6 * squared_error(radiance));
            finish();
        }
}

static void tiny_pictures_and_missing_guides_do_no_harm(void **state) {
    (void)state;
    fill(radiance, grey(0.5f));
    for (EACH_DENOISER)
        for (uint32_t i = 0; i < 4; i++) {
            picture = (Picture){1 + i % 2 * 16, 1 + i / 2 * 2, radiance, .normal = i ? NULL : normal};
            start(*wish);
            assert_int_equal(run(), PHOTIC_OK);
            assert_float_equal(clean.radiance[0].y, 0.5f, 0.1f);
            finish();
        }
}

static void denoising_can_be_cancelled(void **state) {
    (void)state;
    paint_floor(1);
    for (EACH_DENOISER) {
        start(*wish);
        display.is_cancelled = true;
        assert_int_equal(run(), PHOTIC_CANCELLED);
        finish();
    }
}

static void without_oidn_auto_goes_on_and_oidn_is_unavailable(void **state) {
    (void)state;
    start(PHOTIC_DENOISE_OIDN);
    display.oidn_library = "./absent.so";
    assert_int_equal(run(), PHOTIC_UNAVAILABLE);
    int notices_due = !display.is_oidn_missing;
    display.options.denoise = PHOTIC_DENOISE_AUTO;
    for (int i = 0; i < 2; i++) {
        Denoiser denoiser = DENOISER_NONE;
        assert_int_equal(denoiser_choose(&display, false, &denoiser, &error), PHOTIC_OK);
        assert_int_equal(denoiser, DENOISER_JNLM);
    }
    assert_int_equal(notice_count, notices_due);
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        canvas_test(noise_goes_and_light_and_texture_stay),
#ifdef PHOTIC_HAS_OIDN
        canvas_test(the_quality_follows_what_the_sampling_cost),
#endif
        canvas_test(jnlm_leaves_a_converged_picture_alone),
        canvas_test(jnlm_does_not_flood_the_surroundings_of_a_glint),
        canvas_test(jnlm_makes_no_pattern_of_glints),
        canvas_test(a_noisy_shadow_is_smoothed_and_exact_pixels_stay),
        canvas_test(a_small_object_is_denoised_where_it_is),
        canvas_test(a_sky_in_sharp_view_keeps_its_samples),
        canvas_test(tiny_pictures_and_missing_guides_do_no_harm),
        canvas_test(denoising_can_be_cancelled),
        canvas_test(without_oidn_auto_goes_on_and_oidn_is_unavailable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
