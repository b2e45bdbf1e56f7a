/* array.h: CUDA arrays and mipmapped arrays. An array is stored as plain rows in device memory.
 *
 * Both are handles, which these functions check. allocator.h frees them.
 */
#pragma once

#include "sim/exec/texture/image.h"
#include "sim/runtime/memory/transfer.h"

enum { ARRAY_LAYERED = 1, ARRAY_SURFACE = 2, ARRAY_CUBEMAP = 4, ARRAY_GATHER = 8 };

typedef struct cuda_array {
    Context *context;
    ChannelFormat format;
    Extent extent; /* in elements, as the program gave it: 0 for a dimension that it lacks */
    unsigned flags;
    size_t element_bytes;
    ImageLevel level;
    const Allocation *allocation;
    bool is_mip_level;
} CudaArray;

typedef struct mipmap {
    unsigned level_count;
    CudaArray *levels[MAX_MIP_LEVELS];
} Mipmap;

/* The number of channels in a format, or 0 if textures cannot have that format. */
unsigned format_channels(ChannelFormat format);

Status array_create(Context *context, const ChannelFormat *format, Extent extent, unsigned flags,
                    CudaArray **array);

Status mipmap_create(Context *context, const ChannelFormat *format, Extent extent, unsigned levels,
                     unsigned flags, Mipmap **mipmap);

/* Locates a box within an array. `corner` and `extent` are in bytes, rows and slices. */
Status array_region(const Context *context, const CudaArray *array, Extent corner, Extent extent,
                    CopyRegion *region);
