/* The kernel builds that this binary holds and this processor can run. */
#pragma once
#include "base/float_mode.h"
#include "device/cpu/image_rows.h"
#include "device/cpu/wavefront.h"

typedef struct Width {
    int lanes;
    const char *instruction_set;
    const WavefrontCalls *wavefront;
    RunImageRow *run_image_row;
} Width;

/* 0 asks for the widest. */
photic_status choose_width(int lanes, Width *width, photic_error *error);
