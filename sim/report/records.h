/* A run's results for other programs: CSV and JSON, with the same rows in each. */
#pragma once

#include "report/sheet.h"
#include "study/analysis.h"

/* An empty sheet with the columns of a study: the swept names, `status`, then every metric. */
struct sheet records_sheet(const struct study *study);
void records_add_point(struct sheet *sheet, const struct study *study, size_t point);

/* The error against measurements, by curve and in all. It has no rows if there are none. */
struct sheet records_accuracy(const struct study *study);

void records_append_csv(const struct study *study, GString *out);
bool records_write_csv(const struct study *study, drain_function *drain, GError **error);
bool records_write_json(const struct analysis *analysis, drain_function *drain, GError **error);

/* JSON that has only the points, for a slice or a run that was stopped. */
bool records_write_points(const struct study *study, drain_function *drain, GError **error);
