/* The event loop. Within a cycle, sleepers wake and ended blocks are replaced, and then the
 * schedulers issue in order. */
#include "engine/issue.h"

#include "program/threads.h"

static void init_warps(struct engine *engine, struct arena *arena) {
    unsigned schedulers = (unsigned)engine->gpu->schedulers;
    unsigned per_block = (unsigned)engine->workload.warps_per_block;
    size_t count = engine->warp_count;
    uint64_t *slots = ARENA_NEW(arena, uint64_t, count * engine->slot_count);
    struct frame *frames = ARENA_NEW(arena, struct frame, count * engine->program->depth);
    engine->warps = ARENA_NEW(arena, struct warp, count);
    engine->blocks = ARENA_NEW(arena, struct block, count / per_block);
    for (unsigned slot = 0; slot < count; slot++) {
        engine->blocks[slot / per_block].warps = &engine->warps[slot - slot % per_block];
        engine->warps[slot] = (struct warp){
            .slots = slots + (size_t)slot * engine->slot_count,
            .scheduler = engine->schedulers[slot % schedulers],
            .seat = slot / schedulers,
            .turn = slot % schedulers,
            .block = &engine->blocks[slot / per_block],
            .walker.position = {.slot = slot,
                                .warp = slot % per_block,
                                .frames = frames + (size_t)slot * engine->program->depth},
            .walker.threads = threads_new(arena, engine->program),
        };
    }
}

/* The cycles within which most loads come back, where a busy DRAM adds a few thousand. */
static uint64_t usual_delay(const struct engine *engine) {
    enum { BACKLOG_CYCLES = 3000 };
    if (!program_find(engine->program, OP_LOAD))
        return 0;
    return engine->memory.latency_cycles[LEVEL_DRAM] +
           (engine->memory.limited ? BACKLOG_CYCLES : WORD_TURNS);
}

struct engine *engine_new(struct arena *arena, const struct workload *workload,
                          const struct survey *survey, int sm) {
    const struct gpu *gpu = workload->gpu;
    struct engine *engine = ARENA_NEW(arena, struct engine, 1);
    engine->workload = *workload;
    engine->gpu = gpu;
    engine->program = workload->program;
    engine->sm = sm;
    engine->warp_count = (unsigned)(workload->blocks_per_sm * workload->warps_per_block);
    engine->coalescer = workload->program->array_count ? coalescer_new(arena) : NULL;
    memory_init(&engine->memory, arena, workload, survey);
    engine_decode(engine, arena);
    unsigned schedulers = (unsigned)gpu->schedulers;
    for (unsigned i = 0; i < schedulers; i++)
        engine->schedulers[i] =
            scheduler_new(arena, gpu, (engine->warp_count + schedulers - 1) / schedulers);
    engine->turn_bits = schedulers > 1 ? g_bit_storage(schedulers - 1) : 0;
    init_warps(engine, arena);
    wheel_init(&engine->wheel, arena, engine->warp_count, usual_delay(engine) << engine->turn_bits);
    return engine;
}

/* The shape of the SM is a constant in each copy of the loop. */
struct shape {
    unsigned turn_bits;
    bool wide;
};

/* One scheduler's turn, as it goes from cycle to cycle. */
struct turn {
    struct scheduler *scheduler;
    uint64_t number;
    uint64_t next; /* the first after it that the wheel holds */
};

HOT uint64_t cycle_of(const struct turn *turn, struct shape shape) {
    return turn->number >> shape.turn_bits;
}

/* The same scheduler's turn in another cycle. */
HOT uint64_t turn_in(const struct turn *turn, uint64_t cycle, struct shape shape) {
    return (cycle << shape.turn_bits) + turn->number % (1U << shape.turn_bits);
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
HOT uint64_t run_alone(struct engine *engine, struct warp *warp, struct turn turn,
                       struct shape shape) {
    struct scheduler *scheduler = turn.scheduler;
    for (uint64_t now = cycle_of(&turn, shape);;) {
        now = issue(engine, scheduler, scheduler_unit(scheduler, warp->op), warp, now, shape);
        if (UNLIKELY(now == NEVER))
            return wheel_next(&engine->wheel, turn.number);
        uint64_t again = turn_in(&turn, now, shape);
        if (again >= turn.next) {
            wheel_add(&engine->wheel, &warp->sleeper, again, turn.number);
            return turn.next;
        }
        if (again >= engine->last_turn || !is_open(scheduler, warp, now)) {
            wheel_add(&engine->wheel, &warp->sleeper, again, turn.number);
            return again;
        }
        turn.number = again;
    }
}

/* Leaves a warp that has just issued where its scheduler will find it. */
HOT void put_back(struct engine *engine, struct warp *warp, uint64_t ready_at, struct turn *turn,
                  struct shape shape) {
    if (ready_at <= turn->scheduler->issue_at) {
        scheduler_enter(turn->scheduler, warp, ready_at, shape.wide);
        return;
    }
    uint64_t again = turn_in(turn, ready_at, shape);
    if (LIKELY(ready_at != NEVER))
        wheel_add(&engine->wheel, &warp->sleeper, again, turn->number);
    if (UNLIKELY(ready_at == NEVER || again < turn->next))
        turn->next = wheel_next(&engine->wheel, turn->number);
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
    put_back(engine, warp, ready_at, turn, shape);
    bool all_blocked = !shape.wide && scheduler->ready[0] == unit->wanted[0];
    return MAX(scheduler->issue_at, all_blocked ? unit->free_at : 0);
}

/* The scheduler goes on for as long as nothing else happens. Returns the next turn. */
HOT uint64_t run_scheduler(struct engine *engine, struct turn turn, struct shape shape) {
    for (;;) {
        uint64_t again = turn_in(&turn, contend(engine, &turn, shape), shape);
        if (!scheduler_has_ready(turn.scheduler, shape.wide))
            return turn.next;
        if (UNLIKELY(again >= engine->last_turn)) {
            /* That may be beyond the wheel's reach, and trying too soon does no harm. */
            again = turn_in(&turn, engine->last_turn >> shape.turn_bits, shape);
            wheel_mark(&engine->wheel, again, turn.number);
            return wheel_next(&engine->wheel, turn.number);
        }
        if (again >= turn.next) {
            wheel_mark(&engine->wheel, again, turn.number);
            return turn.next;
        }
        turn.number = again;
    }
}

/* Returns false if some warp has ended, which can change all that follows in this turn. */
HOT bool wake(struct engine *engine, struct sleeper *sleeper, const struct turn *turn,
              struct shape shape) {
    bool ends = false;
    for (struct sleeper *next = NULL; sleeper; sleeper = next) {
        struct warp *warp = (struct warp *)sleeper;
        next = sleeper->next;
        if (UNLIKELY(warp->op->opcode == OP_EXIT)) {
            engine->now = cycle_of(turn, shape);
            block_retire_warp(engine, warp);
            ends = true;
        } else {
            scheduler_enter(turn->scheduler, warp, cycle_of(turn, shape), shape.wide);
        }
    }
    if (UNLIKELY(ends)) {
        block_replace_ended(engine);
        wheel_mark(&engine->wheel, turn->number, turn->number);
    }
    return !ends;
}

/* Returns the first turn, from `last_turn` on, in which anything may happen. */
HOT uint64_t run_turns(struct engine *engine, struct shape shape) {
    uint64_t number = wheel_next(&engine->wheel, engine->now << shape.turn_bits);
    while (number < engine->last_turn) {
        struct turn turn = {engine->schedulers[number % (1U << shape.turn_bits)], number};
        struct sleeper *due = wheel_take(&engine->wheel, number, &turn.next);
        struct warp *warp = (struct warp *)due;
        if (!scheduler_has_ready(turn.scheduler, shape.wide) && due && !due->next &&
            is_open(turn.scheduler, warp, cycle_of(&turn, shape)))
            number = run_alone(engine, warp, turn, shape);
        else if (wake(engine, due, &turn, shape))
            number = run_scheduler(engine, turn, shape);
    }
    return number;
}

#define RUNNER(name, turn_bits, wide)                                                              \
    G_NO_INLINE static uint64_t name(struct engine *engine) {                                      \
        return run_turns(engine, (struct shape){turn_bits, wide});                                 \
    }

RUNNER(run_one, 0, false)
RUNNER(run_two, 1, false)
RUNNER(run_four, 2, false)
RUNNER(run_any, engine->turn_bits, true)

static uint64_t run(struct engine *engine) {
    static uint64_t (*const narrow[])(struct engine *) = {run_one, run_two, run_four};
    bool usual = engine->schedulers[0]->words == 1 && engine->turn_bits < G_N_ELEMENTS(narrow);
    return usual ? narrow[engine->turn_bits](engine) : run_any(engine);
}

bool engine_run(struct engine *engine, struct engine_stop stop, GError **error) {
    uint64_t last = stop.cycles ? MIN(stop.cycles, ENGINE_MAX_CYCLES) : ENGINE_MAX_CYCLES;
    engine->stop_blocks = stop.blocks;
    engine->halted = stop.blocks && engine->blocks_done >= stop.blocks;
    for (int i = 0; !engine->started && i < engine->workload.blocks_per_sm; i++)
        block_launch(engine, &engine->blocks[i]);
    engine->started = true;
    while (!engine->halted && engine->resident_blocks > 0 && engine->now < last &&
           (!stop.instructions || engine->warp_cycles[STATE_SELECTED] < stop.instructions)) {
        uint64_t advance_by = wheel_advance(&engine->wheel, engine->now << engine->turn_bits);
        engine->last_turn = MIN(advance_by, last << engine->turn_bits);
        uint64_t turn = run(engine);
        uint64_t next = MIN(turn, wheel_first_distant(&engine->wheel)) >> engine->turn_bits;
        engine->now = engine->halted ? engine->now : MIN(next, last);
    }
    if (engine->now == ENGINE_MAX_CYCLES)
        fail_at(&engine->error, engine->program->instructions[0].place,
                "the run passes the limit of 2^39 cycles; use fewer trips or a smaller grid");
    if (!engine->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&engine->error));
    return false;
}

bool engine_finished(const struct engine *engine) {
    return engine->started && engine->resident_blocks == 0;
}
