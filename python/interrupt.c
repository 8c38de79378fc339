/* Lets Ctrl-C stop a long call. Python's own handler only sets a flag, which nothing reads until the call returns.
 * The signal is held back until then, since an exception at the very start of a ctypes callback would be lost.
 * Only the main thread calls these. */
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct Call {
    void (*cancel)(void *handle);
    void *handle;
    volatile bool *was_signalled;
} Call;

enum { MAX_DEPTH = 16 }; /* callbacks may make calls of their own */
static Call calls[MAX_DEPTH];
static atomic_int depth;
static atomic_bool is_held;
static struct sigaction host;

static bool host_has_handler(void) {
    return !(host.sa_flags & SA_SIGINFO) && host.sa_handler != SIG_DFL && host.sa_handler != SIG_IGN;
}

static void handle_signal(int number) {
    int count = depth;
    /* A second signal goes through at once, for a callback that never ends. */
    if (count < 1 || count > MAX_DEPTH || atomic_exchange(&is_held, true)) {
        host.sa_handler(number);
        return;
    }
    const Call *call = &calls[count - 1];
    *call->was_signalled = true;
    call->cancel(call->handle);
}

EXPORT void begin_call(void (*cancel)(void *handle), void *handle, bool *was_signalled) {
    if (depth < MAX_DEPTH) calls[depth] = (Call){cancel, handle, was_signalled};
    if (depth++) return;
    sigaction(SIGINT, NULL, &host);
    struct sigaction ours = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    if (host_has_handler()) sigaction(SIGINT, &ours, NULL);
}

EXPORT int call_depth(void) { return depth; }

/* Takes the depth from before the call, since an exception may have come before begin_call. */
EXPORT void end_call(int outer_depth) {
    if (depth && !outer_depth && host_has_handler()) sigaction(SIGINT, &host, NULL);
    depth = outer_depth;
    if (atomic_exchange(&is_held, false)) host.sa_handler(SIGINT);
}
