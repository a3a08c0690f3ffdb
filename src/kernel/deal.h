/* Which thread does which tile or patch. No result depends on it. */
#ifndef PW_KERNEL_DEAL_H
#define PW_KERNEL_DEAL_H

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Threads are dealt items in turn, this many at a time. Activity comes in blobs, so a fine deal
 * keeps their work nearly even, and a fixed one keeps weights in the cache that last had them. */
#define PW_TURN 4
/* A thread that has run out helps at most this many of the next. */
#define PW_MOST_HELPED 4

/* How many of one thread's turns have been taken. The gap keeps each to its own cache line. */
typedef struct {
    atomic_uint taken;
    char gap[124];
} PwTurns;

typedef struct {
    uint32_t thread, threads;
    PwTurns *turns; /* one for each thread, from 0; or NULL, if each does its own, in order */
} PwSeat;

/* Where a thread is among the items. It starts as zeros. */
typedef struct {
    uint32_t item, end; /* of the turn */
    uint32_t taken, helped;
} PwHand;

/* Moves on to the thread's next of `count` items, if there is one. */
static inline bool pw_deal_next(const PwSeat *seat, uint32_t count, PwHand *hand) {
    if (++hand->item < hand->end)
        return true;
    for (uint32_t owner = seat->thread;;) {
        uint32_t turn = hand->taken++;
        if (seat->turns) {
            owner = (seat->thread + hand->helped) % seat->threads;
            turn = atomic_fetch_add_explicit(&seat->turns[owner].taken, 1, memory_order_relaxed);
        }
        hand->item = (turn * seat->threads + owner) * PW_TURN;
        hand->end = MIN(hand->item + PW_TURN, count);
        if (hand->item < count)
            return true;
        if (!seat->turns || hand->helped++ == MIN(seat->threads - 1, PW_MOST_HELPED))
            return false;
    }
}

#endif
