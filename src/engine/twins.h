/* Twins: shared projections from one sheet whose weights are the same, or exactly opposite, as
 * those of ON and OFF cells are. Negating every weight negates every partial sum, so one response
 * gives the bits of both. */
#ifndef PW_ENGINE_TWINS_H
#define PW_ENGINE_TWINS_H

#include "engine/engine.h"
#include "projection/projection.h"

typedef struct {
    int first;     /* the earliest of its twins, which may be itself, or -1 if it has none */
    bool opposite; /* to that one */
    bool copied;   /* its response under way is a copy, and its projection has no work */

    /* In the first of the twins: a whole response that one of them has computed in this superstep.
     */
    const PwActivity *source; /* NULL if there is none */
    float strength;
    const float *response;
    bool response_opposite;
} PwTwin;

/* For when weights or fields may have changed. */
void pw_twins_find(PwEngine *engine);
/* Responses may be overwritten after their superstep. */
void pw_twins_forget(PwEngine *engine);

/* As the operations of a connection's projection, which they call unless a twin has the answer. */
void pw_twins_start_activate(PwEngine *engine, int index, const PwActivationRequest *request);
void pw_twins_finish_activate(PwEngine *engine, int index, GError **error);

#endif
