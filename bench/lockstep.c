/* What a second core gains, in turns short enough that a shared machine treats both sides alike.
 *
 *     [mpirun -n 2] lockstep MODEL|STATE TURNS ITERATIONS [NAME=VALUE]...
 *
 * takes the same iterations on one core, on two (as ranks under mpirun, else as threads), and in
 * two separate copies at once. Each turn prints the ms an iteration of those three, and then the
 * ns that a cache line took from one core to the other, before and after the run on two.
 */
#include <pinwheel/mpi.h>
#include <pinwheel/pinwheel.h>

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

enum { ALONE, TOGETHER, COPY, OTHER_COPY, SIMULATIONS };
enum { WARM_PASSES = 100, TIMED_PASSES = 400 };
/* A hypervisor places a core anew when it wakes, so rests let one run meet several placements. */
enum { REST_MICROSECONDS = 50000 };

typedef struct {
    int rank, ranks;
    atomic_uint *ball; /* that both cores can reach */
    PwSimulation *sims[SIMULATIONS];
    PwTime step;
} Rig;

/* Each side waits for the other's pass, and returns it. */
static double rally(atomic_uint *ball, unsigned side) {
    double start = 0;
    for (unsigned pass = 0; pass < WARM_PASSES + TIMED_PASSES; pass += 2) {
        if (pass == WARM_PASSES)
            start = omp_get_wtime();
        while (atomic_load(ball) % 2 != side)
            continue;
        atomic_store_explicit(ball, !side, memory_order_release);
    }
    return 1e9 * (omp_get_wtime() - start) / TIMED_PASSES;
}

static double crossing_ns(const Rig *rig) {
    if (rig->ranks > 1)
        return rally(rig->ball, (unsigned)rig->rank);
    double ns[2] = {0};
#pragma omp parallel num_threads(2)
    if (omp_get_num_threads() == 2)
        ns[omp_get_thread_num()] = rally(rig->ball, (unsigned)omp_get_thread_num());
    if (ns[0] == 0)
        g_error("OpenMP gives only one thread");
    return ns[0];
}

static double meet(const Rig *rig) {
    if (rig->ranks > 1)
        MPI_Barrier(MPI_COMM_WORLD);
    return omp_get_wtime();
}

static void step(const Rig *rig, int which) {
    GError *error = NULL;
    if (rig->sims[which] && !pw_simulation_step(rig->sims[which], rig->step, &error))
        g_error("%s", error->message);
}

static double time_step(const Rig *rig, int which) {
    const double start = meet(rig);
    if (which == COPY && rig->ranks == 1) {
#pragma omp parallel for num_threads(2)
        for (int copy = COPY; copy <= OTHER_COPY; copy++)
            step(rig, copy);
    } else {
        step(rig, which);
    }
    return 1e3 * (meet(rig) - start) / pw_time_to_double(rig->step);
}

static void take_turn(const Rig *rig) {
    g_usleep(REST_MICROSECONDS);
    const double alone = time_step(rig, ALONE), before = crossing_ns(rig);
    const double together = time_step(rig, TOGETHER), after = crossing_ns(rig);
    const double copies = time_step(rig, COPY);
    if (rig->rank == 0)
        printf("%g %g %g %g %g\n", alone, together, copies, before, after);
}

static bool open_all(Rig *rig, PwWorld *world, const char *source, const char *const *settings,
                     GError **error) {
    GError *failure = NULL;
    const PwOptions one = {.parameters = settings, .threads = 1};
    for (int which = 0; !failure && which < SIMULATIONS; which++)
        if (which == COPY || (which == ALONE && rig->rank == 0) ||
            (which == OTHER_COPY && rig->ranks == 1))
            rig->sims[which] = pw_simulation_open(source, &one, &failure);
    if (!pw_world_agree(world, failure, error))
        return false;
    const PwOptions two = {.world = world, .parameters = settings, .threads = 2 / rig->ranks};
    rig->sims[TOGETHER] = pw_simulation_open(source, &two, error);
    return rig->sims[TOGETHER];
}

static void take_turns(Rig *rig, int turns) {
    static _Alignas(128) atomic_uint own_ball;
    MPI_Win window = MPI_WIN_NULL;
    rig->ball = &own_ball;
    if (rig->ranks > 1) {
        MPI_Aint bytes = sizeof *rig->ball;
        int unit = 1;
        MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &rig->ball, &window);
        atomic_init(rig->ball, 0);
        MPI_Win_shared_query(window, 0, &bytes, &unit, &rig->ball);
    }
    for (int turn = 0; turn < turns; turn++)
        take_turn(rig);
    if (rig->ranks > 1)
        MPI_Win_free(&window);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(PwWorld) world = pw_world_start(&error);
    Rig rig = {.rank = pw_world_rank(world), .ranks = pw_world_size(world)};
    const int turns = argc > 3 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 0;
    rig.step = argc > 3 ? g_ascii_strtoll(argv[3], NULL, 10) * PW_TIME_UNIT : 0;
    const bool ready = world && turns > 0 && rig.step > 0 && rig.ranks <= 2 &&
                       open_all(&rig, world, argv[1], (const char *const *)argv + 4, &error);
    if (ready)
        take_turns(&rig, turns);
    else
        (void)fprintf(stderr, "%s\n",
                      error ? error->message
                            : "usage: [mpirun -n 2] lockstep MODEL|STATE TURNS ITERATIONS "
                              "[NAME=VALUE]...");
    for (int which = 0; which < SIMULATIONS; which++)
        pw_simulation_free(rig.sims[which]);
    return ready ? 0 : 2;
}
