/* The cost of a regular kernel as its grid or trip count grows a thousandfold: whole commands on
 * one core. */
#include "bench/bench.h"

#include <stdio.h>

static const char chains[] = "loop n { for i in 1..4 { a[i] = fma(a[i]) } }";
static const char mixed[] = "loop n { p = load(dram, p); for i in 1..8 { p = fma(p) } }";
static const char copy[] = "global a, b: f32; x = load(a[gid]); store(b[gid], x)";
static const char rows[] = "global a: f32; loop k in 0..n - 1 {"
                           " x = load(a[(bid * n + k) * 256 + tid]); y = fma(y, x); barrier() }";

static const struct growth cases[] = {
    {"arithmetic", chains, "--warps 64", "n", 1000},
    {"arithmetic", chains, "--gpu a100 --warps 64", "n", 1000},
    {"arithmetic", chains, "--gpu a100 --threads 256 --set n=100", "grid", 10000},
    {"load and 8 FMAs", mixed, "--warps 64 --set gpu.policy=gto", "n", 1000},
    {"load and 8 FMAs", mixed, "--gpu a100 --warps 64", "n", 1000},
    {"load and 8 FMAs", mixed, "--gpu a100 --threads 256 --grid 2000", "n", 1000},
    {"load and 8 FMAs", mixed, "--gpu a100 --threads 256 --set n=100", "grid", 10000},
    {"copy", copy, "--threads 256", "grid", 10000},
    {"copy", copy, "--gpu a100 --threads 256", "grid", 100000},
    {"row sums", rows, "--threads 256", "n", 1000},
    {"row sums", rows, "--gpu a100 --threads 256", "n", 1000},
};

void bench_scaling(const struct bench *bench) {
    printf("\n%-18s%-40s%-15s%8s%8s%8s%6s%6s\n", "kernel", "options", "  size", "ms", "x1000",
           "ratio", "MB", "x1000");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        bench_growth(bench,
                     arena_printf(bench->arena, "params: {%s}\nkernel: |\n  %s\n",
                                  cases[i].kernel == copy ? "" : "n: 1", cases[i].kernel),
                     &cases[i]);
}
