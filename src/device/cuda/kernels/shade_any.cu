#include "device/cuda/kernels/shade.h"

ENTRY(shade_any, 1, Launch) {
    FOR_EACH_THREAD (place) shade_queued(launch, place);
}
