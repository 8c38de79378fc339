/* The kinds of image file that other programs write and Photic does not. */
#include "scratch.h"

#include <jpeglib.h>
#include <openexr.h>
#include <png.h>

#include "io/image_file.h"

static Memory memory;
static const Host host = {.memory = &memory};
static photic_error error;
static Image image;

#define decode_text(text) image_decode(&host, (const uint8_t *)(text), sizeof(text) - 1, &image, &error)

static void assert_texel(uint32_t x, uint32_t y, const float expected[4], float tolerance) {
    float found[4];
    image_texel(&image, x, y, found);
    for (int i = 0; i < 4; i++) assert_float_equal(found[i], expected[i], tolerance);
}

static void assert_grey(uint32_t x, uint32_t y, float value) {
    assert_texel(x, y, (float[]){value, value, value, 1}, 0);
}

static void load(const char *path) { assert_int_equal(image_read(&host, path, &image, &error), PHOTIC_OK); }

static void release(void) {
    memory_free(image.pixels);
    assert_int_equal(memory.bytes, 0);
}

/* Every row is `row`. Index 0 of a palette is half-clear orange, and a colour key makes black clear. */
static void write_png(int color_type, int depth, int interlace, bool has_key, const char *row) {
    FILE *file = fopen("a", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, 9, depth, color_type, interlace, 0, 0);
    png_set_gAMA(png, info, 1.0);
    if (color_type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, (png_color[]){{255, 51, 0}, {0, 0, 255}}, 2);
    if (has_key) png_set_tRNS(png, info, &(png_byte){102}, 1, &(png_color_16){0});
    png_write_info(png, info);
    for (int i = 9 * png_set_interlace_handling(png); i > 0; i--) png_write_row(png, (png_const_bytep)row);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
}

static void every_kind_of_png_is_read_without_its_gamma(void **state) {
    (void)state;
    const float FINE = 0x1234 / 65535.0f;
    const struct {
        int color_type, depth, has_key;
        uint32_t channels;
        const char *row;
        float first[4];
    } cases[] = {
        {PNG_COLOR_TYPE_GRAY, 1, false, 1, "\x80", {1, 1, 1, 1}},
        {PNG_COLOR_TYPE_GRAY, 4, false, 1, "\x3f", {0.2f, 0.2f, 0.2f, 1}},
        {PNG_COLOR_TYPE_GRAY, 8, true, 4, "\0\xff", {0, 0, 0, 0}},
        {PNG_COLOR_TYPE_GRAY, 16, false, 1, "\x12\x34..", {FINE, FINE, FINE, 1}},
        {PNG_COLOR_TYPE_GA, 8, false, 4, "\x33\x66..", {0.2f, 0.2f, 0.2f, 0.4f}},
        {PNG_COLOR_TYPE_GA, 16, false, 4, "\x33\x33\x12\x34....", {0.2f, 0.2f, 0.2f, FINE}},
        {PNG_COLOR_TYPE_PALETTE, 2, false, 4, "\x10", {1, 0.2f, 0, 1}},
        {PNG_COLOR_TYPE_PALETTE, 8, true, 4, "\0\1", {1, 0.2f, 0, 0.4f}},
        {PNG_COLOR_TYPE_RGB, 8, true, 4, "\0\0\0...", {0, 0, 0, 0}},
        {PNG_COLOR_TYPE_RGB, 16, false, 4, "\x12\x34\x33\x33\0\0......", {FINE, 0.2f, 0, 1}},
        {PNG_COLOR_TYPE_RGBA, 8, false, 4, "\xff\x33\0\x66....", {1, 0.2f, 0, 0.4f}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int interlace = 0; interlace < 2; interlace++) {
            write_png(cases[i].color_type, cases[i].depth, interlace, cases[i].has_key, cases[i].row);
            load("a");
            assert_int_equal(image.channels, cases[i].channels);
            assert_int_equal(image.type, cases[i].depth == 16 ? PHOTIC_UINT16 : PHOTIC_UINT8);
            for (uint32_t y = 0; y < 9; y++) assert_texel(0, y, cases[i].first, 1e-6f);
            release();
        }
}

static size_t make_jpeg(J_COLOR_SPACE space, int components, bool is_progressive, uint8_t **bytes) {
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&(struct jpeg_error_mgr){0})};
    unsigned long size = 0;
    uint8_t row[32 * 4];
    for (int i = 0; i < 32 * components; i++) row[i] = (uint8_t) "\xcc\x66\x33\x80"[i % components];
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, bytes, &size);
    jpeg.image_width = jpeg.image_height = 32;
    jpeg.input_components = components;
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    if (is_progressive) jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < 32; y++) jpeg_write_scanlines(&jpeg, &(uint8_t *){row}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return size;
}

static void every_kind_of_jpeg_is_read_unless_cut_short(void **state) {
    (void)state;
    const struct {
        J_COLOR_SPACE space;
        int components;
        float color[4];
    } cases[] = {{JCS_GRAYSCALE, 1, {0.8f, 0.8f, 0.8f, 1}},
                 {JCS_RGB, 3, {0.8f, 0.4f, 0.2f, 1}},
                 {JCS_CMYK, 4, {0.4f, 0.2f, 0.1f, 1}}};
    for (int i = 0; i < 6; i++) {
        uint8_t *bytes = NULL;
        size_t size = make_jpeg(cases[i / 2].space, cases[i / 2].components, i % 2, &bytes);
        assert_int_equal(image_decode(&host, bytes, size, &image, &error), PHOTIC_OK);
        assert_texel(31, 31, cases[i / 2].color, 0.01f);
        release();
        for (size_t cut = 0; cut < size - 2; cut++)
            assert_int_equal(image_decode(&host, bytes, cut, &image, &error), PHOTIC_INVALID);
        free(bytes);
    }
}

#define HDR "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n"
#define ONE "\x80\x80\x80\x81"
#define TWO "\x80\x80\x80\x82"

static void radiance_files_are_read_in_every_code_and_direction(void **state) {
    (void)state;
    assert_int_equal(decode_text(HDR "-Y 1 +X 8\n\2\2\0\x08"
                                     "\x88\x80"
                                     "\x02\x40\x20\x86\x10"
                                     "\x88\0"
                                     "\x88\x81"),
                     PHOTIC_OK);
    assert_texel(0, 0, (float[]){1, 0.5f, 0, 1}, 0);
    assert_texel(1, 0, (float[]){1, 0.25f, 0, 1}, 0);
    assert_texel(7, 0, (float[]){1, 0.125f, 0, 1}, 0);
    release();
    assert_int_equal(decode_text(HDR "-Y 1 +X 4100\n" ONE "\1\1\1\2"
                                     "\1\1\1\x10" TWO),
                     PHOTIC_OK);
    assert_grey(4098, 0, 1);
    assert_grey(4099, 0, 2);
    release();
    assert_int_equal(decode_text("#?RGBE\r\n\r\n+Y 2 -X 2\r\n" TWO ONE ONE ONE), PHOTIC_OK);
    assert_grey(1, 1, 2);
    release();
    assert_int_equal(decode_text(HDR "+X 1 -Y 2\n" ONE TWO), PHOTIC_OK);
    assert_int_equal(image.width, 1);
    assert_grey(0, 1, 2);
    release();
}

static void pfm_is_read_in_both_byte_orders_and_mended(void **state) {
    (void)state;
    assert_int_equal(decode_text("Pf\n1 2\n1.0\n"
                                 "\x3f\x80\0\0"
                                 "\x40\0\0\0"),
                     PHOTIC_OK);
    assert_grey(0, 0, 2);
    assert_grey(0, 1, 1);
    release();
    assert_int_equal(decode_text("PF\r\n1 1\r\n-1.0\r\n"
                                 "\0\0\0\x40"
                                 "\0\0\xc0\x7f"
                                 "\0\0\x80\xbf"),
                     PHOTIC_OK);
    assert_texel(0, 0, (float[]){2, 0, 0, 1}, 0);
    release();
}

static void false_claims_are_refused_before_memory_is_spent(void **state) {
    (void)state;
    memory.peak_bytes = 0;
    assert_refused(decode_text(""), error, "empty");
    assert_refused(decode_text("<html>"), error, "not a PNG");
    assert_refused(decode_text("PF\n30000 30000\n-1\n...."), error, "too short");
    assert_refused(decode_text("PF\n70000 1\n-1\n...."), error, "limits");
    assert_refused(decode_text("PF\n1.5 1\n-1\n...."), error, "header");
    assert_refused(decode_text(HDR "-Y 30000 +X 30000\n" ONE), error, "scanline 0: the file ends");
    assert_refused(decode_text(HDR "-Y -4 +X 99999999999999999999\n"), error, "limits");
    assert_refused(decode_text(HDR "-Y 1 +Y 1\n" ONE), error, "no size");
    assert_refused(decode_text(HDR "-Y 1 +X 8\n\2\2\0\x08\x89\x80"), error, "run");
    assert_refused(decode_text(HDR "-Y 1 +X 2\n\1\1\1\1" ONE), error, "run");
    assert_refused(decode_text("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n" ONE), error, "FORMAT");

    uint8_t *bytes = NULL;
    size_t size = make_jpeg(JCS_RGB, 3, false, &bytes);
    memset((uint8_t *)memmem(bytes, size, "\xff\xc0", 2) + 5, 0x70, 4);
    assert_refused(image_decode(&host, bytes, size, &image, &error), error, "too short");
    free(bytes);
    assert_true(memory.peak_bytes < 1 << 20);
    assert_int_equal(memory.bytes, 0);
}

typedef struct ExrKind {
    exr_compression_t compression;
    exr_pixel_type_t type;
    int tile; /* 0 for scanlines */
    const char *channels[5];
} ExrKind;

/* Of the sorted channels, number i holds (i + 1) × this. The data is 40×36 pixels. */
static float ramp(int x, int y) { return (float)(64 + x + 2 * y) / 256; }

static void write_exr_chunk(exr_context_t file, const exr_chunk_info_t *chunk, int left, int top) {
    static float values[4][36][40];
    exr_encode_pipeline_t pipeline = {0};
    assert_int_equal(exr_encoding_initialize(file, 0, chunk, &pipeline), 0);
    for (int i = 0; i < pipeline.channel_count; i++) {
        for (int j = 0; j < 36 * 40; j++) values[i][j / 40][j % 40] = (float)(i + 1) * ramp(j % 40, j / 40);
        exr_coding_channel_info_t *channel = &pipeline.channels[i];
        channel->encode_from_ptr = (const uint8_t *)&values[i][top][left];
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_pixel_stride = channel->user_bytes_per_element = sizeof(float);
        channel->user_line_stride = sizeof values[i][0];
    }
    assert_int_equal(exr_encoding_choose_default_routines(file, 0, &pipeline) || exr_encoding_run(file, 0, &pipeline),
                     0);
    exr_encoding_destroy(file, &pipeline);
}

/* The data starts 3 left of the display window and 2 below its top. */
static void write_exr(const ExrKind *kind) {
    exr_context_t file = NULL;
    exr_attr_box2i_t display = {{.x = 10, .y = -5}, {.x = 49, .y = 34}}, data = {{.x = 7, .y = -3}, {.x = 46, .y = 32}};
    int rows = kind->tile, columns = kind->tile ? kind->tile : 40;
    assert_int_equal(exr_start_write(&file, "a", EXR_WRITE_FILE_DIRECTLY, NULL), 0);
    exr_add_part(file, NULL, kind->tile ? EXR_STORAGE_TILED : EXR_STORAGE_SCANLINE, &(int){0});
    exr_initialize_required_attr(file, 0, &display, &data, 1, &(exr_attr_v2f_t){0}, 1, EXR_LINEORDER_INCREASING_Y,
                                 kind->compression);
    if (kind->tile) exr_set_tile_descriptor(file, 0, kind->tile, kind->tile, EXR_TILE_ONE_LEVEL, EXR_TILE_ROUND_DOWN);
    for (const char *const *name = kind->channels; *name; name++) exr_add_channel(file, 0, *name, kind->type, 0, 1, 1);
    assert_int_equal(exr_write_header(file), 0);
    if (!kind->tile) exr_get_scanlines_per_chunk(file, 0, &rows);
    for (int top = 0; top < 36; top += rows)
        for (int left = 0; left < 40; left += columns) {
            exr_chunk_info_t chunk;
            assert_int_equal(kind->tile ? exr_write_tile_chunk_info(file, 0, left / columns, top / rows, 0, 0, &chunk)
                                        : exr_write_scanline_chunk_info(file, 0, data.min.y + top, &chunk),
                             0);
            write_exr_chunk(file, &chunk, left, top);
        }
    assert_int_equal(exr_finish(&file), 0);
}

static void every_kind_of_exr_fills_its_display_window(void **state) {
    (void)state;
    const ExrKind kinds[] = {
        {EXR_COMPRESSION_NONE, EXR_PIXEL_FLOAT, 0, {"B", "G", "R"}},
        {EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF, 0, {"B", "G", "R", "Z"}},
        {EXR_COMPRESSION_PIZ, EXR_PIXEL_HALF, 16, {"B", "G", "R"}},
        {EXR_COMPRESSION_RLE,
         EXR_PIXEL_FLOAT,
         64,
         {"View.Combined.B", "View.Combined.G", "View.Combined.R", "View.Env.R"}},
        {EXR_COMPRESSION_DWAA, EXR_PIXEL_HALF, 0, {"B", "G", "R"}},
        {EXR_COMPRESSION_DWAB, EXR_PIXEL_FLOAT, 32, {"B", "G", "R"}},
        {EXR_COMPRESSION_ZIPS, EXR_PIXEL_HALF, 0, {"Y"}},
    };
    for (const ExrKind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++) {
        write_exr(kind);
        load("a");
        float step = kind->channels[1] ? 1 : 0, tolerance = kind->compression >= EXR_COMPRESSION_DWAA ? 0.04f : 0;
        assert_true(image.width == 40 && image.height == 40 && image.channels == (kind->channels[1] ? 4 : 1));
        for (int y = 0; y < 40; y++)
            for (int x = 0; x < 40; x++) {
                bool has_data = x < 37 && y >= 2 && y < 38;
                float value = has_data ? ramp(x + 3, y - 2) : 0;
                assert_texel(x, y,
                             (float[]){value * (1 + 2 * step), value * (1 + step), value, has_data ? 1 : 1 - step},
                             tolerance);
            }
        release();
    }
    write_exr(&(ExrKind){EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF, 0, {"u", "v"}});
    assert_refused(image_read(&host, "a", &image, &error), error, "a: OpenEXR: it has neither");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_kind_of_png_is_read_without_its_gamma),
        cmocka_unit_test(every_kind_of_jpeg_is_read_unless_cut_short),
        cmocka_unit_test(radiance_files_are_read_in_every_code_and_direction),
        cmocka_unit_test(pfm_is_read_in_both_byte_orders_and_mended),
        cmocka_unit_test(false_claims_are_refused_before_memory_is_spent),
        scratch_test(every_kind_of_exr_fills_its_display_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
