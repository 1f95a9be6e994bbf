/* Chooses the shortest way from each op's issue to the next op. In a straight run of arithmetic,
 * most waits are known before the run: they are for the op just before, or are sure to be over. */
#include "engine/sm.h"

/* A slot's value is ready by `due` on the run's clock, if that was noted in this run. */
struct promise {
    const struct op *run;
    uint64_t due;
};

/* The clock counts the fewest cycles that can pass from each issue to the next. Real issues are no
 * closer, so what is due on the clock is ready in fact. A wait for an older op does not move the
 * clock, since the ops between may have been delayed into it. */
struct run {
    const struct op *first;
    uint64_t clock, issue_cycles;
    struct promise *promises;
};

static unsigned wait_count(const struct op *op) {
    return INLINE_WAITS + op->more_wait_count;
}

static unsigned wait_at(const struct op *op, unsigned index) {
    return index < INLINE_WAITS ? op->waits[index] : op->more_waits[index - INLINE_WAITS];
}

static uint64_t due_of(const struct run *run, unsigned slot) {
    if (slot == NO_SLOT)
        return 0;
    return run->promises[slot].run == run->first ? run->promises[slot].due : NEVER;
}

/* Real code may be entered at any op, and the engine's own slots are raised out of sight. */
static void note_issue(struct run *run, const struct op *op, size_t own_slots) {
    if (op->schedule)
        return;
    for (unsigned i = 0; i < wait_count(op); i++)
        if (wait_at(op, i) < own_slots && due_of(run, wait_at(op, i)) > run->clock)
            run->promises[wait_at(op, i)] = (struct promise){run->first, run->clock};
    bool fixed = !op->lsu && stamp_state(op->stamp) == STATE_WAIT;
    run->promises[op->result] =
        (struct promise){run->first, fixed ? run->clock + (op->stamp >> STAMP_CYCLE_SHIFT) : NEVER};
}

/* Moves the clock on to the next op, and returns how long after this one it is ready; 0 if that
 * depends on the run. */
static uint64_t step(struct run *run, const struct op *op) {
    const struct op *next = op + 1;
    uint64_t sure = run->clock + op->gap_cycles;
    uint64_t latest = 0;
    bool unknown = false;
    for (unsigned i = 0; i < wait_count(next); i++) {
        uint64_t due = due_of(run, wait_at(next, i));
        unknown |= due == NEVER;
        latest = MAX(latest, due == NEVER ? 0 : due);
        sure = wait_at(next, i) == op->result && due != NEVER ? MAX(sure, due) : sure;
    }
    uint64_t delay = unknown || latest > sure ? 0 : sure - run->clock;
    run->clock = MAX(sure, run->clock + run->issue_cycles);
    return delay;
}

static bool is_simple(const struct op *op) {
    return op && op->opcode != OP_EXIT && op->more_wait_count == 0;
}

static enum sequel sequel_of(const struct op *op, uint64_t delay) {
    if (op->opcode == OP_BRANCH || op->opcode == OP_BARRIER || op->opcode == OP_COMMIT)
        return SEQUEL_OTHER;
    if (op->steers)
        return is_simple(op->loop_start) ? SEQUEL_REPEAT : SEQUEL_OTHER;
    if (delay && op[1].opcode != OP_EXIT)
        return SEQUEL_KNOWN;
    return is_simple(op + 1) ? SEQUEL_NEXT : SEQUEL_OTHER;
}

static issue_function *issuer_of(const struct op *op) {
    if (op->schedule)
        return issue_real;
    if (op->lsu)
        return op->lsu->issue;
    if (op->opcode == OP_BRANCH && is_simple(op->loop_start))
        return issue_branch;
    return op->sequel == SEQUEL_KNOWN ? NULL : issue_arithmetic;
}

void sequels_find(struct engine *engine, struct arena *arena) {
    struct run run = {engine->ops, .issue_cycles = (uint64_t)engine->gpu->issue_interval_cycles,
                      .promises = ARENA_NEW(arena, struct promise, engine->slot_count)};
    for (struct op *op = engine->ops; op < engine->ops + engine->program->length; op++) {
        if (op->opcode >= OP_EXIT) {
            run.first = op;
            continue;
        }
        note_issue(&run, op, engine->own_slots);
        uint64_t delay = step(&run, op);
        op->sequel = (uint8_t)sequel_of(op, delay);
        op->delay_cycles = op->sequel == SEQUEL_KNOWN ? delay : 0;
        op->issue = issuer_of(op);
    }
}
