/* The event loop's place on the wheel. Turns that the loop asks for within the next 64 are kept in
 * a word of the hand's own, which stays in a register: in the wheel's bitmap, each would have to
 * wait for the store of the one before. */
#pragma once

#include "engine/wheel.h"

struct hand {
    struct wheel *wheel;
    uint64_t now;
    uint64_t near; /* by turn, modulo 64 */
};

HOT void hand_mark(struct hand *hand, uint64_t turn) {
    if (LIKELY(turn - hand->now < WORD_TURNS))
        hand->near |= UINT64_C(1) << turn % WORD_TURNS;
    else
        wheel_mark(hand->wheel, turn);
}

HOT void hand_add(struct hand *hand, struct sleeper *sleeper, uint64_t turn) {
    if (turn - hand->now < WORD_TURNS) {
        hand->near |= UINT64_C(1) << turn % WORD_TURNS;
        wheel_link(hand->wheel, sleeper, turn);
    } else {
        wheel_add(hand->wheel, sleeper, turn, hand->now);
    }
}

/* The first turn in use, or NEVER. */
HOT uint64_t hand_next(const struct hand *hand) {
    uint64_t ahead = hand->near >> hand->now % 64 | hand->near << -hand->now % 64;
    if (!ahead)
        return hand->wheel->soonest;
    return MIN(hand->now + lowest_bit(ahead), hand->wheel->soonest);
}

/* Removes the first turn in use, which is `now`, and returns its sleepers. */
HOT struct sleeper *hand_take(struct hand *hand) {
    struct wheel *wheel = hand->wheel;
    struct sleeper **first = &wheel->first[hand->now & wheel->mask];
    struct sleeper *due = *first;
    *first = NULL;
    hand->near &= ~(UINT64_C(1) << hand->now % WORD_TURNS);
    if (hand->now == wheel->soonest)
        wheel->soonest = wheel_unmark(wheel, hand->now);
    return due;
}

/* Gives the hand's own turns back to the wheel. */
HOT void hand_lift(struct hand *hand) {
    for (; hand->near; hand->near &= hand->near - 1)
        wheel_mark(hand->wheel, hand->now + (lowest_bit(hand->near) - hand->now) % WORD_TURNS);
}
