/* quick.c: the commonest fetch, for a whole warp: one texel from inside a line or a plane that has
 * no mipmaps. It gives what the general way would. */
#include "sim/exec/texture/quick.h"

#include "sim/exec/arith/number.h"
#include "sim/exec/texture/sampler.h"

/* How one axis turns a coordinate into a texel's number. */
typedef struct axis {
    const u32 *coordinates;
    u32 size;
    bool is_whole, is_normalized, is_filtered;
} Axis;

static bool is_plain_fetch(const Image *image, const Op *op, const Geometry *geometry)
{
    bool is_filtered = image->filter == FILTER_LINEAR && op->types[1] != TYPE_S32;
    bool holds_singles = image->channel_kind == CHANNEL_FLOAT && image->channel_bytes == 4;
    return image->level_count == 1 && geometry->axes == geometry->coordinate_words &&
           op->src_count == OBJECT_WORDS + geometry->axes && op->dst_count == CHANNELS &&
           type_bits(op->types[0]) == 32 && op->types[0] != TYPE_F16X2 &&
           (!is_filtered || (geometry->axes == 2 && holds_singles));
}

/* False if the point is outside, or a filter would blend two texels. */
INLINE bool find_texel(const Axis *axis, unsigned lane, u32 *index)
{
    u32 word = axis->coordinates[lane];
    if (axis->is_whole)
        return (*index = word) < axis->size;
    double x = f32_from_bits(word);
    if (axis->is_normalized)
        x = normalized_position(x, axis->size);
    if (!(x >= 0 && x < axis->size))
        return false;
    *index = (u32)x;
    return !axis->is_filtered || x - *index == 0.5;
}

/* Whether a filter would leave these floats as they are. It flushes denormals and replaces NaNs. */
INLINE bool survives_filter(const u32 *words, unsigned count)
{
    bool survives = true;
    for (unsigned i = 0; i < count; i++)
        survives &= words[i] == 0 || isnormal(f32_from_bits(words[i]));
    return survives;
}

LaneMask texture_fetch_quickly(const Image *image, const Op *op, const Registers *registers,
                               LaneMask lanes, uint64_t texels[static WARP_SIZE])
{
    const Geometry *geometry = op->opcode == OP_TEX ? geometry_of(op) : NULL;
    if (!geometry || !is_plain_fetch(image, op, geometry))
        return 0;
    const ImageLevel *level = &image->levels[0];
    Axis across = {read_word(registers, op->src[OBJECT_WORDS]), level->width,
                   op->types[1] == TYPE_S32, image->normalized_coordinates,
                   image->filter == FILTER_LINEAR};
    Axis down = across;
    down.coordinates = read_word(registers, op->src[op->src_count - 1]);
    down.size = level->height;
    unsigned channels = image->channel_count, bytes = channels * image->channel_bytes;
    bool is_raw = image->channel_bytes == 4 && !image->read_normalized;

    LaneMask done = 0;
    FOR_EACH_LANE (lane, lanes) {
        u32 x, y = 0;
        if (!find_texel(&across, lane, &x) || (geometry->axes == 2 && !find_texel(&down, lane, &y)))
            continue;
        texels[lane] = level->address + y * level->pitch + (u64)x * bytes;
        const u32 *words = host_pointer(texels[lane]);
        Texel converted;
        if (!is_raw) {
            converted = texel_convert(image, texel_load(image, texels[lane]));
            words = converted.channel;
        }
        if (across.is_filtered && !survives_filter(words, channels))
            continue;
        for (unsigned i = 0; i < CHANNELS; i++)
            registers->words[op->dst[i]].lane[lane] = i < channels ? words[i] : 0;
        done |= 1u << lane;
    }
    return done;
}
