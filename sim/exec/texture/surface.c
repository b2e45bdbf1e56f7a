/* surface.c: from a surface's coordinates to an address. */
#include "sim/exec/texture/surface.h"

#include "sim/exec/texture/geometry.h"

#include <glib.h>

SurfacePlace surface_address(const Image *image, const Op *op, const Registers *registers,
                             unsigned lane, uint64_t *address)
{
    const Geometry *geometry = geometry_of(op);
    const ImageLevel *level = &image->levels[0];
    const Operand *coordinates = &op->src[OBJECT_WORDS];

    int64_t place[3] = {0};
    if (geometry->layered)
        place[2] = read_word(registers, *coordinates++)[lane] & 0xffff;
    for (unsigned axis = 0; axis < geometry->axes; axis++)
        place[axis] = (int32_t)read_word(registers, coordinates[axis])[lane];

    int64_t texel_bytes = image->channel_count * image->channel_bytes;
    int64_t access_bytes = type_bits(op->types[0]) / 8 * MAX(op->vector, 1);
    if (op_has(op, MOD_P))
        place[0] *= texel_bytes;

    int64_t row_bytes = level->width * texel_bytes;
    const int64_t last[3] = {(row_bytes / access_bytes - 1) * access_bytes, level->height - 1,
                             level->depth - 1};
    for (unsigned axis = 0; axis < 3; axis++) {
        if (place[axis] >= 0 && place[axis] <= last[axis])
            continue;
        if (op_has(op, MOD_TRAP))
            return SURFACE_TRAP;
        if (op_has(op, MOD_ZERO) || last[axis] < 0)
            return SURFACE_SKIP;
        place[axis] = CLAMP(place[axis], 0, last[axis]);
    }
    *address = level->address + (place[2] * level->height + place[1]) * level->pitch + place[0];
    return SURFACE_INSIDE;
}
