/* Running independent tasks on several threads. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* `worker` is below the thread count, and no two tasks that run at once share it. Worker 0 is the calling thread. */
typedef void (*ParallelTask)(void *context, size_t index, int worker);

/* Runs the tasks 0 to count - 1, started in that order, and waits for them. It cannot fail: where the system refuses a
 * thread, the others do its share. */
void parallel_for(int threads, size_t count, ParallelTask task, void *context);

/* A thread that takes none of the host's signals. Returns false if the system refuses it. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

int core_count(void); /* those that this process may run on */
double seconds_now(void);
