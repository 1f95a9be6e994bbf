/* The state of the simulated SM. Private to engine/. */
#pragma once

#include "engine/engine.h"
#include "engine/memory.h"
#include "engine/scheduler.h"

/* What an op needs of the memory system. */
struct lsu_op {
    issue_function *issue;
    const struct instruction *instruction;
    unsigned pc;
    bool posted;           /* nothing comes back, so the warp need only see it on its way */
    bool gates;            /* it sets one of the engine's own slots */
    unsigned pinned_lanes; /* if pinned, the number of lanes for which `toll` holds */
    struct toll toll;
    uint64_t drain;    /* the stamp that holds up the warp's end, were it done in cycle 0 */
    uint64_t accepted; /* the cycle in which the latest request left its queue */
};

struct block {
    struct warp *warps;
    int live;          /* warps that have not ended */
    int ending;        /* those whose end is known, if they leave together */
    struct warp *last; /* of those */
    int arrived[BLOCK_BARRIERS];
    int waiting; /* at any barrier */
    struct block *next_ended;
};

struct engine {
    uint64_t now;       /* while it runs, brought up to date only when blocks need it */
    uint64_t last_turn; /* before which the event loop stops */
    unsigned turn_bits; /* of a turn's number, those that name its scheduler */
    bool halted;
    bool has_barriers;
    uint64_t warp_cycles[STATE_COUNT]; /* but the throttles and not_selected: see observe.c */
    uint64_t ended_warp_cycles;        /* the whole lives of the warps that have ended */
    struct scheduler *schedulers[GPU_MAX_SCHEDULERS];
    struct warp *warps;
    struct op *ops;
    const struct program *program;
    struct memory memory;
    struct coalescer *coalescer;

    const struct gpu *gpu;
    struct workload workload;
    int sm;
    unsigned warp_count;
    size_t own_slots, slot_count; /* the engine's own are the last of a warp's slots */
    unsigned unit_count;
    enum warp_state throttles[UNIT_COUNT]; /* the state of a warp that waits for each unit */
    struct block *blocks;
    struct block *ended; /* in this cycle, in order of slot */
    int resident_blocks;
    int64_t next_round;
    uint64_t blocks_done, stop_blocks;
    bool started;
    GError *error;
    struct wheel wheel;
};

/* turns.c: returns the first turn, from `last_turn` on, in which anything may happen. */
uint64_t turns_run(struct engine *engine);

/* decode.c */
void engine_decode(struct engine *engine, struct arena *arena);

/* sequel.c */
void sequels_find(struct engine *engine, struct arena *arena);

/* issue.c */
issue_function issue_arithmetic, issue_branch, issue_real;

/* block.c */
void block_launch(struct engine *engine, struct block *block);
void block_await_end(struct engine *engine, struct warp *warp);
void block_retire(struct engine *engine, struct warp *warp);
void block_replace_ended(struct engine *engine);

/* Returns whether the barrier has taken charge of the warp. */
bool block_arrive(struct engine *engine, struct warp *warp);

/* lsu.c */
issue_function *lsu_issuer(const struct engine *engine, const struct instruction *instruction);
void lsu_commit(const struct engine *engine, struct warp *warp);

static inline void engine_halt(struct engine *engine) {
    engine->last_turn = 0;
    engine->halted = true;
}

/* Works out when the warp will be ready, and charges its wait from `start` until then. */
HOT uint64_t warp_prepare(struct engine *engine, struct warp *warp, uint64_t awaited,
                          uint64_t start, uint64_t gap_until) {
    uint64_t ready_at = MAX(start, awaited >> STAMP_CYCLE_SHIFT);
    engine->warp_cycles[stamp_state(awaited)] += ready_at - start;
    if (UNLIKELY(gap_until > ready_at)) {
        engine->warp_cycles[STATE_WAIT] += gap_until - ready_at;
        ready_at = gap_until;
    }
    return warp->ready_at = ready_at;
}

HOT void warp_hold(struct engine *engine, struct warp *warp, enum warp_state by, uint64_t until) {
    warp->held_by = by;
    warp->held_until = until;
    engine->warp_cycles[by] += until - warp->since;
}

HOT void warp_add_to_wheel(struct engine *engine, struct warp *warp, unsigned turn) {
    wheel_add(&engine->wheel, &warp->sleeper, (warp->ready_at << engine->turn_bits) + turn,
              engine->now << engine->turn_bits);
}

/* Holds the warp until a cycle, and leaves it on the wheel. */
void warp_put_to_sleep(struct engine *engine, struct warp *warp, enum warp_state by,
                       uint64_t until);
