/* session.h: the process's one GPU, which is global because balar's calls carry no handle.
 *
 * The first call starts the GPU, from gpgpusim.config, and the run is completed when the process
 * exits. If the simulator cannot go on, the call that finds out ends the process, because balar
 * would wait for ever. Under `warpsim replay --sst` this process has a proxy (proxy.h) instead of a
 * GPU.
 */
#pragma once

#include "sim/api/entry.h"
#include "sim/sst/hosted_gpu.h"

/* If this is 1, balar is told that a kernel is done as soon as it is queued. balar's trace CPU
 * needs that: balar refuses work while a kernel is pending, and that CPU does not try again. */
#define EARLY_DONE_VARIABLE "WARPSIM_BALAR_TRACE"

typedef struct session {
    HostedGpu *hosted;
    bool reports_done_early;
    Status last_error;

    GPtrArray *files;                /* the path that each fatbin handle stands for, from 1 */
    GHashTable *kernels, *variables; /* a RegisteredSymbol for each key */
    GQueue configured;               /* launches that await their kernel, the latest first */
} Session;

typedef struct registered_symbol {
    const char *file;
    char symbol[];
} RegisteredSymbol;

Session *session_get(void);

/* Ends a call. Keeps a failure for cudaGetLastError, and returns `status`. */
Status session_leave(Session *session, Status status);

/* Defines an exported function, whose expression can use `session`, `hosted` and `context`. */
#define BALAR_API(name, parameters, ...)                                                           \
    EXPORTED(Status, name, parameters)                                                             \
    {                                                                                              \
        Session *session = session_get();                                                          \
        HostedGpu *hosted = session->hosted;                                                       \
        Context *context G_GNUC_UNUSED = hosted->context;                                          \
        return session_leave(session, __VA_ARGS__);                                                \
    }

Status session_function(Session *session, uint64_t key, Function **function);
Status session_variable(Session *session, uint64_t key, const Variable **variable);
