#include "scenery.h"

#include "io/ies.h"

static Image profile;

static photic_status parse(const char *text) {
    memory_free(profile.pixels);
    return ies_parse(&memory, text, &profile, &error);
}

static photic_status parse_lamp(int type, int vertical, int horizontal, const char *numbers) {
    char text[512];
    text_format(text, sizeof text, "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 %d %d %d 2 0 0 0\n1 1 10\n%s", vertical,
                horizontal, type, numbers);
    return parse(text);
}

static int close_profile(void **state) {
    memory_free(profile.pixels);
    profile = (Image){0};
    return close_scene(state);
}

static double candela(double from_axis, double around) {
    double y = from_axis / 180 * (profile.height - 1), x = around / 360 * profile.width, sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        size_t row = (size_t)lesser(floor(y) + (corner >> 1), profile.height - 1),
               column = ((size_t)x + (corner & 1)) % profile.width;
        sum += ((const float *)profile.pixels)[row * profile.width + column] * fabs(1 - (corner >> 1) - fmod(y, 1)) *
               fabs(1 - (corner & 1) - fmod(x, 1));
    }
    return sum;
}

static void symmetries_fill_the_circle(void **state) {
    (void)state;
    const struct {
        const char *planes;
        double at[4];
    } cases[] = {
        {"0 45 90", {20, 20, 20, 20}},
        {"0 90 180", {15, 25, 25, 15}},
        {"90 180 270", {15, 15, 25, 25}},
        {"0 120 240", {13.75, 21.25, 28.75, 17.5}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char numbers[128];
        text_format(numbers, sizeof numbers, "0 180 %s 10 10 20 20 30 30", cases[i].planes);
        assert_ok(parse_lamp(1, 2, 3, numbers));
        for (int quadrant = 0; quadrant < 4; quadrant++)
            assert_within(candela(70, 45 + 90 * quadrant), cases[i].at[quadrant], 1e-4);
    }
    assert_ok(parse_lamp(1, 2, 3, "0 180 0 90 360 10 10 40 40 10 10"));
    assert_within(candela(70, 270), 20, 1e-4);
    assert_ok(parse_lamp(1, 2, 3, "0 180 0 45 90 5 7 5 7 5 7"));
    assert_int_equal(profile.width, 1);
}

static void uneven_angles_keep_their_peaks_and_light_ends_with_them(void **state) {
    (void)state;
    assert_ok(parse_lamp(1, 4, 1, "0 7.37 12.113 90  0  100 200 100 50"));
    assert_within(candela(7.37, 0), 200, 1);
    assert_within(candela(12.113, 0), 100, 0.5);
    assert_within(candela(90, 0), 50, 1e-4);
    assert_within(candela(90.25, 0), 0, 0);
    assert_ok(parse_lamp(1, 2, 1, "90 180  0  10 20"));
    assert_within(candela(89.75, 0), 0, 0);
    assert_within(candela(135, 0), 15, 1e-4);
}

static void floodlight_types_count_from_the_beam(void **state) {
    (void)state;
    /* 100 + vertical + horizontal / 10, towards (right, up, forward) = (1, 1, 1). */
    const char *numbers = "-80 80  -80 80  12 172 28 188";
    double diagonal = degrees(acos(sqrt(1.0 / 3))), latitude = 90 - diagonal;
    assert_ok(parse_lamp(2, 2, 2, numbers));
    assert_within(candela(diagonal, 45), 100 + 45 + latitude / 10, 0.01);
    assert_ok(parse_lamp(3, 2, 2, numbers));
    assert_within(candela(diagonal, 45), 100 + latitude + 4.5, 0.01);
    assert_within(candela(120, 45), 0, 0);
}

static void files_are_read_as_people_save_them(void **state) {
    (void)state;
    const char *const texts[] = {
        "\xef\xbb\xbfTILT=NONE\r\n1,1000,2,2,1,1,2,0,0,0\r\n0.5,3,10\r\n0,180\r\n0\r\n10,\r\n30\r\nEND\r\n",
        "IESNA:LM-63-2019\r[MORE] no TILT=INCLUDE\r TILT = INCLUDE\r1 2 0 90 1 .9\r1 -1 6 2 1 1 2 0 0 0 .5 1.11 10 0 "
        "180 0 1e1 30\x1a",
    };
    for (int i = 0; i < 2; i++) {
        assert_ok(parse(texts[i]));
        assert_within(candela(90, 0), 60, 1e-4);
    }
    Image other;
    assert_survives_lack_of_memory(ies_parse(&memory, texts[0], &other, &error));
    memory_free(other.pixels);
}

static void broken_files_are_refused_with_the_cause(void **state) {
    (void)state;
    char text[] = "IESNA91\nTILT=INCLUDE\n1 1 0 1\n1 -1 1 2 2 1 2 0 0 0\n1 1 9\n0 90\n0 90\n1 2 3 4";
    assert_ok(parse(text));
    for (size_t end = strlen(text); end-- > 0;) {
        text[end] = 0;
        assert_int_equal(parse(text), PHOTIC_INVALID);
    }
    assert_refused(parse_lamp(1, 2, 1, "0 90 0 5"), error, "ends after 1 of the 2 candela values");
    assert_refused(parse_lamp(1, 2, 1, "0 90 0 5 6\n7"), error, "line 6: there are more than the 2 candela values");
    assert_refused(parse_lamp(1, 2, 1, "0 90 0 5 6x"), error,
                   "line 5: entry 2 of the 2 candela values is not a number");
    assert_refused(parse_lamp(1, 2, 1, "90 0 0 5 6"), error, "must rise");
    assert_refused(parse_lamp(1, 2, 1, "0 190 0 5 6"), error, "vertical angles run from 0 to 190");
    assert_refused(parse_lamp(1, 2, 2, "0 90 0 45 5 6 7 8"), error, "horizontal angles run from 0 to 45");
    assert_refused(parse_lamp(4, 2, 1, "0 90 0 5 6"), error, "photometric type is 4");
    assert_refused(parse_lamp(1, 999999, 999999, "0"), error, "too soon");
}

#define profile_test(test) cmocka_unit_test_setup_teardown(test, open_scene, close_profile)

int main(void) {
    const struct CMUnitTest tests[] = {
        profile_test(symmetries_fill_the_circle),
        profile_test(uneven_angles_keep_their_peaks_and_light_ends_with_them),
        profile_test(floodlight_types_count_from_the_beam),
        profile_test(files_are_read_as_people_save_them),
        profile_test(broken_files_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
