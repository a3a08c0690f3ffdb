#include "engine/memory_check.h"

#include "core/linux.h"
#include "engine/decomposition.h"

#include <sys/resource.h>

/* More ranks bring more halos and less even shares. */
static const double SLACK = 1.15;

static uint64_t process_bytes(void) {
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(space.rlim_cur, data.rlim_cur);
}

bool pw_check_memory(PwComm *comm, uint64_t bytes, uint64_t unused, GError **error) {
    const uint64_t node = pw_os_memory_limit(""), process = process_bytes();
    if (bytes + unused > process)
        bytes += unused;
    const uint64_t own[] = {(uint64_t)pw_comm_node(comm), bytes};
    g_autoptr(GPtrArray) all = pw_comm_allgather(comm, own, sizeof own);
    const double program = (double)pw_program_bytes(pw_comm_size(comm));
    double on_node = 0, divisible = 0;
    for (guint rank = 0; rank < all->len; rank++) {
        const uint64_t *other = g_bytes_get_data(all->pdata[rank], NULL);
        on_node += other[0] == own[0] ? (double)other[1] : 0;
        divisible += (double)other[1] - program;
    }
    if (bytes <= process && on_node <= (double)node)
        return true;
    uint64_t each = MIN(process, node / (uint64_t)pw_comm_node_size(comm));
    double ranks = ceil(SLACK * divisible /
                        fmax((double)each - (double)pw_program_bytes(2), (double)each / 8));
    return pw_bad_input(
        error,
        "the model will not fit in memory: rank %d needs %.0f MB and has %.0f MB; it would "
        "fit on %.0f ranks with that much each",
        pw_comm_rank(comm), (double)bytes / 1e6, (double)each / 1e6,
        fmax(ranks, pw_comm_size(comm) + 1));
}
