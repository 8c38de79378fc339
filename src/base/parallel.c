#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

typedef struct Job {
    ParallelTask task;
    void *context;
    size_t count;
    int threads;
    atomic_size_t next;
} Job;

typedef struct Worker {
    Job *job;
    int number;
} Worker;

/* Threads inherit the mask. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool is_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_started;
}

/* Each worker starts two more, so many cores are all busy after a few steps. */
static void *work(void *argument) {
    const Worker *self = argument;
    Job *job = self->job;
    Worker children[2] = {{job, 2 * self->number + 1}, {job, 2 * self->number + 2}};
    pthread_t threads[2];
    bool started[2];

    for (int i = 0; i < 2; i++)
        started[i] = children[i].number < job->threads && thread_start(&threads[i], work, &children[i]);

    for (size_t index = job->next++; index < job->count; index = job->next++)
        job->task(job->context, index, self->number);
    for (int i = 0; i < 2; i++)
        if (started[i]) pthread_join(threads[i], NULL);
    return NULL;
}

void parallel_for(int threads, size_t count, ParallelTask task, void *context) {
    Job job = {task, context, count, count < (size_t)threads ? (int)count : threads, 0};
    work(&(Worker){&job, 0});
}

int core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
