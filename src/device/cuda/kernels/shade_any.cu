#include "device/cuda/kernels/shade.h"

ENTRY(shade_any, SHADE_BLOCKS, Launch) {
    FOR_EACH_THREAD (place) shade_queued(launch, place);
}
