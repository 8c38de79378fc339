/* Reading the lines of text that OBJ, PLY and STL files are made of. The text ends in a zero byte. */
#pragma once
#include <string.h>

#include "base/text.h"
#include "io/file.h"

typedef struct Word {
    const char *text;
    size_t length;
} Word;

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_in_word(char c) { return (unsigned char)c > ' '; }
static inline bool ends_line(char c) { return c == '\n' || c == '\r' || !c; }

static inline const char *skip_blanks(const char *at) {
    while (!is_in_word(*at) && !ends_line(*at)) at++;
    return at;
}

static inline const char *skip_blank_lines(const char *at, const char *end) {
    while (at < end && !is_in_word(*at)) at++;
    return at;
}

#define EACH_BYTE(value) ((uint64_t)(value)*0x0101010101010101u)

/* A file is readable past its end. */
static inline uint64_t eight_bytes(const char *at) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* The highest bit of each byte says whether it is above `limit`. */
static inline uint64_t bytes_above(uint64_t bytes, char limit) {
    return (((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f - limit)) | bytes) & EACH_BYTE(0x80);
}

static inline const char *end_of_line(const char *at) {
    while (!ends_line(*at)) {
        uint64_t controls = bytes_above(eight_bytes(++at), '\r') ^ EACH_BYTE(0x80);
        at += controls ? __builtin_ctzll(controls) / 8 : 7;
    }
    return at;
}

/* Empty at the end of a line. */
static inline Word take_word(const char **at) {
    const char *start = skip_blanks(*at), *end = start;
    while (is_in_word(*end)) end++;
    *at = end;
    return (Word){start, (size_t)(end - start)};
}

/* Case is ignored. */
static inline bool word_is(Word word, const char *text) {
    return word.length == strlen(text) && text_compare_ignoring_case(word.text, text, word.length) == 0;
}

/* Without the blanks around it. */
Word rest_of_line(const char *at);
char *word_copy(Memory *memory, Word word);

/* Reads a word that is a number, to the precision of a float and several times as fast as strtod. It may have a decimal
 * comma, and be NaN or infinite as C libraries print them. */
bool take_number(const char **at, double *number);

const char *text_start(Bytes file); /* after a byte-order mark */
/* If `status` is PHOTIC_INVALID, puts the line in which `at` lies before the message. */
photic_status locate_line(Bytes file, const char *at, photic_status status, photic_error *error);
