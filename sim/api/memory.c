/* memory.c: the entry points that allocate, free and describe memory. */
#include "sim/api/entry.h"
#include "sim/api/registry.h"
#include "sim/runtime/allocator.h"
#include "sim/runtime/attributes.h"
#include "sim/runtime/memory/advice.h"

enum {
    HOST_MAPPED = 2,
    HOST_WRITE_COMBINED = 4,
    HOST_FLAG_MASK = 7,
    REGISTER_IO_MEMORY = 4,
    REGISTER_READ_ONLY = 8,
    REGISTER_FLAG_MASK = 15,
    ATTACH_GLOBAL = 1,
    ATTACH_HOST = 2
};
enum { READ_WRITE = 3 };

static Status allocate_3d(Context *context, PitchedPointer *memory, Extent extent)
{
    TRY(GIVE(memory, ((PitchedPointer){.width = extent.x, .height = extent.y})));
    return memory_allocate_pitched(context, extent, &memory->pointer, &memory->pitch);
}

BOTH(API, cudaMalloc, cuMemAlloc_v2, (void **pointer, size_t size),
     memory_allocate(context, MEMORY_DEVICE, size, 0, pointer))
BOTH(API, cudaMallocPitch, cuMemAllocPitch_v2,
     (void **pointer, size_t *pitch, size_t width, size_t height),
     memory_allocate_pitched(context, (Extent){width, height, 1}, pointer, pitch))
RUNTIME_API(cudaMalloc3D, (PitchedPointer * memory, Extent extent),
            allocate_3d(context, memory, extent))
BOTH(API, cudaMallocManaged, cuMemAllocManaged, (void **pointer, size_t size, unsigned flags),
     flags == ATTACH_GLOBAL || flags == ATTACH_HOST
         ? memory_allocate(context, MEMORY_MANAGED, size, flags, pointer)
         : STATUS_INVALID_VALUE)
BOTH(API, cudaFree, cuMemFree_v2, (void *pointer), memory_release(context, pointer, false))

static Status get_info(const Context *context, size_t *available, size_t *total)
{
    GIVE_IF_WANTED(available, address_space_available(context->space));
    GIVE_IF_WANTED(total, device_memory_bytes(context->config));
    return STATUS_OK;
}

BOTH(API, cudaMemGetInfo, cuMemGetInfo_v2, (size_t * available, size_t *total),
     get_info(context, available, total))

/* ---- The host's memory ---- */

static Status get_host_flags(const Context *context, unsigned *flags, const void *pointer)
{
    const Buffer *buffer = memory_host_buffer(context, pointer);
    return buffer ? GIVE(flags, buffer->flags | HOST_MAPPED) : STATUS_INVALID_VALUE;
}

static Status get_device_pointer(const Context *context, void **on_device, void *pointer,
                                 unsigned flags)
{
    TRY(GIVE(on_device, NULL));
    return flags == 0 && memory_host_buffer(context, pointer) ? GIVE(on_device, pointer)
                                                              : STATUS_INVALID_VALUE;
}

static Status allocate_on_host(Context *context, void **pointer, size_t size, unsigned flags)
{
    TRY(check_flags(flags, HOST_FLAG_MASK));
    if (flags & HOST_WRITE_COMBINED)
        console_warn_of_program(
            "cudaHostAllocWriteCombined is ignored: it is timed as other pinned memory");
    return memory_allocate(context, MEMORY_PINNED, size, flags, pointer);
}

static Status register_on_host(Context *context, void *pointer, size_t size, unsigned flags)
{
    TRY(check_flags(flags, REGISTER_FLAG_MASK));
    if (flags & REGISTER_IO_MEMORY)
        console_warn_of_program(
            "cudaHostRegisterIoMemory is ignored: it is timed as the host's own memory");
    if (flags & REGISTER_READ_ONLY)
        console_warn_of_program(
            "cudaHostRegisterReadOnly is ignored: a kernel's write is not a fault");
    return memory_register(context, pointer, size, flags);
}

BOTH(API, cudaMallocHost, cuMemAllocHost_v2, (void **pointer, size_t size),
     memory_allocate(context, MEMORY_PINNED, size, 0, pointer))
BOTH(API, cudaHostAlloc, cuMemHostAlloc, (void **pointer, size_t size, unsigned flags),
     allocate_on_host(context, pointer, size, flags))
BOTH(API, cudaFreeHost, cuMemFreeHost, (void *pointer), memory_release(context, pointer, true))
BOTH(API, cudaHostRegister, cuMemHostRegister_v2, (void *pointer, size_t size, unsigned flags),
     register_on_host(context, pointer, size, flags))
DRIVER_API(cuMemHostRegister, (void *pointer, size_t size, unsigned flags),
           register_on_host(context, pointer, size, flags))
BOTH(API, cudaHostUnregister, cuMemHostUnregister, (void *pointer),
     memory_unregister(context, pointer))
BOTH(API, cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2,
     (void **on_device, void *pointer, unsigned flags),
     get_device_pointer(context, on_device, pointer, flags))
BOTH(API, cudaHostGetFlags, cuMemHostGetFlags, (unsigned *flags, void *pointer),
     get_host_flags(context, flags, pointer))

/* ---- Pointers and symbols ---- */

static PointerAttributes describe_pointer(const Context *context, void *pointer)
{
    const Allocation *allocation = allocation_at(context, pointer);
    if (!allocation)
        return (PointerAttributes){PLACE_PAGEABLE, NO_DEVICE, NULL, pointer};
    if (kind_is_on_host(allocation->kind))
        return (PointerAttributes){PLACE_HOST, 0, pointer, pointer};
    if (allocation->kind == MEMORY_MANAGED)
        return (PointerAttributes){PLACE_MANAGED, 0, pointer, pointer};
    return (PointerAttributes){PLACE_DEVICE, 0, pointer, NULL};
}

RUNTIME_API(cudaPointerGetAttributes, (PointerAttributes * attributes, void *pointer),
            GIVE(attributes, describe_pointer(context, pointer)))

static Status describe_symbol(Context *context, const void *symbol, void **pointer, size_t *size)
{
    const Variable *variable;
    TRY(registry_variable(context, symbol, &variable));
    return pointer ? GIVE(pointer, host_pointer(variable->address)) : GIVE(size, variable->size);
}

RUNTIME_API(cudaGetSymbolAddress, (void **pointer, const void *symbol),
            describe_symbol(context, symbol, pointer, NULL))
RUNTIME_API(cudaGetSymbolSize, (size_t * size, const void *symbol),
            describe_symbol(context, symbol, NULL, size))

/* ---- Managed memory ---- */

static int place_of(MemoryLocation location)
{
    return location.type == LOCATION_DEVICE ? location.id : CPU_DEVICE;
}

static Status prefetch(Context *context, const void *pointer, size_t size, int place,
                       Stream *stream)
{
    TRY(stream_find(context, stream, &stream));
    return advice_note_prefetch(context, pointer, size, place);
}

#define OLD_PREFETCH                                                                               \
    (const void *pointer, size_t size, int place, Stream *stream),                                 \
        prefetch(context, pointer, size, place, STREAM(stream))
#define PREFETCH                                                                                   \
    (const void *pointer, size_t size, MemoryLocation location, unsigned flags, Stream *stream),   \
        flags ? STATUS_INVALID_VALUE                                                               \
              : prefetch(context, pointer, size, place_of(location), STREAM(stream))
#define OLD_ADVICE                                                                                 \
    (const void *pointer, size_t size, unsigned advice, int place),                                \
        advice_give(context, pointer, size, advice, place)
#define ADVICE                                                                                     \
    (const void *pointer, size_t size, unsigned advice, MemoryLocation location),                  \
        advice_give(context, pointer, size, advice, place_of(location))

RUNTIME_ASYNC(abi12_cudaMemPrefetchAsync, OLD_PREFETCH)
DRIVER_ASYNC(cuMemPrefetchAsync, OLD_PREFETCH)
REVISED_ASYNC(cudaMemPrefetchAsync, PREFETCH)
DRIVER_ASYNC(cuMemPrefetchAsync_v2, PREFETCH)
BOTH(API, abi12_cudaMemAdvise, cuMemAdvise, OLD_ADVICE)
REVISED_API(cudaMemAdvise, ADVICE)
DRIVER_API(cuMemAdvise_v2, ADVICE)

static Status read_advice(const Context *context, int *const *values, const size_t *bytes,
                          const unsigned *attributes, size_t count, const void *pointer,
                          size_t size)
{
    if (!values || !bytes || !attributes)
        return STATUS_INVALID_VALUE;
    for (size_t i = 0; i < count; i++)
        TRY(advice_read(context, pointer, size, attributes[i], values[i], bytes[i]));
    return STATUS_OK;
}

BOTH(API, cudaMemRangeGetAttribute, cuMemRangeGetAttribute,
     (int *values, size_t bytes, unsigned attribute, const void *pointer, size_t size),
     advice_read(context, pointer, size, attribute, values, bytes))
BOTH(API, cudaMemRangeGetAttributes, cuMemRangeGetAttributes,
     (int **values, size_t *bytes, unsigned *attributes, size_t count, const void *pointer,
      size_t size),
     read_advice(context, values, bytes, attributes, count, pointer, size))
BOTH(ASYNC, cudaStreamAttachMemAsync, cuStreamAttachMemAsync,
     (Stream * stream, const void *pointer, size_t size),
     THEN(memory_check_managed(context, pointer, size),
          stream_find(context, STREAM(stream), &stream)))

/* ---- Stream-ordered memory and its pools ---- */

static Status check_pool(const Context *context, const MemoryPool *pool)
{
    return handle_find(context, HANDLE_POOL, pool) ? STATUS_OK : STATUS_INVALID_VALUE;
}

static Status create_pool(Context *context, MemoryPool **pool, const PoolProperties *properties)
{
    if (!properties)
        return STATUS_INVALID_VALUE;
    if (properties->handle_types != 0)
        return STATUS_NOT_SUPPORTED;
    if (properties->max_size)
        console_warn_of_program(
            "cudaMemPoolProps.maxSize is ignored: the pool can take all of the memory");
    if (properties->location.type != LOCATION_DEVICE)
        return GIVE(pool, memory_pool_new(context, MEMORY_PINNED));
    return properties->location.id == 0 ? GIVE(pool, memory_pool_new(context, MEMORY_DEVICE))
                                        : STATUS_INVALID_VALUE;
}

static Status choose_pool(Context *context, int device, MemoryPool *pool)
{
    TRY(check_device(device));
    TRY(check_pool(context, pool));
    context->pools->current = pool;
    return STATUS_OK;
}

static Status trim(MemoryPool *pool, size_t keep)
{
    memory_pool_trim(pool, keep);
    return STATUS_OK;
}

BOTH(ASYNC, cudaMallocAsync, cuMemAllocAsync, (void **pointer, size_t size, Stream *stream),
     memory_allocate_async(context, context->pools->current, size, STREAM(stream), pointer))
BOTH(ASYNC, cudaMallocFromPoolAsync, cuMemAllocFromPoolAsync,
     (void **pointer, size_t size, MemoryPool *pool, Stream *stream),
     memory_allocate_async(context, pool, size, STREAM(stream), pointer))
BOTH(ASYNC, cudaFreeAsync, cuMemFreeAsync, (void *pointer, Stream *stream),
     memory_free_async(context, pointer, STREAM(stream)))

BOTH(API, cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool, (MemoryPool * *pool, int device),
     THEN(check_device(device), GIVE(pool, context->pools->default_pool)))
BOTH(API, cudaDeviceGetMemPool, cuDeviceGetMemPool, (MemoryPool * *pool, int device),
     THEN(check_device(device), GIVE(pool, context->pools->current)))
BOTH(API, cudaDeviceSetMemPool, cuDeviceSetMemPool, (int device, MemoryPool *pool),
     choose_pool(context, device, pool))
BOTH(API, cudaMemPoolCreate, cuMemPoolCreate,
     (MemoryPool * *pool, const PoolProperties *properties), create_pool(context, pool, properties))
BOTH(API, cudaMemPoolDestroy, cuMemPoolDestroy, (MemoryPool * pool),
     memory_pool_destroy(context, pool))
BOTH(API, cudaMemPoolTrimTo, cuMemPoolTrimTo, (MemoryPool * pool, size_t keep),
     THEN(check_pool(context, pool), trim(pool, keep)))
BOTH(API, cudaMemPoolGetAttribute, cuMemPoolGetAttribute,
     (MemoryPool * pool, PoolAttribute attribute, void *value),
     THEN(check_pool(context, pool), memory_pool_get(pool, attribute, value)))
BOTH(API, cudaMemPoolSetAttribute, cuMemPoolSetAttribute,
     (MemoryPool * pool, PoolAttribute attribute, const void *value),
     THEN(check_pool(context, pool), memory_pool_set(pool, attribute, value)))
BOTH(API, cudaMemPoolGetAccess, cuMemPoolGetAccess, (int *access, MemoryPool *pool),
     THEN(check_pool(context, pool), GIVE(access, READ_WRITE)))
BOTH(API, cudaMemPoolSetAccess, cuMemPoolSetAccess, (MemoryPool * pool), check_pool(context, pool))

/* The pool's attribute for a cudaGraphMemAttributeType. */
static PoolAttribute graph_attribute(unsigned attribute)
{
    static const PoolAttribute attributes[] = {POOL_USED, POOL_USED_HIGH, POOL_RESERVED,
                                               POOL_RESERVED_HIGH};
    return attribute < G_N_ELEMENTS(attributes) ? attributes[attribute] : POOL_ATTRIBUTE_END;
}

BOTH(API, cudaDeviceGetGraphMemAttribute, cuDeviceGetGraphMemAttribute,
     (int device, unsigned attribute, void *value),
     THEN(check_device(device),
          memory_pool_get(context->pools->graphs, graph_attribute(attribute), value)))
BOTH(API, cudaDeviceSetGraphMemAttribute, cuDeviceSetGraphMemAttribute,
     (int device, unsigned attribute, const void *value),
     THEN(check_device(device),
          memory_pool_set(context->pools->graphs, graph_attribute(attribute), value)))
BOTH(API, cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim, (int device),
     THEN(check_device(device), trim(context->pools->graphs, 0)))
