/* error.h: the errors of every reader. A message reads "file:line: cause". */
#pragma once

#include <glib.h>

#define LOGPARSE_ERROR (g_quark_from_static_string("logparse-error"))

typedef enum logparse_error {
    LOGPARSE_ERROR_READ,    /* the file cannot be opened or read */
    LOGPARSE_ERROR_FORMAT,  /* it is not what it should be */
    LOGPARSE_ERROR_LIMIT,   /* it passes one of the limits in bounds.h */
    LOGPARSE_ERROR_MISSING, /* the run lacks what was asked for */
} LogparseError;

/* Sets *error and returns false, so that a caller can `return logparse_fail(...)`. The arguments
 * may include paths, as for message_printf(). */
gboolean logparse_fail(GError **error, LogparseError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
