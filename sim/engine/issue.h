/* What follows every issue: the warp moves to its next instruction, and learns when it is ready. */
#pragma once

#include "engine/sm.h"

/* Each of the moves returns as an issue_function does. */
uint64_t move_on_with_care(struct engine *engine, struct warp *warp, uint64_t now);

HOT void move_to(struct warp *warp, const struct op *op, struct op *next, uint64_t now) {
    warp->op = next;
    warp->issued = op;
    warp->since = now + 1;
}

HOT uint64_t move_as_known(struct warp *warp, struct op *op, uint64_t now) {
    move_to(warp, op, op + 1, now);
    return warp->ready_at = now + op->delay_cycles;
}

HOT uint64_t move_on(struct engine *engine, struct warp *warp, struct op *op, uint64_t now) {
    struct op *next = op + 1;
    if (op->sequel != SEQUEL_NEXT) {
        if (op->sequel == SEQUEL_KNOWN)
            return move_as_known(warp, op, now);
        if (op->sequel == SEQUEL_OTHER || !walker_repeat(&warp->walker, op->loop_depth))
            return move_on_with_care(engine, warp, now);
        next = op->loop_start;
    }
    move_to(warp, op, next, now);
    return warp_prepare(engine, warp, awaited_inline(warp->slots, next), now + 1,
                        now + op->gap_cycles);
}

HOT void take_pipe(struct warp *warp, struct unit *unit, const struct op *op, uint64_t now) {
    unit->free_at = now + op->interval_cycles;
    warp->slots[op->result] = op->stamp + stamp_of(now, 0);
}
