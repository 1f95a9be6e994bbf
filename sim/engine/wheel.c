#include "engine/wheel.h"

void wheel_init(struct wheel *wheel, struct arena *arena, unsigned sleepers, uint64_t usual_delay) {
    size_t turns = GROUP_TURNS;
    while (turns < MOST_TURNS && turns < usual_delay)
        turns *= 2;
    wheel->mask = turns - 1;
    wheel->reach = turns - WORD_TURNS;
    wheel->soonest = NEVER;
    wheel->first = ARENA_NEW(arena, struct sleeper *, turns);
    wheel->heap = ARENA_NEW(arena, struct distant, sleepers);
}

void wheel_add_distant(struct wheel *wheel, struct sleeper *sleeper, uint64_t turn) {
    unsigned at = wheel->heap_count++;
    for (; at > 0 && wheel->heap[(at - 1) / 2].turn > turn; at = (at - 1) / 2)
        wheel->heap[at] = wheel->heap[(at - 1) / 2];
    wheel->heap[at] = (struct distant){turn, sleeper};
}

static struct distant take_first_distant(struct wheel *wheel) {
    struct distant *heap = wheel->heap;
    struct distant first = heap[0];
    struct distant last = heap[--wheel->heap_count];
    unsigned at = 0;
    for (unsigned child = 1; child < wheel->heap_count; at = child, child = 2 * at + 1) {
        child += child + 1 < wheel->heap_count && heap[child + 1].turn < heap[child].turn;
        if (last.turn <= heap[child].turn)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

uint64_t wheel_advance(struct wheel *wheel, uint64_t now) {
    while (wheel_first_distant(wheel) <= now + wheel->reach) {
        struct distant distant = take_first_distant(wheel);
        wheel_add(wheel, distant.sleeper, distant.turn, now);
    }
    return now + wheel->reach - WORD_TURNS;
}

uint64_t wheel_search(const struct wheel *wheel, uint64_t word, uint64_t from) {
    uint64_t last_group = wheel->mask / GROUP_TURNS;
    uint64_t group = word / 64;
    uint64_t used = wheel->words_used[group] & UINT64_MAX << word % 64;
    for (uint64_t tried = 0; !used; tried++) {
        if (tried > last_group)
            return NEVER;
        group = (group + 1) & last_group;
        used = wheel->words_used[group];
    }
    word = group * 64 + lowest_bit(used);
    uint64_t index = word * WORD_TURNS + lowest_bit(wheel->turns_used[word]);
    return from + ((index - from) & wheel->mask);
}
