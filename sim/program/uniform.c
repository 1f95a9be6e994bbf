#include "program/uniform.h"

static inline struct uniform part_of(const struct term *term,
                                     const struct warp_position *position) {
    if (term->kind == TERM_CONSTANT)
        return (struct uniform){term->constant, true};
    return uniform_of(term, position);
}

struct uniform uniform_of(const struct term *term, const struct warp_position *position) {
    switch (term->kind) {
    case TERM_WARP:
        return (struct uniform){position->warp, true};
    case TERM_BLOCK:
        return (struct uniform){position->block, true};
    case TERM_SLOT:
        return (struct uniform){position->slot, true};
    case TERM_TRIP:
        return (struct uniform){position->frames[term->constant].trip, true};
    case TERM_BINARY:
        break;
    default:
        return (struct uniform){term->constant, term->kind != TERM_CHOICE};
    }
    struct uniform a = part_of(term->parts[0], position);
    struct uniform b = part_of(term->parts[1], position);
    int64_t result = 0;
    bool found = a.found && b.found && operator_apply(term->op, a.value, b.value, &result);
    return (struct uniform){result, found};
}

/* Nearly all that a linear form leaves over is a trip, or a coordinate of the block. */
static inline struct uniform other_of(const struct term *term,
                                      const struct warp_position *position) {
    if (term->kind == TERM_TRIP)
        return (struct uniform){position->frames[term->constant].trip, true};
    bool divides = term->op == OPERATOR_DIVIDE || term->op == OPERATOR_REMAINDER;
    if (!divides || term->parts[0]->kind != TERM_BLOCK || term->parts[1]->kind != TERM_CONSTANT ||
        term->parts[1]->constant <= 0)
        return uniform_of(term, position);
    int64_t quotient = position->block / term->parts[1]->constant;
    int64_t remainder = position->block % term->parts[1]->constant;
    return (struct uniform){term->op == OPERATOR_DIVIDE ? quotient : remainder, true};
}

struct uniform uniform_of_others(const struct linear *linear,
                                 const struct warp_position *position) {
    int64_t sum = 0;
    for (unsigned i = 0; i < linear->count; i++) {
        struct uniform other = other_of(linear->others[i].term, position);
        if (!other.found || (uint64_t)other.value > UINT32_MAX)
            return (struct uniform){0};
        sum += linear->others[i].scale * other.value;
    }
    return (struct uniform){sum, true};
}
