#include "device/cpu/widths.h"

#ifdef __x86_64__
#define SUPPORTS(feature) __builtin_cpu_supports(feature)
#define NARROW_SET "SSE4.2"
#else
#define SUPPORTS(feature) true
#define NARROW_SET "NEON"
#endif

photic_status choose_width(int lanes, Width *width, photic_error *error) {
    const struct {
        Width width;
        bool runs;
    } builds[] = {
#ifdef HAS_16_LANES
        {{16, "AVX-512", &WAVEFRONT_16, run_image_row_16},
         SUPPORTS("avx512f") && SUPPORTS("avx512dq") && SUPPORTS("avx512vl") && SUPPORTS("avx512bw")},
#endif
#ifdef HAS_8_LANES
        {{8, "AVX2", &WAVEFRONT_8, run_image_row_8}, SUPPORTS("avx2") && SUPPORTS("fma") && SUPPORTS("bmi2")},
#endif
#ifdef HAS_4_LANES
        {{4, NARROW_SET, &WAVEFRONT_4, run_image_row_4}, SUPPORTS("sse4.2")},
#endif
        {{1, "scalar", &WAVEFRONT_1, run_image_row_1}, true}};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        if (!builds[i].runs || (lanes && lanes != builds[i].width.lanes)) continue;
        *width = builds[i].width;
        return PHOTIC_OK;
    }
    if (lanes != 4 && lanes != 8 && lanes != 16)
        return fail(error, PHOTIC_INVALID, "lanes must be 0, 1, 4, 8 or 16, not %d", lanes);
    return fail(error, PHOTIC_UNAVAILABLE, "this processor or this build has no kernels of %d lanes", lanes);
}
