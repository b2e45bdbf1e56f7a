/* device.c: the entry points that choose, describe, configure and wait for the device. */
#include "sim/api/device.h"

#include "sim/api/entry.h"
#include "sim/runtime/attributes.h"
#include "sim/runtime/runtime.h"

#define PCI_BUS_ID "0000:01:00.0"

enum { SCHEDULE_MASK = 7, DEVICE_MAP_HOST = 8, DEVICE_FLAG_MASK = 0xff, FOUR_BYTE_BANKS = 1 };
enum { MAX_LINEAR_TEXTURE_ATTRIBUTE = 69, FLAGS_ARE_VALID = 1 };

VERSIONS_OF(cudaRuntimeGetVersion)
RUNTIME_QUERY(abi12_cudaRuntimeGetVersion, (int *version), GIVE(version, CUDA_12_VERSION))
RUNTIME_QUERY(abi13_cudaRuntimeGetVersion, (int *version), GIVE(version, CUDA_13_VERSION))
BOTH(QUERY, cudaDriverGetVersion, cuDriverGetVersion, (int *version),
     GIVE(version, CUDA_13_VERSION))

/* ---- Choosing ---- */

BOTH(QUERY, cudaGetDeviceCount, cuDeviceGetCount, (int *count), GIVE(count, 1))
RUNTIME_QUERY(cudaGetDevice, (int *device), GIVE(device, 0))
RUNTIME_API(cudaSetDevice, (int device), check_device(device))
RUNTIME_QUERY(cudaChooseDevice, (int *device), GIVE(device, 0))
RUNTIME_QUERY(cudaSetValidDevices, (const int *devices, int count),
              count > 0 && devices ? check_device(devices[count - 1]) : STATUS_OK)

static Status give_text(char *place, int size, const char *text)
{
    if (!place || size <= 0)
        return STATUS_INVALID_VALUE;
    g_strlcpy(place, text, size);
    return STATUS_OK;
}

BOTH(QUERY, cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *id, int size, int device),
     THEN(check_device(device), give_text(id, size, PCI_BUS_ID)))
BOTH(QUERY, cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId, (int *device, const char *id),
     id &&g_str_has_suffix(PCI_BUS_ID, id) ? GIVE(device, 0) : STATUS_INVALID_DEVICE)

/* `device | peer` is 0, the only valid device, just when both are. */
BOTH(QUERY, cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer, (int *can, int device, int peer),
     THEN(check_device(device | peer), GIVE(can, 0)))
RUNTIME_API(cudaDeviceEnablePeerAccess, (int peer),
            THEN(check_device(peer), STATUS_PEER_ACCESS_UNSUPPORTED))
RUNTIME_API(cudaDeviceDisablePeerAccess, (int peer),
            THEN(check_device(peer), STATUS_PEER_ACCESS_NOT_ENABLED))
RUNTIME_QUERY(cudaDeviceGetP2PAttribute, (void), STATUS_INVALID_DEVICE)

/* ---- Describing ---- */

static Status get_properties(const Context *context, unsigned cuda_major, void *properties,
                             int device)
{
    if (!properties)
        return STATUS_INVALID_VALUE;
    TRY(check_device(device));
    device_properties(context->config, cuda_major, properties);
    return STATUS_OK;
}

/* CUDA 12 keeps the plain name for programs from CUDA 11, whose structure is different again. */
VERSIONS_OF(cudaGetDeviceProperties)
RUNTIME_QUERY(abi12_cudaGetDeviceProperties, (void), STATUS_NOT_SUPPORTED)
RUNTIME_QUERY(cudaGetDeviceProperties_v2, (void *properties, int device),
              get_properties(context, 12, properties, device))
RUNTIME_QUERY(abi13_cudaGetDeviceProperties, (void *properties, int device),
              get_properties(context, 13, properties, device))

BOTH(QUERY, cudaDeviceGetAttribute, cuDeviceGetAttribute, (int *value, int attribute, int device),
     THEN(check_device(device), device_attribute(context->config, attribute, value)))

static Status get_linear_texture_width(const Context *context, size_t *width)
{
    int value;
    TRY(device_attribute(context->config, MAX_LINEAR_TEXTURE_ATTRIBUTE, &value));
    return GIVE(width, value);
}

RUNTIME_QUERY(cudaDeviceGetTexture1DLinearMaxWidth, (size_t * width),
              get_linear_texture_width(context, width))

DRIVER_QUERY(cuDeviceGetName, (char *name, int size, int device),
             THEN(check_device(device), give_text(name, size, context->config->product)))

static Status get_priority_range(int *least, int *greatest)
{
    GIVE_IF_WANTED(least, 0);
    GIVE_IF_WANTED(greatest, HIGHEST_PRIORITY);
    return STATUS_OK;
}

BOTH(API, cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange,
     (int *least, int *greatest), get_priority_range(least, greatest))

/* ---- Configuring ---- */

Status check_device_flags(unsigned flags)
{
    unsigned schedule = flags & SCHEDULE_MASK;
    /* `x & (x - 1)` clears the lowest set bit, so this allows at most one scheduling flag. */
    return flags > DEVICE_FLAG_MASK || schedule & (schedule - 1) ? STATUS_INVALID_VALUE : STATUS_OK;
}

static unsigned *current_flags(Context *context)
{
    unsigned *own = handle_find(context, HANDLE_DRIVER_CONTEXT, context->owner);
    return own ? own : &context->device_flags;
}

static Status set_flags(Context *context, unsigned flags)
{
    TRY(check_device_flags(flags));
    *current_flags(context) = flags;
    return STATUS_OK;
}

RUNTIME_API(cudaInitDevice, (int device, unsigned device_flags, unsigned flags),
            THEN(check_device(device),
                 flags &FLAGS_ARE_VALID ? set_flags(context, device_flags) : STATUS_OK))
BOTH(API, cudaSetDeviceFlags, cuCtxSetFlags, (unsigned flags), set_flags(context, flags))
RUNTIME_API(cudaGetDeviceFlags, (unsigned *flags),
            GIVE(flags, *current_flags(context) | DEVICE_MAP_HOST))
DRIVER_API(cuCtxGetFlags, (unsigned *flags), GIVE(flags, *current_flags(context)))

/* CUDA 12 still has the cudaThread... names that these functions had before CUDA 4. */
#define WITH_OLD_NAME(name, driver_name, ...)                                                      \
    BOTH(API, cudaDevice##name, driver_name, __VA_ARGS__) RUNTIME_API(cudaThread##name, __VA_ARGS__)

WITH_OLD_NAME(GetLimit, cuCtxGetLimit, (size_t * value, Limit limit),
              runtime_get_limit(context, limit, value))
WITH_OLD_NAME(SetLimit, cuCtxSetLimit, (Limit limit, size_t value),
              runtime_set_limit(context, limit, value))
WITH_OLD_NAME(GetCacheConfig, cuCtxGetCacheConfig, (CachePreference * preference),
              GIVE(preference, context->cache_preference))
WITH_OLD_NAME(SetCacheConfig, cuCtxSetCacheConfig, (CachePreference preference),
              cache_prefer(&context->cache_preference, preference))
WITH_OLD_NAME(Synchronize, cuCtxSynchronize, (void), streams_synchronize_all(context))

BOTH(API, cudaDeviceGetSharedMemConfig, cuCtxGetSharedMemConfig, (int *banks),
     GIVE(banks, FOUR_BYTE_BANKS))

/* These have no effect on results, and none in the model. */
BOTH(API, cudaDeviceSetSharedMemConfig, cuCtxSetSharedMemConfig, (void), STATUS_OK)
BOTH(API, cudaCtxResetPersistingL2Cache, cuCtxResetPersistingL2Cache, (void), STATUS_OK)
BOTH(API, cudaProfilerStart, cuProfilerStart, (void), STATUS_OK)
BOTH(API, cudaProfilerStop, cuProfilerStop, (void), STATUS_OK)

RUNTIME_QUERY(cudaDeviceReset, (void), runtime_destroy_context(context, context))
RUNTIME_QUERY(cudaThreadExit, (void), runtime_destroy_context(context, context))
