/* The event queue. Time is counted in turns, of which each scheduler has one in every cycle, so
 * that events come out in the very order in which they must be handled. A timing wheel holds the
 * sleepers of each turn, and a bitmap the turns in use, so that adding and finding an event cost
 * the same however far off it is. The few events beyond the wheel's reach wait in a heap. */
#pragma once

#include "base/arena.h"
#include "base/hot.h"

#include <stdint.h>

#define NEVER UINT64_MAX

enum { WORD_TURNS = 64, GROUP_TURNS = 64 * WORD_TURNS, MOST_TURNS = 64 * GROUP_TURNS };

struct sleeper {
    struct sleeper *next;
};

struct distant {
    uint64_t turn;
    struct sleeper *sleeper;
};

struct wheel {
    uint64_t mask;          /* its turns, less one */
    uint64_t reach;         /* a word less, so that no word holds two laps */
    struct sleeper **first; /* by turn: the head of its list */
    uint64_t soonest;       /* the first turn in the bitmap, or NEVER */
    struct distant *heap;
    unsigned heap_count;
    uint64_t words_used[MOST_TURNS / GROUP_TURNS];
    uint64_t turns_used[MOST_TURNS / WORD_TURNS];
};

void wheel_init(struct wheel *wheel, struct arena *arena, unsigned sleepers, uint64_t usual_delay);
void wheel_add_distant(struct wheel *wheel, struct sleeper *sleeper, uint64_t turn);

/* Brings distant events within reach, and returns the turn by which it must be called again. */
uint64_t wheel_advance(struct wheel *wheel, uint64_t now);

/* The first turn in use from `word`, which starts at the turn `from`, and round to it again. */
uint64_t wheel_search(const struct wheel *wheel, uint64_t word, uint64_t from);

static inline uint64_t wheel_first_distant(const struct wheel *wheel) {
    return wheel->heap_count ? wheel->heap[0].turn : NEVER;
}

HOT uint64_t lowest_bit(uint64_t word) {
    return (unsigned)__builtin_ctzll(word);
}

HOT void set_bit(uint64_t *words, uint64_t bit) {
    words[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* Asks for a turn that is within reach, with no sleeper. */
HOT void wheel_mark(struct wheel *wheel, uint64_t turn) {
    uint64_t index = turn & wheel->mask;
    set_bit(wheel->words_used, index / WORD_TURNS);
    set_bit(wheel->turns_used, index);
    if (UNLIKELY(turn < wheel->soonest))
        wheel->soonest = turn;
}

HOT void wheel_link(struct wheel *wheel, struct sleeper *sleeper, uint64_t turn) {
    struct sleeper **first = &wheel->first[turn & wheel->mask];
    sleeper->next = *first;
    *first = sleeper;
}

HOT void wheel_add(struct wheel *wheel, struct sleeper *sleeper, uint64_t turn, uint64_t now) {
    if (UNLIKELY(turn - now > wheel->reach)) {
        wheel_add_distant(wheel, sleeper, turn);
        return;
    }
    wheel_link(wheel, sleeper, turn);
    wheel_mark(wheel, turn);
}

/* Clears the bitmap's first turn, which is `now`, and returns its next. */
HOT uint64_t wheel_unmark(struct wheel *wheel, uint64_t now) {
    uint64_t word = (now & wheel->mask) / WORD_TURNS;
    uint64_t start = now / WORD_TURNS * WORD_TURNS;
    uint64_t used = wheel->turns_used[word] &= wheel->turns_used[word] - 1;
    if (LIKELY(used))
        return start + lowest_bit(used);
    uint64_t words = wheel->words_used[word / 64] &= ~(UINT64_C(1) << word % 64);
    words >>= word % 64;
    if (UNLIKELY(!words))
        return wheel_search(wheel, word, start);
    uint64_t skipped = lowest_bit(words);
    return start + skipped * WORD_TURNS + lowest_bit(wheel->turns_used[word + skipped]);
}
