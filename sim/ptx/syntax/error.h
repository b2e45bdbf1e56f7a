/* error.h: why PTX cannot be used, as a GError domain. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PTX_ERROR g_quark_from_static_string("warpsim-ptx-error")

typedef enum {
    PTX_ERROR_INVALID,     /* not PTX, or not valid PTX */
    PTX_ERROR_UNSUPPORTED, /* valid, but beyond the simulator */
    PTX_ERROR_LINK,        /* a symbol that is undefined, or defined twice */
} PtxErrorCode;

/* Sets `error` to "name:line: cause", unless it is set already. Returns false. */
bool ptx_fail(GError **error, PtxErrorCode code, const char *name, unsigned line,
              const char *format, ...) G_GNUC_PRINTF(5, 6);
