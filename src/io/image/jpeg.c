#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

#include "io/image/codecs.h"

enum {
    MOST_PIXELS_PER_BYTE = 8 * DCTSIZE2, /* Huffman coding spends a bit on each block at least */
    MOST_SCANS = 500                     /* each costs a pass over the image; encoders write about ten */
};

/* libjpeg leaves a failed call by longjmp. */
typedef struct Failure {
    struct jpeg_error_mgr manager;
    jmp_buf exit;
    photic_status status;
    photic_error *error;
    const Host *host;
    void *claim;
} Failure;

static void on_error(j_common_ptr jpeg) {
    Failure *failure = (Failure *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) failure->status = PHOTIC_OUT_OF_MEMORY;
    error_record(failure->error, failure->status, "%s", message);
    longjmp(failure->exit, 1);
}

/* After most warnings libjpeg makes pixels up. These few are common in sound files. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                       code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !is_harmless) on_error(jpeg);
}

static struct jpeg_error_mgr *watch(Failure *failure) {
    jpeg_std_error(&failure->manager);
    failure->manager.error_exit = on_error;
    failure->manager.emit_message = on_message;
    return &failure->manager;
}

/* Called for each row, and for each row of blocks of each scan. */
static void on_progress(j_common_ptr jpeg) {
    Failure *failure = (Failure *)jpeg->err;
    j_decompress_ptr reading = (j_decompress_ptr)jpeg;
    photic_status status = reading->input_scan_number > MOST_SCANS
                               ? fail(failure->error, PHOTIC_INVALID, "it has more than %d scans", MOST_SCANS)
                               : note_decoded(failure->host, reading->image_width, failure->error);
    if (status == PHOTIC_OK) return;
    failure->status = status;
    longjmp(failure->exit, 1);
}

/* Adobe's programs, which make these files, store each ink inverted. */
static void inks_to_rgba(uint8_t *row, uint32_t width) {
    for (uint8_t *pixel = row; pixel < row + 4 * (size_t)width; pixel += 4) {
        for (int i = 0; i < 3; i++) pixel[i] = (uint8_t)((pixel[i] * pixel[3] + 127) / 255);
        pixel[3] = UINT8_MAX;
    }
}

static photic_status read_image(j_decompress_ptr jpeg, Memory *memory, size_t size, Image *image, photic_error *error) {
    jpeg_read_header(jpeg, TRUE);
    TRY(check_claimed_size(jpeg->image_width, jpeg->image_height, size * MOST_PIXELS_PER_BYTE, error));
    bool is_grey = jpeg->out_color_space == JCS_GRAYSCALE, has_inks = jpeg->out_color_space == JCS_CMYK;
    if (!is_grey && !has_inks) jpeg->out_color_space = JCS_EXT_RGBA;
    TRY(image_create(memory, jpeg->image_width, jpeg->image_height, is_grey ? 1 : 4, PHOTIC_UINT8, image, error));
    /* With several scans, libjpeg keeps every coefficient. */
    double kept =
        jpeg_has_multiple_scans(jpeg) * (double)sizeof(JCOEF) * jpeg->num_components * image->width * image->height;
    if (!(((Failure *)jpeg->err)->claim = memory_claim(memory, kept, kept))) return out_of_memory(error);
    jpeg_start_decompress(jpeg);
    for (uint32_t y = 0; y < image->height; y++) {
        uint8_t *row = image_row(image, y);
        jpeg_read_scanlines(jpeg, &row, 1);
        if (has_inks) inks_to_rgba(row, image->width);
    }
    return PHOTIC_OK;
}

static photic_status try_reading(j_decompress_ptr jpeg, Memory *memory, const uint8_t *bytes, size_t size,
                                 Image *image) {
    Failure *failure = (Failure *)jpeg->err;
    struct jpeg_progress_mgr progress = {.progress_monitor = on_progress};
    if (setjmp(failure->exit)) return failure->status;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &progress;
    jpeg_mem_src(jpeg, bytes, size);
    return read_image(jpeg, memory, size, image, failure->error);
}

photic_status decode_jpeg(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    Failure failure = {.status = PHOTIC_INVALID, .error = error, .host = host};
    struct jpeg_decompress_struct jpeg = {.err = watch(&failure)};
    photic_status status = try_reading(&jpeg, host->memory, bytes, size, image);
    jpeg_destroy_decompress(&jpeg);
    memory_free(failure.claim);
    return status;
}

static void write_image(j_compress_ptr jpeg, const Image *image, int quality) {
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    /* Halved colour resolution would smear sharp coloured edges more than such a quality does. */
    if (quality >= 90) jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    for (uint32_t y = 0; y < image->height; y++) jpeg_write_scanlines(jpeg, &(uint8_t *){image_row(image, y)}, 1);
    jpeg_finish_compress(jpeg);
}

static photic_status try_writing(j_compress_ptr jpeg, const ImageOutput *output, FILE *file) {
    Failure *failure = (Failure *)jpeg->err;
    if (setjmp(failure->exit)) return failure->status;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, file);
    write_image(jpeg, output->image, output->encoding.quality);
    return PHOTIC_OK;
}

photic_status encode_jpeg(const ImageOutput *output, FILE *file, photic_error *error) {
    Failure failure = {.status = PHOTIC_FAILED, .error = error};
    struct jpeg_compress_struct jpeg = {.err = watch(&failure)};
    photic_status status = try_writing(&jpeg, output, file);
    jpeg_destroy_compress(&jpeg);
    return status;
}
