/* The event loop. Within a cycle, warps end and their blocks are replaced, and then each scheduler
 * in order has its turn: its sleepers wake, and it issues. */
#include "engine/hand.h"
#include "engine/issue.h"

/* The shape of the SM is a constant in each copy of the loop. */
struct shape {
    unsigned turn_bits;
    bool wide;
};

/* One scheduler's turn, as it goes from cycle to cycle. */
struct turn {
    struct hand hand;
    struct scheduler *scheduler;
    uint64_t next; /* the first after it that the wheel holds */
};

HOT uint64_t cycle_of(const struct turn *turn, struct shape shape) {
    return turn->hand.now >> shape.turn_bits;
}

/* The same scheduler's turn in another cycle. */
HOT uint64_t turn_in(const struct turn *turn, uint64_t cycle, struct shape shape) {
    return (cycle << shape.turn_bits) + turn->hand.now % (1U << shape.turn_bits);
}

HOT uint64_t issue(struct engine *engine, struct scheduler *scheduler, struct unit *unit,
                   struct warp *warp, uint64_t now, struct shape shape) {
    struct op *op = warp->op;
    scheduler_issue(scheduler, warp, now, shape.wide);
    engine->warp_cycles[STATE_SELECTED]++;
    op->issues++;
    op->lanes += warp->walker.lanes;
    if (op->issue)
        return op->issue(engine, warp, now);
    take_pipe(warp, unit, op, now);
    return move_as_known(warp, op, now);
}

HOT bool is_open(struct scheduler *scheduler, const struct warp *warp, uint64_t now) {
    return scheduler->issue_at <= now && scheduler_unit(scheduler, warp->op)->free_at <= now;
}

/* While latency is the limit, a warp mostly wakes alone at an idle scheduler, and there is no
 * choice to make. It goes on for as long as nothing else happens. Returns the next turn. */
HOT uint64_t run_alone(struct engine *engine, struct warp *warp, struct turn *turn,
                       struct shape shape) {
    struct scheduler *scheduler = turn->scheduler;
    for (uint64_t now = cycle_of(turn, shape);;) {
        now = issue(engine, scheduler, scheduler_unit(scheduler, warp->op), warp, now, shape);
        if (UNLIKELY(now == NEVER))
            return hand_next(&turn->hand);
        uint64_t again = turn_in(turn, now, shape);
        if (again >= turn->next) {
            hand_add(&turn->hand, &warp->sleeper, again);
            return turn->next;
        }
        if (again >= engine->last_turn || !is_open(scheduler, warp, now)) {
            hand_add(&turn->hand, &warp->sleeper, again);
            return hand_next(&turn->hand);
        }
        turn->hand.now = again;
    }
}

/* Leaves a warp that has just issued where its scheduler will find it. */
HOT void put_back(struct warp *warp, uint64_t ready_at, struct turn *turn, struct shape shape) {
    if (ready_at <= turn->scheduler->issue_at) {
        scheduler_enter(turn->scheduler, warp, ready_at, shape.wide);
        return;
    }
    uint64_t again = turn_in(turn, ready_at, shape);
    if (LIKELY(ready_at != NEVER))
        hand_add(&turn->hand, &warp->sleeper, again);
    if (UNLIKELY(ready_at == NEVER || again < turn->next))
        turn->next = hand_next(&turn->hand);
}

/* Issues the scheduler's choice, and returns the next cycle in which it could have one. */
HOT uint64_t contend(struct engine *engine, struct turn *turn, struct shape shape) {
    struct scheduler *scheduler = turn->scheduler;
    uint64_t now = cycle_of(turn, shape);
    uint64_t free_at = NEVER;
    if (UNLIKELY(scheduler->issue_at > now))
        return scheduler->issue_at;
    struct warp *warp = scheduler_choose(scheduler, now, &free_at, shape.wide);
    if (!warp)
        return free_at;
    struct unit *unit = scheduler_unit(scheduler, warp->op);
    scheduler_leave(scheduler, unit, warp, shape.wide);
    uint64_t ready_at = issue(engine, scheduler, unit, warp, now, shape);
    unit->throttled_cycles += unit->waiting * (unit->free_at - now - 1);
    put_back(warp, ready_at, turn, shape);
    bool all_blocked = !shape.wide && scheduler->ready[0] == unit->wanted[0];
    return MAX(scheduler->issue_at, all_blocked ? unit->free_at : 0);
}

/* The scheduler goes on for as long as nothing else happens. Returns the next turn. */
HOT uint64_t run_scheduler(struct engine *engine, struct turn *turn, struct shape shape) {
    for (;;) {
        uint64_t again = turn_in(turn, contend(engine, turn, shape), shape);
        if (!scheduler_has_ready(turn->scheduler, shape.wide))
            return turn->next;
        if (UNLIKELY(again >= engine->last_turn)) {
            /* That may be beyond the wheel's reach, and trying too soon does no harm. */
            hand_mark(&turn->hand, turn_in(turn, engine->last_turn >> shape.turn_bits, shape));
            return hand_next(&turn->hand);
        }
        if (again >= turn->next) {
            hand_mark(&turn->hand, again);
            return turn->next;
        }
        turn->hand.now = again;
    }
}

/* Returns false if the turn must start again, as a block has ended and another may be due in it. */
HOT bool wake(struct engine *engine, struct sleeper *sleeper, struct turn *turn,
              struct shape shape) {
    bool ends = false;
    for (struct sleeper *next = NULL; sleeper; sleeper = next) {
        struct warp *warp = (struct warp *)sleeper;
        next = sleeper->next;
        if (UNLIKELY(warp->op->opcode == OP_EXIT)) {
            engine->now = cycle_of(turn, shape);
            block_retire(engine, warp);
            ends = true;
        } else {
            scheduler_enter(turn->scheduler, warp, cycle_of(turn, shape), shape.wide);
        }
    }
    if (LIKELY(!ends))
        return true;
    if (engine->ended || engine->halted) {
        block_replace_ended(engine);
        wheel_mark(&engine->wheel, turn->hand.now);
        return false;
    }
    turn->next = hand_next(&turn->hand); /* an end can release a barrier */
    return true;
}

HOT uint64_t run_turns(struct engine *engine, struct shape shape) {
    struct turn turn = {{&engine->wheel}};
    uint64_t next = engine->wheel.soonest;
    while (next < engine->last_turn) {
        turn.hand.now = next;
        turn.scheduler = engine->schedulers[next % (1U << shape.turn_bits)];
        struct sleeper *due = hand_take(&turn.hand);
        struct warp *warp = (struct warp *)due;
        turn.next = hand_next(&turn.hand);
        if (!scheduler_has_ready(turn.scheduler, shape.wide) && due && !due->next &&
            is_open(turn.scheduler, warp, cycle_of(&turn, shape)))
            next = run_alone(engine, warp, &turn, shape);
        else if (wake(engine, due, &turn, shape))
            next = run_scheduler(engine, &turn, shape);
    }
    hand_lift(&turn.hand);
    return next;
}

#define RUNNER(name, turn_bits, wide)                                                              \
    G_NO_INLINE static uint64_t name(struct engine *engine) {                                      \
        return run_turns(engine, (struct shape){turn_bits, wide});                                 \
    }

RUNNER(run_one, 0, false)
RUNNER(run_two, 1, false)
RUNNER(run_four, 2, false)
RUNNER(run_any, engine->turn_bits, true)

uint64_t turns_run(struct engine *engine) {
    static uint64_t (*const narrow[])(struct engine *) = {run_one, run_two, run_four};
    bool usual = engine->schedulers[0]->words == 1 && engine->turn_bits < G_N_ELEMENTS(narrow);
    return usual ? narrow[engine->turn_bits](engine) : run_any(engine);
}
