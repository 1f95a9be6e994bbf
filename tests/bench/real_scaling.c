/* More rows for the table of growth, of compiled kernels on `a100`. A thread makes `n` trips. */
#include "bench/bench.h"

/* The listing, the kernel in it, and its arguments. The last trip is only partly filled. */
#define STRIDED(kernel, type)                                                                      \
    "strided-sm_80.sass\nentry: " kernel "\nargs: n * grid * 256 + 1000:" type ", ptr, ptr"

static const char rows[] = "strided-sm_80.sass\nentry: rows\nargs: n * 256:u64, ptr, ptr";
static const char saxpy[] = "timed-sm_80.sass\nentry: saxpy\nargs: grid * 256, 2.0, ptr, ptr";

static const struct growth cases[] = {
    {"SASS copy", STRIDED("copy", "u64"), "--grid 864", "n", 2000},
    {"SASS scale", STRIDED("scale", "i64"), "--grid 4096", "n", 1000},
    {"SASS copy", STRIDED("copy", "u64"), "--set n=100", "grid", 10000},
    {"SASS scale", STRIDED("scale", "i64"), "--grid 864", "n", 3000},
    {"SASS sum", STRIDED("sum", "u64"), "--grid 864", "n", 3000},
    {"SASS sum", STRIDED("sum", "u64"), "--grid 4096", "n", 1000},
    {"SASS row sums", rows, "--grid 4096", "n", 1000},
    {"SASS saxpy", saxpy, "", "grid", 8000},
};

void bench_real_scaling(const struct bench *bench) {
    const char *folder =
        arena_keep(bench->arena, g_canonicalize_filename("tests/sass/listings", NULL), g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        bench_growth(
            bench,
            arena_printf(bench->arena,
                         "gpu: a100\nparams: {%s}\nlaunch: {threads: 256}\nsource: %s/%s\n",
                         cases[i].kernel == saxpy ? "" : "n: 1", folder, cases[i].kernel),
            &cases[i]);
}
