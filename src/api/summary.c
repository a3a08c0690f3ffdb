/* The start-up line: what a simulation runs on. */
#include "api/api.h"

#include "parallel/threads.h"
#include <sched.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int threads, cpus;
    bool bound;    /* to fewer CPUs than its node has */
    bool one_core; /* its CPUs are the hardware threads of a single core */
    char kernel[32], devices[256];
} Seat;

static bool on_one_core(int cpus) {
    cpu_set_t mask;
    /* OMP_PROC_BIND narrows this thread's mask, which then says nothing of the others. */
    if (cpus == 1 || sched_getaffinity(0, sizeof mask, &mask) != 0 || CPU_COUNT(&mask) != cpus)
        return cpus == 1;
    g_autofree char *first = NULL;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &mask))
            continue;
        g_autofree char *path =
            g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
        g_autofree char *siblings = NULL;
        if (!g_file_get_contents(path, &siblings, NULL, NULL) ||
            (first && strcmp(first, siblings) != 0))
            return false;
        if (!first)
            first = g_steal_pointer(&siblings);
    }
    return true;
}

static Seat own_seat(const PwEngine *engine) {
    Seat seat;
    memset(&seat, 0, sizeof seat);
    seat.threads = pw_engine_threads(engine);
    seat.cpus = pw_bound_cpus();
    seat.bound = seat.cpus < sysconf(_SC_NPROCESSORS_ONLN);
    seat.one_core = on_one_core(seat.cpus);
    g_strlcpy(seat.kernel, pw_engine_kernel(engine), sizeof seat.kernel);
    g_autofree char *devices = pw_engine_devices(engine);
    g_strlcpy(seat.devices, devices, sizeof seat.devices);
    return seat;
}

static void append_count(GString *line, int least, int most, const char *noun) {
    if (least < most)
        g_string_append_printf(line, "%d to ", least);
    g_string_append_printf(line, "%d %s%s", most, noun, most == 1 ? "" : "s");
}

static bool crowded(const Seat *seat) {
    return seat->threads > seat->cpus || (seat->bound && seat->one_core && seat->threads > 1);
}

static void warn(const PwSimulation *sim, int rank, const Seat *seat) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "warning: the %d threads of rank %d share ", seat->threads, rank);
    if (seat->one_core)
        g_string_append(line, "one core");
    else
        append_count(line, seat->cpus, seat->cpus, "CPU");
    if (seat->bound)
        g_string_append_printf(line,
                               " that it is bound to; give mpirun --bind-to none or --map-by "
                               "slot:PE=%d, or srun --cpus-per-task=%d",
                               seat->threads, seat->threads);
    sim->notice(sim->notice_data, line->str);
}

/* Each list that some rank has, and then the projections that no device can run. */
static void append_devices(GString *line, const PwEngine *engine, const GPtrArray *seats) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint rank = 0; rank < seats->len; rank++) {
        const Seat *seat = g_bytes_get_data(seats->pdata[rank], NULL);
        if (g_hash_table_add(seen, (void *)seat->devices))
            g_string_append_printf(line, "%s%s", rank ? " and " : ", devices ", seat->devices);
    }
    if (g_hash_table_contains(seen, "none"))
        return;
    const PwModel *model = pw_engine_model(engine);
    bool any = false;
    g_string_append(line, " for all projections");
    for (int i = 0; i < model->n_projections; i++) {
        const PwProjectionSpec *spec = &model->projections[i];
        if (pw_engine_is_on_devices(engine, i))
            continue;
        g_string_append_printf(line, "%s%s/%s", any ? ", " : " but these, on the host: ",
                               model->sheets[spec->to].name, spec->name);
        any = true;
    }
}

char *pw_simulation_summary(PwSimulation *sim) {
    Seat own = own_seat(pw_simulation_engine(sim)), least = own, most = own;
    g_autoptr(GPtrArray) all = pw_comm_allgather(sim->comm, &own, sizeof own);
    g_autoptr(GString) kernels = g_string_new(NULL);
    bool warned = !sim->notice;
    for (guint rank = 0; rank < all->len; rank++) {
        Seat seat;
        memcpy(&seat, g_bytes_get_data(all->pdata[rank], NULL), sizeof seat);
        least.threads = MIN(least.threads, seat.threads);
        most.threads = MAX(most.threads, seat.threads);
        least.cpus = MIN(least.cpus, seat.cpus);
        most.cpus = MAX(most.cpus, seat.cpus);
        most.bound |= seat.bound;
        if (!strstr(kernels->str, seat.kernel))
            g_string_append_printf(kernels, "%s%s", kernels->len ? " and " : "", seat.kernel);
        if (!warned && crowded(&seat)) {
            warn(sim, (int)rank, &seat);
            warned = true;
        }
    }
    GString *line = g_string_new(pw_simulation_model(sim)->name);
    g_string_append(line, ": ");
    append_count(line, (int)all->len, (int)all->len, "rank");
    g_string_append(line, " x ");
    append_count(line, least.threads, most.threads, "thread");
    g_string_append_printf(line, ", kernel %s, placement %s, binding ", kernels->str,
                           pw_placement_name(sim->placement));
    if (most.bound) {
        append_count(line, least.cpus, most.cpus, "CPU");
        g_string_append(line, " a rank");
    } else {
        g_string_append(line, "none");
    }
    append_devices(line, pw_simulation_engine(sim), all);
    return g_string_free(line, FALSE);
}
