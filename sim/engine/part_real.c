/* The long loops of real code, which are found by following the SM's first warp. */
#include "engine/finder.h"

#include "program/leap.h"
#include "program/stretch.h"

static bool holds_a_part(const GArray *parts, unsigned first_pc, unsigned last_pc) {
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        if (part->last_pc != last_pc && part->last_pc >= first_pc && part->first_pc <= last_pc)
            return true;
    }
    return false;
}

/* The walker has just jumped back from `pc`. It leaps to the end of whatever it can prove. */
static void add_leap(struct finder *finder, struct prover *prover, struct walker *walker,
                     struct walker *scout, unsigned pc) {
    threads_copy(scout, walker);
    struct leap leap = leap_to_end(prover, walker, pc);
    struct part part = {walker->pc,
                        pc,
                        .period = 1,
                        .periods = leap.periods,
                        .kept = MAX(LEAST_TRIPS, leap.alignment),
                        .issues = leap.issues * (double)leap.periods};
    struct trips walk = {.period = (int64_t)leap.issues, .walker = scout, leap.sweeps, leap.draws};
    if (leap.periods && !finder->spent[pc] && part_warm_up(finder, &part, walk, leap.periods))
        g_array_append_val(finder->parts, part);
}

/* A carry into the high word of an address ends a proof, but not the sweep. So the parts of one
 * visit to a loop share the warming of the caches. */
static void end_visit(GArray *parts, guint first) {
    double periods = 0;
    for (guint i = first; i < parts->len; i++)
        periods += (double)g_array_index(parts, struct part, i).periods;
    for (guint i = parts->len; i-- > first;) {
        struct part *part = &g_array_index(parts, struct part, i);
        part->kept =
            MAX((int64_t)((double)part->kept * (double)part->periods / periods), LEAST_TRIPS);
        if (part->kept > part->periods / LEAST_FULL_SIZE)
            g_array_remove_index(parts, i);
    }
}

void parts_add_leaps(struct finder *finder) {
    const struct workload *workload = finder->workload;
    const struct program *program = workload->program;
    struct prover *prover = prover_new(finder->arena, program);
    struct walker scout = {threads_new(finder->arena, program)};
    struct walker walker = {threads_new(finder->arena, program),
                            .position.block = workload_block(workload, finder->rig->sm, 0)};
    GArray *parts = finder->parts;
    guint visit = 0;
    bool walks = walker_start(&walker, program, workload->threads, NULL);
    for (int issues = 0; walks && issues < STRETCH_MOST_ISSUES && walker.pc + 1 < program->length &&
                         parts->len < MOST_STRETCHES;
         issues++) {
        unsigned pc = walker.pc;
        walks = walker_advance(&walker, program, NULL);
        if (walks && walker.pc <= pc && !holds_a_part(parts, walker.pc, pc) &&
            leap_is_due(&walker, pc))
            add_leap(finder, prover, &walker, &scout, pc);
        if (visit < parts->len && walker.pc > g_array_index(parts, struct part, visit).last_pc) {
            end_visit(parts, visit);
            visit = parts->len;
        }
    }
    end_visit(parts, visit);
}
