#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-*): for wait4 */

#include "bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { YARDSTICK_LINES = 16, YARDSTICK_ITERATIONS = 40000, MOST_RUNS = 5 };

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct usage run_once(const struct bench *bench, char **arguments) {
    GPid child = 0;
    int status = 1;
    struct rusage usage = {0};
    gint64 start = g_get_monotonic_time();
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_async(bench->folder, arguments, NULL, flags, NULL, NULL, &child, NULL) ||
        wait4(child, &status, 0, &usage) < 0 || status != 0) {
        fprintf(stderr, "failed: %s\n", g_strjoinv(" ", arguments));
        exit(EXIT_FAILURE);
    }
    return (struct usage){(double)(g_get_monotonic_time() - start) / 1e6,
                          seconds(usage.ru_utime) + seconds(usage.ru_stime),
                          (double)usage.ru_maxrss / 1024};
}

struct usage bench_command(const struct bench *bench, const char *program, const char *arguments) {
    char **words = NULL;
    g_shell_parse_argv(arena_printf(bench->arena, "'%s' %s", program, arguments), NULL, &words,
                       NULL);
    struct usage best = run_once(bench, words);
    for (int run = 1; run < MOST_RUNS && run * best.wall_s < 2; run++) {
        struct usage usage = run_once(bench, words);
        best = (struct usage){fmin(best.wall_s, usage.wall_s), fmin(best.cpu_s, usage.cpu_s),
                              fmax(best.peak_mb, usage.peak_mb)};
    }
    g_strfreev(words);
    return best;
}

void bench_write(const struct bench *bench, const char *name, const char *contents) {
    g_file_set_contents(arena_printf(bench->arena, "%s/%s", bench->folder, name), contents, -1,
                        NULL);
}

const char *bench_fresh_loop(const struct bench *bench, GRand *random, int trips,
                             int instructions) {
    static const char *const calls[] = {"fma(", "fma(",          "fma(",      "fadd(",      "iadd(",
                                        "sfu(", "load(shared, ", "load(l2, ", "load(dram, "};
    enum { VALUES = 8 };
    GString *text = arena_string(bench->arena);
    g_string_printf(text, "loop %d {", trips);
    for (int i = 0; i < instructions; i++) {
        const char *call = calls[g_rand_int_range(random, 0, G_N_ELEMENTS(calls))];
        g_string_append_printf(text, "\n    v[%d] = %sv[%d])", i % VALUES, call,
                               g_rand_int_range(random, 0, VALUES));
    }
    return g_string_append(text, "\n  }")->str;
}

static struct usage time_at(const struct bench *bench, const struct growth *growth, double size) {
    return bench_command(bench, bench->hidelat,
                         arena_printf(bench->arena,
                                      "run scaling.yaml -j 1 --format csv %s --set %s=%.0f",
                                      growth->options, growth->grown, size));
}

void bench_growth(const struct bench *bench, const char *scenario, const struct growth *growth) {
    bench_write(bench, "scaling.yaml", scenario);
    struct usage small = time_at(bench, growth, growth->size);
    struct usage large = time_at(bench, growth, growth->size * 1000);
    printf("%-18s%-40s%6s=%-8.0f%8.0f%8.0f%7.1fx%6.0f%6.0f\n", growth->name, growth->options,
           growth->grown, growth->size, small.cpu_s * 1000, large.cpu_s * 1000,
           large.cpu_s / small.cpu_s, small.peak_mb, large.peak_mb);
}

static double measure_yardstick(const struct bench *bench) {
    GString *loop = arena_string(bench->arena);
    for (int line = 0; line < YARDSTICK_LINES; line++)
        g_string_append_printf(loop, "vfmadd231ps %%ymm14, %%ymm15, %%ymm%d\n", line % 4);
    bench_write(bench, "yardstick.s", loop->str);
    const char *arguments =
        arena_printf(bench->arena, "-mtriple=x86_64 -mcpu=skylake -iterations=%d yardstick.s",
                     YARDSTICK_ITERATIONS);
    return YARDSTICK_LINES * YARDSTICK_ITERATIONS /
           bench_command(bench, "llvm-mca", arguments).cpu_s;
}

/* bench HIDELAT [rates | commands | scaling] */
int main(int count, char **arguments) {
    if (count < 2)
        return EXIT_FAILURE;
    const char *seed = g_getenv("SEED");
    struct bench bench = {arena_new(), arguments[1], g_dir_make_tmp("hidelat-bench-XXXXXX", NULL),
                          .seed =
                              seed ? (guint32)g_ascii_strtoull(seed, NULL, 10) : g_random_int()};
    const char *only = count > 2 ? arguments[2] : NULL;
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("SEED=%u\n", bench.seed);
    if (!only || strcmp(only, "commands") == 0)
        bench_commands(&bench);
    if (!only || strcmp(only, "scaling") == 0) {
        bench_scaling(&bench);
        bench_real_scaling(&bench);
    }
    /* This comes last, since a command would inherit its peak memory. */
    if (!only || strcmp(only, "rates") == 0) {
        bench.yardstick = measure_yardstick(&bench);
        printf("llvm-mca: %.0f instructions a second\n", bench.yardstick);
        bench_rates(&bench);
        bench_real_code(&bench);
    }
    run_once(&bench, (char *[]){"rm", "-r", (char *)bench.folder, NULL});
    arena_free(bench.arena);
    return EXIT_SUCCESS;
}
