#include "model_fixture.h"

#include "base/watch.h"

#include <sys/stat.h>

static photic_status load_text(const char *path, const char *text) {
#ifndef PHOTIC_ASSIMP_LIBRARY
    skip();
#endif
    write_quoted(path, text);
    return load(path);
}

static photic_status load_3mf(const char *xml) {
    Bytes package = package_3mf(&memory, xml, strlen(xml));
    write_bytes("m.3mf", package.data, package.size);
    memory_free(package.data);
    return load("m.3mf");
}

#define MODEL(attributes, resources, items) \
    "<model " attributes "><resources>" resources "</resources><build>" items "</build></model>"
#define MESH(triangles)                                                                                            \
    "<mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/><vertex x='0' y='0' z='1'/></vertices>" \
    "<triangles>" triangles "</triangles></mesh>"
#define TRIANGLE(properties) "<triangle v1='0' v2='1' v3='2' " properties "/>"

static void a_3mf_keeps_its_unit_names_and_colours(void **state) {
    (void)state;
    assert_loaded(load_3mf(
        MODEL("unit='inch' xmlns:m='x/material/x' requiredextensions='m'",
              "<basematerials id='1'><base name='a' displaycolor='#000000'/><base name='b' "
              "displaycolor='#FF800000'/></basematerials>"
              "<m:colorgroup id='2'><m:color color='#ff0000'/><m:color color='#0000ff'/></m:colorgroup>"
              "<object id='3' name='part' pid='1' pindex='1'>" MESH(TRIANGLE("") TRIANGLE("pid='2' p1='0'") TRIANGLE(
                  "pid='2' p1='1' p3='0'")) "</object>"
                                            "<object id='4' type='other'>" MESH(
                                                TRIANGLE("")) "</object>"
                                                              "<object id='5' name='pair'><components><component "
                                                              "objectid='3'/><component objectid='4'/>"
                                                              "<component objectid='3' transform='1 0 0 0 1 0 0 0 2 0 "
                                                              "10 0'/></components></object>",
              "<item objectid='5'/>")));
    assert_true(scene.objects.count == 2 && mesh_of(0) == mesh_of(1) && nodes.items[0].object_count == 2);
    assert_string_equal(nodes.items[0].name, "pair");
    assert_vector(corner_at(1, 2), 0, 0.0508, -0.254);
    assert_vector(vector_of(material_of(0, 0)->base_color), 1, 0.21586, 0);
    assert_vector(color_at(0, 0), 1, 1, 1);
    assert_vector(color_at(0, 4), 1, 0, 0);
    assert_vector(color_at(0, 7), 0, 0, 1);
    assert_vector(color_at(0, 8), 1, 0, 0);
    assert_survives_lack_of_memory();
}

static void a_faulty_3mf_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {MODEL("", "<object id='1'><components><component objectid='1'/></components></object>",
               "<item objectid='1'/>"),
         "contain themselves"},
        {MODEL("", "<object id='1'>" MESH("\n<triangle v1='0' v2='1' v3='3'/>") "</object>", ""),
         "m: line 2, <triangle>: v3 must name one of 3"},
        {MODEL("", "<object id='1'>" MESH(TRIANGLE("pid='7' p1='0'")) "</object>", ""), "no property 0"},
        {MODEL("", "", "<item objectid='1'/>"), "names no object"},
        {MODEL("", "", "<item objectid='1' p:path='/gone'/>"), "has no \"/gone\""},
        {MODEL("xmlns:b='beamlattice' requiredextensions='b'", "", ""), "needs the extension beamlattice"},
        {MODEL("unit='cubit'", "", ""), "cubit"},
        {MODEL("", "", ""), "no triangles"},
        {"<model>", "line 1"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) assert_refused(load_3mf(CASES[i][0]), error, CASES[i][1]);
    assert_int_equal(truncate("m.3mf", 100), 0);
    assert_refused(load("m.3mf"), error, "cut short");
}

/* Two slopes that meet at 20° along the Z axis, and a wall under the far edge of the second. */
#define ROOF                                                                                                          \
    "v 0 0 0\nv 0 0 1\nv -1 -0.176327 0\nv 1 -0.176327 0\nv 1 -0.176327 1\nv 1 -1 0\nv -1 -0.176327 1\nf 1 3 7 2\nf " \
    "1 2 5 4\nf 4 5 6\n"

static size_t count_normals(Vector wanted) {
    size_t count = 0;
    for (size_t i = 0; i < mesh_of(0)->vertex_count; i++)
        count += vector_dot(normal_unpack(mesh_of(0)->vertices[i].normal), wanted) > 0.99999;
    return count;
}

static void normals_are_smooth_up_to_the_crease_angle(void **state) {
    (void)state;
    assert_loaded(load_text("roof.obj", ROOF));
    assert_int_equal(mesh_of(0)->vertex_count, 9);
    assert_int_equal(count_normals((Vector){0, 1, 0}), 2);
    assert_int_equal(count_normals((Vector){1, 0, 0}), 3);
    assert_survives_lack_of_memory();
    options.crease_angle = 15;
    assert_loaded(load("roof.obj"));
    assert_int_equal(count_normals((Vector){0, 1, 0}), 0);
}

static void normals_are_smooth_across_mixed_winding(void **state) {
    (void)state;
    assert_loaded(load_text("roof.obj", "v 0 0 0\nv 0 0 1\nv -1 -0.176327 0\nv 1 -0.176327 0\nf 1 3 2\nf 1 4 2\n"));
    assert_int_equal(count_normals((Vector){0, 1, 0}), 2);
    assert_int_equal(mesh_of(0)->vertex_count, 4);
    assert_survives_lack_of_memory();
}

static bool stop_once_begun(void *user, const char *stage, double done) {
    (void)user, (void)stage;
    return done == 0;
}

static void assert_can_be_cancelled(const char *path) {
    atomic_bool cancel = false;
    Watch watch = {.cancel = &cancel, .callback = stop_once_begun, .thread = pthread_self()};
    unload();
    scene.host.watch = &watch;
    options.file = path;
    assert_int_equal(model_load(&scene, &options, NULL, &error), PHOTIC_CANCELLED);
    assert_int_equal(scene.meshes.count, 0);
}

static void each_format_reports_progress_and_can_be_cancelled(void **state) {
    (void)state;
    assert_loaded(load_text("m.obj", ROOF));
    assert_can_be_cancelled("m.obj");
    assert_loaded(load_text("m.stl", "solid s\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 0 1 0\n"
                                     "vertex 1 2 3\nendloop\nendfacet\nendsolid\n"));
    assert_can_be_cancelled("m.stl");
    assert_loaded(load_3mf(MODEL("", "<object id='1'>" MESH(TRIANGLE("")) "</object>", "<item objectid='1'/>")));
    assert_can_be_cancelled("m.3mf");
}

#define OBJ_TRIANGLE "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nvt 0 0.25\r\nusemtl m\r\nf 1/1 2/1 3/1\r\n"

static void an_mtl_file_may_have_blanks_at_its_line_ends_or_lack_a_material(void **state) {
    (void)state;
    write_grey_pixel("grey.pfm");
    write_quoted("m.mtl", "newmtl m \t\r\nmap_Kd -s 2 3 grey.pfm \r\n");
    assert_loaded(load_text("m.obj", "mtllib m.mtl\n" OBJ_TRIANGLE));
    assert_near(texture_of(material_of(0, 0)->base_color_map)->scale[1], 3);
    assert_string_equal(notices, "");
    write_quoted("m.mtl", "");
    assert_loaded(load("m.obj"));
    assert_non_null(strstr(notices, "no MTL file defines the material m,"));
}

static void mtl_materials_are_read_as_exporters_mean_them(void **state) {
    (void)state;
    write_grey_pixel("my map.pfm");
    write_quoted("my.mtl", "\xef\xbb\xbfnewmtl m\r\nKd 0 0 0\r\nKe 2 3 4\r\nNs 250\r\nTr 1\r\nmap_Kd .\\My "
                           "Map.PFM\r\nmap_Bump my map.pfm\r\n");
    assert_loaded(load_text("M.OBJ", "\xef\xbb\xbfmtllib MY.mtl\r\no thing\r\n" OBJ_TRIANGLE));
    const photic_material_options *m = material_of(0, 0);
    assert_true(m->base_color_map.stamp && m->base_color[0] == 1 && m->geometry_opacity == 1 &&
                !m->geometry_normal_map.stamp);
    assert_true(m->specular_roughness == 0.5 && m->emission_luminance * m->emission_color[2] == 4 &&
                mesh_of(0)->uvs[0][1] == 0.75);
    assert_string_equal(scene.objects.items[0].name, "thing");
    assert_non_null(strstr(notices, "bump map"));
    assert_survives_lack_of_memory();

    write_quoted("my.mtl", "newmtl m\nillum 7\nNi 1.4\nd 0.1\nTf 1 0.5 1\n");
    assert_loaded(load("M.OBJ"));
    m = material_of(0, 0);
    assert_true(m->transmission_weight == 1 && m->geometry_opacity == 1 && m->transmission_color[1] == 0.5 &&
                m->specular_roughness == 0);

    write_quoted("my.mtl",
                 "newmtl n\nmap_Kd -s 9 9 9 my map.pfm\nnewmtl m \nmap_Kd -o 0.5 0.25 0 -s 2 3 1 my map.pfm\n");
    assert_loaded(load("M.OBJ"));
    const photic_texture_options *t = texture_of(material_of(0, 0)->base_color_map);
    assert_true(t->scale[0] == 2 && t->scale[1] == 3 && t->offset[0] == 0.5 && t->offset[1] == -2.25);

    write_quoted("my.mtl", "newmtl m\nmap_Kd gone.png\n");
    assert_refused(load("M.OBJ"), error, "gone.png cannot be found");
    assert_loaded(load_text("alone.obj", "mtllib gone.mtl\n" OBJ_TRIANGLE));
    assert_non_null(strstr(notices, "gone.mtl cannot be found"));
}

static void an_obj_keeps_to_its_folder(void **state) {
    (void)state;
    assert_int_equal(mkdir("in", 0700), 0);
    write_quoted("secret.mtl", "newmtl m\nKd 1 0 0\n");
    assert_refused(load_text("in/m.obj", "mtllib ../secret.mtl\n" OBJ_TRIANGLE), error, "outside the model's folder");
    options.allow_folder = ".";
    assert_loaded(load("in/m.obj"));
    assert_vector(vector_of(material_of(0, 0)->base_color), 1, 0, 0);
}

#define PLY(counts, faces)                                                                                            \
    "ply\r\nformat ascii 1.0\r\nelement vertex " counts                                                               \
    "\r\nproperty float x\r\nproperty float y\r\nproperty float z\r\n"                                                \
    "property uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\nelement face 1\r\nproperty list uchar int " \
    "vertex_indices\r\nend_header\r\n"                                                                                \
    "0 0 0 128 0 255\r\n1 0 0 0 0 0\r\n0 1 0 0 0 0\r\n" faces

static void ply_colours_are_srgb_and_its_counts_are_checked(void **state) {
    (void)state;
    assert_loaded(load_text("m.ply", PLY("3", "3 0 1 2")));
    assert_vector(color_at(0, 0), 0.21586, 0, 1);
    assert_vector(vector_of(material_of(0, 0)->base_color), 1, 1, 1);
    assert_refused(load_text("m.ply", PLY("3", "3 0 1")), error, "cut short at face 0 of 1");
    assert_refused(load_text("m.ply", PLY("2000000000", "3 0 1 2")), error, "cut short at vertex");
    assert_refused(load_text("m.ply", PLY("3", "4 0 1 2 99999")), error, "names vertex 99999");
}

static void stl_has_z_up_unless_told_otherwise(void **state) {
    (void)state;
    assert_loaded(load_text("m.stl", "solid s\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 0 1 0\nvertex 1 2 "
                                     "3\nendloop\nendfacet\nendsolid\n"));
    static const Vector TOPS[] = {{1, 3, -2}, {-2, 1, 3}, {1, 2, 3}, {1, 3, -2}, {2, -1, 3}, {1, -2, -3}, {1, -3, 2}};
    for (options.up = PHOTIC_UP_AUTO; options.up <= PHOTIC_UP_MINUS_Z; options.up++) {
        assert_loaded(load("m.stl"));
        assert_vector(vector_sub(corner_at(0, 2), TOPS[options.up]), 0, 0, 0);
    }
}

static void stl_is_refused_if_cut_short_but_not_if_padded(void **state) {
    (void)state;
    assert_refused(
        load_text(
            "m.stl",
            "solid s\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 0 1 0\nvertex 1 2 3\nendloop\nendfacet\n"),
        error, "cut short");
    uint8_t binary[200] = "solid, but binary";
    binary[80] = 1;
    memcpy(binary + 96, (float[]){0, 0, 0, 1, 0, 0, 0, 0, 2}, 36);
    write_bytes("m.stl", binary, 136);
    assert_loaded(load("m.stl"));
    assert_vector(corner_at(0, 2), 0, 2, 0);
    write_bytes("m.stl", binary, 133);
    assert_refused(load("m.stl"), error, "cut short");
    write_bytes("m.stl", binary, 184);
    assert_refused(load("m.stl"), error, "more data follows");
}

int main(void) {
    const struct CMUnitTest tests[] = {model_test(a_3mf_keeps_its_unit_names_and_colours),
                                       model_test(a_faulty_3mf_is_refused),
                                       model_test(normals_are_smooth_up_to_the_crease_angle),
                                       model_test(normals_are_smooth_across_mixed_winding),
                                       model_test(an_mtl_file_may_have_blanks_at_its_line_ends_or_lack_a_material),
                                       model_test(each_format_reports_progress_and_can_be_cancelled),
                                       model_test(mtl_materials_are_read_as_exporters_mean_them),
                                       model_test(an_obj_keeps_to_its_folder),
                                       model_test(ply_colours_are_srgb_and_its_counts_are_checked),
                                       model_test(stl_is_refused_if_cut_short_but_not_if_padded),
                                       model_test(stl_has_z_up_unless_told_otherwise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
