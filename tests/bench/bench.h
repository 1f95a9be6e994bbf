/* `make bench`: how fast the engine steps, against llvm-mca, and how long each command takes. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct usage {
    double wall_s, cpu_s, peak_mb;
};

struct bench {
    struct arena *arena;
    const char *hidelat;
    const char *folder; /* scratch */
    double yardstick;   /* llvm-mca's instructions a second */
    guint32 seed;       /* of the inputs called fresh */
};

/* The best of a few runs of a command in the scratch folder. Exits if it fails. */
struct usage bench_command(const struct bench *bench, const char *program, const char *arguments);
void bench_write(const struct bench *bench, const char *name, const char *contents);

/* A loop of pinned instructions drawn at random, which nothing has been tuned to. */
const char *bench_fresh_loop(const struct bench *bench, GRand *random, int trips, int instructions);

/* A row of the table of growth: a scenario on one core, at a size and at a thousand times that. */
struct growth {
    const char *name, *kernel, *options, *grown;
    double size;
};

void bench_growth(const struct bench *bench, const char *scenario, const struct growth *growth);

void bench_rates(const struct bench *bench);
void bench_real_code(const struct bench *bench);
void bench_commands(const struct bench *bench);
void bench_scaling(const struct bench *bench);
void bench_real_scaling(const struct bench *bench);
