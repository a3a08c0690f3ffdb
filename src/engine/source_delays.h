/* Source delays: each cell of a projection's source arrives its own number of deliveries late. */
#ifndef PW_ENGINE_SOURCE_DELAYS_H
#define PW_ENGINE_SOURCE_DELAYS_H

#include "engine/engine.h"
#include "kernel/activity.h"

typedef struct {
    int32_t *steps;       /* NULL, or the delay of each cell of the connection's input chain */
    PwActivity **history; /* the deliveries that those reach back to, newest first */

    /* Where those cells are in a matrix, by ascending delay, and where those of each delay end.
     * Clear `sorted` whenever `steps` may have been written to. */
    bool sorted;
    uint32_t *places, *ends;
} PwSourceDelays;

/* These take the index of a connection. Its input chain must have been built. */
bool pw_source_delays_build(PwEngine *engine, int index, GError **error);
/* A matrix with each cell's value of some deliveries ago. `newest` enters the history. */
PwActivity *pw_source_delays_apply(PwEngine *engine, int index, PwActivity *newest);

void pw_source_delays_clear(PwSourceDelays *delays);

#endif
