/* Runs numbered jobs on several threads. The outcome never depends on how many. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* For another thread to look at. The total is raised before the jobs are done. */
struct job_count {
    atomic_size_t done, total;
};

struct parallel {
    size_t jobs;
    unsigned threads;
    bool (*run)(void *context, size_t job, GError **error);
    /* Optional. Called by one thread at a time, once for each job, in the jobs' order. */
    void (*finished)(void *context, size_t job);
    void *context;
    struct job_count *count; /* optional; the jobs are added to it */
};

/* Stops early if a job fails, and reports the error of the first job that does. */
bool parallel_run(const struct parallel *work, GError **error);
