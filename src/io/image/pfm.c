/* Portable float maps: PF (RGB) or Pf (grey), width, height, a scale that is negative for little-endian data, and the
 * rows from the bottom up. As in other readers, the scale's magnitude is ignored. */
#include <string.h>

#include "base/text.h"
#include "io/image/codecs.h"

typedef struct Header {
    uint32_t width, height, channels;
    bool is_big_endian;
    size_t size;
} Header;

static bool is_whole(double number) { return number == floor(number) && fabs(number) <= INT32_MAX; }

static photic_status read_header(const uint8_t *bytes, size_t size, Header *header, photic_error *error) {
    char text[256] = {0};
    memcpy(text, bytes, size < sizeof text ? size : sizeof text - 1);
    const char *cursor = text + 2;
    double width = 0, height = 0, scale = 0;
    if (!text_read_number(&cursor, &width) || !text_read_number(&cursor, &height) ||
        !text_read_number(&cursor, &scale) || !is_whole(width) || !is_whole(height) || scale == 0 || !*cursor ||
        !strchr(" \t\r\n", *cursor))
        return fail(error, PHOTIC_INVALID, "the header does not give a width, a height and a scale");
    header->channels = text[1] == 'F' ? 3 : 1;
    header->is_big_endian = scale > 0;
    header->size = (size_t)(cursor + 1 - text);
    size_t pixel_size = header->channels * sizeof(float);
    TRY(check_claimed_size((int64_t)width, (int64_t)height, (size - header->size) / pixel_size, error));
    header->width = (uint32_t)width;
    header->height = (uint32_t)height;

    /* One blank ends the header, unless the file's length shows that a longer line end does. */
    size_t spare = size - header->size - pixel_size * header->width * header->height;
    if (*cursor != '\n' && spare <= strspn(cursor + 1, " \t\r\n")) header->size += spare;
    return PHOTIC_OK;
}

photic_status decode_pfm(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    Header header;
    TRY(read_header(bytes, size, &header, error));
    TRY(image_create(host->memory, header.width, header.height, header.channels == 1 ? 1 : 4, PHOTIC_FLOAT, image,
                     error));
    const uint8_t *in = bytes + header.size;
    for (uint32_t y = header.height; y-- > 0;) {
        TRY(note_decoded(host, header.width, error));
        float *out = image_row(image, y);
        for (uint32_t x = 0; x < header.width; x++) {
            for (uint32_t channel = 0; channel < header.channels; channel++, in += sizeof(float)) {
                uint32_t bits = 0;
                memcpy(&bits, in, sizeof bits);
                if (header.is_big_endian) bits = __builtin_bswap32(bits);
                memcpy(out++, &bits, sizeof bits);
            }
            if (header.channels == 3) *out++ = 1;
        }
    }
    return PHOTIC_OK;
}

/* One channel is grey. Of more, the first three are kept, and a missing third is 0. */
photic_status encode_pfm(const ImageOutput *output, FILE *file, photic_error *error) {
    const Layer *layer = output->layers.items;
    size_t width = output->layers.width, given = strlen(layer->channels), channels = given == 1 ? 1 : 3;
    float *row = allocate(output->host->memory, float, channels *width);
    if (!row) return out_of_memory(error);
    (void)fprintf(file, "P%c\n%zu %u\n-1.0\n", channels == 1 ? 'f' : 'F', width, output->layers.height);
    for (size_t y = output->layers.height; y-- > 0;) {
        for (size_t x = 0; x < width; x++)
            for (size_t channel = 0; channel < channels && channel < given; channel++) {
                size_t i = (y * width + x) * layer->stride + channel;
                row[x * channels + channel] = layer->type == LAYER_INTEGER ? (float)((const int32_t *)layer->pixels)[i]
                                                                           : ((const float *)layer->pixels)[i];
            }
        (void)fwrite(row, sizeof *row, channels * width, file);
    }
    memory_free(row);
    return PHOTIC_OK;
}
