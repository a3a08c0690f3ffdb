/* For programs that use MPI themselves. No other header of ours includes MPI's. */
#ifndef PINWHEEL_MPI_H
#define PINWHEEL_MPI_H

/* The C++ bindings left the standard in MPI-3, and need a library of their own. */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif

#include <mpi.h>
#include <pinwheel/world.h>

G_BEGIN_DECLS

/* The ranks of an intracommunicator. We work on duplicates, so our messages never meet yours.
 * Only the calling thread uses MPI: ask for MPI_THREAD_FUNNELED, or for MPI_THREAD_MULTIPLE to run
 * simulations from several threads. Collective. */
PW_API PwWorld *pw_world_new(MPI_Comm communicator, GError **error);

G_END_DECLS

#endif
