/* Sets an SM up, and runs it as far as a stop. */
#include "engine/sm.h"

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
            .loads = ring_new(arena, engine->gpu->lsu.warp_loads),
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
    engine->has_barriers = program_find(workload->program, OP_BARRIER);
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
        uint64_t turn = turns_run(engine);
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
