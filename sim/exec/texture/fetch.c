/* fetch.c: the operands and results of tex, tld4 and the queries; cube faces and mipmap levels. */
#include "sim/exec/texture/fetch.h"

#include "sim/exec/arith/number.h"
#include "sim/exec/texture/level_of_detail.h"
#include "sim/exec/texture/sampler.h"

#include <glib.h>

/* One lane's sources, read in order. */
typedef struct source_cursor {
    const Registers *registers;
    const Operand *next, *end;
    unsigned lane;
} SourceCursor;

static u32 take_word(SourceCursor *cursor)
{
    return read_word(cursor->registers, *cursor->next++)[cursor->lane];
}

/* Reads `count` words and keeps up to three, as 32-bit elements of `values`. */
static void take_vector(SourceCursor *cursor, unsigned count, void *values)
{
    u32 words[4] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i] = take_word(cursor);
    memcpy(values, words, 3 * sizeof(u32));
}

static u32 query(const Image *image, const Op *op, SourceCursor *cursor)
{
    u32 index = op_has(op, MOD_LEVEL) ? take_word(cursor) : 0;
    const ImageLevel *level = &image->levels[MIN(index, image->level_count - 1)];
    return op_has(op, MOD_WIDTH)    ? level->width
           : op_has(op, MOD_HEIGHT) ? level->height
                                    : level->depth;
}

static unsigned cube_face(const float direction[static 3])
{
    float x = fabsf(direction[0]), y = fabsf(direction[1]), z = fabsf(direction[2]);
    unsigned axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
    return 2 * axis + (direction[axis] < 0);
}

/* Rotates a vector so that its axes go across, down and out of a cube's face. */
static void rotate_to_face(float vector[static 3], unsigned face)
{
    float x = vector[0], y = vector[1], z = vector[2];
    const float rotated[CUBE_FACES][3] = {{-z, -y, x}, {z, -y, -x}, {x, z, y},
                                          {x, -z, -y}, {x, -y, z},  {-x, -y, -z}};
    memcpy(vector, rotated[face], sizeof rotated[face]);
}

/* Reads a gradient, in texels of the first level. On a cube, the point is still a direction. */
static void take_gradient(const Sampler *sampler, SourceCursor *cursor, unsigned face,
                          double texels[static 3])
{
    const ImageLevel *base = &sampler->image->levels[0];
    const float *point = sampler->point;
    float gradient[3];
    take_vector(cursor, sampler->geometry->vector_words, gradient);
    if (sampler->geometry->cube) {
        rotate_to_face(gradient, face);
        for (unsigned axis = 0; axis < 2; axis++)
            gradient[axis] = (gradient[axis] - point[axis] / point[2] * gradient[2]) / point[2] / 2;
    }
    const double sizes[3] = {base->width, base->height, base->depth};
    for (unsigned axis = 0; axis < 3; axis++)
        texels[axis] = axis < sampler->geometry->axes ? gradient[axis] * sizes[axis] : 0;
}

static float level_from_gradients(const Sampler *sampler, SourceCursor *cursor, unsigned face)
{
    double u[3], v[3];
    take_gradient(sampler, cursor, face, u);
    take_gradient(sampler, cursor, face, v);
    return level_of_detail(u, v);
}

/* A level of detail in fixed point, with WEIGHT_ONE steps to a level. */
static int level_in_steps(float level)
{
    return (int)(fminf(fmaxf(level, -2 * MAX_MIP_LEVELS), 2 * MAX_MIP_LEVELS) * WEIGHT_ONE);
}

static Texel filter_levels(Sampler *sampler, float detail)
{
    const Image *image = sampler->image;
    int steps = 0;
    if (image->level_count > 1) {
        steps = level_in_steps(detail) + level_in_steps(image->mip_bias);
        steps = CLAMP(steps, level_in_steps(image->min_mip), level_in_steps(image->max_mip));
        steps = CLAMP(steps, 0, (int)(image->level_count - 1) * WEIGHT_ONE);
    }
    /* The mask rounds to the nearest whole level. */
    if (image->mip_filter == FILTER_POINT)
        steps = (steps + WEIGHT_ONE / 2) & -WEIGHT_ONE;

    const ImageLevel *level = &image->levels[steps / WEIGHT_ONE];
    unsigned coarser = steps % WEIGHT_ONE;
    if ((image->filter == FILTER_POINT && coarser == 0) || image->is_buffer)
        return sampler_nearest(sampler, level);
    Blend blend = BLEND_EMPTY;
    sampler_filter(sampler, level, WEIGHT_ONE - coarser, &blend);
    if (coarser > 0)
        sampler_filter(sampler, level + 1, coarser, &blend);
    return blend_convert(image, &blend);
}

/* Reads the operands into the sampler, and returns the level of detail. */
static float read_operands(Sampler *sampler, const Op *op, SourceCursor *cursor)
{
    const Geometry *geometry = sampler->geometry;
    unsigned depth = sampler->image->levels[0].depth, faces = geometry->cube ? CUBE_FACES : 1;
    u32 layer = geometry->layered ? take_word(cursor) & 0xffff : 0;
    take_vector(cursor, geometry->coordinate_words - geometry->layered, sampler->point);
    unsigned face = geometry->cube ? cube_face(sampler->point) : 0;
    sampler->layer = MIN(layer, MAX(depth / faces, 1) - 1) * faces + MIN(face, depth - 1);
    if (geometry->cube)
        rotate_to_face(sampler->point, face);

    float detail = op_has(op, MOD_GRAD) ? level_from_gradients(sampler, cursor, face) : 0;
    if (op_has(op, MOD_LEVEL))
        detail = f32_from_bits(take_word(cursor));
    if (cursor->next < cursor->end)
        take_vector(cursor, geometry->vector_words, sampler->offset);
    for (unsigned axis = 0; geometry->cube && axis < 2; axis++)
        sampler->point[axis] = fminf(sampler->point[axis] / sampler->point[2] / 2 + 0.5f, 1);
    return detail;
}

static Texel sample(Sampler *sampler, const Op *op, SourceCursor *cursor)
{
    float detail = read_operands(sampler, op, cursor);
    const ImageLevel *base = &sampler->image->levels[0];
    if (op->opcode == OP_TLD4)
        return sampler_gather(sampler, base,
                              op_has(op, MOD_A)   ? 3
                              : op_has(op, MOD_B) ? 2
                                                  : op_has(op, MOD_G));
    if (op->types[1] != TYPE_S32)
        return filter_levels(sampler, detail);
    int32_t place[3];
    memcpy(place, sampler->point, sizeof place);
    return sampler_fetch(sampler, base, place);
}

static void write_texel(const Op *op, const Registers *registers, unsigned lane, Texel texel)
{
    u32 *words = texel.channel;
    for (unsigned i = 0; i < CHANNELS && (op->types[0] == TYPE_F16 || op->types[0] == TYPE_F16X2);
         i++)
        words[i] = f16_from_f32(f32_from_bits(words[i]));
    if (op->types[0] == TYPE_F16X2) {
        words[0] |= words[1] << 16;
        words[1] = words[2] | words[3] << 16;
    }
    for (unsigned i = 0; i < op->dst_count; i++)
        registers->words[op->dst[i]].lane[lane] = words[i];
}

unsigned texture_fetch(const Image *image, const Op *op, const Registers *registers, unsigned lane,
                       uint64_t texels[static MAX_TEXELS_PER_LANE])
{
    SourceCursor cursor = {registers, &op->src[OBJECT_WORDS], &op->src[op->src_count], lane};
    if (op->opcode == OP_TXQ || op->opcode == OP_SUQ) {
        registers->words[op->dst[0]].lane[lane] = query(image, op, &cursor);
        return 0;
    }
    Sampler sampler = {.image = image, .geometry = geometry_of(op), .texels = texels};
    write_texel(op, registers, lane, sample(&sampler, op, &cursor));
    return sampler.texel_count;
}
