/* What the program needs of MPI. Only the module libphotic-mpi.so links it, so the program runs where there is none. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLUSTER_MODULE "libphotic-mpi.so"
#define CLUSTER_ENTRY photic_cluster_join_1 /* the number rises when the struct changes */

typedef enum { CLUSTER_UINT32, CLUSTER_FLOAT, CLUSTER_DOUBLE } ClusterType;

/* An error within MPI ends the whole job, with MPI's message. No call keeps a core busy while it waits for a rank. */
typedef struct Cluster {
    int rank, size;
    int gpu;        /* its place among the ranks of its machine that see the same GPUs */
    int threads;    /* its share of the cores that it may run on */
    int idle_cores; /* of its machine, that no rank may run on */

    /* For all ranks at once. Only rank 0 gets the sums of floats. */
    void (*sum)(void *values, size_t count, ClusterType type);

    /* A number that the ranks share, from 0. All open it and all close it, and between those they only add to it,
     * whenever they like. An addition returns what it held before. */
    void (*open_counter)(void);
    int64_t (*add)(int64_t amount);
    void (*close_counter)(void);

    void (*leave)(void);
    void (*abort)(int exit_status); /* ends every rank */
} Cluster;

/* False if this MPI allows no second thread. */
__attribute__((visibility("default"))) bool CLUSTER_ENTRY(Cluster *cluster);
