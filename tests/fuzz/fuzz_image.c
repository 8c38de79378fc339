/* The image parsers that are Photic's own. The first byte picks a signature, so that no time goes on finding one. */
#include <stdlib.h>
#include <string.h>

#include "io/image_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const STARTS[] = {"#?", "#?\n\n-Y 2 +X 9\n", "#?\n\n+X 3 +Y ", "PF", "Pf\n2 "};
    if (!size) return 0;
    const char *start = STARTS[data[0] % (sizeof STARTS / sizeof *STARTS)];
    size_t length = strlen(start);
    uint8_t *bytes = malloc(length + size - 1);
    if (!bytes) return 0;
    for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)start[i];
    memcpy(bytes + length, data + 1, size - 1);

    Memory memory = {0};
    Image image;
    photic_error error;
    photic_status status = image_decode(&(Host){.memory = &memory}, bytes, length + size - 1, &image, &error);
    memory_free(image.pixels);
    free(bytes);
    if ((status != PHOTIC_OK && status != PHOTIC_INVALID) || memory.bytes) abort();
    return 0;
}
