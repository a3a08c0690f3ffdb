/* However threads' steps interleave, each item is done once. */
#include "kernel/deal.h"

#include <criterion/criterion.h>

enum { MOST_THREADS = 9, MOST_ITEMS = 90 };

typedef struct {
    PwTurns turns[MOST_THREADS];
    PwHand hands[MOST_THREADS];
    bool finished[MOST_THREADS];
    int times[MOST_ITEMS];
    uint32_t doer[MOST_ITEMS];
} Table;

/* Returns whether the thread has just finished. */
static bool step(Table *table, PwSeat seat, uint32_t count) {
    PwHand *hand = &table->hands[seat.thread];
    if (table->finished[seat.thread])
        return false;
    if (!pw_deal_next(&seat, count, hand))
        return table->finished[seat.thread] = true;
    cr_assert_lt(hand->item, count);
    table->times[hand->item]++;
    table->doer[hand->item] = seat.thread;
    return false;
}

static void play(uint32_t threads, uint32_t count, uint32_t turn, bool helping, GRand *random) {
    Table table = {0};
    for (uint32_t left = threads; left;) {
        /* The lower threads are the quicker. */
        const int below = g_rand_int_range(random, 0, (int)threads) + 1;
        const PwSeat seat = {(uint32_t)g_rand_int_range(random, 0, below), threads, turn,
                             helping ? table.turns : NULL};
        left -= step(&table, seat, count);
    }
    for (uint32_t item = 0; item < count; item++)
        if (table.times[item] != 1 || (!helping && table.doer[item] != item / turn % threads))
            cr_assert_fail("%u threads: item %u of %u was done %d times, last by thread %u",
                           threads, item, count, table.times[item], table.doer[item]);
}

Test(deal, gives_each_item_once) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t threads = 1; threads <= MOST_THREADS; threads++)
        for (uint32_t count = 0; count <= MOST_ITEMS; count += 1 + count / 8) {
            const uint32_t turn = (uint32_t)g_rand_int_range(random, 1, 12);
            play(threads, count, turn, false, random);
            play(threads, count, turn, true, random);
        }
}

Test(deal, lets_a_thread_do_the_work_of_its_stalled_neighbours) {
    Table table = {0};
    const PwSeat last = {MOST_THREADS - 1, MOST_THREADS, PW_TURN, table.turns};
    while (!step(&table, last, MOST_ITEMS))
        continue;
    for (uint32_t item = 0; item < MOST_ITEMS; item++) {
        const uint32_t owner = item / PW_TURN % MOST_THREADS;
        cr_expect_eq(table.times[item], owner == last.thread || owner < PW_MOST_HELPED, "%u", item);
    }
}

Test(deal, lengthens_turns_only_while_every_thread_has_many) {
    cr_expect_eq(pw_turn_for(37 * 37, 37, 4), 37);
    cr_expect_eq(pw_turn_for(37 * 37, 37, 5), PW_TURN);
    cr_expect_eq(pw_turn_for(1000, 1, 2), PW_TURN);
    cr_expect_eq(pw_turn_for(0, 0, 2), PW_TURN);
}
