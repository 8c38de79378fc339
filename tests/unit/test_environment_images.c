#include "scenery.h"

#include "base/spectrum.h"
#include "scene/blackbody.h"
#include "scene/blur.h"
#include "scene/camera.h"
#include "scene/equirectangular.h"
#include "scene/sky.h"
#include "scene/studio.h"
#include "scene/sun_position.h"

static Vector texel(const Image *image, uint32_t x, uint32_t y) {
    return vector_of_floats((const float *)image->pixels + 4 * ((size_t)y * image->width + x));
}

static Vector direction_of(const Image *image, uint32_t x, uint32_t y) {
    return direction_at(row_polar_angle(y, image->height), column_longitude(x, image->width));
}

/* The integral of luminance × max(0, cosine to `axis`)^power. */
static double moment(const Image *image, Vector axis, int power) {
    double sum = 0;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            Vector rgb = texel(image, x, y);
            assert_true(rgb.x >= 0 && rgb.y >= 0 && rgb.z >= 0);
            if (rgb.y == 0) continue;
            double weight = power ? pow(greater(0, vector_dot(axis, direction_of(image, x, y))), power) : 1;
            sum += luminance_of(rgb) * weight * texel_solid_angle(y, image->width, image->height);
        }
    return sum;
}

static void black_bodies_lie_on_the_planckian_locus(void **state) {
    (void)state;
    Vector a = {0.44757 / 0.40745, 1, (1 - 0.44757 - 0.40745) / 0.40745}; /* CIE illuminant A */
    assert_vector(vector_sub(blackbody_color(2856), xyz_to_rgb(a)), 0.02, 0, 0, 0);
    for (int kelvin = 1000; kelvin <= 40000; kelvin += 500) {
        Vector color = blackbody_color(kelvin), hotter = blackbody_color(kelvin + 500);
        assert_within(luminance_of(color), 1, 1e-12);
        assert_true(color.z >= 0 && hotter.z >= color.z && hotter.x < color.x);
    }
}

static void the_studio_keeps_base_colours_and_has_no_dark_side(void **state) {
    (void)state;
    Image image;
    assert_survives_lack_of_memory(studio_image(&memory, &image, &error));
    assert_within(moment(&image, orbit_direction(DEFAULT_AZIMUTH, DEFAULT_ELEVATION), 1), M_PI, 1e-3);
    for (int azimuth = 0; azimuth < 360; azimuth += 45)
        assert_within(moment(&image, orbit_direction(azimuth, DEFAULT_ELEVATION), 1) / M_PI, 0.9, 0.3);
    memory_free(image.pixels);
}

static void the_sun_stands_where_published(void **state) {
    (void)state;
    SunPosition sun;
    /* The worked example of Reda and Andreas (2004), whose zenith angle of 50.11162° includes 0.0163° of refraction. */
    assert_ok(sun_position("2003-10-17T12:30:30-07:00", 39.742476, -105.1786, &sun, &error));
    assert_within(sun.elevation, 39.872, 0.02);
    assert_within(sun.azimuth, 194.340, 0.02);
    /* At a pole the elevation is the declination: Meeus's example 25.a, and the solstice of June 2024. */
    assert_ok(sun_position("1992-10-13 00:00Z", -90, 0, &sun, &error));
    assert_within(sun.elevation, 7.785, 0.02);
    assert_ok(sun_position("2024-06-21T02:21:00.5+0530", 90, 0, &sun, &error));
    assert_within(sun.elevation, 23.438, 0.02);

    assert_refused(sun_position("2027-06-21T15:30", 0, 0, &sun, &error), error, "ambiguous");
    assert_refused(sun_position("2027-02-29T15:30Z", 0, 0, &sun, &error), error, "does not exist");
    const char *const malformed[] = {
        "", "noon", "2027-06-21", "2027-06-21T25:00Z", "2027-06-21T15:30+2", "2027-06-21T15:30Zulu"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        assert_refused(sun_position(malformed[i], 0, 0, &sun, &error), error, "is not a moment");
}

static void daylight_is_as_bright_as_outdoors(void **state) {
    (void)state;
    /* Lux on level ground under a clear sky, from noon to the end of nautical twilight. */
    const struct {
        double elevation, least, most;
    } times[] = {{60, 90e3, 120e3}, {10, 10e3, 20e3}, {0, 400, 1000}, {-6, 2, 6}, {-12, 0.004, 0.02}};
    photic_environment_options options = default_environment();
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        Image image;
        Sun sun;
        options.sun_elevation = times[i].elevation;
        assert_ok(sky_image(&scene.host, &options, &image, &sun, &error));
        double lux = moment(&image, (Vector){0, 1, 0}, 1) + luminance_of(sun.irradiance) * sun.direction.y;
        assert_within(lux, (times[i].least + times[i].most) / 2, (times[i].most - times[i].least) / 2);
        assert_within(luminance_of(texel(&image, 0, image.height - 1)) / lux, 0.2 / M_PI, 0.003);
        assert_true(texel(&image, 0, 0).z > 1.3 * texel(&image, 0, 0).x);
        assert_true(times[i].elevation >= 0 ? sun.irradiance.x > sun.irradiance.z : sun.irradiance.x == 0);
        memory_free(image.pixels);
    }
}

static void the_sky_is_brightest_round_its_sun(void **state) {
    (void)state;
    photic_environment_options options = default_environment();
    options.sun_azimuth = 150;
    options.north = 30;
    options.sun_elevation = 30;
    Image image;
    Sun sun;
    assert_survives_lack_of_memory(sky_image(&scene.host, &options, &image, &sun, &error));
    assert_vector(sun.direction, 1e-9, 0, 0.5, sqrt(0.75));
    Vector ground = texel(&image, 0, image.height - 1);
    assert_within(ground.x / ground.z, 1, 0.2);
    uint32_t brightest = 0, row = image.height / 3;
    for (uint32_t x = 0; x < image.width; x++)
        if (texel(&image, x, row).y > texel(&image, brightest, row).y) brightest = x;
    assert_vector(direction_of(&image, brightest, row), 0.01, 0, 0.5, sqrt(0.75));
    memory_free(image.pixels);
}

static void a_point_blurs_alike_everywhere_and_keeps_its_energy(void **state) {
    (void)state;
    const uint32_t rows[] = {0, 9, 100, 256, 511};
    for (int trial = 0; trial < 10; trial++) {
        Image source, blurred;
        double angle = trial % 2 ? 4 : 25;
        uint32_t x = trial % 3 ? 0 : 700, y = rows[trial / 2];
        assert_ok(image_create(&memory, 1024, 512, 1, PHOTIC_FLOAT, &source, &error));
        ((float *)source.pixels)[y * 1024 + x] = (float)(1 / texel_solid_angle(y, 1024, 512));
        assert_ok(environment_blur(&scene.host, &source, angle, &blurred, &error));
        Vector point = direction_of(&source, x, y);
        Transform frame = transform_aim(point, point, (Vector){0, 1, 0});
        double energy = moment(&blurred, point, 0);
        assert_within(energy, 1, 0.005);
        for (int axis = 0; axis < 2; axis++) {
            Vector side = transform_column(&frame, axis);
            double variance = (moment(&blurred, side, 2) + moment(&blurred, vector_scale(side, -1), 2)) / energy;
            assert_within(degrees(sqrt(variance)) / (angle / 2), 1, 0.07);
        }
        memory_free(source.pixels);
        memory_free(blurred.pixels);
    }
}

static void a_plain_srgb_image_stays_plain(void **state) {
    (void)state;
    Image source = {1, 1, 4, PHOTIC_UINT8, (uint8_t[]){255, 128, 0, 255}}, blurred;
    for (int angle = 0; angle <= 90; angle += 45) {
        assert_survives_lack_of_memory(environment_blur(&scene.host, &source, angle, &blurred, &error));
        for (uint32_t y = 0; y < blurred.height; y++) assert_vector(texel(&blurred, 2 * y, y), 1e-4, 1, 0.21586, 0);
        memory_free(blurred.pixels);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(black_bodies_lie_on_the_planckian_locus),
        scene_test(the_studio_keeps_base_colours_and_has_no_dark_side),
        scene_test(the_sun_stands_where_published),
        scene_test(daylight_is_as_bright_as_outdoors),
        scene_test(the_sky_is_brightest_round_its_sun),
        scene_test(a_point_blurs_alike_everywhere_and_keeps_its_energy),
        scene_test(a_plain_srgb_image_stays_plain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
