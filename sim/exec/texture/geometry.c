/* geometry.c: the shapes of textures and surfaces, and which instructions on them are implemented.
 */
#include "sim/exec/texture/geometry.h"

#include <glib.h>

static const Geometry geometries[] = {
    {MOD_1D, 1, false, false, 1, 1},  {MOD_2D, 2, false, false, 2, 2},
    {MOD_3D, 3, false, false, 4, 4},  {MOD_A1D, 1, true, false, 2, 1},
    {MOD_A2D, 2, true, false, 4, 2},  {MOD_CUBE, 2, false, true, 4, 4},
    {MOD_ACUBE, 2, true, true, 4, 4},
};

const Geometry *geometry_of(const Op *op)
{
    for (size_t i = 0; i < G_N_ELEMENTS(geometries); i++)
        if (op_has(op, geometries[i].name))
            return &geometries[i];
    return NULL;
}

/* Whatever follows the level of detail must be an offset: CUDA cannot make a depth texture. */
static bool fetch_supported(const Op *op, const Geometry *geometry)
{
    unsigned words = OBJECT_WORDS + geometry->coordinate_words + op_has(op, MOD_LEVEL) +
                     op_has(op, MOD_GRAD) * 2 * geometry->vector_words;
    return op->src_count == words ||
           (!geometry->cube && op->src_count == words + geometry->vector_words);
}

bool image_op_supported(const Op *op)
{
    const Geometry *geometry = geometry_of(op);
    switch (op->opcode) {
    case OP_TEX:
    case OP_TLD4:
        return geometry && op->dst_count <= 4 && fetch_supported(op, geometry);
    case OP_TXQ:
    case OP_SUQ:
        return op_has(op, MOD_WIDTH) || op_has(op, MOD_HEIGHT) || op_has(op, MOD_DEPTH) ||
               op_has(op, MOD_ARRAY_SIZE);
    case OP_SULD:
    case OP_SUST:
        return geometry && !geometry->cube && op_has(op, MOD_B);
    case OP_SURED:
        return geometry && !geometry->cube;
    default:
        return false;
    }
}
