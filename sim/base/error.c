/* error.c: the error for a failed system call. */
#include "sim/base/error.h"

#include <errno.h>

bool fail_errno(GError **error, const char *path)
{
    const char *cause = g_strerror(errno);
    return fail_with(error, RUNTIME_ERROR, RUNTIME_ERROR_SYSTEM, "%s: %s", path, cause);
}
