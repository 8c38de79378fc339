/* Compressing a PNG's pixels on all threads, which libpng cannot. With a GPU or many cores, doing so on one takes
 * longer than a quick render. Stripes of rows are deflated apart and joined; the bytes do not depend on the threads. */
#pragma once
#include "base/host.h"
#include "base/image.h"

typedef void (*PngDataWriter)(void *user, const uint8_t *bytes, size_t size);

/* Gives the zlib stream of an RGBA image in pieces, with its first `channels` channels. */
photic_status png_compress(const Host *host, const Image *image, size_t channels, PngDataWriter write, void *user,
                           photic_error *error);
