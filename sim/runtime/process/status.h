/* status.h: the result of a CUDA call. The runtime API and the driver API share the codes. */
#pragma once

typedef enum {
#define STATUS(id, code, ...) STATUS_##id = code,
#define OTHER_STATUS(...)
#include "sim/runtime/process/status.def"
#undef STATUS
#undef OTHER_STATUS
} Status;

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        Status tried = (call);                                                                     \
        if (tried != STATUS_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

/* Stores a result through one of the program's output pointers, and evaluates to a Status:
 * STATUS_INVALID_VALUE, without evaluating `value`, if that pointer is NULL. */
#define GIVE(place, value) ((place) ? (*(place) = (value), STATUS_OK) : STATUS_INVALID_VALUE)

typedef struct status_strings {
    const char *runtime_name, *driver_name, *text;
} StatusStrings;

/* A member is NULL where that API has no such code. */
StatusStrings status_strings(Status status);
