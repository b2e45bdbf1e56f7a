/* operations.c: computes each operation, sample by sample. */
#include "logparse/series/operations.h"

#include <math.h>

#include "logparse/base/text.h"

/* The name of a series that holds a literal number, or the result of arithmetic on such numbers. */
#define CONSTANT "constant value"

Series *expression_constant(size_t samples, double value)
{
    Series *series = series_alloc(NULL, samples, 1);
    set_text(&series->name, CONSTANT);
    series->rows[0].label = g_strdup("");
    for (size_t s = 0; s < samples; s++)
        column_set(&series->rows[0].values, s, value);
    return series;
}

static bool is_constant(const Series *series)
{
    return g_str_equal(series->name, CONSTANT);
}

static double apply(char operation, double left, double right)
{
    double value = operation == '+'   ? left + right
                   : operation == '-' ? left - right
                   : operation == '*' ? left * right
                                      : left / right;
    return isfinite(value) ? value : NAN;
}

/* Works out the result's unit, and whether it is still a count. */
static void describe_result(Series *result, char operation, const Series *left, const Series *right)
{
    bool sum = operation == '+' || operation == '-';
    bool both = *left->unit && *right->unit, same = g_str_equal(left->unit, right->unit);
    if (sum)
        result->additive = left->additive && right->additive;
    else
        result->additive = (left->additive && is_constant(right)) ||
                           (operation == '*' && right->additive && is_constant(left));
    g_free(result->unit);
    if (operation == '/' && both && !same)
        result->unit = g_strconcat(left->unit, "/", right->unit, NULL);
    else
        result->unit = g_strdup(sum && same ? left->unit : "");
    set_text(&result->name, is_constant(left) && is_constant(right) ? CONSTANT : "");
}

Series *expression_combine(char operation, Series *left, Series *right, GError **error)
{
    g_autoptr(Series) a = left;
    g_autoptr(Series) b = right;
    if (a->row_count != b->row_count && a->row_count != 1 && b->row_count != 1) {
        logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                      "'%c' has %zu rows on its left and %zu on its right; put sum() round one",
                      operation, a->row_count, b->row_count);
        return NULL;
    }
    Series *result = series_alloc_like(a->row_count == 1 ? b : a, a->samples);
    for (size_t row = 0; row < result->row_count; row++) {
        size_t a_row = a->row_count == 1 ? 0 : row, b_row = b->row_count == 1 ? 0 : row;
        for (size_t s = 0; s < result->samples; s++)
            column_set(&result->rows[row].values, s,
                       apply(operation, series_value(a, a_row, s), series_value(b, b_row, s)));
    }
    describe_result(result, operation, a, b);
    return result;
}

static Series *absolute(const Series *series)
{
    Series *result = series_alloc_like(series, series->samples);
    for (size_t row = 0; row < series->row_count; row++)
        for (size_t s = 0; s < series->samples; s++)
            column_set(&result->rows[row].values, s, fabs(series_value(series, row, s)));
    return result;
}

Series *expression_call(const ExpressionScope *scope, const char *function, Series *argument,
                        GError **error)
{
    static const char *const reductions[] = {
        [REDUCE_SUM] = "sum", [REDUCE_MEAN] = "mean", [REDUCE_MIN] = "min", [REDUCE_MAX] = "max"};
    g_autoptr(Series) series = argument;
    g_autofree char *name = g_ascii_strdown(function, -1);
    for (Reduction reduction = REDUCE_SUM; reduction <= REDUCE_MAX; reduction++)
        if (g_str_equal(name, reductions[reduction]))
            return series_reduce(series, reduction);
    if (g_str_equal(name, "abs"))
        return absolute(series);
    if (scope->run && (g_str_equal(name, "rate") || g_str_equal(name, "total"))) {
        series->additive = true; /* trust the user: an unknown tag may be a count */
        set_text(&series->name, "");
        return series_in_form(scope->run, g_steal_pointer(&series),
                              g_str_equal(name, "rate") ? FORM_RATE : FORM_TOTAL);
    }
    logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                  "no function \"%s\"; there are sum, mean, min, max, rate, total and abs",
                  function);
    return NULL;
}

Series *expression_row(Series *series, const char *label, GError **error)
{
    g_autoptr(Series) all = series;
    for (SeriesRow *row = all->rows; row < all->rows + all->row_count; row++) {
        if (g_ascii_strcasecmp(row->label, label) != 0)
            continue;
        Series *one = series_alloc(all, all->samples, 1);
        one->shape = SHAPE_SCALAR;
        set_text(&one->per, "");
        one->rows[0] = (SeriesRow){.label = g_strdup(""), .values = row->values};
        row->values = (Column){0};
        return one;
    }
    if (all->row_count > 1)
        logparse_fail(error, LOGPARSE_ERROR_FORMAT, "no row [%s]; they go from [%s] to [%s]", label,
                      all->rows[0].label, all->rows[all->row_count - 1].label);
    else
        logparse_fail(error, LOGPARSE_ERROR_FORMAT, "no row [%s]", label);
    return NULL;
}
