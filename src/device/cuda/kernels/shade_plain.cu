#define COMPILED_MATERIALS PLAIN_MATERIALS
#include "device/cuda/kernels/shade.h"

ENTRY(shade_plain, 1, Launch) {
    FOR_EACH_THREAD (place) shade_queued(launch, place);
}
