/* Shows how far a long job has come, on a terminal only. */
#pragma once

#include "base/parallel.h"
#include "cli/watch.h"

struct progress {
    const char *doing; /* NULL if there is no terminal */
    int64_t started_us;
    bool shown;
    const struct job_count *count;
    struct watch watch;
};

/* Zeroes the count, and keeps the line up to date with it until progress_end(). */
void progress_begin(struct progress *progress, const char *doing, struct job_count *count);
void progress_end(struct progress *progress);

/* For a caller that keeps its own watch. */
struct progress progress_new(const char *doing, struct job_count *count);
void progress_show(struct progress *progress);
void progress_clear(struct progress *progress);
