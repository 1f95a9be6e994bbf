#include "program/stretch.h"

enum { LEAST_PERIODS = 16, SHORT_PERIOD = 8 };

struct search {
    const struct instruction *code, *code_end;
    struct domain domain;
    int64_t longest_period;
};

/* A rare draw could start work that no sample would show. */
static int64_t control_period(const struct term *term, const struct domain *domain) {
    struct trend trend = trend_of(term, domain);
    bool drawn = term->reads & READS_RANDOM && trend.bounds.low < trend.bounds.high;
    return trend_repeats(trend) && !drawn ? trend.period : 0;
}

/* Two sweeps of one array at different speeds would meet somewhere, and hit there alone. */
static bool keeps_pace(struct trend trend, double *pace) {
    double own = (double)trend.step / (double)trend.period;
    *pace = *pace != 0 ? *pace : own;
    return !trend.step || *pace == own;
}

static void add_access(struct stretch *stretch, const struct access *access,
                       const struct domain *domain, double *paces) {
    if (!access || !access->array || !access->address.moving)
        return;
    unsigned reads = access->address.moving->reads;
    struct trend trend = trend_of(access->address.moving, domain);
    bool shared = access_is_shared(access);
    if (!trend.period || (shared && trend.step) ||
        !keeps_pace(trend, &paces[access->array->index])) {
        stretch->period = 0;
        return;
    }
    int64_t aligned = trend_in_multiples(trend, LINE_BYTES).period;
    if (shared || reads & READS_LANE)
        stretch->period = common_period(stretch->period, trend.period);
    if (aligned != trend.period)
        stretch->alignment = common_period(stretch->alignment, aligned);
    stretch->place_period = common_period(stretch->place_period, aligned);
    stretch->sweeps |= trend.step != 0;
    stretch->draws |= !shared && reads & READS_RANDOM;
}

/* Leaves a period of 0 if it is no stretch. */
static struct stretch examine(const struct search *search, int64_t first, int64_t end) {
    struct stretch stretch = {first, end, .period = 1, .alignment = 1, .place_period = 1};
    struct domain domain = search->domain;
    double paces[PROGRAM_MAX_ARRAYS + 1] = {0};
    *domain_running(&domain) = (struct bounds){first, end - 1};
    for (const struct instruction *at = search->code; at < search->code_end && stretch.period;
         at++) {
        if (at->term)
            stretch.period = common_period(stretch.period, control_period(at->term, &domain));
        if (at->opcode == OP_LOOP)
            domain_enter(&domain, at);
        add_access(&stretch, at->access, &domain, paces);
        add_access(&stretch, at->destination, &domain, paces);
    }
    stretch.place_period = common_period(stretch.place_period, stretch.period);
    if (!stretch.place_period || stretch.place_period > search->longest_period)
        stretch.period = 0;
    return stretch;
}

/* Lengthens a stretch as far towards `end` as it will go. */
static struct stretch extend(const struct search *search, struct stretch stretch, int64_t end) {
    for (int64_t beyond = end + 1; end > stretch.end;
         end = stretch.end + (beyond - stretch.end) / 2) {
        struct stretch longer = examine(search, stretch.first, end);
        if (longer.period)
            stretch = longer;
        else
            beyond = end;
    }
    return stretch;
}

/* Irregular parts are crossed in doubling strides. */
GArray *stretches_find(struct arena *arena, const struct program *program,
                       const struct instruction *loop, struct domain domain, int64_t least) {
    GArray *stretches = arena_array(arena, sizeof(struct stretch));
    int64_t end = domain_running(&domain)->high + 1;
    struct search search = {loop ? loop + 1 : program->instructions,
                            &program->instructions[loop ? loop->partner : program->length], domain,
                            MAX(end / LEAST_PERIODS, SHORT_PERIOD)};
    for (int64_t first = 0, stride = 1; end - first >= least && stretches->len < MOST_STRETCHES;) {
        struct stretch stretch = examine(&search, first, first + least);
        if (!stretch.period) {
            first += MIN(stride, end - first);
            stride *= 2;
            continue;
        }
        stretch = extend(&search, stretch, end);
        g_array_append_val(stretches, stretch);
        first = stretch.end;
        stride = 1;
    }
    return stretches;
}
