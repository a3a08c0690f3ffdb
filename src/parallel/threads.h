/* How many threads a rank should run, given the cores that it is bound to. */
#ifndef PW_PARALLEL_THREADS_H
#define PW_PARALLEL_THREADS_H

#include "comm/comm.h"

/* The CPUs that this rank may run on. */
int pw_bound_cpus(void);

/* OMP_NUM_THREADS if it is set; else this rank's CPUs, divided among the node's ranks that are
 * bound to any of the same. Collective. */
int pw_default_threads(PwComm *comm);

#endif
