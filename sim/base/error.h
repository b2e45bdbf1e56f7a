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

/* The value of the macros below. Compilers and analysers can see that it is false, and since it is
 * a call, they do not warn where it is ignored. */
static inline bool failure_result(void)
{
    return false;
}

/* Like g_set_error, but it is false: `return is_valid || fail_with(error, ...);` */
#define fail_with(error, domain, code, ...)                                                        \
    (g_set_error(error, domain, code, __VA_ARGS__), failure_result())

/* These set a RUNTIME_ERROR_INPUT. The second is NULL, for a function that returns a pointer. */
#define fail_input(error, ...) fail_with(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, __VA_ARGS__)
#define fail_input_null(error, ...) (fail_input(error, __VA_ARGS__), NULL)

/* Sets a RUNTIME_ERROR_SYSTEM that reads "PATH: " and the text of errno. Returns false. */
bool fail_errno(GError **error, const char *path);
