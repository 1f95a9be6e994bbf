#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_US = 500000 };

struct progress progress_new(const char *doing, struct job_count *count) {
    count->done = count->total = 0;
    return (struct progress){isatty(STDERR_FILENO) ? doing : NULL, g_get_monotonic_time(),
                             .count = count};
}

static void append_duration(GString *out, double seconds) {
    if (seconds < 100)
        g_string_append_printf(out, "%.0f s", ceil(seconds));
    else if (seconds < 100 * 60)
        g_string_append_printf(out, "%.0f min", seconds / 60);
    else
        g_string_append_printf(out, "%.1f h", seconds / 3600);
}

/* The cursor goes back to the start, so that rows which come through `tee` overwrite the line. */
void progress_show(struct progress *progress) {
    int64_t now = g_get_monotonic_time();
    size_t done = progress->count->done;
    size_t total = progress->count->total;
    if (!progress->doing || now - progress->started_us < QUIET_US)
        return;
    double seconds = (double)(now - progress->started_us) / 1e6;
    GString *line = g_string_new("");
    g_string_printf(line, "\r%s: %zu of %zu after ", progress->doing, done, total);
    append_duration(line, seconds);
    if (done > 0) {
        append_duration(g_string_append(line, ", about "),
                        seconds * (double)(total - done) / (double)done);
        g_string_append(line, " left");
    }
    fprintf(stderr, "%s\033[K\r", line->str);
    g_string_free(line, TRUE);
    progress->shown = true;
}

void progress_clear(struct progress *progress) {
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}

static void tick(void *progress) {
    progress_show(progress);
}

static void stop(void *progress, int signal_number) {
    (void)signal_number;
    progress_clear(progress);
}

void progress_begin(struct progress *progress, const char *doing, struct job_count *count) {
    *progress = progress_new(doing, count);
    progress->watch = (struct watch){tick, stop, progress};
    if (progress->doing)
        watch_start(&progress->watch);
}

void progress_end(struct progress *progress) {
    watch_end(&progress->watch);
    progress_clear(progress);
}
