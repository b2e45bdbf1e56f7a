/* tensor_box.h: which bytes of a tensor a box holds, and how they lie in shared memory.
 *
 * A copy's *data* is the box's rows, end to end. It goes to and from global memory in stretches,
 * and to and from shared memory as a tile. Keeps no state.
 */
#pragma once

#include "sim/exec/async/tensor_map.h"

/* The data's place in shared memory. */
typedef struct shared_tile {
    uint32_t address;
    uint32_t rows, row_bytes, pitch;
    uint32_t swizzle; /* as in TensorMap */
} SharedTile;

/* Bytes of the data that are consecutive in global memory. */
typedef struct box_stretch {
    uint64_t address;
    uint32_t offset; /* in the data */
    uint32_t size;
} BoxStretch;

/* The box must be small enough for shared memory. */
SharedTile tensor_box_tile(const TensorMap *map, uint32_t address);

/* Appends a BoxStretch for each part of the box that is inside the tensor, in order. `corner` has a
 * coordinate for each dimension, and then im2col's offset for each axis. */
void tensor_box_stretches(const TensorMap *map, const int32_t *corner, GArray *stretches);

static inline uint32_t tile_bytes(const SharedTile *tile)
{
    return tile->rows * tile->row_bytes;
}

/* The bytes of shared memory from its address to its end. */
uint32_t tile_extent(const SharedTile *tile);

void tile_read(const SharedTile *tile, const uint8_t *shared, uint8_t *data);
void tile_write(const SharedTile *tile, uint8_t *shared, const uint8_t *data);
