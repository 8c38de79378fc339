#include "base/nearest.h"

#include <stdbool.h>
#include <string.h>

enum { LONGEST = 96 }; /* the rest of a longer name is not compared */

static char folded(char c) {
    if (c >= 'A' && c <= 'Z') return (char)(c - 'A' + 'a');
    return c == '-' || c == ' ' ? (char)'_' : c;
}

static size_t fold(const char *text, char out[LONGEST + 1]) {
    size_t length = strnlen(text, LONGEST);
    for (size_t i = 0; i < length; i++) out[i] = folded(text[i]);
    out[length] = 0;
    return length;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            bool is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (is_swap) row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void nearest_offer(Nearest *nearest, const char *name) {
    if (!name) return;
    char word[LONGEST + 1], known[LONGEST + 1];
    size_t word_length = fold(nearest->word, word), known_length = fold(name, known);
    size_t distance = 2 * edit_distance(word, word_length, known, known_length);
    /* People leave out prefixes: "ior" is nearer to "specular_ior" than to any short name, though not as near as a
     * slip of one letter in more than three. Of several such names, the first offered is taken. */
    if (word_length > 2 && strstr(known, word)) distance = least(distance, word_length == 3 ? 1 : 3);
    if (nearest->name && distance >= nearest->distance) return;
    nearest->name = name;
    nearest->distance = distance;
}
