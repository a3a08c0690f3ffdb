/* Which thread does which tile or patch. No result depends on it. */
#ifndef PW_KERNEL_DEAL_H
#define PW_KERNEL_DEAL_H

#include "kernel/layout.h"

#include <stdatomic.h>

/* Threads are dealt items in turn, at least this many at a time. Activity comes in blobs, so a fine
 * deal keeps their work nearly even, and a fixed one keeps weights in the cache that last had them.
 */
#define PW_TURN 4
/* Longer turns, in which threads seldom write to the same cache line, are dealt if each can have
 * this many. */
#define PW_LEAST_TURNS_EACH 8
/* A thread that has run out helps at most this many of the next. */
#define PW_MOST_HELPED 4

/* How many of one thread's turns have been taken. The gap keeps each to its own cache line. */
typedef struct {
    atomic_uint taken;
    char gap[124];
} PwTurns;

typedef struct {
    uint32_t thread, threads;
    uint32_t turn;  /* in items */
    PwTurns *turns; /* one for each thread, from 0; or NULL, if each does its own, in order */
} PwSeat;

static inline uint32_t pw_turn_for(uint32_t count, uint32_t longer, int threads) {
    const bool enough = longer && count / longer >= PW_LEAST_TURNS_EACH * (uint32_t)threads;
    return enough ? MAX(longer, PW_TURN) : PW_TURN;
}

/* For a layout's tiles or its patches, the longer turn is a row of them. */
static inline uint32_t pw_layout_turn(const PwLayout *layout, bool patches, int threads) {
    const uint32_t cols = layout->n_tiles ? (uint32_t)layout->tiles[0].place.stride : 0;
    const uint32_t side = patches ? PW_LANES : PW_TILE_SIDE;
    return pw_turn_for(patches ? layout->n_patches : layout->n_tiles, (cols + side - 1) / side,
                       threads);
}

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
        hand->item = (turn * seat->threads + owner) * seat->turn;
        hand->end = MIN(hand->item + seat->turn, count);
        if (hand->item < count)
            return true;
        if (!seat->turns || hand->helped++ == MIN(seat->threads - 1, PW_MOST_HELPED))
            return false;
    }
}

#endif
