/* error.c: see error.h. */
#include "logparse/base/error.h"

#include "logparse/base/text.h"

gboolean logparse_fail(GError **error, LogparseError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = message_vprintf(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, LOGPARSE_ERROR, code, message);
    return FALSE;
}
