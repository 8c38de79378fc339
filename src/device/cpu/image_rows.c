#include "device/cpu/image_rows.h"

#include "device/cpu/with_width.h"
#include "kernel/image/image.h"

void WITH_WIDTH(run_image_row_)(const ImageStep *step, uint32_t y) {
    for (uint32_t left = 0; left < step->width; left += LANES) run_image_step(step, left, y);
}
