/* The life of a block: its launch, its barriers, and the end of its warps. */
#include "engine/sm.h"

#include <string.h>

static bool start_warp(struct engine *engine, struct warp *warp, int64_t block, uint64_t start) {
    warp->walker.position.block = block;
    if (!walker_start(&warp->walker, engine->program, engine->workload.threads, &engine->error))
        return false;
    memset(warp->slots, 0, engine->slot_count * sizeof *warp->slots);
    warp->resident = true;
    warp->issued = NULL;
    warp->since = warp->started = start;
    warp->op = &engine->ops[warp->walker.pc];
    int opening_cycles = engine->workload.indexes_itself ? 0 : engine->gpu->block.index_cycles;
    /* Even a warp with nothing to do stays for a cycle, so that time always moves on. */
    opening_cycles = MAX(opening_cycles, warp->op->opcode == OP_EXIT);
    scheduler_admit(warp->scheduler, warp);
    warp_put_to_sleep(engine, warp, STATE_NO_INSTRUCTION, start + (uint64_t)opening_cycles);
    return true;
}

void block_launch(struct engine *engine, struct block *block) {
    const struct gpu *gpu = engine->gpu;
    int64_t index = workload_block(&engine->workload, engine->sm, engine->next_round);
    if (index == NO_BLOCK)
        return;
    engine->next_round++;
    engine->resident_blocks++;
    block->live = engine->workload.warps_per_block;
    block->ending = 0;
    uint64_t start = engine->now + (uint64_t)gpu->block.launch_cycles;
    for (int i = 0; i < block->live; i++)
        if (!start_warp(engine, &block->warps[i], index,
                        start + (uint64_t)(i * gpu->block.warp_cycles)))
            engine_halt(engine);
}

static bool at_barrier(const struct warp *warp) {
    return warp->resident && warp->held_until == NEVER;
}

static const struct instruction *barrier_of(const struct engine *engine, const struct warp *warp) {
    return &engine->program->instructions[warp->issued - engine->ops];
}

static void release(struct engine *engine, struct block *block, unsigned id) {
    uint64_t cycle = engine->now + (uint64_t)MAX(engine->gpu->barrier_cycles, 1);
    for (int i = 0; i < engine->workload.warps_per_block; i++) {
        struct warp *warp = &block->warps[i];
        if (at_barrier(warp) && barrier_of(engine, warp)->number == id) {
            warp_put_to_sleep(engine, warp, STATE_BARRIER, cycle);
            block->waiting--;
        }
    }
    block->arrived[id] = 0;
}

/* A warp that has ended counts as arrived, so the block moves once all that are left wait. */
static void check_barriers(struct engine *engine, struct block *block) {
    if (block->waiting == 0 || block->waiting < block->live)
        return;
    const struct warp *first = block->warps;
    while (!at_barrier(first))
        first++;
    unsigned id = barrier_of(engine, first)->number;
    int expected = barrier_of(engine, first)->barrier_warps;
    if (!expected && block->arrived[id] == block->live) {
        release(engine, block, id);
        return;
    }
    engine_halt(engine);
    if (expected || block->arrived[id] > block->live) {
        fail_at(&engine->error, barrier_of(engine, first)->place,
                "deadlock: every warp waits, and %d have come to this barrier, not %d",
                block->arrived[id], expected ? expected : block->live);
        return;
    }
    const struct warp *other = first;
    while (!at_barrier(other) || barrier_of(engine, other)->number == id)
        other++;
    fail_at(&engine->error, barrier_of(engine, first)->place,
            "deadlock: warp %u waits here at barrier %u, while warp %u of its block waits at "
            "barrier %u on line %u",
            first->walker.position.warp, id, other->walker.position.warp,
            barrier_of(engine, other)->number,
            place_position(barrier_of(engine, other)->place).line);
}

bool block_arrive(struct engine *engine, struct warp *warp) {
    const struct instruction *barrier = barrier_of(engine, warp);
    struct block *block = warp->block;
    if (!barrier->only_arrives) {
        warp->held_by = STATE_BARRIER;
        warp->held_until = NEVER;
        block->waiting++;
    }
    if (++block->arrived[barrier->number] == barrier->barrier_warps)
        release(engine, block, barrier->number);
    check_barriers(engine, block);
    return !barrier->only_arrives;
}

/* Only a barrier cares when each warp ends. With none, the last to end wakes for the whole block.
 */
void block_await_end(struct engine *engine, struct warp *warp) {
    struct block *block = warp->block;
    if (!engine->has_barriers) {
        struct warp *last = block->ending++ ? block->last : warp;
        warp = block->last = last->ready_at > warp->ready_at ? last : warp;
        if (block->ending < block->live)
            return;
    }
    warp_add_to_wheel(engine, warp, 0); /* before any scheduler has its turn */
}

static void retire_warp(struct engine *engine, struct warp *warp) {
    engine->ended_warp_cycles += warp->ready_at - warp->started;
    warp->resident = false;
    warp->scheduler->by_rank[warp->rank] = NULL;
    warp->block->live--;
}

void block_retire(struct engine *engine, struct warp *warp) {
    struct block *block = warp->block;
    if (engine->has_barriers)
        retire_warp(engine, warp);
    else
        for (int i = 0; i < block->ending; i++)
            retire_warp(engine, &block->warps[i]);
    if (block->live > 0) {
        check_barriers(engine, block);
        return;
    }
    struct block **link = &engine->ended;
    while (*link && *link < block)
        link = &(*link)->next_ended;
    block->next_ended = *link;
    *link = block;
}

void block_replace_ended(struct engine *engine) {
    for (; engine->ended; engine->ended = engine->ended->next_ended) {
        engine->resident_blocks--;
        block_launch(engine, engine->ended);
        if (++engine->blocks_done == engine->stop_blocks || engine->resident_blocks == 0)
            engine_halt(engine);
    }
}
