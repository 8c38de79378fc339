#include "io/ies.h"

#include <string.h>

#include "base/text.h"
#include "io/file.h"
#include "io/photometry.h"

static const char SEPARATORS[] = " \t\r\n\f\v,;";

/* The numbers between the tilt data and the angles. */
enum { MULTIPLIER = 2, VERTICAL_COUNT, HORIZONTAL_COUNT, TYPE, BALLAST_FACTOR = 10, LAMP_FACTOR, HEADER_COUNT = 13 };

typedef struct Reader {
    const char *start, *at;
} Reader;

static size_t line_number(const Reader *reader) {
    size_t line = 1;
    for (const char *at = reader->start; at < reader->at; at++) line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return line;
}

/* `values` may be NULL. */
static photic_status read_numbers(Reader *reader, const char *what, size_t count, double *values, photic_error *error) {
    for (size_t i = 0; i < count; i++) {
        reader->at += strspn(reader->at, SEPARATORS);
        if (!*reader->at) return fail(error, PHOTIC_INVALID, "the file ends after %zu of the %zu %s", i, count, what);
        double value = 0;
        if (!text_read_number(&reader->at, &value) || !(strchr(SEPARATORS, *reader->at) || *reader->at == '\x1a'))
            return fail(error, PHOTIC_INVALID, "line %zu: entry %zu of the %zu %s is not a number", line_number(reader),
                        i + 1, count, what);
        if (values) values[i] = value;
    }
    return PHOTIC_OK;
}

static bool is_count(double value, double least) { return value >= least && value <= 1e6 && value == floor(value); }

/* Moves past the keywords and any tilt data, which says how a lamp dims when it burns at an angle. */
static photic_status skip_preamble(Reader *reader, photic_error *error) {
    const char *line = reader->at + (strncmp(reader->at, "\xef\xbb\xbf", 3) ? 0 : 3);
    for (;; line += strcspn(line, "\r\n")) {
        line += strspn(line, SEPARATORS);
        if (!*line) return fail(error, PHOTIC_INVALID, "there is no TILT= line, so it is truncated or no IES file");
        if (strncasecmp(line, "TILT", 4) == 0 && line[4 + strspn(line + 4, " \t")] == '=') break;
    }
    const char *source = line + 4 + strspn(line + 4, " \t=");
    reader->at = source + strcspn(source, "\r\n");
    if (strncasecmp(source, "INCLUDE", 7) != 0 || !strchr(SEPARATORS, source[7])) return PHOTIC_OK;
    double tilt[2];
    TRY(read_numbers(reader, "numbers that start the tilt data", 2, tilt, error));
    if (!is_count(tilt[1], 0)) return fail(error, PHOTIC_INVALID, "the tilt data has %g angles", tilt[1]);
    return read_numbers(reader, "tilt angles and factors", 2 * (size_t)tilt[1], NULL, error);
}

/* From 1995 on, the ballast-lamp factor's place is unused or holds a code. */
static bool has_lamp_factor(const char *text) {
    const char *version = memmem(text, strnlen(text, 32), "LM-63-", 6);
    return !version || strncmp(version + 6, "1995", 4) < 0;
}

static photic_status read_header(Reader *reader, Photometry *photometry, double *scale, photic_error *error) {
    double header[HEADER_COUNT];
    TRY(skip_preamble(reader, error));
    TRY(read_numbers(reader, "numbers that describe the lamp", HEADER_COUNT, header, error));
    double vertical = header[VERTICAL_COUNT], horizontal = header[HORIZONTAL_COUNT];
    if (!is_count(vertical, 2) || !is_count(horizontal, 1))
        return fail(error, PHOTIC_INVALID, "it claims %g vertical and %g horizontal angles", vertical, horizontal);
    if (vertical * horizontal > (double)strlen(reader->at))
        return fail(error, PHOTIC_INVALID, "the file ends too soon to hold %g×%g candela values", vertical, horizontal);
    if (!is_count(header[TYPE], PHOTOMETRY_C) || header[TYPE] > PHOTOMETRY_A)
        return fail(error, PHOTIC_INVALID, "the photometric type is %g, not 1, 2 or 3", header[TYPE]);
    if (header[MULTIPLIER] <= 0 || header[BALLAST_FACTOR] <= 0)
        return fail(error, PHOTIC_INVALID, "the candela multiplier %g and the ballast factor %g must both be positive",
                    header[MULTIPLIER], header[BALLAST_FACTOR]);
    *photometry =
        (Photometry){(PhotometryType)header[TYPE], {NULL, (uint32_t)vertical}, {NULL, (uint32_t)horizontal}, NULL};
    *scale = header[MULTIPLIER] * header[BALLAST_FACTOR];
    if (has_lamp_factor(reader->start) && header[LAMP_FACTOR] > 0) *scale *= header[LAMP_FACTOR];
    return PHOTIC_OK;
}

static photic_status read_angles(Reader *reader, const char *what, double *values, Angles *angles,
                                 photic_error *error) {
    TRY(read_numbers(reader, what, angles->count, values, error));
    for (uint32_t i = 1; i < angles->count; i++)
        if (values[i] < values[i - 1])
            return fail(error, PHOTIC_INVALID, "the %s must rise, but %g follows %g", what, values[i], values[i - 1]);
    angles->degrees = values;
    return PHOTIC_OK;
}

static photic_status read_candela(Reader *reader, size_t count, double scale, double *candela, photic_error *error) {
    TRY(read_numbers(reader, "candela values", count, candela, error));
    for (size_t i = 0; i < count; i++) {
        candela[i] = candela[i] > 0 ? candela[i] * scale : 0; /* instruments read a little below zero in the dark */
        if (candela[i] > PHOTIC_BRIGHT) return fail(error, PHOTIC_INVALID, "a candela value exceeds %g", PHOTIC_BRIGHT);
    }
    /* Words may follow, such as END. */
    reader->at += strspn(reader->at, SEPARATORS);
    double surplus = 0;
    if (!text_read_number(&reader->at, &surplus)) return PHOTIC_OK;
    return fail(error, PHOTIC_INVALID, "line %zu: there are more than the %zu candela values that the angles call for",
                line_number(reader), count);
}

photic_status ies_parse(Memory *memory, const char *text, Image *profile, photic_error *error) {
    Reader reader = {text, text};
    Photometry photometry;
    double scale = 1;
    *profile = (Image){0};
    TRY(read_header(&reader, &photometry, &scale, error));
    size_t vertical = photometry.vertical.count, horizontal = photometry.horizontal.count;
    double *numbers = allocate(memory, double, vertical + horizontal + vertical * horizontal);
    if (!numbers) return out_of_memory(error);
    double *candela = numbers + vertical + horizontal;
    photometry.candela = candela;
    photic_status status = read_angles(&reader, "vertical angles", numbers, &photometry.vertical, error);
    if (!status) status = read_angles(&reader, "horizontal angles", numbers + vertical, &photometry.horizontal, error);
    if (!status) status = read_candela(&reader, vertical * horizontal, scale, candela, error);
    if (!status) status = photometry_tabulate(memory, &photometry, profile, error);
    memory_free(numbers);
    return status;
}

photic_status ies_load(Memory *memory, const char *path, Image *profile, photic_error *error) {
    Bytes bytes;
    TRY(file_read(memory, path, &bytes, error));
    photic_status status = ies_parse(memory, (const char *)bytes.data, profile, error);
    memory_free(bytes.data);
    return error_locate(error, status, "%s", path);
}
