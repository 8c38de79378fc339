/* What must hold at every width. The build makes a second program of this file, with vectors. */
#ifndef LANES
#define LANES 1
#endif
#include "flat_scenery.h"

static vfloat random_lanes(uint32_t *seed, float low, float high) {
    vfloat x = splat(0.0f);
    for (int lane = 0; lane < LANES; lane++) LANE(x, lane) = low + (high - low) * next_random(seed);
    return x;
}

static void functions_agree_with_the_math_library(void **state) {
    (void)state;
    uint32_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        vfloat xs = random_lanes(&seed, -8, 8), ys = random_lanes(&seed, -8, 8), units = random_lanes(&seed, 0, 1);
        vfloat exps = vexp(10.0f * xs), logs = vlog(exps), sines = vsin(xs), cosines = cos_turns(xs);
        vfloat angles = vatan2(ys, xs), powers = vpow(units, vabs(xs)), decoded = decode_srgb(units);
        for (int lane = 0; lane < LANES; lane++) {
            double x = LANE(xs, lane), unit = LANE(units, lane);
            assert_within(LANE(exps, lane) / exp(10 * x), 1, 1e-6 * (1 + 1.2 * fabs(x)));
            assert_within(LANE(logs, lane), log((double)LANE(exps, lane)), 3e-7 * (1 + 10 * fabs(x)));
            assert_within(LANE(sines, lane), sin(x), 2e-6);
            assert_within(LANE(cosines, lane), cos(2 * M_PI * x), 4e-6);
            assert_within(LANE(angles, lane), atan2(LANE(ys, lane), x), 6e-7);
            assert_within(LANE(powers, lane), pow(unit, fabs(x)), 1e-6);
            assert_within(LANE(decoded, lane), srgb_decode(unit), 1e-4 * srgb_decode(unit));
        }
    }
}

static void functions_are_tame_at_the_ends_of_their_range(void **state) {
    (void)state;
    const vfloat zero = splat(0.0f), not_a_number = splat(NAN);
    assert_false(any_lane((vexp(zero - INFINITY) != 0.0f) | (vexp(zero) != 1.0f) | (vlog(zero + 1.0f) != 0.0f)));
    assert_false(any_lane(invert(vexp(zero + INFINITY) < INFINITY) | invert(vlog(zero) > -90.0f)));
    assert_false(any_lane((vatan2(zero, zero) != 0.0f) | (saturate(not_a_number) != 0.0f)));
    assert_false(any_lane((length(normalize(grey(0.0f))) != 0.0f) | (safe_ratio(zero + 1.0f, zero) != 0.0f)));
    assert_false(any_lane(reverse_bits(splat_uint(0x12345678u)) != 0x1e6a2c48u));
}

static void records_are_read_and_written_only_in_the_mask(void **state) {
    (void)state;
    Quad quads[2 * LANES], scrap;
    for (int i = 0; i < 2 * LANES; i++) quads[i] = (Quad){i, i + 0.25f, i + 0.5f, i + 0.75f};
    vmask mask = lane_numbers() % 3u != 1u;
    vaddress records = locate(mask, quads, choose_uint(mask, 2u * lane_numbers(), NONE));
    vquad row = load_quad(records, 0);
    store_quad(writable(mask, records, &scrap), 0, with_w(negate(xyz(row)), row.w));
    for (int lane = 0; lane < LANES; lane++) {
        bool is_on = lane % 3 != 1;
        assert_within(LANE(row.w, lane), is_on ? 2 * lane + 0.75 : 0, 0);
        assert_within(quads[2 * lane].y, (is_on ? -1 : 1) * (2 * lane + 0.25), 0);
        assert_within(quads[2 * lane + 1].x, 2 * lane + 1, 0);
    }
}

static void add_random_material(uint32_t *seed) {
    static const char *const CHOICES[] = {"specular_weight=0",
                                          "specular_weight=0.4",
                                          "specular_roughness=0",
                                          "base_metalness=0.5",
                                          "base_diffuse_roughness=0.7",
                                          "specular_roughness_anisotropy=0.6",
                                          "transmission_weight=0.8",
                                          "transmission_dispersion_scale=1",
                                          "geometry_thin_walled=true",
                                          "subsurface_weight=0.5",
                                          "coat_weight=0.7",
                                          "coat_color=0.9,0.5,0.2 coat_roughness=0.3",
                                          "coat_roughness_anisotropy=0.4",
                                          "fuzz_weight=0.6",
                                          "thin_film_weight=0.9",
                                          "conventions=gltf"};
    char text[1024] = "base_color=0.8,0.5,0.3";
    for (size_t i = 0; i < COUNT(CHOICES); i++)
        if (next_random(seed) < 0.35f) text_format(text + strlen(text), sizeof text - strlen(text), " %s", CHOICES[i]);
    add_material(text);
}

static BsdfSample sample_materials(vmask mask, vuint indices, vec3 outgoing, vmask is_back, vec3 u) {
    static const KernelInstance WHITE = {.color = {1, 1, 1}};
    vec3 up = make3(0.0f, 0.0f, 1.0f);
    Surface surface = {.normal = up};
    surface.face.instance = locate(mask, &WHITE, 0u);
    surface.face.mesh = locate(no_lanes(), &WHITE, 0u);
    Viewpoint view = {outgoing, up, up, is_back, is_back, splat(1.0f), splat_uint(1u), splat(0.6f), splat(0.0f)};
    Material material;
    Bsdf bsdf;
    BsdfSample sample;
    memset(&bsdf, 0xff, sizeof bsdf);
    open_material(&flat.kernel, mask, indices, &surface, &material);
    build_bsdf(&material, &view, grey(1.0f), &bsdf);
    sample_bsdf(&bsdf, mask, u, &sample);
    return sample;
}

static void no_lane_depends_on_its_neighbours(void **state) {
    (void)state;
    enum { MATERIALS = 300 };
    uint32_t seed = 3;
    for (int i = 0; i < MATERIALS; i++) add_random_material(&seed);
    flatten(0);
    for (int trial = 0; trial < 5000; trial++) {
        vuint indices = to_index(random_lanes(&seed, 0, MATERIALS));
        vec3 u = make3(random_lanes(&seed, 0, 1), random_lanes(&seed, 0, 1), random_lanes(&seed, 0, 1));
        vec3 outgoing = from_polar(random_lanes(&seed, 0.01f, 1), random_lanes(&seed, 0, 1));
        vmask is_back = random_lanes(&seed, 0, 1) < 0.3f, own = lane_numbers() == (uint32_t)(trial % LANES);
        BsdfSample together = sample_materials(all_lanes(), indices, outgoing, is_back, u);
        BsdfSample alone = sample_materials(own, indices, choose3(own, outgoing, grey(NAN)), is_back, u);
        assert_false(any_lane(own & (together.is_valid ^ alone.is_valid)));
        vfloat change = length(sub(together.weight, alone.weight)) + length(sub(together.direction, alone.direction));
        assert_false(any_lane(own & alone.is_valid & invert((change == 0.0f) & (together.density == alone.density))));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_agree_with_the_math_library),
                                       cmocka_unit_test(functions_are_tame_at_the_ends_of_their_range),
                                       cmocka_unit_test(records_are_read_and_written_only_in_the_mask),
                                       kernel_test(no_lane_depends_on_its_neighbours)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
