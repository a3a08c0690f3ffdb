/* The life of a response: a projection's activity for one delivered matrix.
 *
 * The plain rule is to compute every response in full when its matrix is delivered. The engine
 * gives the same bits with less work and less waiting, by computing a response earlier, later, for
 * some units only, or not at all. --no-early and --no-pruning turn those off. Each connection is in
 * one of these states:
 *
 *   CURRENT    `activity` is the response to `last`, the matrix last delivered, or was zeroed.
 *   EARLY      The same, and the projection is already at work on the next matrix in flight.
 *   DEFERRED   `activity` is out of date, or is right for some units only.
 *   RUNNING    The projection is computing the response to `last` for all units.
 *   PRUNED     It is computing that response only for the units whose output it could change.
 *
 *   from                function                   to
 *   CURRENT             pw_response_start_early    EARLY, if invariant 3 allows
 *   EARLY               pw_response_deliver        RUNNING
 *   EARLY               pw_response_cancel_early   CURRENT
 *   CURRENT, DEFERRED   pw_response_deliver        DEFERRED, or CURRENT if invariant 8 allows
 *   DEFERRED            pw_response_start          RUNNING, or PRUNED if it is given units
 *   RUNNING             pw_response_finish         CURRENT
 *   PRUNED              pw_response_finish         DEFERRED
 *   DEFERRED            pw_response_discard        CURRENT, though it was never computed
 *   DEFERRED            pw_response_zero           CURRENT
 *
 * A response that is EARLY, RUNNING or PRUNED may be a copy of a twin's (twins.h), and then its
 * projection has no work. In any other state these functions leave the state as it is. The
 * invariants are:
 *
 * 1. Between supersteps no response is RUNNING or PRUNED. Between runs all are CURRENT, except on
 *    a measuring copy, whose projections' activities are never read.
 * 2. Weights change only while the response is CURRENT, or if the run's very next instant replaces
 *    it. A deferred response so uses the weights of its delivery, and `delivery` keeps its strength
 *    and parameters from then.
 * 3. A response starts early only if its sheet cannot learn, the schedule changes nothing and the
 *    run does not end before it is due.
 * 4. When a sheet activates, each of its responses is CURRENT or has just been PRUNED. A unit that
 *    was left out is silent whatever that response would have been; see pruning.h.
 * 5. A response is discarded only if its sheet will zero it before the run ends. A run that is
 *    asked to stop therefore goes on to `must_reach`, the latest time that 2 or 5 relies on.
 * 6. Functions on a projection see every delivery, at its time. So a response with input functions
 *    or source delays is never EARLY, and one with output functions is never PRUNED or discarded.
 * 7. Wherever finishing a response is collective, every rank has the same states. Elsewhere a rank
 *    may start early, prune or repeat as its own cells and weights allow.
 * 8. A delivery leaves the response CURRENT only if the matrix, the strength and the weights are
 *    those that `activity` was computed from, or that it was paired with: where a delay spans two
 *    sendings, one pass through the weights answers the matrix delivered and the next in flight.
 *    If that pass was PRUNED, the next delivery leaves the response DEFERRED but right for some
 *    units, and only the others are computed.
 *
 * In GCAL, V1's inhibition is DEFERRED at each delivery, PRUNED once excitation is known, and
 * DEFERRED again until the next delivery replaces it. Its excitation goes EARLY as soon as V1 has
 * sent. Both are discarded at time 1.00, when V1 learns, unless the run ends before 1.20. */
#ifndef PW_ENGINE_RESPONSE_H
#define PW_ENGINE_RESPONSE_H

#include "engine/engine.h"

typedef enum { PW_CURRENT, PW_EARLY, PW_DEFERRED, PW_RUNNING, PW_PRUNED } PwResponseState;

/* Each takes the index of a connection. */
void pw_response_start_early(PwEngine *engine, int index);
void pw_response_cancel_early(PwEngine *engine, int index);
void pw_response_deliver(PwEngine *engine, int index);
/* `wanted` marks the units to compute, or is NULL for all. */
void pw_response_start(PwEngine *engine, int index, const uint8_t *wanted);
void pw_response_finish(PwEngine *engine, int index);
void pw_response_discard(PwEngine *engine, int index);
void pw_response_zero(PwEngine *engine, int index);
/* Drops what earlier responses tell about the next, for when anything may have changed. */
void pw_response_forget(PwEngine *engine, int index);

#endif
