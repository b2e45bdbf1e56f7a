/* status.c: the names and texts of status.def. */
#include "sim/runtime/process/status.h"

#include <stddef.h>

StatusStrings status_strings(Status status)
{
    switch ((int)status) {
#define STATUS(id, code, runtime_name, driver_name, text)                                          \
    case code:                                                                                     \
        return (StatusStrings){#runtime_name, driver_name, text};
#define OTHER_STATUS(code, name) STATUS(, code, name, NULL, #name)
#include "sim/runtime/process/status.def"
    default:
        return (StatusStrings){NULL, NULL, NULL};
    }
}
