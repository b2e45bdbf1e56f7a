/* fragment.c: copy lines out of registers, and follow sparsity metadata. */
#include "sim/exec/tensor/fragment.h"

void read_lines(uint8_t *lines, unsigned count, unsigned line_bytes, const Registers *registers,
                const Operand *fragment)
{
    for (unsigned byte = 0; byte < line_bytes; byte += PIECE_BYTES)
        for (unsigned first = 0; first < count; first += TILE_ROWS) {
            const uint32_t *words = read_word(registers, *fragment++);
            for (size_t line = 0; line < TILE_ROWS; line++)
                memcpy(lines + (first + line) * line_bytes + byte, words + line * LANES_PER_ROW,
                       PIECE_BYTES);
        }
}

/* The indices, of 2 bits each, for one piece of a row. Rows r and r + 8 have them in the same four
 * lanes. With 8 indices to a piece, each lane has one piece of both rows; with 16, of just one. */
static uint32_t indices_of(const uint32_t *metadata, unsigned row, unsigned piece, unsigned unit)
{
    const uint32_t *own = metadata + (size_t)row % TILE_ROWS * LANES_PER_ROW;
    unsigned half = row / TILE_ROWS;
    return unit == 2 ? own[piece] >> 16 * half : own[(2 * piece + half) % LANES_PER_ROW];
}

/* Of every four units of a dense row, two are stored. A unit is two bytes, or for the narrower
 * types one: so a tf32 is two units, and two 4-bit integers are one. */
void spread_sparse(Product *product, const uint8_t *rows, const uint32_t *metadata,
                   unsigned selector)
{
    unsigned unit = type_bits(product->op->types[A_TYPE]) >= 16 ? 2 : 1;
    unsigned stored = product->line_bytes / 2, pieces = stored / PIECE_BYTES;
    memset(product->a, 0, (size_t)MMA_MAX_ROWS * product->line_bytes);
    for (size_t row = 0; row < MMA_MAX_ROWS; row++) {
        product->absent[row] = UINT64_MAX;
        for (unsigned byte = 0; byte < stored; byte++) {
            unsigned piece = (selector * pieces + byte / PIECE_BYTES) % LANES_PER_ROW;
            unsigned index =
                indices_of(metadata, row, piece, unit) >> byte % PIECE_BYTES / unit * 2 & 3;
            unsigned place = (byte / unit / 2 * 4 + index) * unit + byte % unit;
            product->a[row * product->line_bytes + place] = rows[row * stored + byte];
            product->absent[row] &= ~(UINT64_C(1) << place);
        }
    }
}
