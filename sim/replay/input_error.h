/* input_error.h: the error for a recording or a trace that cannot be used. */
#pragma once

#include "sim/base/error.h"

/* Sets a RUNTIME_ERROR_INPUT from a printf format, and evaluates to false. */
#define INPUT_ERROR(error, ...)                                                                    \
    (g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, __VA_ARGS__), false)

/* The same, but evaluates to NULL. */
#define INPUT_ERROR_NULL(error, ...) ((void)INPUT_ERROR(error, __VA_ARGS__), NULL)
