#include "model_fixture.h"

#include "io/meshes/words.h"

static photic_status load_text(const char *path, const char *text) {
    write_quoted(path, text);
    return load(path);
}

/* Each triangle must face +Z. */
static double area_of(size_t object) {
    const Mesh *mesh = mesh_of(object);
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        double own = triangle_normal(mesh, &mesh->triangles[i]).z / 2;
        assert_true(own >= 0);
        area += own;
    }
    return area;
}

static void numbers_are_read_to_the_last_digit_of_a_float(void **state) {
    (void)state;
    uint32_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        next_random(&seed);
        float value;
        memcpy(&value, &seed, sizeof value);
        char text[128];
        text_format(text, sizeof text, i % 2 ? "%.9g" : "%.55f", (double)value);
        double read = 0;
        assert_true(take_number(&(const char *){text}, &read));
        assert_true((float)read == value || (isnan(read) && !isfinite(value)));
    }
    double read = 0;
    assert_true(take_number(&(const char *){"\t+1,5E+1#"}, &read) && read == 15);
    assert_true(take_number(&(const char *){"-1.#IND00"}, &read) && isnan(read));
    static const char *const WRONG[] = {"", "-", ".", "1x", "1e", "1.2.3", "\n1"};
    for (size_t i = 0; i < sizeof WRONG / sizeof *WRONG; i++)
        assert_false(take_number(&(const char *){WRONG[i]}, &read));
}

static void a_concave_face_keeps_its_outline(void **state) {
    (void)state;
    uint32_t seed = 2;
    for (int count = 4; count < 60; count++) {
        char text[4096] = "";
        double radii[60], area = 0, step = radians(360) / count;
        for (int i = 0; i < count; i++) radii[i] = 0.1 + next_random(&seed);
        for (int i = 0; i < count; i++) {
            append_text(text, "v %.8f %.8f 0\n", radii[i] * cos(i * step), radii[i] * sin(i * step));
            area += radii[i] * radii[(i + 1) % count] * sin(step) / 2;
        }
        append_text(text, "f");
        for (int i = 0; i < count; i++) append_text(text, " %d", i + 1);
        assert_loaded(load_text("m.obj", text));
        assert_near(area_of(0), area);
    }
    assert_loaded(load_text("dart.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4"));
    assert_near(area_of(0), 4);
    assert_loaded(load_text("frame.obj", "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n"
                                         "f 1 2 3 4 1 5 6 7 8 5"));
    assert_near(area_of(0), 8);
    assert_survives_lack_of_memory();
}

static void an_obj_is_read_as_exporters_write_it(void **state) {
    (void)state;
    assert_loaded(load_text("m.obj",
                            "# C:\\models\\\ro a b \rf 1//9 2//9 3//9 # early\rv 0 0 0 255 0 0\r\tv 4 0 \\\r\n0 2\r"
                            "v 0 1 0\rl 1 2 3\rf 1 2\rg c\rg d\rf -3/1 -2/1\\\n-1/1"));
    assert_int_equal(scene.objects.count, 2);
    assert_string_equal(scene.objects.items[0].name, "a b");
    assert_string_equal(nodes.items[1].name, "d");
    assert_true(area_of(0) == 1 && area_of(1) == 1);
    assert_vector(color_at(0, 0), 1, 0, 0);
    assert_vector(color_at(0, 1), 1, 1, 1);
    assert_non_null(strstr(notices, "skipped: 3"));
    assert_survives_lack_of_memory();
}

static void a_faulty_obj_or_stl_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"v 0 0 0\r\nv 1 x 0\r\n", "line 2: it needs three numbers"},
                                           {"v 0 0 0\rf 1 1 2", "line 2: a face names vertex 2, but there are only 1"},
                                           {"v 0 0 0\nf 1 1 -2\nv 0 0 0", "line 2: a face names vertex -2"},
                                           {"v 0 0 0\nvt 0\nf 1/2 1 1", "line 3: a face names texture coordinate 2"},
                                           {"v 0 0 0\nf 0 1 1", "start at 1"},
                                           {"v 0 0 0\nf 1.5 1 1", "must be like"},
                                           {"v 0 0 0\np 1", "no triangles"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_refused(load_text("m.obj", CASES[i][0]), error, CASES[i][1]);
    assert_refused(load_text("m.stl", "solid\nfacet\nvertex 0 0 0\nendfacet\nendsolid"), error,
                   "line 4: a facet needs");
    assert_refused(load_text("m.stl", "solid\nvertex 0 0 0\nvertex 0 0\nvertex 1 1 1\nendsolid"), error,
                   "line 3: a vertex");
}

static void an_obj_of_many_pieces_is_read_as_one(void **state) {
    (void)state;
    enum { COUNT = 50000 };
    FILE *file = fopen("m.obj", "w");
    for (int i = 0; i < COUNT; i++)
        (void)fprintf(file, "v %d 0 0\r\nv %d 0 \\\r\n0\r\nv %d 2 0\r\nf -3 \\\r\n-2 \\\r\n%d # a b\r\n", i, i + 1, i,
                      3 * i + 3);
    assert_int_equal(fclose(file), 0);
    assert_loaded(load("m.obj"));
    assert_true(scene.objects.count == 1 && area_of(0) == COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_true(corner_at(0, 3 * i).x == (double)i);
}

static void obj_materials_go_to_their_own_faces(void **state) {
    (void)state;
#ifndef PHOTIC_ASSIMP_LIBRARY
    skip();
#endif
    write_quoted("m.mtl", "newmtl a\nKd 1 0 0\nnewmtl b c\nKd 0 1 0\nnewmtl unused\nmap_Kd gone.png\n");
    assert_loaded(load_text("m.obj",
                            "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no x\nusemtl b c\nf 1 2 3\nusemtl a\nf 1 2 3\n"
                            "usemtl a\nf 1 2 3\nusemtl unused\no y\nusemtl b c\nf 1 2 3\n"));
    assert_true(scene.objects.count == 3 && scene.materials.count == 2 && nodes.items[0].object_count == 2);
    assert_true(mesh_of(1)->triangle_count == 2 && material_of(0, 0) == material_of(2, 0));
    assert_vector(vector_of(material_of(1, 0)->base_color), 1, 0, 0);
    assert_vector(vector_of(material_of(2, 0)->base_color), 0, 1, 0);
}

static uint8_t *put_value(uint8_t *at, const void *value, size_t size, bool is_big_endian) {
    for (size_t i = 0; i < size; i++) at[i] = ((const uint8_t *)value)[is_big_endian ? size - 1 - i : i];
    return at + size;
}

/* A triangle, and then a square. */
static size_t write_binary_ply(bool is_big_endian, int32_t first_corner) {
    uint8_t bytes[512];
    text_format((char *)bytes, sizeof bytes,
                "ply\nformat binary_%s_endian 1.0\nelement other 1\nproperty list uchar uchar a\nelement vertex 4\n"
                "property double x\nproperty short y\nproperty float z\nproperty ushort red\nelement face 2\n"
                "property list uchar int vertex_index\nend_header\n\n0123456789",
                is_big_endian ? "big" : "little");
    uint8_t *at = bytes + strlen((char *)bytes);
#define PUT(Type, value) at = put_value(at, &(Type){(Type)(value)}, sizeof(Type), is_big_endian)
    for (int i = 0; i < 4; i++)
        PUT(double, i == 1 || i == 2), PUT(int16_t, i < 2 ? -300 : 0), PUT(float, 0.5), PUT(uint16_t, UINT16_MAX);
    for (int count = 3; count <= 4; count++) {
        PUT(uint8_t, count);
        for (int i = 0; i < count; i++) PUT(int32_t, i ? i : first_corner);
    }
#undef PUT
    write_bytes("m.ply", bytes, (size_t)(at - bytes));
    return (size_t)(at - bytes);
}

static void a_binary_ply_is_read_in_both_byte_orders(void **state) {
    (void)state;
    for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        size_t size = write_binary_ply(is_big_endian, 0);
        assert_loaded(load("m.ply"));
        assert_near(area_of(0), 450);
        assert_vector(corner_at(0, 1), 1, -300, 0.5);
        assert_vector(color_at(0, 1), 1, 0, 0);
        assert_survives_lack_of_memory();
        while (--size) {
            assert_int_equal(truncate("m.ply", (off_t)size), 0);
            assert_int_equal(load("m.ply"), PHOTIC_INVALID);
        }
        write_binary_ply(is_big_endian, -1);
        assert_refused(load("m.ply"), error, "face 0 names vertex -1");
    }
}

#define SQUARE_PLY(comments, faces, rows)                                            \
    "ply\nformat ascii 1.0\n" comments                                               \
    "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n" faces \
    "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n" rows

static void a_ply_may_have_strips_or_textures_by_face(void **state) {
    (void)state;
    assert_loaded(load_text("m.ply", SQUARE_PLY("", "element tristrips 1\nproperty list int int vertex_indices\n",
                                                "8 0 1 3 2 -1 0 1 2\n")));
    assert_near(area_of(0), 1.5);
    write_grey_pixel("a b.pfm");
    write_grey_pixel("c.pfm");
    assert_loaded(load_text("m.ply", SQUARE_PLY("comment TextureFile a b.pfm \ncomment TextureFile c.pfm\n",
                                                "element face 2\nproperty list uchar int vertex_indices\n"
                                                "property list uchar float texcoord\nproperty int texnumber\n",
                                                "3 0 1 2 6 0.25 0.25 1 0 1 1 0\n3 0 2 3 6 0.5 0 1 1 0 1 1\n")));
    const float *uvs = mesh_of(0)->uvs[0];
    assert_true(uvs[2 * vertex_at(0, 0) + 1] == 0.75 && uvs[2 * vertex_at(0, 3)] == 0.5);
    assert_true(mesh_of(0)->triangles[1].slot == 1 && texture_of(material_of(0, 1)->base_color_map)->image.index == 1);
    assert_survives_lack_of_memory();
    assert_int_equal(unlink("c.pfm"), 0);
    assert_refused(load("m.ply"), error, "c.pfm cannot be found");
}

static void a_faulty_ply_is_refused_with_its_line(void **state) {
    (void)state;
    assert_refused(load_text("m.ply", SQUARE_PLY("", "element face 2\nproperty list uchar int vertex_indices\n",
                                                 "3 0 1\n3 0 1 2\n")),
                   error, "line 14: face 0 lacks a number");
    assert_refused(load_text("m.ply", SQUARE_PLY("", "property half w\n", "")), error,
                   "line 7: \"half\" is not a type");
}

static void stl_colours_come_from_its_facets_or_its_header(void **state) {
    (void)state;
    uint8_t binary[134] = "COLOR=\x80\x00\xff\xff";
    binary[80] = 1;
    memcpy(binary + 96, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    write_bytes("m.stl", binary, sizeof binary);
    assert_loaded(load("m.stl"));
    assert_vector(vector_of(material_of(0, 0)->base_color), 0.21586, 0, 1);
    binary[0] = 0, binary[132] = 31, binary[133] = 0x80;
    write_bytes("m.stl", binary, sizeof binary);
    assert_loaded(load("m.stl"));
    assert_vector(color_at(0, 0), 0, 0, 1);
    assert_survives_lack_of_memory();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_read_to_the_last_digit_of_a_float),
                                       model_test(a_concave_face_keeps_its_outline),
                                       model_test(an_obj_is_read_as_exporters_write_it),
                                       model_test(a_faulty_obj_or_stl_is_refused_with_its_line),
                                       model_test(an_obj_of_many_pieces_is_read_as_one),
                                       model_test(obj_materials_go_to_their_own_faces),
                                       model_test(a_binary_ply_is_read_in_both_byte_orders),
                                       model_test(a_ply_may_have_strips_or_textures_by_face),
                                       model_test(a_faulty_ply_is_refused_with_its_line),
                                       model_test(stl_colours_come_from_its_facets_or_its_header)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
