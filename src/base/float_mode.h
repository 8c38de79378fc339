/* How a thread rounds while it runs kernels or builds trees. */
#pragma once
#include <stdint.h>

/* Denormals slow Embree badly, and the host may have asked for traps or another rounding. */
typedef uint64_t FloatMode;
FloatMode enter_kernel_float_mode(void);
void restore_float_mode(FloatMode mode);
