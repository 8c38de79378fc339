#include "io/meshes/words.h"

#include <math.h>

Word rest_of_line(const char *at) {
    const char *start = skip_blanks(at), *end = end_of_line(start);
    while (end > start && !is_in_word(end[-1])) end--;
    return (Word){start, (size_t)(end - start)};
}

char *word_copy(Memory *memory, Word word) {
    char *copy = allocate(memory, char, word.length + 1);
    return copy ? memcpy(copy, word.text, word.length) : NULL;
}

static double scaled_by_ten(double value, int64_t exponent) {
    static const double POWERS[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t size = (uint64_t)(exponent < 0 ? -exponent : exponent);
    double power = size < sizeof POWERS / sizeof *POWERS ? POWERS[size] : pow(10, fmin((double)size, 300));
    return exponent < 0 ? value / power : value * power;
}

static const char *add_exponent(const char *at, int64_t *exponent) {
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit)) return at;
    int64_t size = 0;
    for (; is_digit(*digit); digit++)
        if (size < INT32_MAX) size = 10 * size + (*digit - '0');
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

static bool take_not_finite(const char **at, const char *start, double *number) {
    if (text_compare_ignoring_case(start, "nan", 3) != 0 && text_compare_ignoring_case(start, "inf", 3) != 0 &&
        strncmp(start, "1.#", 3) != 0)
        return false;
    *number = NAN;
    take_word(at);
    return true;
}

bool take_number(const char **at, double *number) {
    const uint64_t full = 1000000000000000000u;
    const char *sign = skip_blanks(*at), *start = sign + (*sign == '-' || *sign == '+'), *next = start;
    uint64_t digits = 0;
    int64_t exponent = 0;
    for (; is_digit(*next); next++) {
        if (digits < full)
            digits = 10 * digits + (uint64_t)(*next - '0');
        else
            exponent++;
    }
    bool has_point = *next == '.' || *next == ',';
    for (next += has_point; is_digit(*next); next++)
        if (digits < full) digits = 10 * digits + (uint64_t)(*next - '0'), exponent--;
    bool has_digits = next > start + has_point;
    if (*next == 'e' || *next == 'E') next = add_exponent(next, &exponent);
    if (!has_digits || (is_in_word(*next) && (*next != '#' || next[-1] == '.')))
        return take_not_finite(at, start, number);
    *number = scaled_by_ten((double)digits, exponent) * (1 - 2 * (*sign == '-'));
    *at = next;
    return true;
}

const char *text_start(Bytes file) {
    const char *text = (const char *)file.data;
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

photic_status locate_line(Bytes file, const char *at, photic_status status, photic_error *error) {
    if (status != PHOTIC_INVALID) return status;
    size_t line = 1;
    for (const char *c = (const char *)file.data; c < at; c++) line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return error_locate(error, status, "line %zu", line);
}
