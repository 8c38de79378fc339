/* The IES parser. A table that it gives must hold only finite candela. */
#include <stdlib.h>
#include <string.h>

#include "io/ies.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const STARTS[] = {"", "TILT=INCLUDE\n", "TILT=NONE\n1 1 1 ",
                                         "TILT=NONE\n1 1 1 2 2 1 1 0 0 0 1 1 1 "};
    if (!size) return 0;
    const char *start = STARTS[data[0] % (sizeof STARTS / sizeof *STARTS)];
    char *text = calloc(strlen(start) + size, 1);
    if (!text) return 0;
    memcpy(stpcpy(text, start), data + 1, size - 1);

    Memory memory = {0};
    Image profile;
    photic_error error;
    photic_status status = ies_parse(&memory, text, &profile, &error);
    const float *candela = profile.pixels;
    for (size_t i = 0; i < (size_t)profile.width * profile.height; i++)
        if (!(candela[i] >= 0 && candela[i] < INFINITY)) abort();
    memory_free(profile.pixels);
    free(text);
    if ((status != PHOTIC_OK && status != PHOTIC_INVALID) || memory.bytes) abort();
    return 0;
}
