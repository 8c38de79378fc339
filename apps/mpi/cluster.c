/* For another MPI than the one that Photic was built with: mpicc -O2 -shared -fPIC cluster.c -o libphotic-mpi.so */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cluster.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { TAG_ADD, TAG_DONE, TAG_ANSWER };
enum { LONGEST_MESSAGE = 1 << 22 }; /* in values; it bounds MPI's own buffers */

static int own_rank, rank_count;
static _Atomic int64_t counter; /* on rank 0 */
static pthread_t keeper;
static atomic_bool has_keeper, is_aborting;

/* MPI's own waiting spins, on a core that another rank could render with. */
static void doze(void) { nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); }

/* False if the job is being aborted. */
static bool receive(int source, int64_t *value, MPI_Status *status) {
    for (int has_come = 0; MPI_Iprobe(source, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, status), !has_come; doze())
        if (is_aborting) return false;
    MPI_Recv(value, 1, MPI_INT64_T, status->MPI_SOURCE, status->MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return true;
}

static void meet(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), !is_done;) doze();
}

static void sum(void *values, size_t count, ClusterType type) {
    MPI_Datatype datatype = type == CLUSTER_UINT32 ? MPI_UINT32_T : type == CLUSTER_FLOAT ? MPI_FLOAT : MPI_DOUBLE;
    size_t size = type == CLUSTER_DOUBLE ? sizeof(double) : sizeof(float);
    meet();
    for (size_t done = 0; done < count; done += LONGEST_MESSAGE) {
        char *start = (char *)values + done * size;
        int length = count - done < LONGEST_MESSAGE ? (int)(count - done) : LONGEST_MESSAGE;
        if (type == CLUSTER_FLOAT)
            MPI_Reduce(own_rank ? start : MPI_IN_PLACE, own_rank ? NULL : start, length, datatype, MPI_SUM, 0,
                       MPI_COMM_WORLD);
        else
            MPI_Allreduce(MPI_IN_PLACE, start, length, datatype, MPI_SUM, MPI_COMM_WORLD);
    }
}

/* Only one thread at a time may call MPI. */
static void abort_job(int exit_status) {
    is_aborting = true;
    if (has_keeper) pthread_join(keeper, NULL);
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

/* A thread answers, because over TCP a one-sided MPI_Fetch_and_op would wait until rank 0 next called MPI. */
static void *keep_counter(void *unused) {
    int64_t value = 0;
    MPI_Status status;
    for (int asking = rank_count - 1; asking && receive(MPI_ANY_SOURCE, &value, &status);) {
        asking -= status.MPI_TAG == TAG_DONE;
        value = atomic_fetch_add(&counter, value);
        MPI_Send(&value, 1, MPI_INT64_T, status.MPI_SOURCE, TAG_ANSWER, MPI_COMM_WORLD);
    }
    return unused;
}

static int64_t ask(int tag, int64_t amount) {
    int64_t before = 0;
    MPI_Status status;
    MPI_Send(&amount, 1, MPI_INT64_T, 0, tag, MPI_COMM_WORLD);
    receive(0, &before, &status);
    return before;
}

static void open_counter(void) {
    counter = 0;
    has_keeper = !own_rank && !pthread_create(&keeper, NULL, keep_counter, NULL);
    if (!own_rank && !has_keeper) abort_job(EXIT_FAILURE);
}

static int64_t add(int64_t amount) { return own_rank ? ask(TAG_ADD, amount) : atomic_fetch_add(&counter, amount); }

static void close_counter(void) {
    if (own_rank)
        ask(TAG_DONE, 0);
    else
        pthread_join(keeper, NULL);
    has_keeper = false;
}

static void leave(void) {
    meet();
    MPI_Finalize();
}

/* A core that several ranks may run on counts for one of them, in turn. */
static void share_cores(MPI_Comm machine, Cluster *cluster) {
    cpu_set_t allowed;
    int own[CPU_SETSIZE], places[CPU_SETSIZE], sharers[CPU_SETSIZE], used = 0;
    if (sched_getaffinity(0, sizeof allowed, &allowed)) CPU_ZERO(&allowed);
    for (int core = 0; core < CPU_SETSIZE; core++) own[core] = CPU_ISSET(core, &allowed) != 0;
    MPI_Scan(own, places, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    MPI_Allreduce(own, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    for (int core = 0, turn = 0; core < CPU_SETSIZE; core++) {
        if (own[core]) cluster->threads += turn++ % sharers[core] == places[core] - 1;
        used += sharers[core] > 0;
    }
    if (!cluster->threads) cluster->threads = 1;
    cluster->idle_cores = (int)sysconf(_SC_NPROCESSORS_ONLN) - used;
}

/* A scheduler may show each rank a GPU of its own, which is then its first. */
static void share_gpus(MPI_Comm machine, Cluster *cluster) {
    uint32_t color = 0;
    for (const char *c = getenv("CUDA_VISIBLE_DEVICES"); c && *c; c++) color = 31 * color + (uint8_t)*c;
    MPI_Comm peers;
    MPI_Comm_split(machine, (int)(color & INT32_MAX), own_rank, &peers);
    MPI_Comm_rank(peers, &cluster->gpu);
    MPI_Comm_free(&peers);
}

bool CLUSTER_ENTRY(Cluster *cluster) {
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    *cluster = (Cluster){own_rank, rank_count, 0, 0, 0, sum, open_counter, add, close_counter, leave, abort_job};
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, own_rank, MPI_INFO_NULL, &machine);
    share_cores(machine, cluster);
    share_gpus(machine, cluster);
    MPI_Comm_free(&machine);
    return threading >= MPI_THREAD_SERIALIZED;
}
