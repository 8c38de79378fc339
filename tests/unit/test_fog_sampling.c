/* The phase function, and directions and distances drawn about a light. */
#define LANES 1
#include "chi_square.h"

#include "kernel/medium/halo.h"
#include "kernel/medium/phase.h"

static const vec3 TRAVEL = {0.6f, 0, -0.8f};

static bool sample_phase(const void *g, vec3 u, vec3 *direction) {
    *direction = sample_henyey_greenstein(*(const float *)g, TRAVEL, u.x, u.y);
    return true;
}

static float phase_density(const void *g, vec3 direction) {
    return henyey_greenstein(*(const float *)g, dot(TRAVEL, direction));
}

static void phase_samples_follow_their_density(void **state) {
    (void)state;
    const float anisotropies[] = {-0.9f, -0.3f, 0, 1e-4f, 0.5f, 0.95f};
    for (size_t i = 0; i < sizeof anisotropies / sizeof *anisotropies; i++)
        assert_directions("phase",
                          (Directions){sample_phase, phase_density, &anisotropies[i], frame_around(TRAVEL), M_PI});
}

static bool sample_aimed(const void *halo, vec3 u, vec3 *direction) {
    *direction = sample_halo(halo, u.x, u.y);
    return true;
}

static float aimed_density(const void *halo, vec3 direction) { return halo_density(halo, direction); }

static void halos_follow_their_density(void **state) {
    (void)state;
    const Halo halos[] = {halo_about(TRAVEL, 0.005f), halo_about(TRAVEL, 0.25f)};
    for (int i = 0; i < 2; i++)
        assert_directions("halo", (Directions){sample_aimed, aimed_density, &halos[i], frame_around(TRAVEL), M_PI});
}

static bool sample_distance(const void *fan, vec3 u, double point[2]) {
    point[0] = sample_fan(fan, u.x);
    point[1] = u.y;
    return true;
}

static double distance_density(const void *fan, double x, double y) {
    (void)y;
    return fan_density(fan, (float)x);
}

static void fans_follow_their_density(void **state) {
    (void)state;
    const Segment ray = {{0, 0, 0}, {1, 0, 0}, 1};
    const Quad lights[] = {
        {0.3f, 0.05f, 0, 0}, {0.7f, 0, 0, 0.1f}, {-0.2f, 0, 0, 0}, {1.5f, 0, 0, 0}, {300, 900, 0, 1}};
    for (size_t i = 0; i < sizeof lights / sizeof *lights; i++) {
        Fan fan = fan_from(lights[i], &ray);
        assert_distribution("fan", (Distribution){sample_distance, distance_density, &fan});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(phase_samples_follow_their_density),
                                       cmocka_unit_test(halos_follow_their_density),
                                       cmocka_unit_test(fans_follow_their_density)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
