#include "study/expect.h"

#include "base/names.h"
#include "study/curve.h"

#include <math.h>
#include <string.h>

static const char *const functions[] = {"at", "knee", "best", "near", NULL};
enum function { FUNCTION_AT, FUNCTION_KNEE, FUNCTION_BEST, FUNCTION_NEAR };

struct judge {
    const struct study *study;
    GString *evidence;
    bool not_run;
};

/* A name outside at() must have one value across the whole sweep. */
static bool look_up(const struct scope *scope, const struct token *name, struct value *value,
                    GError **error) {
    const struct study *study = ((struct judge *)scope->context)->study;
    *value = point_value(sweep_point(&study->sweep, 0), name->spelling);
    if (value->kind == VALUE_NONE && metric_find(name->spelling) != NO_METRIC)
        return fail_at(error, name->place, "say which point's %s is meant, with at(%s, ...)",
                       name->spelling, name->spelling);
    if (value->kind == VALUE_NONE)
        return fail_unknown(error, name->place, "name", name->spelling, study_setting_names(study));
    for (size_t i = 1; i < study_size(study); i++)
        if (!value_equal(*value, point_value(sweep_point(&study->sweep, i), name->spelling)))
            return fail_at(error, name->place,
                           "'%s' changes from point to point, so it has no one value here",
                           name->spelling);
    return true;
}

static bool read_selector(const struct scope *scope, const struct expr *argument,
                          struct selector *selector, GError **error) {
    const struct study *study = ((struct judge *)scope->context)->study;
    if (!argument->keyword.spelling)
        return fail_at(error, argument->start, "expected NAME=VALUE");
    *selector = (struct selector){argument->keyword.spelling, argument->token.spelling,
                                  .place = argument->keyword.place};
    if (argument->kind != EXPR_STRING)
        selector->spelling = expr_spelling(study->arena, argument);
    GError *just_a_name = NULL;
    if (!value_evaluate(argument, scope, &selector->value, &just_a_name))
        selector->value.kind = VALUE_NONE;
    g_clear_error(&just_a_name);
    return study_check_selector(study, selector, error);
}

/* Not a mistake if the command line changed the sweep: the expectation is then not run. */
static bool fail_unless_overridden(struct judge *judge, struct place place, const char *cause,
                                   GError **error) {
    if (!judge->study->scenario->overridden)
        return fail_at(error, place, "%s", cause);
    if (!judge->not_run)
        g_string_assign(judge->evidence, cause);
    judge->not_run = true;
    return true;
}

static const char *no_match(const struct study *study, const struct selector *selector) {
    GPtrArray *known = arena_list(study->arena);
    for (size_t i = 0; i < study_size(study); i++) {
        struct value value = point_value(sweep_point(&study->sweep, i), selector->name);
        if (value.kind == VALUE_NAME)
            names_add(known, value.name);
    }
    const char *nearest = names_nearest(selector->spelling, known);
    return arena_printf(study->arena, "no point has %s=%s%s", selector->name, selector->spelling,
                        nearest ? arena_printf(study->arena, "; did you mean '%s'?", nearest) : "");
}

static GArray *select_points(const struct scope *scope, const struct expr *call, GError **error) {
    struct judge *judge = scope->context;
    GArray *selectors = arena_array(judge->study->arena, sizeof(struct selector));
    GArray *points = NULL;
    for (unsigned i = 1; i < call->part_count; i++) {
        struct selector selector = {0};
        if (!read_selector(scope, call->parts[i], &selector, error))
            return NULL;
        for (guint j = 0; j < selectors->len; j++) {
            if (g_array_index(selectors, struct selector, j).name == selector.name) {
                fail_at(error, selector.place, "'%s' is given twice", selector.name);
                return NULL;
            }
        }
        g_array_append_val(selectors, selector);
        points = study_narrow(judge->study, points, &selector);
        if (points->len == 0 && !fail_unless_overridden(judge, call->parts[i]->start,
                                                        no_match(judge->study, &selector), error))
            return NULL;
    }
    return points ? points : study_select(judge->study, NULL);
}

static struct value best_of(const struct study *study, const GArray *points,
                            enum metric_id metric) {
    double best = NAN;
    for (guint i = 0; i < points->len; i++) {
        const struct result *result = &study->results[g_array_index(points, size_t, i)];
        best = result->launched ? fmax(best, result->values[metric]) : best;
    }
    return value_of_number(best, NOWHERE);
}

static struct value value_at(const struct study *study, size_t point, enum metric_id metric) {
    const struct result *result = &study->results[point];
    if (metric == METRIC_LIMITED_BY)
        return value_of_name(result->limited_by ? result->limited_by : "", NOWHERE);
    return value_of_number(result->status ? result->values[metric] : NAN, NOWHERE);
}

static struct value knee_of(const struct study *study, const GArray *points, const char *along,
                            enum metric_id metric) {
    struct curve curve = curve_of(study, points, along, metrics[metric].name);
    if (curve.knee < 0)
        return value_of_number(NAN, NOWHERE);
    return point_value(sweep_point(&study->sweep, curve_sample(&curve, curve.knee)->point), along);
}

static const char *freedom_mistake(const struct study *study, enum function function,
                                   const GArray *points, const GPtrArray *loose) {
    const char *names = names_join(study->arena, loose, "and");
    if (function == FUNCTION_AT && loose->len > 0)
        return arena_printf(study->arena, "at() needs one point; give %s too", names);
    if (function == FUNCTION_KNEE && loose->len > 1)
        return arena_printf(study->arena, "knee() needs one swept name left free, but %s are",
                            names);
    const struct point *first = sweep_point(&study->sweep, g_array_index(points, size_t, 0));
    if (function == FUNCTION_KNEE && loose->len == 1 &&
        point_value(first, names).kind == VALUE_NAME)
        return arena_printf(study->arena, "knee() needs a swept number left free, and %s is none",
                            names);
    return function == FUNCTION_KNEE && loose->len == 0 ? "knee() needs a swept name left free"
                                                        : NULL;
}

static void note_evidence(struct judge *judge, const struct expr *call, enum function function,
                          struct value value) {
    struct arena *arena = judge->study->arena;
    const char *shown = value.kind == VALUE_NUMBER ? arena_printf(arena, "%.5g", value.number)
                                                   : value_spelling(arena, value);
    if (value.kind == VALUE_NUMBER && isnan(value.number))
        shown = function == FUNCTION_KNEE ? "none, still rising" : "no value";
    else if (value.kind == VALUE_NUMBER && fabs(value.number) >= 1e5)
        shown = arena_printf(arena, "%.0f", value.number);
    g_string_append_printf(judge->evidence, "%s%s = %s", judge->evidence->len ? "; " : "",
                           expr_spelling(arena, call), shown);
}

static bool call_query(const struct scope *scope, const struct expr *call, enum function function,
                       struct value *value, GError **error) {
    struct judge *judge = scope->context;
    const struct study *study = judge->study;
    enum metric_id metric = NO_METRIC;
    if (call->part_count == 0 || call->parts[0]->kind != EXPR_NAME ||
        call->parts[0]->keyword.spelling)
        return fail_at(error, call->start, "%s() takes a metric first, as in %s(ipc, ilp=2)",
                       functions[function], functions[function]);
    if (!metric_require(call->parts[0]->token.spelling, call->parts[0]->start, NULL, &metric,
                        error))
        return false;
    if (metric == METRIC_LIMITED_BY && function != FUNCTION_AT)
        return fail_at(error, call->parts[0]->start, "%s() needs a metric that is a number",
                       functions[function]);
    GArray *points = select_points(scope, call, error);
    if (!points)
        return false;
    GPtrArray *loose = study_varying_names(study, points);
    const char *mistake = points->len ? freedom_mistake(study, function, points, loose) : NULL;
    if (mistake && !fail_unless_overridden(judge, call->start, mistake, error))
        return false;
    *value =
        metric == METRIC_LIMITED_BY ? value_of_name("", NOWHERE) : value_of_number(NAN, NOWHERE);
    if (judge->not_run)
        return true;
    if (function == FUNCTION_AT)
        *value = value_at(study, g_array_index(points, size_t, 0), metric);
    else
        *value = function == FUNCTION_BEST ? best_of(study, points, metric)
                                           : knee_of(study, points, loose->pdata[0], metric);
    note_evidence(judge, call, function, *value);
    return true;
}

static bool call_near(const struct scope *scope, const struct expr *call, struct value *value,
                      GError **error) {
    double arguments[3] = {0};
    if (!expr_check_arguments(call, 3, 3, error))
        return false;
    for (int i = 0; i < 3; i++)
        if (!value_evaluate_number(call->parts[i], scope, &arguments[i], error))
            return false;
    if (arguments[2] < 0 || arguments[2] > 1)
        return fail_at(error, call->parts[2]->start,
                       "near() allows a fraction from 0 to 1; for 5%%, write 0.05");
    double excess =
        fabs(arguments[0] - arguments[1]) - arguments[2] * fabs(arguments[1]) * (1 + 1e-12);
    value->number = isnan(excess) ? NAN : excess <= 0;
    return true;
}

static bool call_function(const struct scope *scope, const struct expr *call, struct value *value,
                          GError **error) {
    int function = names_find(functions, call->token.spelling);
    if (function == FUNCTION_NEAR)
        return call_near(scope, call, value, error);
    if (function >= 0)
        return call_query(scope, call, (enum function)function, value, error);
    GPtrArray *known = arena_list(((struct judge *)scope->context)->study->arena);
    names_add_all(known, functions);
    names_add_all(known, value_functions);
    return fail_unknown(error, call->start, "function", call->token.spelling, known);
}

/* A bare number would hold whenever it is not zero, which is a check that cannot fail. */
static bool is_claim(const struct expr *expr) {
    if (expr->kind == EXPR_CALL)
        return strcmp(expr->token.spelling, functions[FUNCTION_NEAR]) == 0;
    if (expr->kind != EXPR_BINARY)
        return false;
    if (expr->op == OPERATOR_AND || expr->op == OPERATOR_OR)
        return is_claim(expr->parts[0]) && is_claim(expr->parts[1]);
    return expr->op >= OPERATOR_LESS && expr->op <= OPERATOR_NOT_EQUAL;
}

GArray *expect_evaluate(const struct study *study, GError **error) {
    GArray *expectations = arena_array(study->arena, sizeof(struct expectation));
    for (unsigned i = 0; i < node_count(study->scenario->expect); i++) {
        const struct text *text = &node_child(study->scenario->expect, i)->text;
        struct expr *expr = expr_parse_text(study->arena, text, error);
        struct judge judge = {study, arena_string(study->arena), false};
        double truth = 0;
        if (!expr || !value_evaluate_number(expr, &(struct scope){look_up, call_function, &judge},
                                            &truth, error))
            return NULL;
        if (!is_claim(expr)) {
            fail_at(error, expr->start, "an expectation must compare, with <, ==, > or near()");
            return NULL;
        }
        struct expectation expectation = {text->chars, truth > 0 ? OUTCOME_HOLDS : OUTCOME_FAILS,
                                          judge.evidence->str};
        expectation.outcome = judge.not_run ? OUTCOME_NOT_RUN : expectation.outcome;
        g_array_append_val(expectations, expectation);
    }
    return expectations;
}
