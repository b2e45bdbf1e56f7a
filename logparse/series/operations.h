/* operations.h: the operations of an expression, which the parser calls as it reduces each rule. */
#pragma once

#include "logparse/series/series.h"

/* What the names in an expression refer to. */
typedef struct expression_scope {
    size_t samples;
    const Run *run; /* for the samples' lengths; without it there is no rate() */
    /* Returns a new series of `samples` values, or NULL for an unknown name. `error` may be
     * NULL. */
    Series *(*look_up)(const char *name, const void *data, GError **error);
    const void *data;
} ExpressionScope;

/* Each of these frees the series that it is given, even when it fails. */
Series *expression_constant(size_t samples, double value);
Series *expression_combine(char operation, Series *left, Series *right, GError **error);
Series *expression_call(const ExpressionScope *scope, const char *function, Series *argument,
                        GError **error);
Series *expression_row(Series *series, const char *label, GError **error);
