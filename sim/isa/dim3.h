/* dim3.h: the size of a grid or a block, or coordinates in one. Laid out as CUDA's dim3. */
#pragma once

#include <assert.h>
#include <stdint.h>

typedef struct dim3 {
    uint32_t x, y, z;
} Dim3;
static_assert(sizeof(Dim3) == 3 * sizeof(uint32_t), "CUDA programs pass their own dim3 as a Dim3");

static inline uint64_t dim3_volume(Dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static inline Dim3 dim3_divide(Dim3 size, Dim3 by)
{
    return (Dim3){size.x / by.x, size.y / by.y, size.z / by.z};
}

/* The coordinates of element number `index`, with x varying fastest. */
static inline Dim3 dim3_place(Dim3 size, uint64_t index)
{
    uint64_t row = index / size.x;
    return (Dim3){(uint32_t)(index % size.x), (uint32_t)(row % size.y), (uint32_t)(row / size.y)};
}
