/* refusal.h: say why a copy or a free fails. Many programs never look at the status of either. */
#pragma once

#include "sim/runtime/process/context.h"

/* Warns that the call in progress returns `status`, and returns that. It warns once for each
 * function and `format`. */
Status refuse_call(const Context *context, Status status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The same, for a pointer that the call cannot take. The message is `what`, such as "the source",
 * then where the pointer points, and then `remark`, which is a literal. */
Status refuse_pointer(const Context *context, Status status, const char *what, const void *pointer,
                      const char *remark);

/* Refuses to free what `pointer` points to, with STATUS_INVALID_VALUE. */
Status refuse_free(const Context *context, const void *pointer);

/* Warns of a use after free, if the call goes on with a pointer into freed memory. */
void warn_if_freed(const Context *context, const char *what, const void *pointer);

/* The site of the call in progress. */
static inline CallSite current_call_site(const Context *context)
{
    return call_site_here(context->callee, context->caller);
}
