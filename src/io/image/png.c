#include <png.h>
#include <string.h>

#include "io/image/codecs.h"
#include "io/image/png_stripes.h"

enum { DEFLATE_BEST_RATIO = 1032 };

/* What libpng's callbacks share. It leaves a failed call by longjmp. */
typedef struct Png {
    png_structp handle;
    png_infop info;
    const Host *host;
    photic_status failure; /* what an error in libpng means just now */
    photic_error *error;
    const uint8_t *bytes;
    size_t bytes_left;
} Png;

static void on_error(png_structp handle, const char *message) {
    const Png *png = png_get_error_ptr(handle);
    error_record(png->error, png->failure, "%s", png->failure == PHOTIC_OUT_OF_MEMORY ? "out of memory" : message);
    png_longjmp(handle, 1);
}

static void on_warning(png_structp handle, const char *message) { (void)handle, (void)message; }

static void *on_allocate(png_structp handle, size_t size) {
    Png *png = png_get_mem_ptr(handle);
    void *block = memory_allocate(png->host->memory, size, 1);
    if (!block) png->failure = PHOTIC_OUT_OF_MEMORY;
    return block;
}

static void on_free(png_structp handle, void *block) {
    (void)handle;
    memory_free(block);
}

static void on_read(png_structp handle, uint8_t *data, size_t size) {
    Png *png = png_get_io_ptr(handle);
    if (size > png->bytes_left) png_error(handle, "the file ends before the image does");
    memcpy(data, png->bytes, size);
    png->bytes += size;
    png->bytes_left -= size;
}

/* Asks for grey or RGBA in 8 or 16 bits, and gives the number of channels. */
static uint32_t choose_layout(const Png *png) {
    png_set_expand(png->handle);
    png_set_swap(png->handle);
    if (png_get_color_type(png->handle, png->info) == PNG_COLOR_TYPE_GRAY &&
        !png_get_valid(png->handle, png->info, PNG_INFO_tRNS))
        return 1;
    png_set_gray_to_rgb(png->handle);
    png_set_add_alpha(png->handle, UINT16_MAX, PNG_FILLER_AFTER);
    return 4;
}

static photic_status read_image(Png *png, Image *image) {
    png_set_read_fn(png->handle, png, on_read);
    png_set_user_limits(png->handle, PNG_UINT_31_MAX, PNG_UINT_31_MAX);         /* ours give a clearer message */
    png_set_keep_unknown_chunks(png->handle, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* gamma, profiles and text */
    png_read_info(png->handle, png->info);

    uint32_t width = png_get_image_width(png->handle, png->info), height = png_get_image_height(png->handle, png->info);
    uint64_t depth = png_get_bit_depth(png->handle, png->info), bits = depth * png_get_channels(png->handle, png->info);
    TRY(check_claimed_size(width, height, png->bytes_left * 8 * DEFLATE_BEST_RATIO / bits, png->error));
    TRY(image_create(png->host->memory, width, height, choose_layout(png), depth == 16 ? PHOTIC_UINT16 : PHOTIC_UINT8,
                     image, png->error));
    int passes = png_set_interlace_handling(png->handle);
    png_read_update_info(png->handle, png->info);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < height; y++) {
            TRY(note_decoded(png->host, (double)width / passes, png->error));
            png_read_row(png->handle, image_row(image, y), NULL);
        }
    return PHOTIC_OK;
}

static photic_status try_reading(Png *png, Image *image) {
    if (setjmp(png_jmpbuf(png->handle))) return png->failure;
    return read_image(png, image);
}

photic_status decode_png(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    Png png = {.host = host, .failure = PHOTIC_INVALID, .error = error, .bytes = bytes, .bytes_left = size};
    png.handle =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &png, on_error, on_warning, &png, on_allocate, on_free);
    png.info = png_create_info_struct(png.handle);
    photic_status status = png.info ? try_reading(&png, image) : out_of_memory(error);
    png_destroy_read_struct(&png.handle, &png.info, NULL);
    return status;
}

/* A failure stays with the file, whose owner checks it. libpng's own writer would jump past the stripes' memory. */
static void write_bytes(png_structp handle, png_bytep bytes, size_t size) {
    (void)fwrite(bytes, 1, size, png_get_io_ptr(handle));
}

static void write_data(void *handle, const uint8_t *bytes, size_t size) {
    png_write_chunk(handle, (png_const_bytep) "IDAT", bytes, size);
}

static photic_status write_image(const Png *png, const ImageOutput *output, FILE *file) {
    static const uint8_t BT2100_PQ[4] = {9, 16, 0, 1}; /* H.273's primaries, transfer, matrix and full range */
    const Image *image = output->image;
    bool has_alpha = !image_is_opaque(image);
    png_set_write_fn(png->handle, file, write_bytes, NULL);
    png_set_IHDR(png->handle, png->info, image->width, image->height, 8 * (int)pixel_type_size(image->type),
                 has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (!output->encoding.is_pq) png_set_sRGB_gAMA_and_cHRM(png->handle, png->info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png->handle, png->info);
    if (output->encoding.is_pq) png_write_chunk(png->handle, (png_const_bytep) "cICP", BT2100_PQ, sizeof BT2100_PQ);
    TRY(png_compress(output->host, image, has_alpha ? 4 : 3, write_data, png->handle, png->error));
    png_write_chunk(png->handle, (png_const_bytep) "IEND", NULL, 0);
    return PHOTIC_OK;
}

static photic_status try_writing(const Png *png, const ImageOutput *output, FILE *file) {
    if (setjmp(png_jmpbuf(png->handle))) return png->failure;
    return write_image(png, output, file);
}

photic_status encode_png(const ImageOutput *output, FILE *file, photic_error *error) {
    Png png = {.host = output->host, .failure = PHOTIC_FAILED, .error = error};
    png.handle =
        png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &png, on_error, on_warning, &png, on_allocate, on_free);
    png.info = png_create_info_struct(png.handle);
    photic_status status = png.info ? try_writing(&png, output, file) : out_of_memory(error);
    png_destroy_write_struct(&png.handle, &png.info);
    return status;
}
