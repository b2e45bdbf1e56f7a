/* error.c: errors that say where in the PTX they are. */
#include "sim/ptx/syntax/error.h"

bool ptx_fail(GError **error, PtxErrorCode code, const char *name, unsigned line,
              const char *format, ...)
{
    if (!error || *error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, PTX_ERROR, code, "%s:%u: %s", name, line, cause);
    return false;
}
