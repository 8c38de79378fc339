#include "base/float_mode.h"

#ifdef __x86_64__
#include <xmmintrin.h>

FloatMode enter_kernel_float_mode(void) {
    const unsigned no_traps = 0x1f80, flush_to_zero = 0x8000, denormals_are_zero = 0x40;
    FloatMode before = _mm_getcsr();
    _mm_setcsr(no_traps | flush_to_zero | denormals_are_zero);
    return before;
}

void restore_float_mode(FloatMode mode) { _mm_setcsr((unsigned)mode); }
#else
void restore_float_mode(FloatMode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

FloatMode enter_kernel_float_mode(void) {
    const FloatMode flush_to_zero = 1 << 24;
    FloatMode before = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before));
    restore_float_mode(flush_to_zero);
    return before;
}
#endif
