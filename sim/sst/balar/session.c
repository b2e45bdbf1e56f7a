/* session.c: the start and the end, the clock, and the memory port. */
#include "sim/sst/balar/session.h"

#include "sim/base/error.h"
#include "sim/runtime/process/standalone.h"
#include "sim/runtime/runtime.h"
#include "sim/sst/balar/callbacks.h"
#include "sim/sst/balar/proxy.h"

#include <stdio.h>
#include <unistd.h>

#define ADVICE ". If its CPU is balar's trace CPU, set " EARLY_DONE_VARIABLE "=1"

/* A process has either a session or a proxy, never both. */
static Session the_session;
static BalarProxy *the_proxy;

/* ---- The end ---- */

static _Noreturn void exit_now(int status)
{
    fflush(NULL);
    _exit(status);
}

__attribute__((destructor)) static void finish(void)
{
    HostedGpu *hosted = g_steal_pointer(&the_session.hosted);
    if (!hosted)
        return;
    Context *context = hosted->context;
    /* balar passes on the configuration even of a launch that it then refuses. */
    unsigned dropped = context->stop ? 0 : the_session.configured.length;
    if (dropped)
        hosted_fail(hosted, STATUS_OK, "SST configured %u launches that it never made" ADVICE,
                    dropped);
    hosted_finish(hosted, "SST ended before a kernel had" ADVICE ", and end the trace with a copy");
    if (context->stop || dropped)
        exit_now(context->stop ? runtime_exit_status(context->stop) : EXIT_FAILURE);
}

Status session_leave(Session *session, Status status)
{
    if (session->hosted->context->stop)
        finish();
    if (status != STATUS_OK && status != STATUS_NOT_READY)
        session->last_error = status;
    return status;
}

/* ---- The start ---- */

static bool send_request(void *user, const WarpsimRequest *request)
{
    const Session *session = user;
    unsigned core = request->sm / balar_sms_per_core(session->hosted->context->config);
    if (balar_is_full(core))
        return false;
    (request->access == WARPSIM_READ ? balar_read : balar_write)(
        core, request->address, request->size, host_pointer(request->token));
    return true;
}

static bool start(Session *session, GError **error)
{
    if (!balar_is_full || !balar_read || !balar_write)
        return fail_input(
            error, "this is the simulator's library for SST, and balar's callbacks are missing: "
                   "link balar to it, and do not preload it");
    if (the_proxy)
        return fail_input(error,
                          "a CPU in SST made a CUDA call, but the GPU is replaying a recording");
    Settings *settings = settings_standalone(error);
    if (!settings)
        return false;
    external_memory_adapt_config(settings->config, "sst");
    *session = (Session){
        .reports_done_early = g_strcmp0(g_getenv(EARLY_DONE_VARIABLE), "1") == 0,
        .files = g_ptr_array_new(),
        .kernels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .variables = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    session->hosted = hosted_new(settings, true, send_request, session, error);
    return session->hosted;
}

Session *session_get(void)
{
    GError *error = NULL;
    if (!the_session.hosted && !start(&the_session, &error)) {
        console_say("%s", error->message);
        exit_now(runtime_exit_status(error));
    }
    return &the_session;
}

EXPORTED(void, SST_gpgpusim_numcores_equal_check, (unsigned cores))
{
    the_proxy = proxy_open(cores);
    if (the_proxy)
        return;
    Session *session = session_get();
    Context *context = session->hosted->context;
    GError *error = NULL;
    if (!balar_check_cores(context->config, cores, &error))
        context_fail(context, error);
    session_leave(session, STATUS_OK);
}

EXPORTED(bool, SST_gpgpusim_launch_blocking, (void))
{
    return g_strcmp0(g_getenv("CUDA_LAUNCH_BLOCKING"), "1") == 0;
}

/* ---- Time ---- */

/* Returning true tells SST to stop this component's clock for good. */
EXPORTED(bool, SST_gpu_core_cycle, (void))
{
    if (the_proxy)
        return !proxy_tick(the_proxy);
    Session *session = session_get();
    hosted_tick(session->hosted);
    session_leave(session, STATUS_OK);
    return false;
}

EXPORTED(void, SST_receive_mem_reply, (unsigned core G_GNUC_UNUSED, void *token))
{
    if (the_proxy) {
        proxy_answer(the_proxy, (uintptr_t)token);
        return;
    }
    Session *session = session_get();
    hosted_answer(session->hosted, (uintptr_t)token);
    session_leave(session, STATUS_OK);
}
