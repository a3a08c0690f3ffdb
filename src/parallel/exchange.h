/* Under `split`: brings each rank the cells of other ranks' blocks that its fields read, in one
 * message from each neighbour for all the sheets that send in a superstep. */
#ifndef PW_PARALLEL_EXCHANGE_H
#define PW_PARALLEL_EXCHANGE_H

#include "comm/comm.h"
#include "core/spans.h"
#include "kernel/activity.h"

/* Each sheet's part of a message has this, then at most 4 bytes a cell. */
#define PW_EXCHANGE_HEADER_BYTES 4

typedef struct PwExchange PwExchange;

/* For each sheet, `owned` is this rank's blocks and `held` is those and all that it reads.
 * Collective, but fails on one rank alone. */
PwExchange *pw_exchange_new(PwComm *comm, int n_sheets, const PwRegion *owned, const PwRegion *held,
                            PwSpans *spans, GError **error);
void pw_exchange_free(PwExchange *exchange);

/* `matrices` has one for each sheet that sends and NULL for the others, the same on every rank.
 * Each holds this rank's blocks, is 0 elsewhere, and is listed. Those that await other ranks'
 * cells are `incomplete` until the end, and must then be indexed again. */
void pw_exchange_begin(PwExchange *exchange, PwActivity *const *matrices);
void pw_exchange_end(PwExchange *exchange, PwActivity *const *matrices);

#endif
