#include "study/explanation.h"

#include <math.h>

static GPtrArray *notes_of(const struct explanation *explanation) {
    const struct subject *subject = explanation->subject;
    GPtrArray *notes = arena_list(subject->arena);
    int unseen = subject->result.unseen_regs;
    result_add_notes(subject->arena, &subject->result, notes);
    if (subject->result.values[METRIC_EXTRAPOLATED_PCT] > 0)
        g_ptr_array_add(notes, "This was extrapolated from blocks or trips that repeat; --exact "
                               "steps through them all.");
    for (guint i = 0; i < explanation->advice.trials->len; i++)
        unseen = MAX(unseen, advice_trial(&explanation->advice, i)->result.unseen_regs);
    if (!subject->result.settled)
        g_ptr_array_add(notes, arena_printf(subject->arena,
                                            "The rate had not settled: it was still moving by "
                                            "%.1f%%, so smaller gains mean nothing.",
                                            100 * subject->result.drift));
    if (unseen > 0)
        g_ptr_array_add(notes, arena_printf(subject->arena,
                                            "A cap treats the %d registers that regs states beyond "
                                            "the kernel's text as live, and read once a loop trip.",
                                            unseen));
    return notes;
}

/* Measures a subject, or with `advice` tries one of its levers. */
struct job {
    struct subject *subject;
    struct profile *profile;
    const struct advice *advice;
    guint trial;
};

static void add_jobs(GArray *jobs, struct subject *subject, struct profile *profile,
                     const struct advice *advice) {
    g_array_append_vals(jobs, &(struct job){subject, profile}, 1);
    for (guint i = 0; i < advice->trials->len; i++)
        g_array_append_vals(jobs, &(struct job){subject, NULL, advice, i}, 1);
}

/* Only the profile touches the subject's arena. */
static bool run_job(void *jobs, size_t index, GError **error) {
    const struct job *job = &g_array_index((GArray *)jobs, struct job, index);
    if (!job->advice)
        return subject_measure(job->subject, error) &&
               (!job->profile || profile_take(job->subject, job->profile, error));
    advice_try(job->advice, job->trial, job->subject);
    return true;
}

static bool retry(void *jobs, size_t index, GError **error) {
    const struct job *job = &g_array_index((GArray *)jobs, struct job, index);
    (void)error;
    advice_retry(job->advice, job->trial, job->subject);
    return true;
}

static bool run_jobs(const struct study *study, GArray *jobs, GError **error) {
    bool ok = parallel_run(
        &(struct parallel){jobs->len, study->threads, run_job, NULL, jobs, study->count}, error);
    GArray *rough = arena_array(study->arena, sizeof(struct job));
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        struct trial *trial = job->advice ? advice_trial(job->advice, job->trial) : NULL;
        if (trial && !ok)
            g_clear_error(&trial->failure);
        else if (trial && trial->rough)
            g_array_append_vals(rough, job, 1);
    }
    return ok && parallel_run(&(struct parallel){rough->len, study->threads, retry, NULL, rough,
                                                 study->count},
                              error);
}

static void conclude(struct explanation *explanation) {
    const struct subject *subject = explanation->subject;
    advice_rank(&explanation->advice, subject);
    explanation->usage = utilisation_of(subject);
    explanation->verdict = verdict_of(subject, &explanation->usage, &explanation->advice);
    explanation->notes = notes_of(explanation);
}

bool explanation_of(struct subject *subject, const GArray *more_levers, struct profile *profile,
                    struct explanation *explanation, GError **error) {
    const struct study *study = subject->study;
    GArray *levers = levers_of_launch(subject);
    for (guint i = 0; i < study->sweep.names->len; i++)
        levers_add_neighbours(levers, subject, &study->sweep, study->sweep.names->pdata[i]);
    for (guint i = 0; more_levers && i < more_levers->len; i++)
        levers_add(levers, g_array_index(more_levers, struct lever, i));
    *explanation = (struct explanation){subject, .advice = advice_new(subject->arena, levers)};
    GArray *jobs = arena_array(subject->arena, sizeof(struct job));
    add_jobs(jobs, subject, profile, &explanation->advice);
    if (!run_jobs(study, jobs, error))
        return false;
    conclude(explanation);
    return true;
}

const struct explanation *explanation_verdicts(const struct study *study, const GArray *points,
                                               GError **error) {
    struct explanation *explanations = ARENA_NEW(study->arena, struct explanation, points->len);
    GArray *jobs = arena_array(study->arena, sizeof(struct job));
    for (guint i = 0; i < points->len; i++) {
        struct subject *subject = subject_open(study, g_array_index(points, size_t, i), error);
        if (!subject)
            return NULL;
        explanations[i] = (struct explanation){
            subject, .advice = advice_new(study->arena, levers_of_launch(subject))};
        explanations[i].advice.more_warps_only = true;
        add_jobs(jobs, subject, NULL, &explanations[i].advice);
    }
    if (!run_jobs(study, jobs, error))
        return NULL;
    for (guint i = 0; i < points->len; i++)
        conclude(&explanations[i]);
    return explanations;
}

/* Of the changes that tie for the best gain, the one that needs the fewest warps. */
const struct trial *explanation_best_change(const struct explanation *explanation) {
    const struct trial *best = NULL;
    double least_speed = 1 + TIE_MARGIN;
    for (guint i = 0; i < explanation->advice.trials->len; i++) {
        const struct trial *trial = advice_trial(&explanation->advice, i);
        if (!(1 + trial->gain >= least_speed && trial->lever.settings && trial->same_job))
            continue;
        least_speed = fmax(least_speed, (1 + trial->gain) * (1 - TIE_MARGIN));
        if (!best ||
            trial->result.values[METRIC_WARPS_PER_SM] < best->result.values[METRIC_WARPS_PER_SM])
            best = trial;
    }
    return best;
}
