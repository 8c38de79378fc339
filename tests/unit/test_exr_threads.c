#include "scratch.h"

#include "io/file.h"
#include "io/image_file.h"

enum { WIDTH = 1024, HEIGHT = 1000, COUNT = 4 * WIDTH * HEIGHT };

static float value_at(size_t i) { return i % 4 == 3 ? 0.5f : (float)(i % 2039); }

static void threads_share_the_chunks_of_a_large_exr(void **state) {
    (void)state;
    Memory memory = {0};
    const Host host = {.memory = &memory, .threads = 3};
    photic_error error;
    float *pixels = allocate(&memory, float, COUNT);
    for (size_t i = 0; i < COUNT; i++) pixels[i] = value_at(i);
    Layer layer = {.name = "", .channels = "RGBA", .type = LAYER_HALF, .pixels = pixels, .stride = 4};
    Layers layers = {.width = WIDTH, .height = HEIGHT, .items = &layer, .count = 1};
    assert_int_equal(layers_save(&host, "a.exr", &layers, &error), PHOTIC_OK);
    for (size_t i = 0; i < COUNT; i++) pixels[i] *= i % 4 == 3 ? 1 : 2; /* with its alpha taken out */

    Bytes file;
    Image image;
    assert_int_equal(file_read(&memory, "a.exr", &file, &error), PHOTIC_OK);
    assert_int_equal(image_decode(&host, file.data, file.size, &image, &error), PHOTIC_OK);
    assert_memory_equal(image.pixels, pixels, memory_size(pixels));
    memory_free(image.pixels);
    file.data[file.size - 1] ^= 1; /* the last chunk's checksum */
    assert_int_equal(image_decode(&host, file.data, file.size, &image, &error), PHOTIC_INVALID);
    memory_free(file.data);
    memory_free(pixels);
    assert_int_equal(memory.bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(threads_share_the_chunks_of_a_large_exr, enter_scratch, leave_scratch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
