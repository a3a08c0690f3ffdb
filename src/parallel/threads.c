#include "parallel/threads.h"

#include <omp.h>
#include <sched.h>
#include <string.h>

typedef struct {
    uint64_t node;
    cpu_set_t cpus;
} Binding;

int pw_bound_cpus(void) {
    /* Unlike this thread's own mask, OpenMP's count outlasts OMP_PROC_BIND. */
    return omp_get_num_procs();
}

int pw_default_threads(PwComm *comm) {
    Binding own;
    memset(&own, 0, sizeof own);
    own.node = (uint64_t)pw_comm_node(comm);
    if (sched_getaffinity(0, sizeof own.cpus, &own.cpus) != 0)
        memset(&own.cpus, 0xff, sizeof own.cpus);
    g_autoptr(GPtrArray) all = pw_comm_allgather(comm, &own, sizeof own);
    int sharers = 0;
    for (guint rank = 0; rank < all->len; rank++) {
        Binding other;
        memcpy(&other, g_bytes_get_data(all->pdata[rank], NULL), sizeof other);
        CPU_AND(&other.cpus, &other.cpus, &own.cpus);
        sharers += other.node == own.node && CPU_COUNT(&other.cpus) > 0;
    }
    if (g_getenv("OMP_NUM_THREADS"))
        return omp_get_max_threads();
    return MAX(1, pw_bound_cpus() / MAX(sharers, 1));
}
