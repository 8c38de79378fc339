/* Radiance pictures: a text header, then scanlines of three mantissas and a shared exponent. As in other renderers,
 * EXPOSURE lines are ignored. */
#include <stdlib.h>
#include <string.h>

#include "io/image/codecs.h"

enum { LINE_SIZE = 128, MOST_PIXELS_PER_BYTE = 16 /* in the newer run-length code */ };

typedef struct Input {
    const uint8_t *next, *end;
} Input;

/* Scanlines may be rows or columns, and run either way. */
typedef struct Axis {
    int64_t count;
    bool is_vertical, is_reversed;
} Axis;

typedef uint8_t Rgbe[4];

static size_t bytes_left(const Input *input) { return (size_t)(input->end - input->next); }

/* Keeps as much of the line as fits. */
static bool read_line(Input *input, char line[LINE_SIZE]) {
    const uint8_t *end = memchr(input->next, '\n', bytes_left(input));
    if (!end) return false;
    size_t length = (size_t)(end - input->next);
    if (length && end[-1] == '\r') length--;
    if (length >= LINE_SIZE) length = LINE_SIZE - 1;
    memcpy(line, input->next, length);
    line[length] = 0;
    input->next = end + 1;
    return true;
}

static bool read_axis(char **cursor, Axis *axis) {
    char *text = *cursor + strspn(*cursor, " \t");
    if ((text[0] != '+' && text[0] != '-') || (text[1] != 'X' && text[1] != 'Y')) return false;
    axis->is_vertical = text[1] == 'Y';
    axis->is_reversed = (text[0] == '+') == axis->is_vertical;
    axis->count = strtoll(text + 2, cursor, 10);
    return *cursor != text + 2;
}

static photic_status read_header(Input *input, Axis *across, Axis *along, photic_error *error) {
    char line[LINE_SIZE], *cursor = line;
    do {
        if (!read_line(input, line)) return truncated(error);
        if (strstr(line, "FORMAT=") == line && !strstr(line, "32-bit_rle_rgbe"))
            return fail(error, PHOTIC_INVALID, "its FORMAT is not 32-bit_rle_rgbe");
    } while (line[0]);
    if (!read_line(input, line)) return truncated(error);
    if (!read_axis(&cursor, across) || !read_axis(&cursor, along) || across->is_vertical == along->is_vertical)
        return fail(error, PHOTIC_INVALID, "no size such as \"-Y 512 +X 1024\" follows the header");
    return PHOTIC_OK;
}

static photic_status bad_run(photic_error *error) { return fail(error, PHOTIC_INVALID, "a run does not fit in it"); }

/* The newer code holds each of the four bytes apart, as runs and literal stretches. */
static photic_status read_component(Input *input, Rgbe *pixels, size_t length, int component, photic_error *error) {
    for (size_t x = 0; x < length;) {
        if (!bytes_left(input)) return truncated(error);
        size_t code = *input->next++;
        bool is_run = code > 128;
        size_t count = is_run ? code - 128 : code, stored = is_run ? 1 : count;
        if (!count || count > length - x) return bad_run(error);
        if (stored > bytes_left(input)) return truncated(error);
        const uint8_t *values = input->next;
        for (size_t i = 0; i < count; i++) pixels[x++][component] = values[is_run ? 0 : i];
        input->next += stored;
    }
    return PHOTIC_OK;
}

/* Flat pixels, among which mantissas of 1, 1, 1 give the next byte of a count of repeats. */
static photic_status read_flat(Input *input, Rgbe *pixels, size_t length, photic_error *error) {
    int shift = 0;
    for (size_t x = 0; x < length; input->next += sizeof(Rgbe)) {
        if (bytes_left(input) < sizeof(Rgbe)) return truncated(error);
        if (memcmp(input->next, "\1\1\1", 3) != 0) {
            memcpy(pixels[x++], input->next, sizeof(Rgbe));
            shift = 0;
            continue;
        }
        size_t count = (size_t)input->next[3] << shift;
        if (!x || shift > 16 || count > length - x) return bad_run(error);
        for (; count; count--, x++) memcpy(pixels[x], pixels[x - 1], sizeof(Rgbe));
        shift += 8;
    }
    return PHOTIC_OK;
}

static photic_status read_scanline(Input *input, Rgbe *pixels, size_t length, photic_error *error) {
    const uint8_t *mark = input->next;
    if (length < 8 || length > INT16_MAX || bytes_left(input) < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return read_flat(input, pixels, length, error);
    if ((size_t)(mark[2] << 8 | mark[3]) != length)
        return fail(error, PHOTIC_INVALID, "its length is not the one in the header");
    input->next += 4;
    for (int component = 0; component < 4; component++) TRY(read_component(input, pixels, length, component, error));
    return PHOTIC_OK;
}

static size_t offset_of(const Axis *axis, int64_t index, const Image *image) {
    return (size_t)(axis->is_reversed ? axis->count - 1 - index : index) * (axis->is_vertical ? image->width : 1) * 4;
}

/* With no image, this only checks the data. */
static photic_status read_pixels(const Host *host, Input input, const Axis *across, const Axis *along, Rgbe *scanline,
                                 Image *image, photic_error *error) {
    float scales[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++) scales[exponent] = ldexpf(1, exponent - 136);
    for (int64_t line = 0; line < across->count; line++) {
        TRY(note_decoded(host, (double)along->count, error));
        TRY(error_locate(error, read_scanline(&input, scanline, (size_t)along->count, error), "scanline %d",
                         (int)line));
        for (int64_t i = 0; image && i < along->count; i++) {
            float *out = (float *)image->pixels + offset_of(across, line, image) + offset_of(along, i, image);
            for (int channel = 0; channel < 3; channel++) out[channel] = scales[scanline[i][3]] * scanline[i][channel];
            out[3] = 1;
        }
    }
    return PHOTIC_OK;
}

photic_status decode_hdr(const Host *host, const uint8_t *bytes, size_t size, Image *image, photic_error *error) {
    Input input = {bytes, bytes + size};
    Axis across, along;
    TRY(read_header(&input, &across, &along, error));
    int64_t width = along.is_vertical ? across.count : along.count;
    int64_t height = along.is_vertical ? along.count : across.count;
    TRY(image_check_size(width, height, error));
    Rgbe *scanline = allocate(host->memory, Rgbe, (size_t)along.count);
    if (!scanline) return out_of_memory(error);

    /* Only the older code packs this tightly, so the claim is tested before memory is spent on it. */
    bool is_doubtful = (size_t)(width * height) > size * MOST_PIXELS_PER_BYTE;
    photic_status status = is_doubtful ? read_pixels(host, input, &across, &along, scanline, NULL, error) : PHOTIC_OK;
    if (!status) status = image_create(host->memory, (uint32_t)width, (uint32_t)height, 4, PHOTIC_FLOAT, image, error);
    if (!status) status = read_pixels(host, input, &across, &along, scanline, image, error);
    memory_free(scanline);
    return status;
}
