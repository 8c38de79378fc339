/* Being one of the ranks of an MPI job. */
#pragma once
#include "../../mpi/cluster.h"
#include "request.h"

/* Leaves the cluster's size 0 unless --mpi or a launcher asks for one. */
photic_status ranks_join(const Arguments *arguments, Cluster *cluster, photic_error *error);
/* Says why, and ends every rank. */
_Noreturn void ranks_abort(const Cluster *cluster, const photic_error *error);

/* These are for all ranks at once. */

double leaders_value(const Cluster *cluster, double value);
bool agrees_with_leader(const Cluster *cluster, uint64_t hash);
/* Renders the job's shot together, and the leader writes it. */
photic_status share_shot(const Cluster *cluster, const Request *request, Job *job, photic_error *error);
