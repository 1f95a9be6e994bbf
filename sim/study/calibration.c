/* The unknowns are the logarithms of the keys, so that all are on one scale and stay positive.
 * A weak pull towards the starting values holds still whatever the data cannot tell apart. */
#include "study/calibration.h"

#include "study/accuracy.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 8, USUAL_ITERATIONS = 5, MOST_TRIES = 6, MOST_HALVINGS = 7 };

#define PULL 0.01
#define LEAST_GAIN 0.02   /* in the sum of squares, for another iteration to be worth its time */
#define NOISE 0.004       /* in a row, from where the simulation's window happens to fall */
#define LOOSE_BEYOND 0.15 /* standard error */

/* A latency is fitted unasked only where it leads. Otherwise it would soak up others' errors. */
#define LEADING_EFFECT 0.15

/* Results come in whole cycles, so the steps of finite differences must be large. */
#define STEP 0.1
#define STEP_OF_A_LIMIT 0.03
#define LONG_STRIDE 4
#define LONG_STEP_CYCLES 25

#define AS_MEASURED (-1.0)

/* With where to start if the model has no value; 0 to leave such a key alone. */
static const struct {
    const char *name;
    double start;
} usual_keys[] = {
    {"gpu.block.launch_cycles", 200},
    {"gpu.block.warp_cycles", 4},
    {"gpu.lsu.drain_cycles", 40},
    {"gpu.fp32.latency", 0},
    {"gpu.fp64.latency", 0},
    {"gpu.shared.latency", 0},
    {"gpu.l1.latency", 0},
    {"gpu.l2.latency", 0},
    {"gpu.l2.spread", 10},
    {"gpu.l2.queue_cycles", 10},
    {"gpu.l2.read_gb_per_s", AS_MEASURED},
    {"gpu.l2.write_gb_per_s", AS_MEASURED},
    {"gpu.l2.mixed_gb_per_s", AS_MEASURED},
    {"gpu.dram.latency", 0},
    {"gpu.dram.spread", 10},
    {"gpu.dram.queue_cycles", 10},
    {"gpu.dram.write_wait_cycles", 10},
    {"gpu.dram.gb_per_s", AS_MEASURED},
    {"gpu.dram.read_efficiency", 1},
    {"gpu.dram.write_efficiency", 1},
    {"gpu.dram.mixed_efficiency", 1},
};

struct unknown {
    const struct gpu_key *key;
    double start;
    double least_effect; /* that doubling it must have on some row, for it to be fitted */
};

struct fitter {
    struct study *study;
    struct calibration *calibration;
    const struct gpu *model;
    GArray *unknowns;
    size_t rows, passes, iterations, tries;
    double stride;                   /* multiplies the steps */
    double *errors, *stepped_errors; /* by row */
    GError **error;
};

static struct unknown *unknown_at(const struct fitter *fitter, size_t index) {
    return &g_array_index(fitter->unknowns, struct unknown, index);
}

static double value_in(const struct gpu *gpu, const struct gpu_key *key) {
    return gpu_key_get(gpu, key).number;
}

/* Sets the nearest value that the key can take and a model file can show, and returns it. */
static double set_near(struct gpu *gpu, const struct gpu_key *key, double wanted) {
    double scale = key->type == KEY_WHOLE ? 1 : pow(10, 3 - floor(log10(fmax(wanted, 1e-3))));
    double value = CLAMP(round(wanted * scale) / scale, key->least, key->most);
    gpu_key_set(gpu, key, value_of_number(value, NOWHERE), NULL);
    return value;
}

/* Runs every row on the trial model. A row that gives no value counts as having no error. */
static bool run_rows(struct fitter *fitter, double *errors) {
    struct job_count *count = fitter->study->count;
    if (*fitter->error || !study_run(fitter->study, NULL, NULL, fitter->error))
        return false;
    for (size_t row = 0; row < fitter->rows; row++) {
        double error = observation_error(fitter->study, study_measurement(fitter->study, row));
        errors[row] = error > -1 ? log1p(error) : 0;
    }
    size_t left = MAX(USUAL_ITERATIONS, fitter->iterations + 1) - fitter->iterations;
    fitter->passes++;
    count->total = fitter->passes + left * (fitter->unknowns->len + 1);
    count->done = fitter->passes;
    return true;
}

static bool is_limit(const struct gpu_key *key) {
    return strcmp(key->unit, "cycles") != 0;
}

/* Runs the rows with one key changed, and gives the logarithm of the change that it could make. */
static double try_step(struct fitter *fitter, const struct gpu_key *key, double step) {
    struct gpu *gpu = &fitter->calibration->gpu;
    double from = value_in(gpu, key);
    double by = step > 0 ? fmax(from * expm1(step), is_limit(key) ? 0 : 1) : from * expm1(step);
    double to = set_near(gpu, key, from + by);
    run_rows(fitter, fitter->stepped_errors);
    set_near(gpu, key, from);
    return log(to / fmax(from, 0.5 * !is_limit(key)));
}

static double squares(const double *errors, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += errors[i] * errors[i];
    return sum;
}

static bool any_row_moved(const struct fitter *fitter, double by) {
    for (size_t row = 0; row < fitter->rows; row++)
        if (fabs(fitter->stepped_errors[row] - fitter->errors[row]) > by)
            return true;
    return false;
}

/* A limit that starts too high binds no row and so has no slope. Lower it for as long as that
 * does no harm, and keep the best value found. */
static bool probe_limit(struct fitter *fitter, struct unknown *unknown) {
    try_step(fitter, unknown->key, -MOST_HALVINGS * G_LN2);
    if (!any_row_moved(fitter, 3 * NOISE))
        return false;
    try_step(fitter, unknown->key, -STEP);
    if (any_row_moved(fitter, 3 * NOISE))
        return true;
    double least = squares(fitter->errors, fitter->rows);
    double best_step = 0;
    for (int tries = 1; tries <= 2 * MOST_HALVINGS; tries++) {
        double step = try_step(fitter, unknown->key, -tries * G_LN2 / 2);
        double sum = squares(fitter->stepped_errors, fitter->rows);
        if (sum > least * (1 + LEAST_GAIN))
            break;
        best_step = sum < least * (1 - LEAST_GAIN) ? step : best_step;
        least = fmin(least, sum);
    }
    unknown->start =
        set_near(&fitter->calibration->gpu, unknown->key, unknown->start * exp(best_step));
    return best_step < 0 && run_rows(fitter, fitter->errors);
}

static bool probe(struct fitter *fitter, struct unknown *unknown) {
    if (is_limit(unknown->key))
        return probe_limit(fitter, unknown);
    try_step(fitter, unknown->key, G_LN2);
    return any_row_moved(fitter, unknown->least_effect);
}

static void set_all(struct fitter *fitter, const gsl_vector *x) {
    for (size_t i = 0; i < x->size; i++)
        set_near(&fitter->calibration->gpu, unknown_at(fitter, i)->key,
                 unknown_at(fitter, i)->start * exp(gsl_vector_get(x, i)));
}

static int residuals(const gsl_vector *x, void *context, gsl_vector *f) {
    struct fitter *fitter = context;
    set_all(fitter, x);
    if (fitter->tries++ == MOST_TRIES) /* GSL would go on shrinking a step that is lost in noise */
        return GSL_ENOPROG;
    if (!run_rows(fitter, fitter->errors))
        return GSL_EBADFUNC;
    for (size_t i = 0; i < f->size; i++)
        gsl_vector_set(f, i,
                       i < fitter->rows ? fitter->errors[i]
                                        : PULL * gsl_vector_get(x, i - fitter->rows));
    return GSL_SUCCESS;
}

/* Long steps in delays are of equal cycles, so that two which only add up give the same slopes. */
static double step_for(const struct fitter *fitter, const struct gpu_key *key) {
    if (is_limit(key))
        return -STEP_OF_A_LIMIT * fitter->stride;
    double equal = log1p(LONG_STEP_CYCLES / fmax(value_in(&fitter->calibration->gpu, key), 1));
    return fitter->stride > 1 ? fmin(STEP * fitter->stride, equal) : STEP;
}

/* GSL asks for this only where it has just had the residuals. */
static int slopes(const gsl_vector *x, void *context, gsl_matrix *jacobian) {
    struct fitter *fitter = context;
    fitter->tries = 0;
    gsl_matrix_set_zero(jacobian);
    for (size_t i = 0; i < x->size; i++) {
        const struct gpu_key *key = unknown_at(fitter, i)->key;
        double step = try_step(fitter, key, step_for(fitter, key));
        for (size_t row = 0; step != 0 && row < fitter->rows; row++)
            gsl_matrix_set(jacobian, row, i,
                           (fitter->stepped_errors[row] - fitter->errors[row]) / step);
        gsl_matrix_set(jacobian, fitter->rows + i, i, PULL);
    }
    return *fitter->error ? GSL_EBADFUNC : GSL_SUCCESS;
}

/* Noise in a slope passes for information, so the uncertainties come from longer steps. */
static void record_fit(struct fitter *fitter, const gsl_vector *x) {
    gsl_matrix *jacobian = gsl_matrix_alloc(fitter->rows + x->size, x->size);
    gsl_matrix *covariance = gsl_matrix_alloc(x->size, x->size);
    fitter->stride = LONG_STRIDE;
    set_all(fitter, x);
    run_rows(fitter, fitter->errors);
    slopes(x, fitter, jacobian);
    gsl_multifit_nlinear_covar(jacobian, 0, covariance);
    double scatter = sqrt(squares(fitter->errors, fitter->rows) / (double)fitter->rows);
    for (size_t i = 0; i < x->size; i++) {
        const struct gpu_key *key = unknown_at(fitter, i)->key;
        double uncertainty = sqrt(gsl_matrix_get(covariance, i, i)) * fmax(scatter, 2 * NOISE);
        struct fitted_key fitted = {key, value_in(fitter->model, key),
                                    value_in(&fitter->calibration->gpu, key), uncertainty,
                                    uncertainty > LOOSE_BEYOND ? FIT_LOOSE : FIT_FIRM};
        g_array_insert_val(fitter->calibration->keys, (guint)i, fitted);
    }
    gsl_matrix_free(covariance);
    gsl_matrix_free(jacobian);
}

static void solve(struct fitter *fitter) {
    size_t count = fitter->unknowns->len;
    gsl_multifit_nlinear_fdf problem = {residuals, slopes, .n = fitter->rows + count, .p = count,
                                        .params = fitter};
    gsl_multifit_nlinear_parameters settings = gsl_multifit_nlinear_default_parameters();
    settings.scale = gsl_multifit_nlinear_scale_levenberg;
    gsl_multifit_nlinear_workspace *workspace =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &settings, problem.n, count);
    gsl_vector *origin = gsl_vector_calloc(count);
    int status = gsl_multifit_nlinear_init(origin, &problem, workspace);
    for (int idle = 0; !status && idle < 2 && fitter->iterations++ < MOST_ITERATIONS;) {
        double before = gsl_blas_dnrm2(workspace->f);
        status = gsl_multifit_nlinear_iterate(workspace);
        idle += pow(gsl_blas_dnrm2(workspace->f) / before, 2) > 1 - LEAST_GAIN;
    }
    if (!*fitter->error)
        record_fit(fitter, workspace->x);
    gsl_vector_free(origin);
    gsl_multifit_nlinear_free(workspace);
}

static double fastest_measured(const struct study *study) {
    double fastest = 0;
    for (size_t row = 0; row < study_size(study); row++)
        if (study_measurement(study, row)->metric == METRIC_GB_PER_S)
            fastest = fmax(fastest, study_measurement(study, row)->value);
    return fastest;
}

static void add_unknown(struct fitter *fitter, const struct gpu_key *key, bool asked_for) {
    struct unknown unknown = {key, value_in(fitter->model, key), 2 * NOISE};
    if (!asked_for && g_str_has_suffix(key->name, ".latency"))
        unknown.least_effect = LEADING_EFFECT;
    /* Pin bandwidth is a published fact, and the efficiencies already cover what is reached. */
    if (!asked_for && unknown.start > 0 && strcmp(key->name, "gpu.dram.gb_per_s") == 0)
        return;
    for (size_t i = 0; unknown.start == 0 && i < G_N_ELEMENTS(usual_keys); i++)
        if (strcmp(usual_keys[i].name, key->name) == 0)
            unknown.start = usual_keys[i].start;
    if (unknown.start == AS_MEASURED)
        unknown.start = fastest_measured(fitter->study) * (strstr(key->name, "l2") ? 4 : 1);
    if (unknown.start == 0 && !asked_for)
        return;
    unknown.start = set_near(&fitter->calibration->gpu, key, unknown.start > 0 ? unknown.start : 1);
    g_array_append_val(fitter->unknowns, unknown);
}

/* Gives the keys that no row responds to their own values back. DRAM's traffic passes L2 too, but
 * cannot tell the two apart, so unless asked for, L2's keys need rows in which its latency leads.
 */
static void drop_unseen(struct fitter *fitter, bool asked_for) {
    bool l2_unseen = false;
    run_rows(fitter, fitter->errors);
    for (guint i = 0; i < fitter->unknowns->len;) {
        const struct gpu_key *key = unknown_at(fitter, i)->key;
        bool of_l2 = g_str_has_prefix(key->name, "gpu.l2.");
        if (!(of_l2 && l2_unseen) && probe(fitter, unknown_at(fitter, i))) {
            i++;
            continue;
        }
        l2_unseen |= !asked_for && strcmp(key->name, "gpu.l2.latency") == 0;
        double own = value_in(fitter->model, key);
        gpu_key_set(&fitter->calibration->gpu, key, gpu_key_get(fitter->model, key), NULL);
        g_array_append_val(fitter->calibration->keys,
                           ((struct fitted_key){key, own, own, NAN, FIT_UNSEEN}));
        g_array_remove_index(fitter->unknowns, i);
        if (own == 0)
            run_rows(fitter, fitter->errors);
    }
}

bool calibration_run(struct study *study, const GPtrArray *keys, struct calibration *calibration,
                     GError **error) {
    struct arena *arena = study->arena;
    size_t rows = study_size(study);
    struct fitter fitter = {study,
                            calibration,
                            sweep_point(&study->sweep, 0)->model,
                            arena_array(arena, sizeof(struct unknown)),
                            rows,
                            .stride = 1,
                            .errors = ARENA_NEW(arena, double, rows),
                            .stepped_errors = ARENA_NEW(arena, double, rows),
                            .error = error};
    calibration->gpu = *fitter.model;
    calibration->keys = arena_array(arena, sizeof(struct fitted_key));
    for (size_t row = 0; row < rows; row++)
        g_array_index(study->sweep.points, struct point, row).model = &calibration->gpu;
    if (!run_rows(&fitter, fitter.errors))
        return false;
    calibration->before = accuracy_of(study);
    for (guint i = 0; i < keys->len; i++)
        add_unknown(&fitter, keys->pdata[i], true);
    for (size_t i = 0; keys->len == 0 && i < G_N_ELEMENTS(usual_keys); i++)
        add_unknown(&fitter, gpu_key_find(usual_keys[i].name), false);
    study_set_effort(study, EFFORT_ROUGH);
    drop_unseen(&fitter, keys->len > 0);
    if (fitter.unknowns->len > 0)
        solve(&fitter);
    study_set_effort(study, EFFORT_USUAL);
    if (!run_rows(&fitter, fitter.errors))
        return false;
    calibration->after = accuracy_of(study);
    return true;
}
