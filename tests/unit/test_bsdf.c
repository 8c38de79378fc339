/* The lobes, as build_bsdf puts them together: their sampling, their energy, and values known from the specifications.
 */
#define LANES 1
#include "chi_square.h"

static const Frame UPRIGHT = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static void use_material(const char *text) {
    empty_the_scene();
    add_material(text);
    flatten(0);
}

/* On a white mesh that faces +Z. */
static Bsdf bsdf_seen_at(float cosine, float turns, bool is_back) {
    static KernelInstance instance = {.color = {1, 1, 1}};
    Surface surface = {.face.instance = {(char *)&instance}, .normal = UPRIGHT.z};
    Viewpoint view = {from_polar(cosine, turns), UPRIGHT.z, UPRIGHT.z, is_back, is_back, 1, 0, 1, 0};
    Material material;
    Bsdf bsdf = {0};
    open_material(&flat.kernel, true, 0, &surface, &material);
    build_bsdf(&material, &view, make3(1, 0.8f, 0.5f), &bsdf);
    return bsdf;
}

static bool sample_rough_lobes(const void *bsdf, vec3 u, vec3 *direction) {
    BsdfSample sample;
    sample_bsdf(bsdf, true, u, &sample);
    *direction = sample.direction;
    return sample.is_valid && sample.density > 0;
}

static float lobe_density(const void *bsdf, vec3 direction) {
    return evaluate_bsdf(bsdf, true, direction, direction.z < 0).density;
}

static void samples_follow_their_density(void **state) {
    (void)state;
    static const char *const MATERIALS[] = {
        "specular_weight=0",
        "specular_weight=0 base_diffuse_roughness=1",
        "specular_roughness=0",
        "base_color=0 specular_roughness=0.4",
        "base_metalness=1 specular_roughness=0.9",
        "base_metalness=1 specular_roughness=0.6 specular_roughness_anisotropy=0.7 specular_rotation=30",
        "base_metalness=1 specular_roughness_anisotropy=0.7 conventions=gltf",
        "transmission_weight=1 specular_roughness=0.6",
        "transmission_weight=1 specular_roughness=0.7 specular_ior=0.7 specular_roughness_anisotropy=0.5",
        "transmission_weight=1 specular_roughness=0.6 geometry_thin_walled=true",
        "subsurface_weight=1 geometry_thin_walled=true specular_roughness=0.5",
        "subsurface_weight=0.5 specular_roughness=0.5",
        "base_color=0 specular_weight=0 coat_weight=1 coat_roughness=0.5 coat_roughness_anisotropy=0.5",
        "base_color=0 specular_weight=0 fuzz_weight=1 fuzz_roughness=0.4",
        "base_color=0 specular_weight=0 fuzz_weight=1 conventions=gltf",
        "transmission_weight=1 specular_roughness=0.6 thin_film_weight=1 thin_film_ior=2",
        ("base_metalness=0.3 transmission_weight=0.5 specular_roughness=0.6 coat_weight=0.7 coat_roughness=0.4 "
         "fuzz_weight=0.5 thin_film_weight=0.5 base_color=0.9,0.4,0.1 transmission_color=0.2,0.5,1"),
    };
    for (size_t i = 0; i < COUNT(MATERIALS); i++) {
        use_material(MATERIALS[i]);
        for (int view = 0; view < (flat.kernel.materials->flags & MATERIAL_SOLID ? 4 : 2); view++) {
            Bsdf bsdf = bsdf_seen_at(view % 2 ? 0.3f : 0.85f, 0.03f, view >= 2);
            assert_directions(MATERIALS[i], (Directions){sample_rough_lobes, lobe_density, &bsdf, UPRIGHT, M_PI});
        }
    }
}

/* The share of the light's power that goes on, to either side or to one. */
typedef enum Sides { FRONT = 1, BACK = 2, BOTH = 3 } Sides;
static vec3 scattered_power(const Bsdf *bsdf, Sides sides) {
    enum { SAMPLES = 2048 };
    vec3 sum = grey(0);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        BsdfSample sample;
        sample_bsdf(bsdf, true, sobol_point(i), &sample);
        if (!sample.is_valid || !(sides & (sample.goes_through ? BACK : FRONT))) continue;
        bool is_bent = sample.is_refracted && flat.kernel.materials->flags & MATERIAL_SOLID;
        sum = add_scaled(sum, sample.weight, (is_bent ? square(bsdf->specular.eta) : 1) / SAMPLES);
    }
    return sum;
}

/* Over some roughnesses and views. */
static void assert_furnace(const char *layers, const char *conventions, float tolerance) {
    static const float ROUGHNESSES[] = {0, 0.15f, 0.45f, 0.75f, 1}, COSINES[] = {0.98f, 0.7f, 0.4f, 0.12f};

    for (size_t i = 0; i < COUNT(ROUGHNESSES); i++) {
        char text[512];
        float r = ROUGHNESSES[i];
        text_format(text, sizeof text,
                    "base_color=1 subsurface_color=1 specular_roughness=%g coat_roughness=%g fuzz_roughness=%g "
                    "conventions=%s %s",
                    r, r, r, conventions, layers);
        use_material(text);
        for (size_t view = 0; view < (flat.kernel.materials->flags & MATERIAL_SOLID ? 2 : 1) * COUNT(COSINES); view++) {
            Bsdf bsdf = bsdf_seen_at(COSINES[view % COUNT(COSINES)], 0.07f * (float)(view + i), view >= COUNT(COSINES));
            vec3 power = scattered_power(&bsdf, BOTH);
            /* Under glTF's film the base loses the largest channel in all three, so only that one keeps its energy. */
            bool is_dimmed = (~flat.kernel.materials->flags & (MATERIAL_GLTF | MATERIAL_FILM)) == 0;
            float off = is_dimmed ? fabsf(1 - largest(power)) : largest(abs3(complement(power)));
            if (!(off <= tolerance)) print_error("%s, view %zu\n", text, view);
            assert_within(off, 0, tolerance);
        }
    }
}

static void white_materials_keep_all_energy(void **state) {
    (void)state;
    static const char *const LAYERS[] = {
        "",
        "specular_weight=0 base_diffuse_roughness=1",
        "specular_ior=1",
        "specular_ior=1.05",
        "specular_ior=3",
        "specular_weight=0.3",
        "specular_weight=4",
        "base_metalness=1",
        "base_metalness=0.5",
        "transmission_weight=1",
        "transmission_weight=0.5",
        "transmission_weight=1 specular_ior=1",
        "transmission_weight=1 specular_ior=1.05",
        "transmission_weight=1 specular_ior=0.75",
        "transmission_weight=1 specular_ior=2.4",
        "transmission_weight=1 specular_weight=3",
        "transmission_weight=1 base_metalness=0.5",
        "transmission_weight=1 coat_weight=1",
        "transmission_weight=1 thin_film_weight=1 thin_film_ior=2",
        "transmission_weight=1 geometry_thin_walled=true",
        "transmission_weight=0.5 geometry_thin_walled=true specular_weight=0.5 specular_ior=2",
        "transmission_weight=1 geometry_thin_walled=true thin_film_weight=1",
        "subsurface_weight=1",
        "subsurface_weight=0.7 geometry_thin_walled=true subsurface_scatter_anisotropy=0.4",
        "coat_weight=1",
        "coat_weight=1 base_metalness=1",
        "fuzz_weight=1",
        "thin_film_weight=1",
        "thin_film_weight=1 base_metalness=1",
        "base_metalness=0.5 transmission_weight=0.5 coat_weight=0.5 fuzz_weight=0.5 subsurface_weight=0.5",
    };
    for (size_t i = 0; i < 2 * COUNT(LAYERS); i++) assert_furnace(LAYERS[i / 2], i % 2 ? "gltf" : "openpbr", 0.01f);
}

/* Their albedo is estimated, not tabulated. The bounds are those that docs/materials.md states. */
static void estimated_albedos_keep_their_bounds(void **state) {
    (void)state;
    static const struct {
        const char *layers;
        float openpbr, gltf;
    } CASES[] = {{"specular_roughness_anisotropy=0.8", 0.015f, 0.07f},
                 {"specular_roughness_anisotropy=0.8 specular_ior=3", 0.01f, 0.04f},
                 {"coat_weight=0.5 coat_ior=2.2 coat_roughness_anisotropy=0.7", 0.01f, 0.025f},
                 {"base_metalness=1 specular_roughness_anisotropy=0.5", 0.01f, 0.025f},
                 {"base_metalness=1 specular_roughness_anisotropy=1", 0.01f, 0.025f},
                 {"transmission_weight=1 specular_roughness_anisotropy=0.8", 0.02f, 0.035f},
                 {"transmission_weight=1 specular_weight=0", 0.055f, 0.055f},
                 {"thin_film_weight=1 thin_film_ior=2.2 thin_film_thickness=0.3", 0.015f, 0.03f}};
    for (size_t i = 0; i < COUNT(CASES); i++) {
        assert_furnace(CASES[i].layers, "openpbr", CASES[i].openpbr);
        assert_furnace(CASES[i].layers, "gltf", CASES[i].gltf);
    }
}

static void head_on_values_are_those_specified(void **state) {
    (void)state;
    static const struct {
        const char *material;
        Sides sides;
        float green;
    } CASES[] = {
        {"base_color=0", FRONT, 0.04f},
        {"specular_weight=0 base_color=1 base_weight=0.5 base_diffuse_roughness=1", FRONT, 0.5f},
        {"base_color=0 specular_weight=0.5", FRONT, 0.02f},
        {"base_color=0 specular_weight=2 specular_color=1,0.5,1", FRONT, 0.04f},
        {"base_color=0 conventions=gltf specular_weight=0.5 specular_color=1,10,1", FRONT, 0.2f},
        {"base_color=0.5 conventions=gltf specular_color=1,0,0", FRONT, 0.48f},
        {"base_metalness=1 base_color=0.6 base_weight=0.5 specular_weight=0.5", FRONT, 0.15f},
        {"transmission_weight=1 transmission_color=0.5", BACK, 0.48f},
        {"transmission_weight=1 geometry_thin_walled=true", BACK, 0.96f / 1.04f},
        {"specular_weight=0 base_color=1 coat_weight=1 coat_ior=1 coat_color=0.5", FRONT, 0.5f},
        {"specular_weight=0 base_color=0.5 coat_weight=1 coat_ior=1.5 coat_darkening=0", FRONT, 0.52f},
        /* The coat sends 59.6% of diffuse light back down. */
        {"specular_weight=0 base_color=0.5 coat_weight=1 coat_ior=1.5", FRONT, 0.04f + 0.48f * 0.404f / 0.702f},
        {"specular_weight=0 subsurface_weight=1 geometry_thin_walled=true subsurface_scatter_anisotropy=0.5", BACK,
         0.6f},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        char text[256];
        text_format(text, sizeof text, "specular_roughness=0 %s", CASES[i].material);
        use_material(text);
        Bsdf bsdf = bsdf_seen_at(1, 0, false);
        assert_within(scattered_power(&bsdf, CASES[i].sides).y, CASES[i].green, 0.002);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(samples_follow_their_density), kernel_test(white_materials_keep_all_energy),
        kernel_test(estimated_albedos_keep_their_bounds), kernel_test(head_on_values_are_those_specified)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
