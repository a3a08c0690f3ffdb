/* Two independent simulations in one MPI job: the even ranks train one seed, and the odd another.
 *
 *     cc split_communicator.c $(pkg-config --cflags --libs pinwheel) -o split_communicator
 *     mpirun -n 4 ./split_communicator
 */
#include <pinwheel/mpi.h>
#include <pinwheel/pinwheel.h>
#include <stdio.h>

static bool train(MPI_Comm half, const char *seed, GError **error) {
    g_autoptr(PwWorld) world = pw_world_new(half, error);
    /* Each half sees only its own ranks, so by default both would take all of a node's cores. */
    PwOptions options = {.world = world,
                         .parameters = (const char *[]){"cortex_density=16", seed, NULL},
                         .threads = 1};
    g_autoptr(PwSimulation) sim = world ? pw_simulation_open("gcal", &options, error) : NULL;
    if (!sim || !pw_simulation_run(sim, 20 * PW_TIME_UNIT, error))
        return false;
    g_autofree char *digest = pw_simulation_digest(sim, error);
    if (digest && pw_world_rank(world) == 0)
        printf("%s %s\n", seed, digest);
    return digest != NULL;
}

int main(int argc, char **argv) {
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

    g_autoptr(GError) error = NULL;
    bool ok = train(half, rank % 2 ? "seed=2" : "seed=1", &error);
    if (!ok && rank < 2)
        fprintf(stderr, "%s\n", error->message);

    MPI_Comm_free(&half);
    MPI_Finalize();
    return !ok;
}
