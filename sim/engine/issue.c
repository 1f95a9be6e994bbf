/* The issue of instructions that stay out of the memory system. */
#include "engine/issue.h"

#include "engine/rules.h"
#include "program/threads.h"

void warp_put_to_sleep(struct engine *engine, struct warp *warp, enum warp_state by,
                       uint64_t until) {
    uint64_t gap_until = warp->issued ? warp->since - 1 + warp->issued->gap_cycles : 0;
    warp_hold(engine, warp, by, until);
    warp_prepare(engine, warp, warp_awaited(warp), until, gap_until);
    if (warp->op->opcode == OP_EXIT)
        block_await_end(engine, warp);
    else
        warp_add_to_wheel(engine, warp, warp->turn);
}

/* Moves the warp to its next instruction. Returns false if the walk has failed. */
HOT bool steer(struct engine *engine, struct warp *warp, const struct op *op) {
    if (op->loop_start && walker_repeat(&warp->walker, op->loop_depth)) {
        warp->op = op->loop_start;
        return true;
    }
    warp->walker.pc = (unsigned)(op - engine->ops);
    bool ok = walker_advance(&warp->walker, engine->program, &engine->error);
    warp->op = &engine->ops[warp->walker.pc];
    if (UNLIKELY(!ok))
        engine_halt(engine);
    return ok;
}

/* A barrier may wake other warps, so the event loop must then look at the wheel again. */
uint64_t move_on_with_care(struct engine *engine, struct warp *warp, uint64_t now) {
    struct op *op = warp->op;
    engine->now = now;
    move_to(warp, op, op + 1, now);
    if (op->steers && !steer(engine, warp, op))
        return NEVER;
    bool arrives = op->opcode == OP_BARRIER && !warp->idled;
    if (arrives && block_arrive(engine, warp))
        return NEVER;
    if (op->opcode == OP_COMMIT)
        lsu_commit(engine, warp);
    bool taken = op->opcode == OP_BRANCH && (!warp->walker.threads || warp->walker.threads->jumped);
    uint64_t start = now + (taken ? (uint64_t)engine->gpu->branch_cycles : 1);
    if (arrives || warp->op->opcode == OP_EXIT) {
        warp_put_to_sleep(engine, warp, STATE_BRANCH_RESOLVING, start);
        return NEVER;
    }
    if (taken)
        warp_hold(engine, warp, STATE_BRANCH_RESOLVING, start);
    return warp_prepare(engine, warp, warp_awaited(warp), start, now + op->gap_cycles);
}

uint64_t issue_arithmetic(struct engine *engine, struct warp *warp, uint64_t now) {
    struct op *op = warp->op;
    take_pipe(warp, scheduler_unit(warp->scheduler, op), op, now);
    return move_on(engine, warp, op, now);
}

/* The branch that ends a trip. */
uint64_t issue_branch(struct engine *engine, struct warp *warp, uint64_t now) {
    struct op *op = warp->op;
    scheduler_unit(warp->scheduler, op)->free_at = now + 1;
    if (UNLIKELY(!walker_repeat(&warp->walker, op->loop_depth)))
        return move_on_with_care(engine, warp, now);
    uint64_t start = now + (uint64_t)engine->gpu->branch_cycles;
    uint64_t awaited = awaited_inline(warp->slots, op->loop_start);
    move_to(warp, op, op->loop_start, now);
    warp_hold(engine, warp, STATE_BRANCH_RESOLVING, start);
    return warp_prepare(engine, warp, awaited, start, now + op->gap_cycles);
}

uint64_t issue_real(struct engine *engine, struct warp *warp, uint64_t now) {
    struct op *op = warp->op;
    rules_issue(engine, warp, now);
    return move_on(engine, warp, op, now);
}
