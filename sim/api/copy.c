/* copy.c: the runtime API's entry points that copy and set memory. */
#include "sim/api/copy.h"

#include "sim/api/entry.h"
#include "sim/api/registry.h"
#include "sim/runtime/memory/array.h"
#include "sim/runtime/memory/refusal.h"

Status copy_1d_work(const Context *context, void *to, const void *from, size_t size,
                    Direction direction, Work *work)
{
    return work_transfer(context, region_rows(to, size), region_rows(from, size),
                         (Extent){size, 1, 1}, direction, work);
}

Status copy_end_region(const Context *context, const CopyEnd *end, Extent corner, Extent extent,
                       CopyRegion *region)
{
    const PitchedPointer *memory = &end->memory;
    if (end->array)
        return memory->pointer ? refuse_call(context, STATUS_INVALID_VALUE,
                                             "one end of the copy has both an array and a pointer")
                               : array_region(context, end->array, corner, extent, region);
    if (extent.z > 1 && corner.y + extent.y > memory->height)
        return refuse_call(context, STATUS_INVALID_VALUE,
                           "it reaches row %zu of slices that have %zu", corner.y + extent.y,
                           memory->height);
    size_t slice_pitch = memory->pitch * memory->height;
    size_t offset = corner.x + corner.y * memory->pitch + corner.z * slice_pitch;
    *region =
        (CopyRegion){host_pointer((uintptr_t)memory->pointer + offset), memory->pitch, slice_pitch};
    return STATUS_OK;
}

static Status box_work(const Context *context, const CopyEnd *to, const CopyEnd *from,
                       Extent extent, Direction direction, Work *work)
{
    CopyRegion target, source;
    TRY(copy_end_region(context, to, to->corner, extent, &target));
    TRY(copy_end_region(context, from, from->corner, extent, &source));
    return work_transfer(context, target, source, extent, direction, work);
}

/* Where one end of a 3D copy is an array, CUDA counts that end's x, and the copy's width, in
 * elements. This converts the x to bytes, and gives the element's size. */
static Status count_in_bytes(const Context *context, CopyEnd *end, size_t *element_bytes)
{
    if (!end->array)
        return STATUS_OK;
    TRY(handle_check(context, HANDLE_ARRAY, end->array));
    *element_bytes = end->array->element_bytes;
    end->corner.x *= *element_bytes;
    return STATUS_OK;
}

Status copy_3d_work(const Context *context, const Copy3D *given, Work *work)
{
    if (!given)
        return refuse_call(context, STATUS_INVALID_VALUE, "the copy's description is null");
    Copy3D copy = *given;
    size_t element_bytes = 1;
    TRY(count_in_bytes(context, &copy.to, &element_bytes));
    TRY(count_in_bytes(context, &copy.from, &element_bytes));
    copy.extent.x *= element_bytes;
    return box_work(context, &copy.to, &copy.from, copy.extent, copy.direction, work);
}

Status copy_symbol_work(Context *context, bool to_symbol, const void *symbol, size_t offset,
                        const void *memory, size_t size, Direction direction, Work *work)
{
    const Variable *variable;
    Status status = registry_variable(context, symbol, &variable);
    if (status == STATUS_INVALID_SYMBOL)
        return refuse_call(
            context, status,
            "the symbol is no __device__ or __constant__ variable; pass the variable "
            "itself, not its name or address");
    TRY(status);
    if (size > 0 && (offset > variable->size || size > variable->size - offset))
        return refuse_call(context, STATUS_INVALID_VALUE,
                           "%zu bytes at offset %zu do not fit in a variable of %zu", size, offset,
                           (size_t)variable->size);
    if (direction == DIRECTION_HOST_TO_HOST ||
        direction == (to_symbol ? DIRECTION_DEVICE_TO_HOST : DIRECTION_HOST_TO_DEVICE))
        return refuse_call(context, STATUS_INVALID_MEMCPY_DIRECTION,
                           "its direction puts the variable on the host");
    void *place = host_pointer(variable->address + offset);
    return to_symbol ? copy_1d_work(context, place, memory, size, direction, work)
                     : copy_1d_work(context, (void *)memory, place, size, direction, work);
}

Status copy_submit(Context *context, CopyEnd to, CopyEnd from, Extent extent, Direction direction,
                   Stream *stream, SyncMode sync_mode)
{
    g_auto(Work) work = NO_WORK;
    TRY(box_work(context, &to, &from, extent, direction, &work));
    return stream_transfer(context, stream, &work, sync_mode);
}

Status memset_submit(Context *context, CopyRegion to, Extent extent, uint32_t value,
                     uint32_t value_bytes, Stream *stream, SyncMode sync_mode)
{
    g_auto(Work) work = NO_WORK;
    TRY(work_memset(context, to, extent, value, value_bytes, &work));
    return stream_transfer(context, stream, &work, sync_mode);
}

static Status submit_3d(Context *context, const Copy3D *copy, Stream *stream, SyncMode sync_mode)
{
    g_auto(Work) work = NO_WORK;
    TRY(copy_3d_work(context, copy, &work));
    return stream_transfer(context, stream, &work, sync_mode);
}

static Status submit_symbol(Context *context, bool to_symbol, const void *symbol, size_t offset,
                            const void *memory, size_t size, Direction direction, Stream *stream,
                            SyncMode sync_mode)
{
    g_auto(Work) work = NO_WORK;
    TRY(copy_symbol_work(context, to_symbol, symbol, offset, memory, size, direction, &work));
    return stream_transfer(context, stream, &work, sync_mode);
}

/* A 1D copy. An array's rows have no padding, so consecutive bytes of it are consecutive in
 * memory. */
static Status submit_flat(Context *context, CopyEnd to, CopyEnd from, size_t size,
                          Direction direction, Stream *stream, SyncMode sync_mode)
{
    CopyRegion target, source;
    TRY(copy_end_region(context, &to, to.corner, (Extent){0, 1, 1}, &target));
    TRY(copy_end_region(context, &from, from.corner, (Extent){0, 1, 1}, &source));
    return copy_submit(context, rows_end(target.start, size), rows_end(source.start, size),
                       (Extent){size, 1, 1}, direction, stream, sync_mode);
}

static Status submit_rows(Context *context, CopyEnd to, CopyEnd from, Extent extent,
                          Direction direction, Stream *stream, SyncMode sync_mode)
{
    if (extent.y == 1 && extent.x > MIN(to.memory.pitch, from.memory.pitch))
        return refuse_call(context, STATUS_INVALID_VALUE,
                           "a row of %zu bytes is wider than a pitch", extent.x);
    return copy_submit(context, to, from, extent, direction, stream, sync_mode);
}

#define RUNTIME_TRANSFERS(name, ...) TRANSFERS(RUNTIME, name, name##Async, __VA_ARGS__)

RUNTIME_TRANSFERS(cudaMemcpy, (void *to, const void *from, size_t size, Direction direction),
                  submit_flat, rows_end(to, size), rows_end(from, size), size, direction)
RUNTIME_TRANSFERS(cudaMemcpy2D,
                  (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                   size_t height, Direction direction),
                  submit_rows, rows_end(to, to_pitch), rows_end(from, from_pitch),
                  (Extent){width, height, 1}, direction)
RUNTIME_TRANSFERS(cudaMemcpy3D, (const Copy3D *copy), submit_3d, copy)

RUNTIME_TRANSFERS(cudaMemcpyToSymbol,
                  (const void *symbol, const void *from, size_t size, size_t offset,
                   Direction direction),
                  submit_symbol, true, symbol, offset, from, size, direction)
RUNTIME_TRANSFERS(cudaMemcpyFromSymbol,
                  (void *to, const void *symbol, size_t size, size_t offset, Direction direction),
                  submit_symbol, false, symbol, offset, to, size, direction)

RUNTIME_TRANSFERS(cudaMemcpyToArray,
                  (CudaArray * to, size_t x, size_t y, const void *from, size_t size,
                   Direction direction),
                  submit_flat, array_end(to, x, y), rows_end(from, size), size, direction)
RUNTIME_TRANSFERS(cudaMemcpyFromArray,
                  (void *to, CudaArray *from, size_t x, size_t y, size_t size, Direction direction),
                  submit_flat, rows_end(to, size), array_end(from, x, y), size, direction)
RUNTIME_TRANSFERS(cudaMemcpy2DToArray,
                  (CudaArray * to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                   size_t height, Direction direction),
                  copy_submit, array_end(to, x, y), rows_end(from, pitch),
                  (Extent){width, height, 1}, direction)
RUNTIME_TRANSFERS(cudaMemcpy2DFromArray,
                  (void *to, size_t pitch, CudaArray *from, size_t x, size_t y, size_t width,
                   size_t height, Direction direction),
                  copy_submit, rows_end(to, pitch), array_end(from, x, y),
                  (Extent){width, height, 1}, direction)
RUNTIME_BLOCKING(cudaMemcpyArrayToArray,
                 (CudaArray * to, size_t to_x, size_t to_y, CudaArray *from, size_t from_x,
                  size_t from_y, size_t size, Direction direction),
                 submit_flat(context, array_end(to, to_x, to_y), array_end(from, from_x, from_y),
                             size, direction, STREAM((Stream *)NULL), SYNCHRONOUS))
RUNTIME_BLOCKING(cudaMemcpy2DArrayToArray,
                 (CudaArray * to, size_t to_x, size_t to_y, CudaArray *from, size_t from_x,
                  size_t from_y, size_t width, size_t height, Direction direction),
                 copy_submit(context, array_end(to, to_x, to_y), array_end(from, from_x, from_y),
                             (Extent){width, height, 1}, direction, STREAM((Stream *)NULL),
                             SYNCHRONOUS))

/* `devices` is the two device numbers ORed together, which is 0 only if both are. */
static Status submit_peer(Context *context, void *to, const void *from, int devices, size_t size,
                          Stream *stream)
{
    TRY(check_device(devices));
    return submit_flat(context, rows_end(to, size), rows_end(from, size), size,
                       DIRECTION_DEVICE_TO_DEVICE, stream, ASYNCHRONOUS);
}

RUNTIME_API(cudaMemcpyPeer,
            (void *to, int to_device, const void *from, int from_device, size_t size),
            submit_peer(context, to, from, to_device | from_device, size, NULL))
RUNTIME_API(cudaMemcpyPeerAsync,
            (void *to, int to_device, const void *from, int from_device, size_t size,
             Stream *stream),
            submit_peer(context, to, from, to_device | from_device, size, stream))

static Status submit_peer_3d(Context *context, const PeerCopy3D *copy, Stream *stream,
                             SyncMode sync_mode)
{
    TRY(copy ? check_device(copy->from_device | copy->to_device) : STATUS_INVALID_VALUE);
    return submit_3d(context, &(Copy3D){copy->from, copy->to, copy->extent, DIRECTION_ANY}, stream,
                     sync_mode);
}

RUNTIME_TRANSFERS(cudaMemcpy3DPeer, (const PeerCopy3D *copy), submit_peer_3d, copy)

/* Pageable sources are read during the call, which satisfies every cudaMemcpySrcAccessOrder. */
static Status submit_batch(Context *context, void *const *to, const void *const *from,
                           const size_t *sizes, size_t count, const CopyAttributes *attributes,
                           size_t attribute_count, Stream *stream)
{
    if (!to || !from || !sizes || !stream || stream == STREAM_LEGACY)
        return refuse_call(context, STATUS_INVALID_VALUE,
                           "a list is null, or the stream is the legacy default one");
    for (size_t i = 0; i < count; i++)
        TRY(submit_flat(context, rows_end(to[i], sizes[i]), rows_end(from[i], sizes[i]), sizes[i],
                        DIRECTION_ANY, stream, ASYNCHRONOUS));
    /* The other attributes are hints for managed memory, and for the choice of a copy engine. */
    for (size_t i = 0; attributes && i < attribute_count; i++)
        if (attributes[i].source_order == SOURCE_READ_DURING_CALL)
            return stream_synchronize(context, stream);
    return STATUS_OK;
}

#define BATCH(name, ...)                                                                           \
    RUNTIME_ASYNC(name,                                                                            \
                  (void *const *to, const void *const *from, const size_t *sizes, size_t count,    \
                   const CopyAttributes *attributes, size_t *starts G_GNUC_UNUSED,                 \
                   size_t attribute_count, __VA_ARGS__),                                           \
                  submit_batch(context, to, from, sizes, count, attributes, attribute_count,       \
                               STREAM(stream)))

VERSIONS_OF(cudaMemcpyBatchAsync)
VERSIONS_OF(cudaMemcpyBatchAsync_ptsz)
BATCH(abi12_cudaMemcpyBatchAsync, size_t *failed G_GNUC_UNUSED, Stream *stream)
BATCH(abi13_cudaMemcpyBatchAsync, Stream *stream)

RUNTIME_TRANSFERS(cudaMemset, (void *to, int value, size_t size), memset_submit,
                  region_rows(to, size), (Extent){size, 1, 1}, value, 1)
RUNTIME_TRANSFERS(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
                  memset_submit, region_rows(to, pitch), (Extent){width, height, 1}, value, 1)
RUNTIME_TRANSFERS(cudaMemset3D, (PitchedPointer to, int value, Extent extent), memset_submit,
                  (CopyRegion){to.pointer, to.pitch, to.pitch *to.height}, extent, value, 1)
