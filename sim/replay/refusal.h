/* refusal.h: the error for a recording or a trace that cannot be used. */
#pragma once

#include "sim/base/error.h"

/* Sets a RUNTIME_ERROR_INPUT, and is false. */
#define REFUSE(error, ...)                                                                         \
    (g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, __VA_ARGS__), false)

/* The same, and is NULL. */
#define REFUSE_NULL(error, ...) ((void)REFUSE(error, __VA_ARGS__), NULL)
