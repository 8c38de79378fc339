/* A stand-in for libcuda.so.1 that runs the GPU's kernels as plain C, so that all of the CUDA device is tested without
 * a GPU. Tests steer it through this struct, and programs through FAKE_CUDA_<FIELD> in the environment. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef struct FakeCuda {
    long fault_at;     /* when positive, that call from now faults, and its context stays broken */
    long faults_again; /* if not 0, what fault_at then becomes */
    long stays_broken; /* no context can be made after a fault */
    long memory;       /* in bytes; 0 is no limit */
    long capability;   /* 0 is 90 */
    long no_card;

    long calls, faults, bytes, contexts; /* so far, or alive */
    long copied_bytes;                   /* in both directions */
    long misuses;                        /* calls without a context, and copies outside its memory */
} FakeCuda;

FakeCuda *fake_cuda(void);
/* Whether that memory belongs to this thread's current context. */
bool fake_holds(const void *address, size_t bytes);

/* As an application would. A context must be empty when it is destroyed, unless it is broken. */
void *fake_context_create(void);
void fake_context_destroy(void *context);
