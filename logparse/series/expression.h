/* expression.h: arithmetic on series, as the user types it.
 *
 *     100 * sum(l2_read_misses) / sum(l2_read_hits + l2_read_misses)
 *
 *     name, "any name"     a metric; a count stands for what each sample added
 *     x[3], x[Idle]        one row, by its label
 *     + - * / ( )          sample by sample and row by row; one row goes with any number of rows
 *     sum mean min max     over the rows, giving one
 *     rate(x), total(x)    for each cycle; the sum so far
 *     abs(x)
 *
 * Division by zero gives NAN, which plots leave out. A sum of counts, or a multiple of one, is
 * still a count.
 */
#pragma once

#include "logparse/series/operations.h"

Series *expression_evaluate(const char *text, const ExpressionScope *scope, GError **error);

/* The first of several expressions, joined by ';', that can be evaluated; or NULL. */
Series *expression_first_of(const char *formulas, const ExpressionScope *scope);
