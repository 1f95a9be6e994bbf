/* Reads a paused engine: its totals, and what each warp did in the last cycle. */
#include "engine/sm.h"

#include <string.h>

/* Where each interval of a warp's present wait ends. */
struct wait {
    uint64_t held_until, operands_at, ready_at;
    uint64_t awaited;
};

HOT struct wait wait_of(const struct warp *warp) {
    struct wait wait = {.held_until = MAX(warp->held_until, warp->since),
                        .awaited = warp_awaited(warp)};
    wait.operands_at = MAX(wait.held_until, wait.awaited >> STAMP_CYCLE_SHIFT);
    wait.ready_at = MAX(wait.operands_at, warp->ready_at);
    return wait;
}

static uint64_t cycles_after(uint64_t now, uint64_t from, uint64_t to) {
    return MAX(to, now) - MAX(from, now);
}

/* Takes back what was charged for cycles that have not come. A barrier is charged only on
 * release, since until then nobody knows how long it will hold. */
static void settle_wait(const struct warp *warp, uint64_t now, uint64_t *warp_cycles) {
    struct wait wait = wait_of(warp);
    if (wait.held_until == NEVER) {
        warp_cycles[STATE_BARRIER] += now - warp->since;
        return;
    }
    warp_cycles[warp->held_by] -= cycles_after(now, warp->since, wait.held_until);
    warp_cycles[stamp_state(wait.awaited)] -= cycles_after(now, wait.held_until, wait.operands_at);
    warp_cycles[STATE_WAIT] -= cycles_after(now, wait.operands_at, wait.ready_at);
}

static const struct unit *unit_of(const struct warp *warp) {
    return scheduler_unit(warp->scheduler, warp->op);
}

static enum warp_state throttle_of(const struct engine *engine, const struct warp *warp) {
    return engine->throttles[unit_of(warp) - warp->scheduler->units];
}

static void settle_throttle(const struct engine *engine, const struct warp *warp,
                            uint64_t *warp_cycles) {
    if (warp->scheduler->ready[warp->rank / 64] & warp->bit)
        warp_cycles[throttle_of(engine, warp)] -=
            cycles_after(engine->now, warp->ready_at, MAX(warp->ready_at, unit_of(warp)->free_at));
}

/* What has been charged to each state, some of it in advance. */
static void count_charges(const struct engine *engine, uint64_t *warp_cycles) {
    memcpy(warp_cycles, engine->warp_cycles, sizeof engine->warp_cycles);
    for (const struct op *op = engine->ops; op < engine->ops + engine->program->length; op++)
        warp_cycles[STATE_WAIT] += op->issues * (MAX(op->delay_cycles, 1) - 1);
    for (int scheduler = 0; scheduler < engine->gpu->schedulers; scheduler++)
        for (unsigned i = 0; i < engine->unit_count; i++)
            warp_cycles[engine->throttles[i]] +=
                engine->schedulers[scheduler]->units[i].throttled_cycles;
}

/* A warp that has ended may keep its slot until its block ends. */
static uint64_t end_of(const struct warp *warp) {
    return warp->op->opcode == OP_EXIT && warp->held_until != NEVER ? warp->ready_at : NEVER;
}

/* A resident warp that is in no other state is not selected. */
static void count_states(const struct engine *engine, struct counters *counters) {
    uint64_t warp_cycles[STATE_COUNT];
    uint64_t unclaimed = engine->ended_warp_cycles;
    count_charges(engine, warp_cycles);
    for (const struct warp *warp = engine->warps; warp < engine->warps + engine->warp_count;
         warp++) {
        if (warp->resident) {
            settle_wait(warp, engine->now, warp_cycles);
            settle_throttle(engine, warp, warp_cycles);
            uint64_t until = MIN(engine->now, end_of(warp));
            unclaimed += until - MIN(warp->started, until);
        }
    }
    for (int state = 0; state < STATE_COUNT; state++) {
        counters->warp_cycles[state] = (double)warp_cycles[state];
        unclaimed -= warp_cycles[state];
    }
    counters->warp_cycles[STATE_NOT_SELECTED] = (double)unclaimed;
}

static void count_work(const struct engine *engine, struct counters *counters) {
    for (unsigned pc = 0; pc < engine->program->length; pc++) {
        const struct instruction *instruction = &engine->program->instructions[pc];
        const struct op *op = &engine->ops[pc];
        if (instruction->opcode == OP_COMPUTE) {
            counters->pipe_cycles[instruction->pipe] += (double)(op->issues * op->interval_cycles);
            counters->pipe_flops[instruction->pipe] += (double)op->lanes * instruction->flops;
        } else if (instruction->access && access_is_global(instruction->access)) {
            counters->global_instructions += (double)op->issues;
            counters->global_bytes += (double)op->lanes * instruction->access->bytes;
        }
    }
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        counters->flops += counters->pipe_flops[pipe];
}

struct counters engine_counters(const struct engine *engine) {
    struct counters counters = {.cycles = (double)engine->now,
                                .blocks = (double)engine->blocks_done};
    count_states(engine, &counters);
    count_work(engine, &counters);
    memory_count(&engine->memory, &counters);
    return counters;
}

static bool issued_in(const struct warp *warp, uint64_t cycle) {
    return warp->resident && warp->issued && warp->since == cycle + 1;
}

/* `taken` is the op that the warp's scheduler issued in that cycle, if any. */
static enum warp_state state_in(const struct engine *engine, const struct warp *warp,
                                const struct wait *wait, const struct op *taken) {
    uint64_t cycle = engine->now - 1;
    if (issued_in(warp, cycle))
        return STATE_SELECTED;
    if (cycle < warp->since || cycle >= end_of(warp))
        return STATE_ABSENT;
    if (cycle < wait->held_until)
        return warp->held_by;
    if (cycle < wait->operands_at)
        return stamp_state(wait->awaited);
    if (cycle < wait->ready_at)
        return STATE_WAIT;

    bool was_free =
        unit_of(warp)->free_at <= cycle || (taken && taken->unit_offset == warp->op->unit_offset);
    return was_free ? STATE_NOT_SELECTED : throttle_of(engine, warp);
}

static struct warp_view view_of(const struct engine *engine, const struct warp *warp,
                                const struct op *taken) {
    uint64_t cycle = engine->now - 1;
    struct wait wait = wait_of(warp);
    unsigned pc = (unsigned)((issued_in(warp, cycle) ? warp->issued : warp->op) - engine->ops);
    bool awaits = cycle >= wait.held_until && cycle < wait.operands_at;
    return (struct warp_view){
        .state = state_in(engine, warp, &wait, taken),
        .block = warp->walker.position.block,
        .warp = warp->walker.position.warp,
        .pc = pc,
        .producer_pc = awaits ? (unsigned)(wait.awaited & ((1U << STAMP_PC_BITS) - 1)) : pc,
    };
}

void engine_observe(const struct engine *engine, struct warp_view *views) {
    unsigned schedulers = (unsigned)engine->gpu->schedulers;
    const struct op *taken[GPU_MAX_SCHEDULERS] = {0};
    for (unsigned slot = 0; slot < engine->warp_count; slot++)
        if (issued_in(&engine->warps[slot], engine->now - 1))
            taken[slot % schedulers] = engine->warps[slot].issued;
    for (unsigned slot = 0; slot < engine->warp_count; slot++)
        views[slot] = engine->warps[slot].resident
                          ? view_of(engine, &engine->warps[slot], taken[slot % schedulers])
                          : (struct warp_view){.state = STATE_ABSENT};
}

unsigned engine_slots(const struct engine *engine) {
    return engine->warp_count;
}
