#include "ranks.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../report.h"

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)

/* As Open MPI, MPICH and its kin, and Slurm tell it. 0 without a launcher. */
static long launched_ranks(void) {
    const char *sizes[] = {getenv("OMPI_COMM_WORLD_SIZE"), getenv("PMI_SIZE"),
                           getenv("PMIX_RANK") ? getenv("SLURM_STEP_NUM_TASKS") : NULL};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i]) return strtol(sizes[i], NULL, 10);
    return 0;
}

/* The launcher joins the ranks' outputs as they come, and MPICH turns buffering off. */
static void write_whole_lines(void) {
    static char buffers[2][BUFSIZ];
    (void)setvbuf(stdout, buffers[0], _IOLBF, BUFSIZ);
    if (!reports_to_terminal()) (void)setvbuf(stderr, buffers[1], _IOLBF, BUFSIZ);
}

photic_status ranks_join(const Arguments *arguments, Cluster *cluster, photic_error *error) {
    const char *mode = argument_value(arguments, "mpi");
    long launched = launched_ranks();
    *cluster = (Cluster){0};
    if (!mode || !strcmp(mode, "auto")) mode = launched > 1 ? "on" : "off";
    if (!strcmp(mode, "off")) return PHOTIC_OK;
    if (strcmp(mode, "on") != 0) return refuse(error, "--mpi must be auto, on or off, not \"%s\"", mode);

    /* Open MPI's plug-ins need its symbols to be global. */
    void *module = dlopen(CLUSTER_MODULE, RTLD_NOW | RTLD_GLOBAL);
    bool (*join)(Cluster *) = module ? (bool (*)(Cluster *))dlsym(module, NAME_OF(CLUSTER_ENTRY)) : NULL;
    if (!join)
        return fail(error, PHOTIC_UNAVAILABLE, "cannot use MPI: %s; with --mpi off each rank works alone", dlerror());
    if (!join(cluster)) return fail(error, PHOTIC_UNAVAILABLE, "this MPI lacks MPI_THREAD_SERIALIZED");
    write_whole_lines();
    if (launched && cluster->size != launched)
        return fail(error, PHOTIC_UNAVAILABLE,
                    "%ld ranks were started, but MPI sees %d: " CLUSTER_MODULE " was built for another MPI", launched,
                    cluster->size);
    if (!cluster->rank && cluster->idle_cores > 0 && !argument_value(arguments, "threads"))
        report("the ranks may not use %d of this machine's cores; mpirun --bind-to none lets them",
               cluster->idle_cores);
    return PHOTIC_OK;
}

static void pause_for(long milliseconds) { nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL); }

void ranks_abort(const Cluster *cluster, const photic_error *error) {
    /* Where all fail alike, the leader's message is enough. */
    if (cluster->rank) pause_for(500);
    report("rank %d: %s", cluster->rank, error->message);
    pause_for(100); /* for the launcher to pass that on */
    int status = error->status == PHOTIC_INVALID ? 2 : 1;
    cluster->abort(status);
    _Exit(status);
}

double leaders_value(const Cluster *cluster, double value) {
    if (cluster->rank) value = 0;
    cluster->sum(&value, 1, CLUSTER_DOUBLE);
    return value;
}

bool agrees_with_leader(const Cluster *cluster, uint64_t hash) {
    double exact = (double)(hash >> 12);
    return leaders_value(cluster, exact) == exact;
}
