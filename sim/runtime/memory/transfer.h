/* transfer.h: copies and memsets, of up to three dimensions. */
#pragma once

#include "sim/runtime/memory/shapes.h"
#include "sim/runtime/process/context.h"

/* As cudaMemcpyKind. */
typedef enum {
    DIRECTION_HOST_TO_HOST,
    DIRECTION_HOST_TO_DEVICE,
    DIRECTION_DEVICE_TO_HOST,
    DIRECTION_DEVICE_TO_DEVICE,
    DIRECTION_ANY
} Direction;

/* Where the bytes of a transfer lie. */
typedef struct copy_region {
    char *start;
    size_t pitch, slice_pitch; /* bytes from row to row, and from slice to slice */
} CopyRegion;

typedef struct transfer {
    CopyKind kind; /* by where the memory really is */
    CopyRegion to, from;
    Extent extent;  /* in bytes, rows and slices */
    bool pageable;  /* one end is the program's own memory, which it may reuse after the call */
    GBytes *staged; /* holds `from`, or NULL */
    uint32_t value, value_bytes; /* a memset's */
} Transfer;

static inline CopyRegion region_rows(const void *start, size_t pitch)
{
    return (CopyRegion){(char *)start, pitch, 0};
}

/* These two check their arguments as CUDA does. */
Status transfer_copy(const Context *context, CopyRegion to, CopyRegion from, Extent extent,
                     Direction direction, Transfer *transfer);
Status transfer_memset(const Context *context, CopyRegion to, Extent extent, uint32_t value,
                       uint32_t value_bytes, Transfer *transfer);

uint64_t transfer_bytes(const Transfer *transfer);

/* The bytes from the first that it writes to the last. */
uint64_t transfer_written_span(const Transfer *transfer);

/* Whether the host can read the destination without a CUDA call. */
bool transfer_is_visible(const Context *context, const Transfer *transfer);

/* Reads the source now, into `staged`. */
void transfer_stage(Transfer *transfer);

/* Moves the bytes, on at most this many host threads. */
void transfer_perform(const Transfer *transfer, unsigned threads);
