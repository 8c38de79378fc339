/* Shading gets all the registers that a thread can have, since spilling costs more than further warps gain. */
#include "device/cuda/kernels/threads.h"
#include "kernel/path/stages.h"

ENTRY(shade_any, 1, Launch) { ADVANCE_QUEUE(advance_path) }
