/* error.h: why the simulator cannot go on with a program, as a GError domain. */
#pragma once

#include <glib.h>

#define RUNTIME_ERROR g_quark_from_static_string("warpsim-runtime-error")

typedef enum {
    RUNTIME_ERROR_INPUT,  /* the command line or the program cannot be used */
    RUNTIME_ERROR_SYSTEM, /* the machine refused something */
} RuntimeErrorCode;
