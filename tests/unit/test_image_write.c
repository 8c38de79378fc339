#include "scratch.h"

#include <openexr.h>

#include "base/watch.h"
#include "io/file.h"
#include "io/image_file.h"

enum { WIDTH = 21, HEIGHT = 150, COUNT = WIDTH * HEIGHT };

static Memory memory;
static photic_error error;
static int notice_count;

static void count_notice(void *user, const char *text) { (void)user, (void)text, notice_count++; }

static const Host HOST = {.memory = &memory, .notices = {count_notice, NULL}, .threads = 2};

/* A gentle gradient, whose alpha falls from row 100 on if it `has_alpha`. */
static float value_at(int index, bool has_alpha) {
    int x = index / 4 % WIDTH, y = index / 4 / WIDTH, channel = index % 4;
    if (channel == 3) return has_alpha && y >= 100 ? 0.4f : 1;
    return (float)(x + y + 30 * channel) / 255;
}

static photic_status save(const char *path, int bits, bool has_alpha) {
    static uint8_t bytes[4 * COUNT];
    static uint16_t words[4 * COUNT];
    static float premultiplied[4 * COUNT];
    for (int i = 0; i < 4 * COUNT; i++) {
        bytes[i] = (uint8_t)lrintf(UINT8_MAX * value_at(i, has_alpha));
        words[i] = (uint16_t)(lrintf(UINT16_MAX * value_at(i, has_alpha)) ^ (i % 4 < 3)); /* unequal bytes */
        premultiplied[i] = value_at(i, has_alpha) * (i % 4 < 3 ? value_at(i | 3, has_alpha) : 1);
    }
    ImageFormat format;
    TRY(image_format_of(path, &format, &error));
    Layer layer = {"", "RGBA", bits == 16 ? LAYER_HALF : LAYER_FLOAT, premultiplied, 4};
    if (format.holds_floats)
        return layers_save(&HOST, path, &(Layers){WIDTH, HEIGHT, &layer, 1, .has_real_units = false}, &error);
    Image image = {WIDTH, HEIGHT, 4, bits == 16 ? PHOTIC_UINT16 : PHOTIC_UINT8, bits == 16 ? (void *)words : bytes};
    return image_save(&HOST, path, &image, &(ImageEncoding){.quality = 100}, &error);
}

static const struct Case {
    const char *path;
    int bits;
    bool has_alpha;
    float tolerance;
} CASES[] = {{"a.png", 8, false, 0},     {"a.png", 8, true, 0},      {"a.PNG", 16, false, 2e-5f},
             {"a.png", 16, true, 2e-5f}, {"a.jpg", 8, false, 0.01f}, {"a.webp", 8, true, 0},
             {"a.exr", 32, true, 1e-7f}, {"a.exr", 16, true, 1e-3f}, {"a.pfm", 32, false, 0}};
#define EACH_CASE                             \
    const struct Case *c = CASES;             \
    c < CASES + sizeof CASES / sizeof *CASES; \
    c++

static void what_is_written_is_read_back(void **state) {
    (void)state;
    for (EACH_CASE) {
        Image image;
        assert_int_equal(save(c->path, c->bits, c->has_alpha), PHOTIC_OK);
        assert_int_equal(image_read(&HOST, c->path, &image, &error), PHOTIC_OK);
        assert_true(image.width == WIDTH && image.height == HEIGHT);
        for (int i = 0; i < 4 * COUNT; i++) {
            float rgba[4];
            image_texel(&image, i / 4 % WIDTH, i / 4 / WIDTH, rgba);
            assert_float_equal(rgba[i % 4], value_at(i, c->has_alpha), c->tolerance);
        }
        memory_free(image.pixels);
        assert_int_equal(memory.bytes, 0);
    }
    assert_refused(save("a.tiff", 8, false), error, "a.tiff: the name must end in");
}

static void files_cut_short_are_refused(void **state) {
    (void)state;
    for (EACH_CASE) {
        Bytes bytes;
        Image image;
        assert_int_equal(save(c->path, c->bits, c->has_alpha), PHOTIC_OK);
        assert_int_equal(file_read(&memory, c->path, &bytes, &error), PHOTIC_OK);
        for (size_t size = 0; size < bytes.size - 24; size += 1 + size / 8)
            assert_int_equal(image_decode(&HOST, bytes.data, size, &image, &error), PHOTIC_INVALID);
        memory_free(bytes.data);
        assert_int_equal(memory.bytes, 0);
    }
}

static void each_decoder_can_be_cancelled(void **state) {
    (void)state;
    atomic_bool cancel = true;
    const Host watched = {.memory = &memory, .watch = &(Watch){.cancel = &cancel}};
    for (EACH_CASE) {
        Image image;
        assert_int_equal(save(c->path, c->bits, c->has_alpha), PHOTIC_OK);
        assert_int_equal(image_read(&watched, c->path, &image, &error), PHOTIC_CANCELLED);
        assert_int_equal(memory.bytes, 0);
    }
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (EACH_CASE) {
        photic_status status = PHOTIC_OUT_OF_MEMORY;
        for (int failing = 1; status == PHOTIC_OUT_OF_MEMORY; failing++) {
            Image image = {0};
            memory.failure_countdown = failing;
            status = save(c->path, c->bits, c->has_alpha);
            if (status == PHOTIC_OK) status = image_read(&HOST, c->path, &image, &error);
            memory_free(image.pixels);
            assert_int_equal(memory.bytes, 0);
        }
        assert_int_equal(status, PHOTIC_OK);
    }
    memory.failure_countdown = 0;
}

static void a_png_is_tagged_and_has_alpha_only_where_needed(void **state) {
    (void)state;
    enum { COLOR_TYPE_OFFSET = 25, RGB = 2, RGBA = 6 };
    for (int has_alpha = 0; has_alpha < 2; has_alpha++) {
        Bytes bytes;
        assert_int_equal(save("a.png", 8, has_alpha), PHOTIC_OK);
        assert_int_equal(file_read(&memory, "a.png", &bytes, &error), PHOTIC_OK);
        assert_int_equal(bytes.data[COLOR_TYPE_OFFSET], has_alpha ? RGBA : RGB);
        assert_non_null(memmem(bytes.data, bytes.size, "sRGB", 4));
        memory_free(bytes.data);
    }
}

static void layers_keep_their_names_and_types(void **state) {
    (void)state;
    const float color[] = {1, 2, 3}, depth = 1e6f;
    const uint32_t id = 7;
    const Layer items[] = {{"", "RGB", LAYER_HALF, color, 3},
                           {"depth", "Z", LAYER_HALF, &depth, 1},
                           {"object", "I", LAYER_INTEGER, &id, 1}};
    notice_count = 0;
    assert_int_equal(layers_save(&HOST, "a.exr", &(Layers){1, 1, items, 3, .has_real_units = false}, &error),
                     PHOTIC_OK);
    assert_int_equal(notice_count, 1);

    exr_context_t file = NULL;
    const exr_attr_chlist_t *channels = NULL;
    assert_int_equal(exr_start_read(&file, "a.exr", NULL), 0);
    assert_int_equal(exr_get_channels(file, 0, &channels), 0);
    const char *names[] = {"B", "G", "R", "depth.Z", "object.I"};
    const exr_pixel_type_t types[] = {EXR_PIXEL_HALF, EXR_PIXEL_HALF, EXR_PIXEL_HALF, EXR_PIXEL_FLOAT, EXR_PIXEL_UINT};
    assert_int_equal(channels->num_channels, 5);
    for (int i = 0; i < 5; i++) {
        assert_string_equal(channels->entries[i].name.str, names[i]);
        assert_int_equal(channels->entries[i].pixel_type, types[i]);
    }
    exr_finish(&file);

    Image image;
    assert_int_equal(layers_save(&HOST, "a.pfm", &(Layers){1, 1, items, 3, .has_real_units = false}, &error),
                     PHOTIC_OK);
    assert_int_equal(image_read(&HOST, "a.object.pfm", &image, &error), PHOTIC_OK);
    assert_true(image.channels == 1 && *(float *)image.pixels == 7);
    memory_free(image.pixels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(what_is_written_is_read_back),
        scratch_test(files_cut_short_are_refused),
        scratch_test(each_decoder_can_be_cancelled),
        scratch_test(any_allocation_may_fail),
        scratch_test(a_png_is_tagged_and_has_alpha_only_where_needed),
        scratch_test(layers_keep_their_names_and_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
