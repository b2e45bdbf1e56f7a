/* sampler.c: address modes, and the fixed-point positions and weights of the H100's filter. */
#include "sim/exec/texture/sampler.h"

#include "sim/base/invariant.h"
#include "sim/exec/arith/number.h"

#include <glib.h>

enum { OUTSIDE = -1 };

/* The texels around a point. On each axis: the one before it, the one after it, and the weight of
 * the latter. */
typedef struct texel_cell {
    s64 texels[3][2];
    unsigned weights[3];
} TexelCell;

static u32 extent(const ImageLevel *level, unsigned axis)
{
    return axis == 0 ? level->width : axis == 1 ? level->height : level->depth;
}

static bool is_normalized(const Sampler *sampler)
{
    return sampler->image->normalized_coordinates || sampler->geometry->cube;
}

static bool clamps(const Sampler *sampler, unsigned axis)
{
    AddressMode mode = sampler->image->address_modes[axis];
    return mode == ADDRESS_CLAMP || (mode != ADDRESS_BORDER && !is_normalized(sampler));
}

static s64 apply_address_mode(const Sampler *sampler, const ImageLevel *level, unsigned axis,
                              s64 index)
{
    s64 size = extent(level, axis);
    index += sampler->offset[axis];
    if (index >= 0 && index < size)
        return index;
    AddressMode mode = sampler->image->address_modes[axis];
    if (mode == ADDRESS_BORDER || sampler->image->is_buffer)
        return OUTSIDE;
    if (clamps(sampler, axis))
        return index < 0 ? 0 : size - 1;
    /* The index within one period of the mirrored image. C's % can be negative, hence two. */
    s64 folded = (index % (2 * size) + 2 * size) % (2 * size);
    return folded < size ? folded : mode == ADDRESS_WRAP ? folded - size : 2 * size - 1 - folded;
}

/* The sampler's point in texels. */
static double position(const Sampler *sampler, const ImageLevel *level, unsigned axis)
{
    double x = isnan(sampler->point[axis]) ? 0 : flush(sampler->point[axis]);
    x = CLAMP(x, -0x1p30, 0x1p30);
    return is_normalized(sampler) ? normalized_position(x, extent(level, axis)) : x;
}

static void find_sides(const Sampler *sampler, const ImageLevel *level, unsigned axis,
                       TexelCell *cell)
{
    /* Texels' centres are at n + 0.5. This is the distance from the first, in rounded weights. */
    s64 fixed = (s64)floor((position(sampler, level, axis) - 0.5) * WEIGHT_ONE + 0.5);
    unsigned weight = fixed & (WEIGHT_ONE - 1);
    s64 before = (fixed - weight) / WEIGHT_ONE, *texels = cell->texels[axis];
    for (unsigned side = 0; side < 2; side++)
        texels[side] = apply_address_mode(sampler, level, axis, before + side);
    bool is_clamped = texels[0] == texels[1] && clamps(sampler, axis);
    cell->weights[axis] = is_clamped ? 0 : weight;
}

static TexelCell find_cell(const Sampler *sampler, const ImageLevel *level, FilterMode filter)
{
    TexelCell cell = {.texels[2] = {sampler->layer}};
    const Geometry *geometry = sampler->geometry;
    for (unsigned axis = 0; axis < geometry->axes; axis++) {
        if (filter == FILTER_LINEAR)
            find_sides(sampler, level, axis, &cell);
        else
            cell.texels[axis][0] = apply_address_mode(sampler, level, axis,
                                                      (s64)floor(position(sampler, level, axis)));
    }
    /* A line is a plane of one row, read along its edge: half of it may be the border. */
    if (filter == FILTER_LINEAR && geometry->name == MOD_1D)
        find_sides(sampler, level, 1, &cell);
    return cell;
}

/* Bit i of `corner` chooses the side on axis i. */
static Texel read_corner(Sampler *sampler, const ImageLevel *level, const TexelCell *cell,
                         unsigned corner)
{
    const Image *image = sampler->image;
    s64 x = cell->texels[0][corner & 1], y = cell->texels[1][corner >> 1 & 1];
    s64 z = cell->texels[2][corner >> 2];
    if (x == OUTSIDE || y == OUTSIDE || z == OUTSIDE)
        return image->is_buffer ? (Texel){{0}} : texel_of_border(image);
    u64 address = level->address + (z * level->height + y) * level->pitch +
                  x * image->channel_count * image->channel_bytes;
    INVARIANT(sampler->texel_count < MAX_TEXELS_PER_LANE, "a fetch reads too many texels");
    sampler->texels[sampler->texel_count++] = address;
    return texel_load(image, address);
}

Texel sampler_fetch(Sampler *sampler, const ImageLevel *level, const int32_t place[static 3])
{
    TexelCell cell = {.texels[2] = {sampler->layer}};
    for (unsigned axis = 0; axis < sampler->geometry->axes; axis++) {
        s64 index = (s64)place[axis] + sampler->offset[axis];
        if (index < 0 || index >= extent(level, axis))
            return (Texel){{0}};
        cell.texels[axis][0] = index;
    }
    return texel_convert(sampler->image, read_corner(sampler, level, &cell, 0));
}

Texel sampler_nearest(Sampler *sampler, const ImageLevel *level)
{
    TexelCell cell = find_cell(sampler, level, FILTER_POINT);
    return texel_convert(sampler->image, read_corner(sampler, level, &cell, 0));
}

Texel sampler_gather(Sampler *sampler, const ImageLevel *level, unsigned channel)
{
    static const unsigned corners[QUAD] = {2, 3, 1, 0}; /* anticlockwise from the lower left */
    TexelCell cell = find_cell(sampler, level, FILTER_LINEAR);
    Texel gathered;
    for (unsigned i = 0; i < QUAD; i++) {
        Texel stored = read_corner(sampler, level, &cell, corners[i]);
        gathered.channel[i] = texel_gather(sampler->image, stored, channel);
    }
    return gathered;
}

static unsigned part_of_share(unsigned share, unsigned weight)
{
    return (share * weight + WEIGHT_ONE / 2) / WEIGHT_ONE;
}

/* A share of the total weight is split between slices, then columns, then rows, and rounded each
 * time. */
static void filter_slice(Sampler *sampler, const ImageLevel *level, const TexelCell *cell,
                         unsigned slice, unsigned share, Blend *blend)
{
    unsigned right = part_of_share(share, cell->weights[0]), left = share - right;
    unsigned first = part_of_share(left, WEIGHT_ONE - cell->weights[1]);
    unsigned last = part_of_share(right, cell->weights[1]);
    const unsigned weights[QUAD] = {first, right - last, left - first, last};
    Texel stored[QUAD] = {{{0}}};
    for (unsigned i = 0; i < QUAD; i++)
        if (weights[i])
            stored[i] = read_corner(sampler, level, cell, slice * QUAD + i);
    blend_add(blend, sampler->image, stored, weights);
}

void sampler_filter(Sampler *sampler, const ImageLevel *level, unsigned share, Blend *blend)
{
    TexelCell cell = find_cell(sampler, level, sampler->image->filter);
    unsigned back = part_of_share(share, cell.weights[2]);
    if (back < share)
        filter_slice(sampler, level, &cell, 0, share - back, blend);
    if (back > 0)
        filter_slice(sampler, level, &cell, 1, back, blend);
}
