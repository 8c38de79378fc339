#include "device/cuda/images.h"

#include <stddef.h>

#ifdef IMAGE_FOLDER
#define X(module)                                                                                      \
    __asm__(".pushsection .rodata\n.balign 16\nimage_" #module ": .incbin \"" IMAGE_FOLDER "/" #module \
            ".fatbin\"\n.popsection");                                                                 \
    extern const char image_##module[] __attribute__((visibility("hidden")));
GPU_MODULES(X)
#undef X
#define X(module) image_##module,
#else
#define X(module) NULL,
#endif

const void *module_image(GpuModule module) {
    static const void *const IMAGES[] = {GPU_MODULES(X)};
    return IMAGES[module];
}
