/* Fits keys of a GPU model to a study's measurements, by nonlinear least squares. */
#pragma once

#include "gpu/key.h"
#include "study/study.h"

enum determination {
    FIT_FIRM,
    FIT_LOOSE,  /* other keys can make up for a large change in it */
    FIT_UNSEEN, /* no row responds to it, so it keeps its value */
};

struct fitted_key {
    const struct gpu_key *key;
    double before, after; /* 0 for none */
    double uncertainty;   /* one standard error, as a fraction */
    enum determination determination;
};

struct calibration {
    struct gpu gpu;
    GArray *keys;           /* fitted_key */
    GArray *before, *after; /* accuracies */
};

/* The study must be of one GPU. `keys` is a list of keys; if it is empty, all the usual ones that
 * the rows respond to are fitted. The study is left with the fitted model's results. */
bool calibration_run(struct study *study, const GPtrArray *keys, struct calibration *calibration,
                     GError **error);
