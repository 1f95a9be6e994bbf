/* What instructions amount to, whenever they issue. */
#pragma once

#include "program/program.h"

struct work {
    double issues, flops, bytes; /* the bytes are global ones */
};

static inline struct work work_of(const struct instruction *instruction, unsigned lanes) {
    const struct access *access = instruction->access;
    double bytes = access && access_is_global(access) ? access->bytes : 0;
    return (struct work){1, (double)instruction->flops * lanes, bytes * lanes};
}

static inline void work_add(struct work *sum, struct work term, double times) {
    sum->issues += times * term.issues;
    sum->flops += times * term.flops;
    sum->bytes += times * term.bytes;
}

static inline bool works_equal(struct work a, struct work b) {
    return a.issues == b.issues && a.flops == b.flops && a.bytes == b.bytes;
}
