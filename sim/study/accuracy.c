#include "study/accuracy.h"

#include "study/view.h"

#include <math.h>

static struct accuracy accuracy_over(const struct study *study, const GArray *points,
                                     const char *label) {
    struct accuracy accuracy = {label, .worst_point = g_array_index(points, size_t, 0)};
    for (guint i = 0; i < points->len; i++) {
        size_t point = g_array_index(points, size_t, i);
        double error = observation_error(study, study_measurement(study, point));
        if (isnan(error))
            continue;
        accuracy.rows++;
        accuracy.mean_error += fabs(error);
        accuracy.bias += error;
        if (fabs(error) > fabs(accuracy.worst_error)) {
            accuracy.worst_error = error;
            accuracy.worst_point = point;
        }
    }
    accuracy.mean_error = accuracy.rows ? accuracy.mean_error / accuracy.rows : NAN;
    accuracy.bias = accuracy.rows ? accuracy.bias / accuracy.rows : NAN;
    return accuracy;
}

/* Adds nothing unless the names make more than `finer_than` groups. Returns how many they make. */
static guint add_groups(const struct study *study, const GArray *points, const GPtrArray *names,
                        guint finer_than, GArray *accuracies) {
    GPtrArray *groups = curve_groups(study, points, names);
    for (guint i = groups->len; groups->len > finer_than && i-- > 0;) {
        const GArray *group = groups->pdata[i];
        const struct point *first = sweep_point(&study->sweep, g_array_index(group, size_t, 0));
        const char *label = point_label(study->arena, first, names);
        struct accuracy accuracy = accuracy_over(study, group, groups->len > 1 ? label : "all");
        g_array_prepend_val(accuracies, accuracy);
    }
    return groups->len;
}

GArray *accuracy_of(const struct study *study) {
    GArray *accuracies = arena_array(study->arena, sizeof(struct accuracy));
    GArray *points = study_select(study, NULL);
    GPtrArray *varying = study_varying_names(study, points);
    GPtrArray *names = arena_list(study->arena);
    add_groups(study, points, names, 0, accuracies);
    g_ptr_array_add(names, "gpu");
    guint gpus = add_groups(study, points, names, 1, accuracies);
    g_ptr_array_set_size(names, gpus > 1);
    for (guint i = 0; i < varying->len; i++)
        if (!view_is_residency(varying->pdata[i]) && !g_str_equal(varying->pdata[i], "gpu"))
            g_ptr_array_add(names, varying->pdata[i]);
    add_groups(study, points, names, gpus, accuracies);
    return accuracies;
}
