/* copy.h: CUDA's ways of describing a copy or a memset, for streams and for graphs alike. */
#pragma once

#include "sim/api/abi.h"
#include "sim/runtime/queue/stream.h"

/* Each of these fills in `work`, which the caller clears. */
Status copy_1d_work(const Context *context, void *to, const void *from, size_t size,
                    Direction direction, Work *work);
Status copy_3d_work(const Context *context, const Copy3D *copy, Work *work);
Status copy_symbol_work(Context *context, bool to_symbol, const void *symbol, size_t offset,
                        const void *memory, size_t size, Direction direction, Work *work);

/* Locates a box within one end of a copy. `corner` and `extent` are in bytes, rows and slices. */
Status copy_end_region(const Context *context, const CopyEnd *end, Extent corner, Extent extent,
                       CopyRegion *region);

typedef enum { ASYNCHRONOUS, SYNCHRONOUS } SyncMode;

/* Submits a copy. The x of both ends' corners, and of `extent`, counts bytes and not elements. */
Status copy_submit(Context *context, CopyEnd to, CopyEnd from, Extent extent, Direction direction,
                   Stream *stream, SyncMode sync_mode);

Status memset_submit(Context *context, CopyRegion to, Extent extent, uint32_t value,
                     uint32_t value_bytes, Stream *stream, SyncMode sync_mode);

static inline CopyEnd rows_end(const void *pointer, size_t pitch)
{
    return (CopyEnd){.memory = {(void *)pointer, pitch, 0, 0}};
}

static inline CopyEnd array_end(struct cuda_array *array, size_t x, size_t y)
{
    return (CopyEnd){.array = array, .corner = {x, y, 0}};
}

/* TRANSFERS defines a blocking entry point and its asynchronous version, which also takes a stream.
 * Both call `function` with the context, the further arguments, the stream and the SyncMode. */
#define WITHOUT_PARENTHESES(...) __VA_ARGS__
#define TRANSFERS(api, name, async_name, parameters, function, ...)                                \
    api##_BLOCKING(name, parameters,                                                               \
                   function(context, __VA_ARGS__, STREAM((Stream *)NULL), SYNCHRONOUS))            \
        api##_ASYNC(async_name, (WITHOUT_PARENTHESES parameters, Stream * stream),                 \
                    function(context, __VA_ARGS__, STREAM(stream), ASYNCHRONOUS))
