/* error.h: the GError domain for input that cannot be used and for failed system calls, and the
 * helpers that set an error and return false in one step.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RUNTIME_ERROR g_quark_from_static_string("warpsim-runtime-error")

typedef enum {
    RUNTIME_ERROR_INPUT,  /* the command line, a file or the program cannot be used */
    RUNTIME_ERROR_SYSTEM, /* a system call failed */
} RuntimeErrorCode;

/* Like g_set_error, but returns false: `return is_valid || fail_with(error, ...);` */
bool fail_with(GError **error, GQuark domain, int code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#define fail_input(error, ...) fail_with(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, __VA_ARGS__)

/* Sets a RUNTIME_ERROR_SYSTEM that reads "PATH: " and the text of errno. Returns false. */
bool fail_errno(GError **error, const char *path);
