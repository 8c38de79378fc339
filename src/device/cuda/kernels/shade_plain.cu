/* shade_any.cu without the code that plain materials never run. */
#define COMPILED_MATERIALS PLAIN_MATERIALS
#include "device/cuda/kernels/threads.h"
#include "kernel/path/stages.h"

ENTRY(shade_plain, 1, Launch) { ADVANCE_QUEUE(advance_path) }
