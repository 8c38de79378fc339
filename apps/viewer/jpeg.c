/* Frames as JPEG. */
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "feed.h"

enum { PREVIEW_QUALITY = 80, RESTING_QUALITY = 97, SQUARES_HIGH = 48 };

typedef struct Encoder {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    FILE *stream;
    uint8_t *row;
} Encoder;

static void escape(j_common_ptr jpeg) { longjmp(((Encoder *)jpeg)->escape, 1); }

/* The frame's own row if that is opaque, as most are. */
static const uint8_t *flatten_row(const photic_frame *frame, uint32_t y, uint8_t *flat) {
    const uint8_t *row = frame->rgba + 4 * (size_t)frame->width * y;
    uint8_t alpha = UINT8_MAX;
    for (uint32_t x = 0; x < frame->width; x++) alpha &= row[4 * x + 3];
    if (alpha == UINT8_MAX) return row;
    for (uint32_t x = 0; x < frame->width; x++) {
        uint32_t square = x * SQUARES_HIGH / frame->height + y * SQUARES_HIGH / frame->height;
        int paper = square & 1 ? 204 : 230, opacity = row[4 * x + 3];
        for (uint32_t i = 4 * x; i < 4 * x + 3; i++) flat[i] = (uint8_t)(paper + (row[i] - paper) * opacity / 255);
    }
    return flat;
}

static bool encode(Encoder *encoder, const photic_frame *frame) {
    struct jpeg_compress_struct *jpeg = &encoder->jpeg;
    jpeg->err = jpeg_std_error(&encoder->errors);
    encoder->errors.error_exit = escape;
    if (setjmp(encoder->escape)) return false;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, encoder->stream);
    jpeg->image_width = frame->width;
    jpeg->image_height = frame->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, frame->is_preview ? PREVIEW_QUALITY : RESTING_QUALITY, TRUE);
    if (!frame->is_preview) jpeg->comp_info->h_samp_factor = jpeg->comp_info->v_samp_factor = 1; /* colour in full */
    jpeg_start_compress(jpeg, TRUE);
    for (uint32_t y = 0; y < frame->height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)flatten_row(frame, y, encoder->row)}, 1);
    jpeg_finish_compress(jpeg);
    return true;
}

photic_status frame_to_jpeg(const photic_frame *frame, Reply *picture, photic_error *error) {
    *picture = (Reply){.type = "image/jpeg"};
    Encoder encoder = {.stream = open_memstream(&picture->bytes, &picture->size), .row = calloc(frame->width, 4)};
    bool is_encoded = encoder.stream && encoder.row && encode(&encoder, frame);
    jpeg_destroy_compress(&encoder.jpeg);
    free(encoder.row);
    if (encoder.stream && fclose(encoder.stream) == 0 && is_encoded) return PHOTIC_OK;
    free(picture->bytes);
    return no_memory(error);
}
