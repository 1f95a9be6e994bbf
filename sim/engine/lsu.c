/* The issue of memory instructions: from a warp's addresses, through its scheduler's queue, to
 * the slots that tell the warp when they are done. */
#include "engine/issue.h"

#include "engine/transit.h"

G_NO_INLINE static bool find_traffic(struct engine *engine, const struct walker *walker,
                                     struct lsu_op *lsu) {
    const struct access *access = lsu->instruction->access;
    const struct access *destination = lsu->instruction->destination;
    struct traffic *traffic = &lsu->traffic;
    struct request request;
    if (!access->array) {
        *traffic = memory_pinned_traffic(access, walker->lanes);
        lsu->pinned_lanes = destination ? 0 : walker->lanes;
    } else if (coalescer_request(engine->coalescer, walker, access, &request, &engine->error)) {
        memory_look_up(&engine->memory, lsu->instruction, lsu->pc, &request, walker->lanes,
                       traffic);
        if (request.array->space != access->array->space) /* a generic access, but not global */
            engine->ops[lsu->pc].lanes -= walker->lanes;
    } else {
        return false;
    }
    /* A copy passes the data array once, at the pace of its slower side. */
    if (destination && destination->array) {
        if (!coalescer_request(engine->coalescer, walker, destination, &request, &engine->error))
            return false;
        traffic->passes = MAX(traffic->passes, request.footprint->passes);
        traffic->replays = MAX(traffic->replays, request.footprint->replays);
    }
    return true;
}

/* Notes a departure, and returns when the queue next has room. */
HOT uint64_t depart(const struct gpu *gpu, struct lsu_queue *queue, uint64_t accepted) {
    if (gpu->lsu.queue == 0)
        return 0;
    queue->departures[queue->oldest] = accepted;
    queue->oldest = queue->oldest + 1 == (unsigned)gpu->lsu.queue ? 0 : queue->oldest + 1;
    return queue->departures[queue->oldest];
}

/* Tells later loads, stores or waits of this warp when they may go. */
static void set_gate(const struct engine *engine, struct warp *warp, uint64_t stamp, uint64_t now) {
    const struct gpu *gpu = engine->gpu;
    uint64_t *own = warp->slots + engine->own_slots;
    if (warp->op->opcode == OP_LOAD) {
        uint64_t *ring = warp->slots + engine->load_ring;
        ring[warp->oldest_load] = stamp;
        warp->oldest_load =
            warp->oldest_load + 1 == (unsigned)gpu->lsu.warp_loads ? 0 : warp->oldest_load + 1;
        own[SLOT_LOAD_ROOM] = ring[warp->oldest_load];
    } else if (warp->op->opcode == OP_STORE) {
        own[SLOT_STORE_ROOM] = stamp_of(now + (uint64_t)gpu->lsu.store_gap_cycles,
                                        blame_of(STATE_WAIT, warp->op->lsu->pc));
    } else {
        raise_slot(&own[SLOT_OPEN_GROUP], stamp);
    }
}

/* `route` and `limited` are constants in each of the callers below. */
HOT uint64_t issue(struct engine *engine, struct warp *warp, uint64_t now, enum route route,
                   bool limited) {
    struct op *op = warp->op;
    struct lsu_op *lsu = op->lsu;
    if (lsu->pinned_lanes != warp->walker.lanes && !find_traffic(engine, &warp->walker, lsu)) {
        engine_halt(engine);
        return NEVER;
    }
    struct lsu_queue *queue = &warp->scheduler->queues[route == ROUTE_SHARED];
    uint64_t turn = limited ? MAX(now, queue->next_turn) : now;
    if (limited)
        queue->next_turn = turn + (uint64_t)engine->gpu->lsu.interval_cycles;
    struct transit transit = transit_of(&engine->memory, &lsu->traffic, now, turn, route, limited);
    uint64_t stamp = warp->slots[op->result] = op->stamp + stamp_of(transit.done, 0);
    bool posted = route == ROUTE_STORE || (route != ROUTE_LOAD && lsu->posted);
    uint64_t stays_until = posted ? transit.delivered : transit.done;
    if (posted && route != ROUTE_SHARED)
        stays_until += (uint64_t)engine->gpu->lsu.drain_cycles;
    raise_slot(&warp->slots[engine->own_slots + SLOT_MEMORY],
               stamp_of(stays_until, blame_of(STATE_DRAIN, lsu->pc)));
    uint64_t room = limited ? depart(engine->gpu, queue, transit.accepted) : 0;
    scheduler_unit(warp->scheduler, op)->free_at = MAX(room, now + 1 + lsu->traffic.replays);
    lsu->accepted = transit.accepted;
    if (lsu->gates)
        set_gate(engine, warp, stamp, now);
    if (route != ROUTE_SHARED && route != ROUTE_STORE && engine->memory.filling_count > 0)
        memory_fill(&engine->memory, transit.done);
    return op->schedule ? 0 : move_on(engine, warp, op, now);
}

#define ISSUER(name, route, limited)                                                               \
    static uint64_t name(struct engine *engine, struct warp *warp, uint64_t now) {                 \
        return issue(engine, warp, now, route, limited);                                           \
    }

ISSUER(issue_shared, ROUTE_SHARED, true)
ISSUER(issue_load, ROUTE_LOAD, true)
ISSUER(issue_store, ROUTE_STORE, true)
ISSUER(issue_atomic, ROUTE_ATOMIC, true)
ISSUER(issue_ideal_load, ROUTE_LOAD, false)

issue_function *lsu_issuer(const struct engine *engine, const struct instruction *instruction) {
    const struct memory *memory = &engine->memory;
    if (access_is_shared(instruction->access))
        return issue_shared;
    if (instruction->opcode == OP_STORE || instruction->opcode == OP_ATOMIC)
        return instruction->opcode == OP_STORE ? issue_store : issue_atomic;
    bool limited = memory->lsu_limited || memory->beyond_limited || memory->request_limit ||
                   engine->gpu->lsu.queue || engine->gpu->lsu.interval_cycles;
    return limited ? issue_load : issue_ideal_load;
}

void lsu_commit(const struct engine *engine, struct warp *warp) {
    uint64_t *own = warp->slots + engine->own_slots;
    for (int spared = PROGRAM_MAX_COPY_GROUPS - 1; spared > 0; spared--)
        own[SLOT_GROUPS + spared] = own[SLOT_GROUPS + spared - 1];
    raise_slot(&own[SLOT_GROUPS], own[SLOT_OPEN_GROUP]);
}
