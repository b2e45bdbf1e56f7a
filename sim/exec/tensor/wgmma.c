/* wgmma.c: follow a wgmma's matrix descriptors through shared memory, and find its accumulators.
 *
 * A matrix there is made of pieces of 16 bytes. Eight pieces that are a pitch apart are a *core
 * matrix*: the same bytes of 8 lines, or if it is transposed, 8 steps along K of the same 8 lines.
 * A swizzle then permutes the pieces within each 128 bytes, by bits 7 and up of their address.
 */
#include "sim/exec/diagnose.h"
#include "sim/exec/tensor/fragment.h"

typedef struct matrix_descriptor {
    uint32_t start, leading, stride; /* in bytes */
    uint32_t pitch_pieces;           /* 1 without a swizzle, else 2, 4 or 8 */
    uint32_t base_offset;            /* in 128 bytes, where the swizzle's pattern starts */
    bool transposed;
} MatrixDescriptor;

enum { ADDRESS_MASK = 0x3fff * PIECE_BYTES };

static MatrixDescriptor decode_descriptor(uint64_t bits, bool transposed)
{
    static const uint32_t pitches[] = {1, 8, 4, 2};
    return (MatrixDescriptor){.start = bits * PIECE_BYTES & ADDRESS_MASK,
                              .leading = (bits >> 16) * PIECE_BYTES & ADDRESS_MASK,
                              .stride = (bits >> 32) * PIECE_BYTES & ADDRESS_MASK,
                              .pitch_pieces = pitches[bits >> 62],
                              .base_offset = bits >> 49 & 7,
                              .transposed = transposed};
}

/* Where core matrix `group` of the lines and `step` along K starts, before the swizzle. */
static uint32_t core_matrix(const MatrixDescriptor *matrix, unsigned group, unsigned step)
{
    uint32_t pitch = matrix->pitch_pieces;
    bool swaps = matrix->transposed && pitch > 1;
    unsigned along = swaps ? group : step, across = swaps ? step : group;
    return matrix->start + (along & (pitch - 1)) * PIECE_BYTES +
           (along >> __builtin_ctz(pitch)) * matrix->leading + across * matrix->stride;
}

static uint32_t piece_address(const MatrixDescriptor *matrix, uint32_t core, unsigned piece)
{
    uint32_t address = core + piece * matrix->pitch_pieces * PIECE_BYTES;
    uint32_t turn = ((address >> 7) - matrix->base_offset) & (matrix->pitch_pieces - 1);
    return (address ^ turn * PIECE_BYTES) & ADDRESS_MASK;
}

/* Copies out lines `first` to `first + count`. Returns the address of a piece that is outside
 * shared memory, or -1. */
static int64_t read_matrix(uint8_t *lines, unsigned first, unsigned count, size_t line_bytes,
                           const MatrixDescriptor *matrix, const Warp *warp, const Step *step)
{
    const uint8_t *shared = warp->block->shared;
    uint32_t limit = warp->block->grid->shared_bytes;
    bool is_monitored = warp->block->core->monitor;
    for (size_t line = 0; line < count; line += TILE_ROWS)
        for (size_t byte = 0; byte < line_bytes; byte += PIECE_BYTES) {
            uint32_t core = core_matrix(matrix, (first + line) / TILE_ROWS, byte / PIECE_BYTES);
            uint8_t *corner = lines + line * line_bytes + byte;
            for (size_t piece = 0; piece < TILE_ROWS; piece++) {
                uint32_t address = piece_address(matrix, core, piece);
                if (address + PIECE_BYTES > limit)
                    return address;
                if (is_monitored)
                    monitor_range(warp, step, SPACE_SHARED, shared + address, PIECE_BYTES, false);
                if (!matrix->transposed)
                    memcpy(corner + piece * line_bytes, shared + address, PIECE_BYTES);
                else
                    for (size_t i = 0; i < TILE_ROWS; i++)
                        memcpy(corner + i * line_bytes + 2 * piece, shared + address + 2 * i, 2);
            }
        }
    return -1;
}

/* `source` is WGMMA_A, of which the warp reads its own rows, or WGMMA_B. */
static bool read_factor(uint8_t *lines, unsigned source, const Warp *warp, const Step *step,
                        Effect *effect)
{
    const Op *op = step->op;
    bool is_a = source == WGMMA_A;
    uint64_t bits = read_pair(&warp->registers, &op->src[source], 0);
    MatrixDescriptor matrix =
        decode_descriptor(bits, op->size & (is_a ? WGMMA_TRANSPOSES_A : WGMMA_TRANSPOSES_B));
    int64_t stray = is_a
                        ? read_matrix(lines, warp->index % WARPGROUP_WARPS * MMA_MAX_ROWS,
                                      MMA_MAX_ROWS, WGMMA_LINE_BYTES, &matrix, warp, step)
                        : read_matrix(lines, 0, op->n, wgmma_b_line_bytes(op), &matrix, warp, step);
    if (stray >= 0)
        diagnose(warp, step, 0, effect, FAULT_ILLEGAL_ADDRESS,
                 "wgmma reads matrix %c at shared address %" PRId64 ", but the block has %u bytes\n"
                 "  its descriptor 0x%016" PRIx64 " starts at %u, with leading offset %u and "
                 "stride offset %u",
                 is_a ? 'A' : 'B', stray, warp->block->grid->shared_bytes, bits, matrix.start,
                 matrix.leading, matrix.stride);
    return stray < 0;
}

static void find_accumulators(Product *product, const Op *op)
{
    unsigned count = wgmma_accumulators(op);
    const Op *carrier = op - divide_up(count, MAX_DESTINATIONS);
    for (unsigned first = 0; first < count; first += MAX_DESTINATIONS, carrier++) {
        memcpy(product->c + first, carrier->src, sizeof carrier->dst);
        memcpy(product->d + first, carrier->dst, sizeof carrier->dst);
    }
}

bool gather_wgmma(Product *product, const Warp *warp, const Step *step, Effect *effect)
{
    const Op *op = product->op = step->op;
    const Registers *registers = product->registers = &warp->registers;
    product->line_bytes = wgmma_b_line_bytes(op);
    product->adds = read_predicate(registers, op->src[WGMMA_ADDS]);
    product->negates = op->size & WGMMA_NEGATES;
    find_accumulators(product, op);

    uint8_t stored[MMA_MAX_ROWS * WGMMA_LINE_BYTES];
    bool is_sparse = op_has(op, MOD_SPARSE);
    uint8_t *rows = is_sparse ? stored : product->a;
    if (op->size & WGMMA_A_IN_REGISTERS)
        read_lines(rows, MMA_MAX_ROWS, WGMMA_LINE_BYTES, registers, &op->src[WGMMA_A]);
    else if (!read_factor(rows, WGMMA_A, warp, step, effect))
        return false;
    if (is_sparse)
        spread_sparse(product, rows, read_word(registers, op->src[WGMMA_METADATA]),
                      (op->size & WGMMA_SECOND_PAIR) != 0);
    else
        memset(product->absent, 0, sizeof product->absent);
    return read_factor(product->b, WGMMA_B, warp, step, effect);
}
