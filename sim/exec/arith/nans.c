/* nans.c: pick the source whose payload a NaN result keeps. */
#include "sim/exec/arith/nans.h"

#include "sim/exec/arith/number.h"

void propagate_payloads(const Op *op, const Registers *registers, LaneMask lanes, Lanes *low,
                        Lanes *high)
{
    /* The second operand's payload comes first, and the first's last; but not in a division. */
    unsigned count = op->src_count / 2, first = count > 1 && op->opcode != OP_DIV;
    FOR_EACH_LANE (lane, lanes) {
        f64 sources[3];
        for (unsigned i = 0; i < 3; i++)
            sources[i] =
                f64_from_bits(read_pair(registers, &op->src[(first + i) % count * 2], lane));
        f64 value = f64_from_bits(low->lane[lane] | (u64)high->lane[lane] << 32);
        u64 bits = f64_bits(propagate_nan(value, sources[0], sources[1], sources[2]));
        low->lane[lane] = (u32)bits;
        high->lane[lane] = (u32)(bits >> 32);
    }
}
