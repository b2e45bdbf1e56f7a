/* matrix_move.c: find each matrix's rows, and the two elements that each lane holds. */
#include "sim/exec/memory/matrix_move.h"

#include "sim/exec/memory/address_generation.h"
#include "sim/exec/memory/transfer.h"

enum { ROWS = 8, ROW_BYTES = 16 };

static unsigned matrix_count(const Op *op)
{
    return op_has(op, MOD_X4) ? 4 : op_has(op, MOD_X2) ? 2 : 1;
}

static bool find_rows(Warp *warp, const Step *step, bool writes, uint8_t *rows[static WARP_SIZE],
                      Effect *effect)
{
    /* The first 8 lanes give the rows of the first matrix, the next 8 of the second, and so on. */
    LaneMask row_lanes = ALL_LANES >> (WARP_SIZE - ROWS * matrix_count(step->op));
    WarpAccess access = warp_access_of(warp, step, row_lanes, writes);
    access.size = ROW_BYTES;
    effect->kind = writes ? EFFECT_STORE : EFFECT_LOAD;
    for (const Footprint *part;
         (part = next_footprint(&access, effect)) && require_shared_memory(&access, part, effect);)
        FOR_EACH_LANE (lane, part->lanes)
            rows[lane] = part->memory + part->offsets.lane[lane];
    return effect->kind != EFFECT_FAULT;
}

/* Where one half of a lane's register belongs in its matrix. */
static uint8_t *element_of(uint8_t *const *rows, bool transposed, uint64_t lane, unsigned half)
{
    uint64_t row = lane / 4, column = lane % 4 * 2 + half;
    return transposed ? rows[column] + 2 * row : rows[row] + 2 * column;
}

void act_load_matrix(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    uint8_t *rows[WARP_SIZE];
    if (!find_rows(warp, step, false, rows, effect))
        return;
    bool transposed = op_has(step->op, MOD_TRANS);
    for (unsigned matrix = 0; matrix < matrix_count(step->op); matrix++) {
        uint32_t *to = warp->registers.words[step->op->dst[matrix]].lane;
        uint8_t *const *own = rows + matrix * ROWS;
        FOR_EACH_LANE (lane, lanes)
            to[lane] = piece_read(element_of(own, transposed, lane, 0), 2, false) |
                       piece_read(element_of(own, transposed, lane, 1), 2, false) << 16;
    }
}

void act_store_matrix(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    uint8_t *rows[WARP_SIZE];
    if (!find_rows(warp, step, true, rows, effect))
        return;
    bool transposed = op_has(step->op, MOD_TRANS);
    Values values;
    values_of(&values, step->op, &warp->registers, matrix_count(step->op));
    for (unsigned matrix = 0; matrix < values.count; matrix++)
        FOR_EACH_LANE (lane, lanes)
            for (unsigned half = 0; half < 2; half++)
                piece_write(element_of(rows + matrix * ROWS, transposed, lane, half), 2,
                            values.words[matrix][lane] >> 16 * half);
}
