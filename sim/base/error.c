/* error.c: formats errors. */
#include "sim/base/error.h"

#include <errno.h>

bool fail_with(GError **error, GQuark domain, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain, code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *path)
{
    const char *cause = g_strerror(errno);
    return fail_with(error, RUNTIME_ERROR, RUNTIME_ERROR_SYSTEM, "%s: %s", path, cause);
}
