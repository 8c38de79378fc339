#include "io/json_claim.h"

#include <math.h>

/* Jansson's structs, with the heap's overhead. A key's text is kept in its pair. */
enum { OBJECT_BYTES = 224, ARRAY_BYTES = 160, PAIR_BYTES = 32, VALUE_BYTES = 44, STRING_BYTES = 48 };

void *json_claim(Memory *memory, const uint8_t *text, size_t size) {
    double bytes = 0, longest = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '{') bytes += OBJECT_BYTES + VALUE_BYTES;
        if (text[i] == '[') bytes += ARRAY_BYTES;
        if (text[i] == ':') bytes += PAIR_BYTES;
        if (text[i] == ',') bytes += VALUE_BYTES;
        if (text[i] != '"') continue;
        size_t start = i++;
        while (i < size && text[i] != '"') i += text[i] == '\\' ? 2 : 1;
        bytes += STRING_BYTES + (double)(i - start);
        longest = fmax(longest, (double)(i - start));
    }
    bytes += 2 * longest; /* the lexer's buffer, as it grows */
    return memory_claim(memory, bytes, bytes);
}
