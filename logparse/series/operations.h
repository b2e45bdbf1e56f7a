/* operations.h: the operations of an expression, which the parser calls as it reduces each rule. */
#pragma once

#include "logparse/series/series.h"

typedef struct expression_scope {
    size_t samples;
    const Run *run; /* for the samples' lengths; without it there is no rate() */
    /* A new series of `samples` values, or NULL. `error` may be NULL. */
    Series *(*look_up)(const char *name, const void *data, GError **error);
    const void *data;
} ExpressionScope;

/* Each takes the series that it is given, also when it fails. */
Series *expression_constant(size_t samples, double value);
Series *expression_combine(char operation, Series *left, Series *right, GError **error);
Series *expression_call(const ExpressionScope *scope, const char *function, Series *argument,
                        GError **error);
Series *expression_row(Series *series, const char *label, GError **error);
