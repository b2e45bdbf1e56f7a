/* context.c: the driver API's devices and contexts.
 *
 * Every CUcontext stands for the process's one Context, so they all see the same memory, modules
 * and streams, though each frees its own memory. The primary context's handle is that Context's
 * address.
 */
#include "sim/api/device.h"
#include "sim/api/entry.h"
#include "sim/runtime/attributes.h"
#include "sim/runtime/runtime.h"

enum { API_VERSION = 3020 };

static Status get_uuid(const Context *context, uint8_t *uuid, int device)
{
    TRY(check_device(device));
    if (!uuid)
        return STATUS_INVALID_VALUE;
    device_uuid(context->config, uuid);
    return STATUS_OK;
}

DRIVER_QUERY(cuInit, (unsigned flags), flags == 0 ? STATUS_OK : STATUS_INVALID_VALUE)
DRIVER_QUERY(cuDeviceGet, (int *device, int ordinal), THEN(check_device(ordinal), GIVE(device, 0)))
DRIVER_QUERY(cuDeviceGetUuid, (uint8_t * uuid, int device), get_uuid(context, uuid, device))
DRIVER_QUERY(cuDeviceGetUuid_v2, (uint8_t * uuid, int device), get_uuid(context, uuid, device))
DRIVER_QUERY(cuDeviceTotalMem_v2, (size_t * bytes, int device),
             THEN(check_device(device), GIVE(bytes, device_memory_bytes(context->config))))
DRIVER_QUERY(cuDeviceComputeCapability, (int *major, int *minor, int device),
             THEN(THEN(check_device(device), GIVE(major, context->config->compute_capability / 10)),
                  GIVE(minor, context->config->compute_capability % 10)))

/* ---- The thread's stack of contexts ---- */

static void *current(Context *context)
{
    const Caller *caller = this_caller();
    if (caller->contexts)
        return caller->contexts->data;
    return caller->has_used_runtime ? context : NULL;
}

static Status push(Context *context, void *handle)
{
    if (handle != context && !handle_find(context, HANDLE_DRIVER_CONTEXT, handle))
        return STATUS_INVALID_CONTEXT;
    this_caller()->contexts = g_slist_prepend(this_caller()->contexts, handle);
    return STATUS_OK;
}

static Status pop(Context *context, void **handle)
{
    void *popped = current(context);
    Caller *caller = this_caller();
    caller->has_used_runtime &= caller->contexts != NULL;
    caller->contexts = g_slist_remove(caller->contexts, popped);
    GIVE_IF_WANTED(handle, popped);
    return popped ? STATUS_OK : STATUS_INVALID_CONTEXT;
}

static Status set_current(Context *context, void *handle)
{
    pop(context, NULL);
    return handle ? push(context, handle) : STATUS_OK;
}

static Status get_device(Context *context, int *device)
{
    return current(context) ? GIVE(device, 0) : STATUS_INVALID_CONTEXT;
}

WITH_V2(DRIVER_QUERY, cuCtxPushCurrent, (void *handle), push(context, handle))
WITH_V2(DRIVER_QUERY, cuCtxPopCurrent, (void **handle), pop(context, handle))
DRIVER_QUERY(cuCtxSetCurrent, (void *handle), set_current(context, handle))
DRIVER_QUERY(cuCtxGetCurrent, (void **handle), GIVE(handle, current(context)))
DRIVER_QUERY(cuCtxGetDevice, (int *device), get_device(context, device))
DRIVER_QUERY(cuCtxGetDevice_v2, (int *device), GIVE(device, 0))
DRIVER_QUERY(cuCtxGetApiVersion, (void *handle G_GNUC_UNUSED, unsigned *version),
             GIVE(version, API_VERSION))
DRIVER_ASYNC(cuStreamGetCtx, (Stream * stream, void **handle),
             THEN(stream_find(context, STREAM(stream), &stream), GIVE(handle, current(context))))
DRIVER_ASYNC(cuStreamGetCtx_v2, (Stream * stream, void **handle, void **green),
             THEN(stream_find(context, STREAM(stream), &stream),
                  (GIVE_IF_WANTED(green, NULL), GIVE(handle, current(context)))))
DRIVER_API(cuCtxSynchronize_v2, (void), streams_synchronize_all(context))

/* ---- Making and destroying them ---- */

/* The object behind the handle of a context other than the primary one is its flags. */
static Status create(Context *context, void **handle, unsigned flags, int device,
                     ContextParameters parameters)
{
    TRY(check_device(device));
    TRY(check_device_flags(flags));
    TRY(GIVE(handle, g_memdup2(&flags, sizeof flags)));
    if (parameters.affinities && parameters.affinity_count > 0)
        console_warn_of_program(
            "cuCtxCreate: execution affinity is ignored, so kernels use every SM");
    handle_add(context, HANDLE_DRIVER_CONTEXT, *handle, *handle, g_free);
    return push(context, *handle);
}

static Status destroy(Context *context, void *handle)
{
    if (handle_remove(context, HANDLE_DRIVER_CONTEXT, handle) != STATUS_OK)
        return STATUS_INVALID_CONTEXT;
    this_caller()->contexts = g_slist_remove_all(this_caller()->contexts, handle);
    return runtime_destroy_context(context, handle);
}

static Status retain_primary(Context *context, void **handle, int device)
{
    TRY(check_device(device));
    TRY(GIVE(handle, context));
    context->primary_in_use = true;
    context->primary_retains++;
    return STATUS_OK;
}

static Status release_primary(Context *context, int device)
{
    TRY(check_device(device));
    if (context->primary_retains == 0)
        return context->runtime_has_primary ? STATUS_OK : STATUS_INVALID_CONTEXT;
    if (--context->primary_retains > 0 || context->runtime_has_primary)
        return STATUS_OK;
    return runtime_destroy_context(context, context);
}

WITH_V2(DRIVER_QUERY, cuCtxCreate, (void **handle, unsigned flags, int device),
        create(context, handle, flags, device, (ContextParameters){0}))
DRIVER_QUERY(cuCtxCreate_v3,
             (void **handle, const void *affinities, int count, unsigned flags, int device),
             create(context, handle, flags, device, (ContextParameters){affinities, count}))
DRIVER_QUERY(cuCtxCreate_v4,
             (void **handle, const ContextParameters *parameters, unsigned flags, int device),
             create(context, handle, flags, device,
                    parameters ? *parameters : (ContextParameters){0}))
WITH_V2(DRIVER_QUERY, cuCtxDestroy, (void *handle), destroy(context, handle))

DRIVER_QUERY(cuDevicePrimaryCtxRetain, (void **handle, int device),
             retain_primary(context, handle, device))
WITH_V2(DRIVER_QUERY, cuDevicePrimaryCtxRelease, (int device), release_primary(context, device))
WITH_V2(DRIVER_QUERY, cuDevicePrimaryCtxSetFlags, (int device, unsigned flags),
        THEN(THEN(check_device(device), check_device_flags(flags)),
             (context->device_flags = flags, STATUS_OK)))
WITH_V2(DRIVER_QUERY, cuDevicePrimaryCtxReset, (int device),
        THEN(check_device(device), runtime_destroy_context(context, context)))
DRIVER_QUERY(cuDevicePrimaryCtxGetState, (int device, unsigned *flags, int *active),
             THEN(THEN(check_device(device), GIVE(flags, context->device_flags)),
                  GIVE(active, context->primary_in_use)))
