/* For tests that build a Scene: each gets an empty one, and must leave no memory behind. */
#pragma once
#include "scratch.h"

#include "base/options.h"
#include "scene/edits.h"
#include "scene/shapes.h"

static Memory memory;
static photic_error error;
static Scene scene;

#define scene_test(test) cmocka_unit_test_setup_teardown(test, open_scene, close_scene)
#define assert_ok(call) assert_string_equal((call) == PHOTIC_OK ? "" : error.message, "")
#define assert_within(found, wanted, tolerance) assert_near_at(found, wanted, tolerance, __FILE__, __LINE__)
#define assert_vector(found, tolerance, ...) \
    assert_within(vector_length(vector_sub(found, (Vector){__VA_ARGS__})), 0, tolerance)
#define SET(field, ...) memcpy(field, (const double[]){__VA_ARGS__}, sizeof(field))

static inline void assert_near_at(double found, double wanted, double tolerance, const char *file, int line) {
    if (fabs(found - wanted) <= tolerance) return;
    print_error("%.9g is not within %g of %.9g\n", found, tolerance, wanted);
    _fail(file, line);
}

static inline int open_scene(void **state) {
    (void)state;
    memory = (Memory){0};
    scene_init(&scene, (Host){.memory = &memory, .threads = 2}, 0);
    return 0;
}

static inline int close_scene(void **state) {
    (void)state;
    scene_free(&scene);
    return memory.bytes != 0;
}

/* Options for an object that shows a new mesh. */
static inline photic_object_options shape_object(photic_shape_type type) {
    photic_object_options object = default_object();
    assert_ok(scene_add_shape(&scene, type, &object.mesh, &error));
    return object;
}

/* Repeats `call` with each of its allocations failing in turn, until it succeeds. */
#define assert_survives_lack_of_memory(call)                                      \
    for (int64_t nth = 1, before = memory.bytes;; nth++) {                        \
        memory.failure_countdown = nth;                                           \
        photic_status result = (call);                                            \
        bool was_reached = memory.failure_countdown == 0;                         \
        memory.failure_countdown = 0;                                             \
        assert_int_equal(result, was_reached ? PHOTIC_OUT_OF_MEMORY : PHOTIC_OK); \
        if (!was_reached) break;                                                  \
        assert_int_equal(memory.bytes, before);                                   \
    }
