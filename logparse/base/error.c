/* error.c: see error.h. */
#include "logparse/base/error.h"

gboolean logparse_fail(GError **error, LogparseError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LOGPARSE_ERROR, code, format, arguments));
    va_end(arguments);
    return FALSE;
}
