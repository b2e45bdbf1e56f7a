/* unsupported.c: the rest of CUDA's functions, so that any program links. Each says once that it is
 * not supported, and fails. */
#include "sim/api/entry.h"

static Status refuse(const char *name, atomic_flag *warned)
{
    if (!atomic_flag_test_and_set(warned))
        console_warn_of_program("%s is not supported", name);
    return STATUS_NOT_SUPPORTED;
}

#define UNSUPPORTED(name, call_flags)                                                              \
    EXPORTED(Status, name, (void))                                                                 \
    {                                                                                              \
        static atomic_flag warned = ATOMIC_FLAG_INIT;                                              \
        return call_end(&(Call){.flags = call_flags}, refuse(#name, &warned));                     \
    }

#define RUNTIME(name) UNSUPPORTED(name, CALL_RUNTIME)
#define DRIVER(name) UNSUPPORTED(name, CALL_DRIVER)
#include "sim/api/unsupported.def"
