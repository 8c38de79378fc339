#include "write_file.h"

#include "base/options.h"
#include "io/mtlx.h"

static photic_material_options material;
static photic_error error;

static photic_status load(const char *document) {
    Memory memory = {0};
    write_quoted("m.mtlx", document);
    photic_status status = mtlx_load(&memory, "m.mtlx", &material, &error);
    assert_int_equal(memory.bytes, 0);
    if (status == PHOTIC_OK) assert_int_equal(options_check(PHOTIC_GROUP_MATERIAL, &material, NULL), PHOTIC_OK);
    return status;
}

#define DOCUMENT(space, inputs) \
    "<materialx " space ">\r\n<open_pbr_surface type='surfaceshader'>" inputs "</open_pbr_surface></materialx>"
#define INPUT(name, value) "<input name='" name "' value='" value "'/>"
#define ACESCG "colorspace='acescg'"

static void assert_color(const double color[3], double red, double green, double blue) {
    assert_true(fabs(color[0] - red) + fabs(color[1] - green) + fabs(color[2] - blue) < 1e-4);
}

static void values_are_read_over_the_defaults(void **state) {
    (void)state;
    assert_int_equal(load("\xef\xbb\xbf" DOCUMENT("", INPUT("base_color", "0.1, 0.2,0.3") INPUT("specular_ior", "1.33")
                                                          INPUT("geometry_thin_walled", "true") INPUT(
                                                              "coat_weight", "7") "<input name='geometry_normal'/>")),
                     PHOTIC_OK);
    assert_color(material.base_color, 0.1, 0.2, 0.3);
    assert_true(material.specular_ior == 1.33 && material.geometry_thin_walled && material.coat_weight == 1);
    assert_true(material.specular_roughness == 0.3);
}

static void colours_become_rec709(void **state) {
    (void)state;
    /* Rec.709's red primary as ACEScg has it, a green that Rec.709 cannot show, and white. */
    assert_int_equal(
        load(DOCUMENT(ACESCG,
                      INPUT("base_color", "0.613097, 0.070194, 0.020616") INPUT("specular_color", "0, 1, 0")
                          INPUT("emission_color",
                                "2, 2, 2") "<input name='coat_color' value='0.5,0,1' colorspace='srgb_texture'/>")),
        PHOTIC_OK);
    assert_color(material.base_color, 1, 0, 0);
    assert_color(material.specular_color, 0, 1, 0);
    assert_color(material.emission_color, 2, 2, 2);
    assert_color(material.coat_color, 0.214041, 0, 1);
}

static void scattering_distances_are_kept(void **state) {
    (void)state;
    assert_int_equal(
        load(DOCUMENT(ACESCG, INPUT("subsurface_radius_scale", "4, 1, 0.25") INPUT("subsurface_radius", "0.5"))),
        PHOTIC_OK);
    assert_color(material.subsurface_radius_scale, 1, 0.25, 0.0625);
    assert_true(material.subsurface_radius == 2);
}

static void what_cannot_be_shown_is_refused_by_name(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {DOCUMENT("", "<input name='base_color' nodegraph='NG_wood' output='out'/>"),
         "m.mtlx: line 2: base_color comes from \"NG_wood\""},
        {DOCUMENT("", INPUT("base_colour", "1,1,1")), "nearest is \"base_color\""},
        {DOCUMENT("", INPUT("base_color", "1,1")), "not 2 numbers"},
        {DOCUMENT("", INPUT("base_weight", "0,5")), "not 2 numbers"},
        {DOCUMENT("", INPUT("name", "text")), "unknown input"},
        {DOCUMENT("", "<input name='subsurface_radius' value='1' unit='inch'/>"), "inch"},
        {DOCUMENT("colorspace='lin_adobergb'", ""), "lin_adobergb"},
        {"<materialx><standard_surface type='surfaceshader'/></materialx>", "<standard_surface>"},
        {"<materialx><surfacematerial><input name='displacementshader' "
         "nodename='bumps'/></surfacematerial></materialx>",
         "bumps"},
        {"<materialx><open_pbr_surface/><open_pbr_surface/></materialx>", "second"},
        {"<materialx/>", "no <open_pbr_surface>"},
        {"<svg/>", "<svg>"},
        {"<materialx>\n\n<open_pbr_surface>", "line 3"},
        {"", "m.mtlx"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) assert_refused(load(CASES[i][0]), error, CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(values_are_read_over_the_defaults),
                                       scratch_test(colours_become_rec709), scratch_test(scattering_distances_are_kept),
                                       scratch_test(what_cannot_be_shown_is_refused_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
