/* session.c: the start and the end, the clock, and the memory port. */
#include "sim/sst/balar/session.h"

#include "sim/base/error.h"
#include "sim/runtime/process/standalone.h"
#include "sim/runtime/runtime.h"
#include "sim/sst/balar/callbacks.h"
#include "sim/sst/balar/relay.h"

#include <stdio.h>
#include <unistd.h>

#define ADVICE ". If its CPU is balar's trace CPU, set " EARLY_DONE_VARIABLE "=1"

/* A process has one or the other. */
static Session the_session;
static Relay *the_relay;

/* ---- The end ---- */

static _Noreturn void give_up(int status)
{
    fflush(NULL);
    _exit(status);
}

__attribute__((destructor)) static void finish(void)
{
    Guest *guest = g_steal_pointer(&the_session.guest);
    if (!guest)
        return;
    Context *context = guest->context;
    /* balar passes on the configuration even of a launch that it then refuses. */
    unsigned dropped = context->stop ? 0 : the_session.configured.length;
    if (dropped)
        guest_complain(guest, STATUS_OK, "SST configured %u launches that it never made" ADVICE,
                       dropped);
    guest_finish(guest, "SST ended before a kernel had" ADVICE ", and end the trace with a copy");
    if (context->stop || dropped)
        give_up(context->stop ? runtime_exit_status(context->stop) : EXIT_FAILURE);
}

Status session_leave(Session *session, Status status)
{
    if (session->guest->context->stop)
        finish();
    if (status != STATUS_OK && status != STATUS_NOT_READY)
        session->last_error = status;
    return status;
}

/* ---- The start ---- */

static bool send_request(void *user, const WarpsimRequest *request)
{
    const Session *session = user;
    unsigned core = request->sm / foreign_sms_per_core(session->guest->context->config);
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
    if (the_relay)
        return fail_input(error,
                          "a CPU in SST made a CUDA call, but the GPU is replaying a recording");
    Settings *settings = settings_standalone(error);
    if (!settings)
        return false;
    foreign_memory_adapt(settings->config, "sst");
    *session = (Session){
        .tells_early = g_strcmp0(g_getenv(EARLY_DONE_VARIABLE), "1") == 0,
        .files = g_ptr_array_new(),
        .kernels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .variables = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    session->guest = guest_new(settings, true, send_request, session, error);
    return session->guest;
}

Session *session_get(void)
{
    GError *error = NULL;
    if (!the_session.guest && !start(&the_session, &error)) {
        console_say("%s", error->message);
        give_up(runtime_exit_status(error));
    }
    return &the_session;
}

EXPORTED(void, SST_gpgpusim_numcores_equal_check, (unsigned cores))
{
    the_relay = relay_open(cores);
    if (the_relay)
        return;
    Session *session = session_get();
    Context *context = session->guest->context;
    GError *error = NULL;
    if (!foreign_check_cores(context->config, cores, &error))
        context_fail(context, error);
    session_leave(session, STATUS_OK);
}

EXPORTED(bool, SST_gpgpusim_launch_blocking, (void))
{
    return g_strcmp0(g_getenv("CUDA_LAUNCH_BLOCKING"), "1") == 0;
}

/* ---- Time ---- */

/* True stops the clock for good. */
EXPORTED(bool, SST_gpu_core_cycle, (void))
{
    if (the_relay)
        return !relay_tick(the_relay);
    Session *session = session_get();
    guest_tick(session->guest);
    session_leave(session, STATUS_OK);
    return false;
}

EXPORTED(void, SST_receive_mem_reply, (unsigned core G_GNUC_UNUSED, void *token))
{
    if (the_relay) {
        relay_answer(the_relay, (uintptr_t)token);
        return;
    }
    Session *session = session_get();
    guest_answer(session->guest, (uintptr_t)token);
    session_leave(session, STATUS_OK);
}
