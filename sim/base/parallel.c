#include "base/parallel.h"

#include <pthread.h>

/* Expressions are evaluated recursively, and some systems give a thread very little stack. */
enum { STACK_BYTES = 8 << 20 };

struct pool {
    const struct parallel *work;
    atomic_size_t next_job;
    pthread_mutex_t lock; /* guards the rest */
    bool *done;
    size_t reported;
    size_t failed_job;
    GError *error;
};

static void record_failure(struct pool *pool, size_t job, GError *error) {
    atomic_store(&pool->next_job, pool->work->jobs);
    if (pool->error && pool->failed_job < job) {
        g_error_free(error);
        return;
    }
    g_clear_error(&pool->error);
    pool->error = error;
    pool->failed_job = job;
}

static void record_success(struct pool *pool, size_t job) {
    const struct parallel *work = pool->work;
    pool->done[job] = true;
    if (work->count)
        work->count->done++;
    for (; pool->reported < work->jobs && pool->done[pool->reported]; pool->reported++)
        if (work->finished)
            work->finished(work->context, pool->reported);
}

static void *serve(void *argument) {
    struct pool *pool = argument;
    const struct parallel *work = pool->work;
    for (size_t job = 0; (job = atomic_fetch_add(&pool->next_job, 1)) < work->jobs;) {
        GError *error = NULL;
        bool ok = work->run(work->context, job, &error);
        pthread_mutex_lock(&pool->lock);
        if (ok)
            record_success(pool, job);
        else
            record_failure(pool, job, error);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

bool parallel_run(const struct parallel *work, GError **error) {
    struct pool pool = {.work = work, .lock = PTHREAD_MUTEX_INITIALIZER};
    pool.done = g_new0(bool, work->jobs + 1);
    if (work->count)
        work->count->total += work->jobs;
    size_t wanted = MIN(work->threads, work->jobs);
    pthread_t *helpers = g_new(pthread_t, wanted + 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t started = 0;
    while (started + 1 < wanted && !pthread_create(&helpers[started], &attributes, serve, &pool))
        started++;
    serve(&pool);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    pthread_attr_destroy(&attributes);
    g_free(helpers);
    g_free(pool.done);
    if (pool.error)
        g_propagate_error(error, pool.error);
    return !pool.error;
}
