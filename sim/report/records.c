#include "report/records.h"

#include "base/names.h"
#include "report/json.h"
#include "study/accuracy.h"

#include <string.h>

static const char *const outcome_names[] = {"holds", "fails", "not run"};

struct sheet records_sheet(const struct study *study) {
    struct sheet sheet = sheet_new(study->arena);
    g_ptr_array_extend(sheet.columns, study->sweep.names, NULL, NULL);
    names_add(sheet.columns, "status");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        names_add(sheet.columns, metrics[metric].name);
    if (study->measured.rows) {
        sheet_add_column(&sheet, "measured");
        sheet_add_column(&sheet, "error_pct");
    }
    return sheet;
}

void records_add_point(struct sheet *sheet, const struct study *study, size_t point) {
    const struct result *result = &study->results[point];
    guint column = 0;
    for (; column < study->sweep.names->len; column++)
        sheet_add(sheet, study_value(study, point, sheet->columns->pdata[column]));
    sheet_add_text(sheet, result->status);
    column++;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (column == sheet->columns->len || sheet->columns->pdata[column] != metrics[metric].name)
            continue; /* it is a swept name too */
        column++;
        if (metric == METRIC_LIMITED_BY)
            sheet_add_text(sheet, result->limited_by);
        else
            sheet_add_number(sheet, result->values[metric]);
    }
    if (study->measured.rows) {
        sheet_add_number(sheet, study_measurement(study, point)->value);
        sheet_add_number(sheet, 100 * observation_error(study, study_measurement(study, point)));
    }
}

struct sheet records_accuracy(const struct study *study) {
    struct sheet sheet = sheet_new(study->arena);
    names_add_all(sheet.columns, (const char *[]){"curve", "rows", "mean_error_pct", "bias_pct",
                                                  "worst_pct", "worst_at", NULL});
    GArray *accuracies = study->measured.rows ? accuracy_of(study) : NULL;
    GPtrArray *residency = arena_list(study->arena);
    for (guint i = 0; i < study->sweep.names->len; i++)
        if (view_is_residency(study->sweep.names->pdata[i]))
            names_add(residency, study->sweep.names->pdata[i]);
    for (guint i = 0; accuracies && i < accuracies->len; i++) {
        const struct accuracy *each = &g_array_index(accuracies, struct accuracy, i);
        sheet_add_text(&sheet, each->label);
        sheet_add_number(&sheet, each->rows);
        sheet_add_number(&sheet, 100 * each->mean_error);
        sheet_add_number(&sheet, 100 * each->bias);
        sheet_add_number(&sheet, 100 * each->worst_error);
        sheet_add_text(
            &sheet,
            point_label(study->arena, sweep_point(&study->sweep, each->worst_point), residency));
    }
    return sheet;
}

/* Every point, as CSV if there is no layout. With a drain, `out` keeps only the last few. */
static bool append_points(const struct study *study, const enum json_layout *layout,
                          drain_function *drain, GString *out, GError **error) {
    struct sheet sheet = records_sheet(study);
    if (!layout)
        sheet_append_csv_header(&sheet, out);
    for (size_t point = 0; point < study_size(study); point++) {
        records_add_point(&sheet, study, point);
        if (layout)
            sheet_append_json_row(&sheet, point == 0, *layout, out);
        else
            sheet_append_csv_rows(&sheet, out);
        sheet_clear(&sheet);
        if (drain && out->len > DRAIN_BYTES) {
            if (!drain(out, error))
                return false;
            g_string_truncate(out, 0);
        }
    }
    return true;
}

void records_append_csv(const struct study *study, GString *out) {
    append_points(study, NULL, NULL, out, NULL);
}

bool records_write_csv(const struct study *study, drain_function *drain, GError **error) {
    GString *out = arena_string(study->arena);
    return append_points(study, NULL, drain, out, error) && drain(out, error);
}

/* Ends the object that `out` has begun. */
static bool end_with_points(const struct study *study, enum json_layout layout,
                            drain_function *drain, GString *out, GError **error) {
    g_string_append(out, "\n  \"points\": [");
    return append_points(study, &layout, drain, out, error) &&
           drain(g_string_append(out, study_size(study) ? "\n  ]\n}\n" : "]\n}\n"), error);
}

bool records_write_points(const struct study *study, drain_function *drain, GError **error) {
    GString *out = g_string_append_c(arena_string(study->arena), '{');
    return end_with_points(study, MEMBER_A_LINE, drain, out, error);
}

static json_t *gpus_json(const struct study *study) {
    json_t *gpus = json_array();
    for (guint i = 0; i < study->sweep.models->len; i++) {
        const struct gpu *gpu = study->sweep.models->pdata[i];
        json_array_append_new(gpus, json_pack("{so so so}", "name", json_of_text(gpu->name),
                                              "title", json_of_text(gpu->title), "checked",
                                              json_of_text(finding_trust(study, gpu))));
    }
    return gpus;
}

static json_t *curves_json(const struct analysis *analysis) {
    json_t *curves = json_array();
    for (guint i = 0; i < analysis->findings->len; i++) {
        const struct finding *finding = &g_array_index(analysis->findings, struct finding, i);
        const struct curve *curve = &finding->curve;
        json_t *knee =
            curve->knee < 0
                ? json_null()
                : value_json(value_of_number(curve_sample(curve, curve->knee)->along, NOWHERE));
        json_array_append_new(
            curves,
            json_pack("{so ss ss so sf so so}", "label", json_of_text(finding->label), "along",
                      analysis->view.along, "metric", analysis->view.y, "knee", knee, "best",
                      curve_sample(curve, curve->best)->y, "summary", json_of_text(finding->shape),
                      "against_baseline", json_of_text(finding->contest)));
    }
    return curves;
}

static json_t *observations_json(const struct analysis *analysis) {
    json_t *rows = json_array();
    for (guint i = 0; i < analysis->observations.rows->len; i++) {
        const struct observation *row =
            &g_array_index(analysis->observations.rows, struct observation, i);
        json_t *error =
            value_json(value_of_number(100 * observation_error(analysis->study, row), NOWHERE));
        json_array_append_new(rows, json_pack("{sI ss sf so}", "point", (json_int_t)row->point,
                                              "metric", metrics[row->metric].name, "value",
                                              row->value, "error_pct", error));
    }
    return rows;
}

static json_t *expectations_json(const struct analysis *analysis) {
    json_t *list = json_array();
    for (guint i = 0; i < analysis->expectations->len; i++) {
        const struct expectation *each =
            &g_array_index(analysis->expectations, struct expectation, i);
        json_array_append_new(list, json_pack("{so ss so}", "expect", json_of_text(each->text),
                                              "outcome", outcome_names[each->outcome], "evidence",
                                              json_of_text(each->evidence)));
    }
    return list;
}

static json_t *texts_json(const GPtrArray *texts) {
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, json_of_text(texts->pdata[i]));
    return list;
}

bool records_write_json(const struct analysis *analysis, drain_function *drain, GError **error) {
    const struct study *study = analysis->study;
    GString *out = arena_string(study->arena);
    struct sheet accuracy = records_accuracy(study);
    append_json(out,
                json_pack("{so so sI so so so so so so}", "title",
                          json_of_text(study->scenario->title), "gpus", gpus_json(study), "seed",
                          (json_int_t)study->seed, "swept", texts_json(study->sweep.names),
                          "curves", curves_json(analysis), "observed", observations_json(analysis),
                          "accuracy", sheet_json(&accuracy), "expectations",
                          expectations_json(analysis), "notes", texts_json(analysis->notes)),
                2);
    g_string_truncate(out, out->len - strlen("\n}"));
    return end_with_points(study, ROW_A_LINE, drain, g_string_append_c(out, ','), error);
}
