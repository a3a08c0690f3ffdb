/* When things happen. That never depends on an activity or a weight, so the timeline is an object
 * of its own. It is cheap to copy and run ahead, which is how the engine learns that a response can
 * be started early or left out, and how `check` finds settling that does not fit. */
#ifndef PW_ENGINE_TIMELINE_H
#define PW_ENGINE_TIMELINE_H

#include "engine/firing.h"

/* Loops with unequal delays can multiply instants without end. */
#define PW_MAX_INSTANTS_PER_UNIT 10000

typedef struct {
    PwFiringState state;
    bool informed; /* since the timeline was reset, input has had time to reach it */

    /* At the latest instant. */
    PwTurn turn;
    bool received, sends; /* down at least one connection */
    PwTime next_turn;     /* 0 until pw_timeline_next_turn has found it */
} PwSheetClock;

typedef struct {
    GArray *due;                   /* PwTime of each matrix in flight, ascending */
    int informed_sends;            /* by its source, once that was informed */
    PwTime informs;                /* when input has come through it from every source cell */
    bool delivered, sent, dropped; /* at the latest instant */
} PwConnectionClock;

typedef struct {
    const PwModel *model;
    PwSheetClock *sheets;
    PwConnectionClock *connections;
} PwTimeline;

/* At rest, before anything of time 0. */
PwTimeline *pw_timeline_new(const PwModel *model);
PwTimeline *pw_timeline_copy(const PwTimeline *timeline);
void pw_timeline_free(PwTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwTimeline, pw_timeline_free)

/* Nothing in flight, and the next presentations after `time`, or from 0 if that is 0. */
void pw_timeline_reset(PwTimeline *timeline, PwTime time);

/* The next instant with a presentation or a delivery, or PW_TIME_NEVER. */
PwTime pw_timeline_next(const PwTimeline *timeline);
/* Goes through that instant. */
void pw_timeline_step(PwTimeline *timeline, PwTime now);

/* These two run a copy of the timeline up to 64 instants ahead, and assume that the schedule does
 * not change `settle`. The first gives the time of the next turn of a sheet whose iteration has
 * just ended, or PW_TIME_NEVER if that is further off. The second is false only if the sheet is
 * certain not to learn before `time`. */
PwTime pw_timeline_next_turn(PwTimeline *timeline, int sheet);
bool pw_timeline_may_learn_before(const PwTimeline *timeline, int sheet, PwTime time);

/* Counts instants in the present unit of time, and refuses one too many. Zero-initialise it. */
typedef struct {
    PwTime unit;
    int instants;
} PwInstantCounter;

bool pw_count_instant(PwInstantCounter *counter, PwTime now, GError **error);

#endif
