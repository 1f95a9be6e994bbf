/* The issue of memory instructions: from a warp's addresses, through its scheduler's queue, to
 * the slots that tell the warp when they are done. */
#include "engine/issue.h"

#include "engine/transit.h"

G_NO_INLINE static bool find_traffic(struct engine *engine, const struct walker *walker,
                                     struct lsu_op *lsu) {
    const struct access *access = lsu->instruction->access;
    const struct access *destination = lsu->instruction->destination;
    struct traffic *traffic = &lsu->toll.traffic;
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
    toll_work_out(&lsu->toll, &engine->memory);
    return true;
}

/* Tells later loads, stores or waits of this warp when they may go. */
HOT void set_gate(const struct engine *engine, struct warp *warp, uint64_t stamp, uint64_t now,
                  enum route route) {
    const struct gpu *gpu = engine->gpu;
    uint64_t *own = warp->slots + engine->own_slots;
    if (route == ROUTE_FAR_LOAD || warp->op->opcode == OP_LOAD) {
        own[SLOT_LOAD_ROOM] = ring_take(&warp->loads, stamp);
    } else if (warp->op->opcode == OP_STORE) {
        own[SLOT_STORE_ROOM] = stamp_of(now + (uint64_t)gpu->lsu.store_gap_cycles,
                                        blame_of(STATE_WAIT, warp->op->lsu->pc));
    } else {
        raise_slot(&own[SLOT_OPEN_GROUP], stamp);
    }
}

/* Takes the request through its scheduler's queue, which may then be full. */
HOT struct transit pass_queue(struct engine *engine, struct warp *warp, uint64_t now,
                              enum route route) {
    const struct toll *toll = &warp->op->lsu->toll;
    struct lsu_queue *queue = &warp->scheduler->queues[route == ROUTE_SHARED];
    uint64_t turn = MAX(now, queue->next_turn);
    queue->next_turn = turn + queue->interval_cycles;
    struct transit transit = transit_of(&engine->memory, toll, now, turn, route);
    uint64_t free_at = now + 1 + (route == ROUTE_FAR_LOAD ? 0 : toll->traffic.replays);
    uint64_t room = LIKELY(queue->entries) ? ring_take(&queue->entries, transit.accepted) : 0;
    scheduler_unit(warp->scheduler, warp->op)->free_at = MAX(room, free_at);
    return transit;
}

HOT void write_slots(struct engine *engine, struct warp *warp, struct transit transit, uint64_t now,
                     enum route route) {
    const struct op *op = warp->op;
    bool loads = route == ROUTE_LOAD || route == ROUTE_FAR_LOAD;
    bool posted = route == ROUTE_STORE || (!loads && op->lsu->posted);
    uint64_t stamp = warp->slots[op->result] = op->stamp + stamp_of(transit.done, 0);
    raise_slot(&warp->slots[engine->own_slots + SLOT_MEMORY],
               op->lsu->drain + stamp_of(posted ? transit.delivered : transit.done, 0));
    if (op->lsu->gates)
        set_gate(engine, warp, stamp, now, route);
}

/* `route` is a constant in each of the callers below. */
HOT uint64_t issue(struct engine *engine, struct warp *warp, uint64_t now, enum route route) {
    struct op *op = warp->op;
    struct lsu_op *lsu = op->lsu;
    if (lsu->pinned_lanes != warp->walker.lanes && !find_traffic(engine, &warp->walker, lsu)) {
        engine_halt(engine);
        return NEVER;
    }
    struct transit transit = pass_queue(engine, warp, now, route);
    write_slots(engine, warp, transit, now, route);
    lsu->accepted = transit.accepted;
    if (route != ROUTE_SHARED && route != ROUTE_STORE && engine->memory.filling_count > 0)
        memory_fill(&engine->memory, transit.done);
    return op->schedule ? 0 : move_on(engine, warp, op, now);
}

#define ISSUER(name, route)                                                                        \
    G_NO_INLINE static uint64_t name(struct engine *engine, struct warp *warp, uint64_t now) {     \
        return issue(engine, warp, now, route);                                                    \
    }

ISSUER(issue_shared, ROUTE_SHARED)
ISSUER(issue_load, ROUTE_LOAD)
ISSUER(issue_store, ROUTE_STORE)
ISSUER(issue_atomic, ROUTE_ATOMIC)

/* Most pinned loads take one of the next two, which leave out all that cannot apply to them. */
static uint64_t issue_far_load(struct engine *engine, struct warp *warp, uint64_t now) {
    if (UNLIKELY(warp->op->lsu->pinned_lanes != warp->walker.lanes))
        return issue_load(engine, warp, now);
    write_slots(engine, warp, pass_queue(engine, warp, now, ROUTE_FAR_LOAD), now, ROUTE_FAR_LOAD);
    return move_on(engine, warp, warp->op, now);
}

static uint64_t issue_unhindered_load(struct engine *engine, struct warp *warp, uint64_t now) {
    struct op *op = warp->op;
    if (UNLIKELY(op->lsu->pinned_lanes != warp->walker.lanes))
        return issue_load(engine, warp, now);
    scheduler_unit(warp->scheduler, op)->free_at = now + 1;
    write_slots(engine, warp, transit_unhindered(&engine->memory, &op->lsu->toll, now), now,
                ROUTE_FAR_LOAD);
    return move_on(engine, warp, op, now);
}

issue_function *lsu_issuer(const struct engine *engine, const struct instruction *instruction) {
    const struct access *access = instruction->access;
    const struct gpu *gpu = engine->gpu;
    if (access_is_shared(access))
        return issue_shared;
    if (instruction->opcode == OP_STORE || instruction->opcode == OP_ATOMIC)
        return instruction->opcode == OP_STORE ? issue_store : issue_atomic;
    if (access->array || access->level < LEVEL_L2 || instruction->opcode != OP_LOAD ||
        instruction->schedule)
        return issue_load;
    bool hindered = engine->memory.limited || gpu->lsu.queue || gpu->lsu.interval_cycles;
    return hindered ? issue_far_load : issue_unhindered_load;
}

void lsu_commit(const struct engine *engine, struct warp *warp) {
    uint64_t *own = warp->slots + engine->own_slots;
    for (int spared = PROGRAM_MAX_COPY_GROUPS - 1; spared > 0; spared--)
        own[SLOT_GROUPS + spared] = own[SLOT_GROUPS + spared - 1];
    raise_slot(&own[SLOT_GROUPS], own[SLOT_OPEN_GROUP]);
}
