#include "model_fixture.h"

static photic_status load_materials(const char *materials) {
    if (!data.count) {
        ADD_TRIANGLE();
        ADD_VECTORS(2, 5, 5, 5, 5, 5, 5);
    }
    write_grey_pixel("a.pfm");
    write_bytes("b.ktx2", "\xabKTX 20\xbb\r\n\x1a\n", 12);
    char text[2048];
    text_format(text, sizeof text,
                ONE_NODE ",'materials':[%s],'images':[{'uri':'a.pfm'},{'uri':'b.ktx2'}],"
                         "'samplers':[{'magFilter':9728,'wrapS':33071,'wrapT':33648}],"
                         "'textures':[{'source':0,'sampler':0,'extensions':{'KHR_texture_basisu':{'source':1}}},{'"
                         "extensions':{'KHR_texture_basisu':{'source':1}}}],"
                         "'extensions':{'KHR_materials_variants':{'variants':[{'name':'red'},{'name':'blue'}]}},"
                         "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_3':1},'material':0,"
                         "'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[1]}]}}}]}]",
                materials);
    return load_gltf(text);
}

static const photic_material_options *material(const char *json) {
    assert_loaded(load_materials(json));
    return material_of(0, 0);
}

#define MAP "{'index':0}"
#define WITH(name, members) "'KHR_materials_" name "':{" members "}"

static void the_default_is_a_rough_white_metal(void **state) {
    (void)state;
    const photic_material_options *m = material("{'occlusionTexture':{'index':1},'emissiveTexture':{'index':1}}");
    assert_true(m->base_metalness == 1 && m->specular_roughness == 1 && m->base_color[1] == 1 && !m->vertex_alpha);
    assert_true(m->conventions == PHOTIC_CONVENTIONS_GLTF && m->visible_sides == PHOTIC_VISIBLE_FRONT &&
                m->geometry_thin_walled);
    assert_true(m->emission_luminance == 0 && m->emission_color[0] == 1 && m->fuzz_weight == 0);
    assert_int_equal(scene.images.count, 0);
}

static void core_maps_share_one_image(void **state) {
    (void)state;
    const photic_material_options *m =
        material("{'doubleSided':true,'alphaMode':'MASK','alphaCutoff':0.25,'emissiveFactor':[1,0,0],"
                 "'normalTexture':{'index':0,'scale':2,'extensions':{'KHR_texture_transform':{'offset':[1,2],'scale':["
                 "3,4],'rotation':1,'texCoord':3}}},"
                 "'pbrMetallicRoughness':{'baseColorFactor':[1.01,0.5,-0.01,0.75],'baseColorTexture':" MAP
                 ",'metallicRoughnessTexture':" MAP "},"
                 "'extensions':{" WITH("emissive_strength", "'emissiveStrength':40") "}}");
    assert_int_equal(scene.images.count, 1);
    assert_vector(vector_of(m->base_color), 1, 0.5, 0);
    assert_true(m->geometry_opacity == 0.75 && m->geometry_opacity_cutoff == 0.25 && m->geometry_normal_scale == 2);
    assert_true(m->emission_luminance == 40 && m->emission_sides == PHOTIC_SIDES_BOTH &&
                m->visible_sides == PHOTIC_VISIBLE_BOTH);
    assert_int_equal(texture_of(m->geometry_opacity_map)->channel, PHOTIC_CHANNEL_A);
    assert_int_equal(texture_of(m->specular_roughness_map)->channel, PHOTIC_CHANNEL_G);
    assert_int_equal(texture_of(m->base_metalness_map)->channel, PHOTIC_CHANNEL_B);
    const photic_texture_options *t = texture_of(m->geometry_normal_map);
    assert_true(t->nearest && t->wrap_u == PHOTIC_WRAP_CLAMP && t->wrap_v == PHOTIC_WRAP_MIRROR);
    assert_true(t->offset[1] == 2 && t->scale[0] == 3 && t->rotation == degrees(1));
    assert_true(t->uv_set == 1 && mesh_of(0)->uvs[1][0] == 5 && !mesh_of(0)->uvs[0]);
    assert_survives_lack_of_memory();
}

static void glass_absorbs_only_with_a_thickness(void **state) {
    (void)state;
#define GLASS(thickness)                                                                                     \
    "{'extensions':{" WITH("transmission", "'transmissionFactor':1") "," WITH("ior", "'ior':1.33") "," WITH( \
        "dispersion", "'dispersion':2") "," WITH("volume",                                                   \
                                                 "'thicknessFactor':" thickness                              \
                                                 ",'attenuationDistance':3,'attenuationColor':[1,0.5,0]") "}}"
    const photic_material_options *m = material(GLASS("0.1"));
    assert_true(!m->geometry_thin_walled && m->transmission_depth == 3 && m->transmission_color[1] == 0.5);
    assert_true(m->transmission_weight == 1 && m->specular_ior == 1.33 && m->transmission_dispersion_scale == 2);
    assert_false(material(GLASS("340282346638528859811704183484516925440"))->geometry_thin_walled);
    m = material(GLASS("0"));
    assert_true(m->geometry_thin_walled && m->transmission_depth == 0 && m->transmission_color[1] == 1);
}

static void layers_become_their_rows(void **state) {
    (void)state;
    const photic_material_options *m = material("{'extensions':{" WITH(
        "clearcoat",
        "'clearcoatFactor':0.5,'"
        "clearcoatRoughnessFactor':0.25") "," WITH("sheen",
                                                   "'sheenColorFactor':[0,0,1],'sheenRoughnessFactor':0.5,'"
                                                   "sheenRoughnessTexture':" MAP) "," WITH("iridescence",
                                                                                           "'iridescenceFactor':1,'"
                                                                                           "iridescenceThicknessTexture"
                                                                                           "':" MAP) "," WITH("anisotro"
                                                                                                              "py",
                                                                                                              "'anisotr"
                                                                                                              "opyStren"
                                                                                                              "gth':0."
                                                                                                              "5,'"
                                                                                                              "anisotro"
                                                                                                              "pyRotati"
                                                                                                              "on':1,'"
                                                                                                              "anisotro"
                                                                                                              "pyTextur"
                                                                                                              "e'"
                                                                                                              ":" MAP) "," WITH("diffuse_transmission",
                                                                                                                                "'diffuseTransmissionFac"
                                                                                                                                "tor':0.5") "," WITH("sp"
                                                                                                                                                     "ec"
                                                                                                                                                     "ul"
                                                                                                                                                     "a"
                                                                                                                                                     "r",
                                                                                                                                                     "'s"
                                                                                                                                                     "pe"
                                                                                                                                                     "cu"
                                                                                                                                                     "la"
                                                                                                                                                     "rF"
                                                                                                                                                     "ac"
                                                                                                                                                     "to"
                                                                                                                                                     "r'"
                                                                                                                                                     ":0"
                                                                                                                                                     ".5"
                                                                                                                                                     ",'"
                                                                                                                                                     "sp"
                                                                                                                                                     "ec"
                                                                                                                                                     "ul"
                                                                                                                                                     "ar"
                                                                                                                                                     "Co"
                                                                                                                                                     "lo"
                                                                                                                                                     "rF"
                                                                                                                                                     "ac"
                                                                                                                                                     "to"
                                                                                                                                                     "r'"
                                                                                                                                                     ":["
                                                                                                                                                     "2,"
                                                                                                                                                     "1,"
                                                                                                                                                     "1"
                                                                                                                                                     "]") "}}");
    assert_true(m->coat_weight == 0.5 && m->coat_roughness == 0.25 && m->coat_ior == 1.5);
    assert_true(m->fuzz_weight == 1 && m->fuzz_color[2] == 1 &&
                texture_of(m->fuzz_roughness_map)->channel == PHOTIC_CHANNEL_A);
    const double *range = texture_of(m->thin_film_thickness_map)->range;
    assert_true(m->thin_film_ior == 1.3 && m->thin_film_thickness == 1 && range[0] == 0.1 && range[1] == 0.4);
    assert_true(m->specular_rotation == degrees(1) && m->geometry_tangent_map.stamp);
    assert_int_equal(texture_of(m->specular_roughness_anisotropy_map)->channel, PHOTIC_CHANNEL_B);
    assert_true(m->subsurface_weight == 0.5 && m->subsurface_color[0] == 1 && m->subsurface_scatter_anisotropy == 1);
    assert_true(m->specular_weight == 0.5 && m->specular_color[0] == 2);
}

static void specular_glossiness_keeps_its_reflectance(void **state) {
    (void)state;
    const photic_material_options *m = material("{'extensions':{" WITH(
        "pbrSpecularGlossiness",
        "'specularFactor':[0.5,0,0],'glossinessFactor':0.75,'specularGlossinessTexture':" MAP) "}}");
    const photic_texture_options *t = texture_of(m->specular_roughness_map);
    assert_true(m->base_metalness == 0 && m->specular_ior == 1.5 && m->specular_color[0] == 12.5);
    assert_true(m->specular_roughness == 1 && t->range[0] == 1 && t->range[1] == 0.25 &&
                t->channel == PHOTIC_CHANNEL_A);
    m = material("{'extensions':{" WITH("ior", "'ior':0") "}}");
    assert_true(m->specular_ior == 1.5 && m->specular_color[0] == 25);
}

static void a_variant_picks_materials(void **state) {
    (void)state;
    const char *materials = "{},{'extensions':{" WITH("unlit", "") "}}";
    options.variant = "red";
    assert_false(material(materials)->unlit);
    options.variant = "blue";
    assert_true(material(materials)->unlit);
    options.variant = "green";
    assert_refused(load_materials(materials), error, "no variant \"green\"; the model has \"red\", \"blue\"");
}

static void ktx2_without_a_fallback_names_a_converter(void **state) {
    (void)state;
    assert_refused(load_materials("{'normalTexture':{'index':1}}"), error, "ktxdecompress");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        model_test(the_default_is_a_rough_white_metal),        model_test(core_maps_share_one_image),
        model_test(glass_absorbs_only_with_a_thickness),       model_test(layers_become_their_rows),
        model_test(specular_glossiness_keeps_its_reflectance), model_test(a_variant_picks_materials),
        model_test(ktx2_without_a_fallback_names_a_converter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
