/* tensor_map.c: the entry points that encode tensor maps, with the driver's checks. */
#include "sim/exec/async/tensor_map.h"

#include "sim/api/entry.h"

enum { FIRST_WITH_TMA = 90, WIDEST_PROMOTION = 3 };

/* The arguments that both kinds of map have. */
typedef struct tensor_shape {
    unsigned element, rank;
    const void *address;
    const uint64_t *sizes, *strides;
    const uint32_t *steps;
    unsigned interleave, swizzle, promotion, fill;
} TensorShape;

/* A value that is too large for its field becomes the largest, which tensor_map_flaw refuses. */
static uint8_t to_byte(unsigned value)
{
    return (uint8_t)MIN(value, UINT8_MAX);
}

static uint16_t less_one(uint32_t count)
{
    return (uint16_t)MIN(count - 1, UINT16_MAX);
}

static Status describe_tensor(const Context *context, const TensorShape *shape, TensorMap *map)
{
    if (context->config->compute_capability < FIRST_WITH_TMA)
        return STATUS_NOT_SUPPORTED;
    if (shape->rank - 1 >= MAX_TENSOR_RANK || !shape->sizes || !shape->steps ||
        (shape->rank > 1 && !shape->strides) || shape->promotion > WIDEST_PROMOTION)
        return STATUS_INVALID_VALUE;
    memset(map, 0, sizeof *map);
    map->address = (uintptr_t)shape->address;
    map->last_dimension = to_byte(shape->rank - 1);
    map->element = to_byte(shape->element);
    map->interleave = to_byte(shape->interleave);
    map->swizzle = to_byte(shape->swizzle);
    map->fills_nan = to_byte(shape->fill);
    for (unsigned dimension = 0; dimension < shape->rank; dimension++) {
        if (shape->sizes[dimension] - 1 > UINT32_MAX)
            return STATUS_INVALID_VALUE;
        map->last_index[dimension] = (uint32_t)(shape->sizes[dimension] - 1);
        map->skipped[dimension] = less_one(shape->steps[dimension]);
        if (dimension > 0)
            map->strides[dimension - 1] = shape->strides[dimension - 1];
    }
    return STATUS_OK;
}

static Status give_map(const Context *context, void *place, const TensorMap *map)
{
    if (!place || tensor_map_flaw(map) ||
        tensor_row_count(map) * tensor_row_bytes(map) >
            context->config->shared_kib * UINT64_C(1024))
        return STATUS_INVALID_VALUE;
    memset(place, 0, TENSOR_MAP_BYTES);
    memcpy(place, map, sizeof *map);
    return STATUS_OK;
}

static Status encode_tiled(const Context *context, void *place, TensorShape shape,
                           const uint32_t *box)
{
    TensorMap map;
    TRY(describe_tensor(context, &shape, &map));
    if (!box)
        return STATUS_INVALID_VALUE;
    for (unsigned dimension = 0; dimension < shape.rank; dimension++)
        map.last_in_box[dimension] = less_one(box[dimension]);
    return give_map(context, place, &map);
}

/* The box of an im2col map. */
typedef struct image_box {
    const int *lower, *upper;
    uint32_t channels, pixels;
} ImageBox;

static Status encode_im2col(const Context *context, void *place, TensorShape shape, ImageBox box)
{
    TensorMap map;
    TRY(describe_tensor(context, &shape, &map));
    if (!box.lower || !box.upper || box.pixels == 0)
        return STATUS_INVALID_VALUE;
    map.last_in_box[0] = less_one(box.channels);
    map.pixels = (uint16_t)MIN(box.pixels, UINT16_MAX);
    for (unsigned axis = 0; axis + 2 < shape.rank; axis++) {
        map.lower[axis] = (int16_t)box.lower[axis];
        map.upper[axis] = (int16_t)box.upper[axis];
        if (map.lower[axis] != box.lower[axis] || map.upper[axis] != box.upper[axis])
            return STATUS_INVALID_VALUE;
    }
    return give_map(context, place, &map);
}

static Status replace_address(const Context *context, void *place, const void *address)
{
    TensorMap map;
    if (!place || !address)
        return STATUS_INVALID_VALUE;
    memcpy(&map, place, sizeof map);
    map.address = (uintptr_t)address;
    return give_map(context, place, &map);
}

#define SHAPE                                                                                      \
    ((TensorShape){element, rank, address, sizes, strides, steps, interleave, swizzle, promotion,  \
                   fill})

DRIVER_API(cuTensorMapEncodeTiled,
           (void *map, unsigned element, unsigned rank, const void *address, const uint64_t *sizes,
            const uint64_t *strides, const uint32_t *box, const uint32_t *steps,
            unsigned interleave, unsigned swizzle, unsigned promotion, unsigned fill),
           encode_tiled(context, map, SHAPE, box))
DRIVER_API(cuTensorMapEncodeIm2col,
           (void *map, unsigned element, unsigned rank, const void *address, const uint64_t *sizes,
            const uint64_t *strides, const int *lower, const int *upper, uint32_t channels,
            uint32_t pixels, const uint32_t *steps, unsigned interleave, unsigned swizzle,
            unsigned promotion, unsigned fill),
           encode_im2col(context, map, SHAPE, (ImageBox){lower, upper, channels, pixels}))
DRIVER_API(cuTensorMapReplaceAddress, (void *map, const void *address),
           replace_address(context, map, address))
