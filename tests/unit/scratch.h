/* For tests that work with files: each runs inside an empty folder of its own. */
#pragma once
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#undef fail /* base/status.h has its own */

#include "base/text.h"

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

#define assert_refused(call, error, words)                                                \
    do {                                                                                  \
        assert_int_equal(call, PHOTIC_INVALID);                                           \
        if (!strstr((error).message, words)) assert_string_equal((error).message, words); \
    } while (0)

static inline int enter_scratch(void **state) {
    static char folder[64];
    text_format(folder, sizeof folder, "%s/photic-test-XXXXXX", P_tmpdir);
    *state = mkdtemp(folder);
    return *state ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static inline int leave_scratch(void **state) {
    return chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* Seeded, in [0, 1). */
static inline float next_random(uint32_t *state) {
    *state = *state * 747796405u + 2891336453u;
    uint32_t word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737u;
    return (float)((word >> 22 ^ word) >> 8) / (1 << 24);
}
