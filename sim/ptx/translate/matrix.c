/* matrix.c: translates wmma into the loads, stores and mma operations that ptxas makes of it.
 *
 * A fragment is a grid of tiles. A tile has 8 *lines*, one for each group of 4 lanes, and each of
 * those lanes holds a quarter of its line. The lines of A and C are rows, and those of B columns.
 * An m8n32 product is computed as its own transpose: there, B is laid out as A otherwise is, and
 * C's lines are columns.
 */
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

enum { TILE_LINES = 8, LANES_PER_LINE = 4, MMA_ROWS = 16, HALF_FRAGMENT_WORDS = 8 };

typedef struct fragment {
    Type type;
    unsigned lines, length; /* in elements */
    unsigned lane_bytes;    /* what one lane holds of each tile */
    bool is_accumulator;
    bool across_first; /* its tiles are in the order of mma's B, not of its A */
    bool crosswise;    /* in memory, the elements of a line are a stride apart, not adjacent */
} Fragment;

/* An offset from the start of the matrix in memory: so many strides, plus so many bytes. */
typedef struct matrix_offset {
    unsigned strides, bytes;
} MatrixOffset;

/* Where one lane's share of a fragment is. */
typedef struct matrix_cursor {
    Words address;
    int32_t offset;
    Value stride_bytes;
} MatrixCursor;

/* wmma's shapes are m8n8, or have 256 results: m16n16, m32n8 or m8n32. A line of an input has 128
 * or 256 bits. `input` is TYPE_NONE for an accumulator, which makes that 0. */
static bool check_shape(PtxTranslator *t, Type input)
{
    const Op *form = &t->form;
    unsigned line_bits = form->k * type_bits(input);
    bool is_small = form->m == TILE_LINES && form->n == TILE_LINES;
    bool is_large = form->m * form->n == 256 && form->m >= TILE_LINES && form->n >= TILE_LINES;
    if ((is_small || is_large) && (line_bits == 128 || line_bits == 256 || line_bits == 0))
        return true;
    return invalid(t, "%s has a shape that does not suit its type", t->statement->mnemonic);
}

static Fragment describe(const Op *form, char matrix, Type type)
{
    bool transposed = form->n > form->m;
    Fragment fragment = {.type = type, .length = form->k, .lane_bytes = 4 * type_words(type)};
    if (matrix == 'a' || matrix == 'b') {
        fragment.lines = matrix == 'a' ? form->m : form->n;
        fragment.across_first = (matrix == 'b') != transposed;
        fragment.crosswise = op_has(form, matrix == 'a' ? MOD_COL : MOD_ROW);
    } else {
        fragment.is_accumulator = true;
        fragment.lines = MAX(form->m, form->n);
        fragment.length = MIN(form->m, form->n);
        fragment.lane_bytes = 2 * type_bits(type) / 8;
        fragment.crosswise = op_has(form, transposed ? MOD_ROW : MOD_COL);
    }
    return fragment;
}

static unsigned word_count(const Fragment *fragment)
{
    return fragment->lines * fragment->length * type_bits(fragment->type) / (32 * WARP_SIZE);
}

static unsigned tile_count(const Fragment *fragment)
{
    return word_count(fragment) * 4 / fragment->lane_bytes;
}

/* Where a tile starts. Tiles are numbered down `run` rows of the grid, then across it, and then on
 * to the next `run` rows. */
static MatrixOffset tile_place(const Fragment *fragment, unsigned tile)
{
    unsigned down = fragment->lines / TILE_LINES, chunks = tile_count(fragment) / down;
    unsigned run = fragment->across_first ? 1 : MIN(down, 2);
    unsigned line = (tile % run + tile / (run * chunks) * run) * TILE_LINES;
    unsigned bytes = tile / run % chunks * LANES_PER_LINE * fragment->lane_bytes;
    unsigned bits = type_bits(fragment->type);
    return fragment->crosswise ? (MatrixOffset){bytes * 8 / bits, line * bits / 8}
                               : (MatrixOffset){line, bytes};
}

static Value with_literal(PtxTranslator *t, Op form, Value value, uint32_t number)
{
    return build_word(&t->builder, form, WORDS(value, literal(t, number)));
}

/* `count` bits of the lane's number from bit `first`, times `scale`, which is a power of two. */
static Value lane_field(PtxTranslator *t, unsigned first, unsigned count, unsigned scale)
{
    Op special = FORM(OP_SPECIAL, TYPE_U32);
    special.special = SPECIAL_LANEID;
    Value field = build_word(&t->builder, special, NO_WORDS);
    if (first > 0)
        field = with_literal(t, FORM(OP_SHR, TYPE_U32), field, first);
    /* A field that reaches the top of the lane's number needs no mask. */
    if (WARP_SIZE >> first >> count > 1)
        field = with_literal(t, FORM(OP_AND, TYPE_B32), field, (1U << count) - 1);
    return scale > 1 ? with_literal(t, FORM(OP_SHL, TYPE_B32), field, g_bit_nth_lsf(scale, -1))
                     : field;
}

/* The address plus a times b. */
static Words advance(PtxTranslator *t, Words address, Value a, Value b)
{
    if (!space_has_window(t->form.space))
        return build_pair(&t->builder, with(FORM(OP_MAD, TYPE_U32), MOD_WIDE),
                          WORDS(a, b, address.at[0], address.at[1]));
    address.at[0] =
        build_word(&t->builder, with(FORM(OP_MAD, TYPE_U32), MOD_LO), WORDS(a, b, address.at[0]));
    return address;
}

/* The start of the matrix. The stride, if there is one, is the third operand. */
static MatrixCursor read_cursor(PtxTranslator *t, const Fragment *fragment, const Expr *address)
{
    MatrixCursor cursor;
    cursor.address = read_address(t, address, t->form.space, &cursor.offset);
    uint32_t number = fragment->crosswise ? fragment->lines : fragment->length;
    Value stride =
        operand_count(t) > 2 ? read_scalar(t, operand(t, 2), TYPE_U32) : literal(t, number);
    /* The logarithm of an element's bytes, which is negative for elements of less than 8 bits. */
    int shift = g_bit_nth_lsf(type_bits(fragment->type), -1) - 3;
    if (get_immediate(t->builder.routine, stride, &number))
        cursor.stride_bytes = literal(t, shift < 0 ? number >> -shift : number << shift);
    else
        cursor.stride_bytes =
            with_literal(t, FORM(shift < 0 ? OP_SHR : OP_SHL, TYPE_B32), stride, ABS(shift));
    return cursor;
}

/* Advances each lane's address by `step` times a field of its lane number: `count` bits from bit
 * `first`. */
static void spread(PtxTranslator *t, MatrixCursor *cursor, unsigned first, unsigned count,
                   MatrixOffset step)
{
    if (step.strides)
        cursor->address = advance(t, cursor->address, lane_field(t, first, count, step.strides),
                                  cursor->stride_bytes);
    if (step.bytes)
        cursor->address =
            advance(t, cursor->address, lane_field(t, first, count, 1), literal(t, step.bytes));
}

static void build_access(PtxTranslator *t, const MatrixCursor *cursor, MatrixOffset place, Op form,
                         Words dst, Words data)
{
    Words src = cursor->address;
    uint32_t stride_bytes = 0;
    if (!get_immediate(t->builder.routine, cursor->stride_bytes, &stride_bytes) && place.strides)
        src = advance(t, src, cursor->stride_bytes, literal(t, place.strides));
    form.space = t->form.space;
    form.offset = (int32_t)(cursor->offset + place.strides * stride_bytes + place.bytes);
    append(t, &src, data);
    build(&t->builder, form, dst, src);
}

static Words slice(Words words, unsigned first, unsigned count)
{
    return words_at(words.at + first, count);
}

/* Stores `data`, or loads that many words if this is a load. */
static Words move_words(PtxTranslator *t, const MatrixCursor *cursor, MatrixOffset place,
                        Words data)
{
    Op form = FORM(t->form.opcode, TYPE_B32);
    form.vector = data.count;
    bool loads = form.opcode == OP_LD;
    Words loaded = new_words(t->builder.routine, loads ? data.count : 0);
    build_access(t, cursor, place, form, loaded, loads ? NO_WORDS : data);
    return loaded;
}

static Words transposed_tile(PtxTranslator *t, Words tile)
{
    Op form = with(FORM(OP_MOVMATRIX, TYPE_B16), MOD_TRANS);
    form.m = form.n = TILE_LINES;
    return WORDS(build_word(&t->builder, form, tile));
}

/* Loads or stores a fragment with one access for each tile. Bits 2 to 4 of a lane's number pick its
 * line, and bits 0 and 1 its quarter of the line. Crosswise tiles of 16-bit elements are transposed
 * in registers. */
static Words move_tiles(PtxTranslator *t, const Fragment *fragment, MatrixCursor cursor, Words data)
{
    spread(t, &cursor, 2, 3, (MatrixOffset){1, 0});
    spread(t, &cursor, 0, 2, (MatrixOffset){0, fragment->lane_bytes});
    Words loaded = NO_WORDS;
    unsigned words = fragment->lane_bytes / 4;
    for (unsigned tile = 0; tile < tile_count(fragment); tile++) {
        Words part = slice(data, tile * words, words);
        if (fragment->crosswise && t->form.opcode == OP_ST)
            part = transposed_tile(t, part);
        part = move_words(t, &cursor, tile_place(fragment, tile), part);
        append(t, &loaded, fragment->crosswise && part.count ? transposed_tile(t, part) : part);
    }
    return loaded;
}

/* Loads four bytes that are a stride apart, and packs them into a word. */
static Value load_bytes(PtxTranslator *t, const MatrixCursor *cursor, MatrixOffset place)
{
    Value word = NO_VALUE;
    for (unsigned i = 0; i < 4; i++) {
        Words byte = new_words(t->builder.routine, 1);
        build_access(t, cursor, (MatrixOffset){place.strides + i, place.bytes},
                     FORM(OP_LD, TYPE_U8), byte, NO_WORDS);
        /* prmt's selector 0x3210 keeps `word` as it is. Setting digit i to 4 puts the new byte
         * there. */
        uint32_t selectors = (0x3210 & ~(0xfU << 4 * i)) | 4U << 4 * i;
        word = i == 0 ? byte.at[0]
                      : build_word(&t->builder, FORM(OP_PRMT, TYPE_B32),
                                   WORDS(word, byte.at[0], literal(t, selectors)));
    }
    return word;
}

/* Loads or stores a crosswise fragment. A lane's elements are a stride apart, so each needs an
 * access of its own. */
static Words move_elements(PtxTranslator *t, const Fragment *fragment, MatrixCursor cursor,
                           Words data)
{
    unsigned bytes = type_bits(fragment->type) / 8, words = type_words(fragment->type);
    spread(t, &cursor, 0, 2, (MatrixOffset){fragment->lane_bytes / bytes, 0});
    spread(t, &cursor, 2, 3, (MatrixOffset){0, bytes});
    Words loaded = NO_WORDS;
    unsigned tile_words = fragment->lane_bytes / 4;
    for (unsigned word = 0; word < word_count(fragment); word += words) {
        MatrixOffset place = tile_place(fragment, word / tile_words);
        place.strides += word % tile_words / words;
        append(t, &loaded,
               bytes == 1 ? WORDS(load_bytes(t, &cursor, place))
                          : move_words(t, &cursor, place, slice(data, word, words)));
    }
    return loaded;
}

/* Loads a fragment with ldmatrix, up to four tiles at a time. Each lane gives the address of one
 * row: bits 0 to 2 of its number pick the row, and bits 3 and 4 the tile. */
static Words load_matrices(PtxTranslator *t, const Fragment *fragment, MatrixCursor cursor)
{
    unsigned count = MIN(tile_count(fragment), 4);
    Value start = cursor.address.at[0];
    /* The start is added last, so that fragments of one layout can share the lane's offset. */
    cursor.address.at[0] = literal(t, 0);
    spread(t, &cursor, 0, 3, (MatrixOffset){1, 0});
    for (unsigned bit = 0; 1U << bit < count; bit++)
        spread(t, &cursor, 3 + bit, 1, tile_place(fragment, 1U << bit));
    cursor.address.at[0] =
        build_word(&t->builder, FORM(OP_ADD, TYPE_S32), WORDS(cursor.address.at[0], start));

    Op form = with(FORM(OP_LDMATRIX, TYPE_B16), count == 4 ? MOD_X4 : count == 2 ? MOD_X2 : MOD_X1);
    form = fragment->crosswise ? with(form, MOD_TRANS) : form;
    form.m = form.n = TILE_LINES;
    Words loaded = new_words(t->builder.routine, tile_count(fragment));
    for (unsigned tile = 0; tile < loaded.count; tile += count)
        build_access(t, &cursor, tile_place(fragment, tile), form, slice(loaded, tile, count),
                     NO_WORDS);
    return loaded;
}

static Type register_type(Type element)
{
    return type_words(element) == 2 ? TYPE_B64 : TYPE_B32;
}

/* In half precision, A and B always have eight registers. A smaller fragment is repeated to fill
 * them. */
static bool check_registers(PtxTranslator *t, const Fragment *fragment, const Expr *expr)
{
    bool repeats = fragment->type == TYPE_F16 && !fragment->is_accumulator;
    unsigned words = repeats ? HALF_FRAGMENT_WORDS : word_count(fragment);
    if (element_count(expr) * type_words(fragment->type) == words)
        return true;
    return invalid(t, "%s needs %u words in this fragment", t->statement->mnemonic, words);
}

static Words read_fragment(PtxTranslator *t, const Fragment *fragment, const Expr *expr)
{
    if (!check_registers(t, fragment, expr))
        return NO_WORDS;
    return slice(read_operand(t, expr, register_type(fragment->type)), 0, word_count(fragment));
}

void translate_fragment(PtxTranslator *t)
{
    bool loads = t->form.opcode == OP_LD;
    Type type = t->form.types[0];
    Fragment fragment = describe(&t->form, *t->mnemonic->instruction->detail, type);
    unsigned bits = type_bits(type);
    if (bits < (fragment.is_accumulator ? 16 : fragment.crosswise ? 8 : 1) || bits > 64)
        invalid(t, "%s cannot have this type", t->statement->mnemonic);
    const Expr *registers = operand(t, loads ? 0 : 1);
    if (t->error || !check_shape(t, fragment.is_accumulator ? TYPE_NONE : type) ||
        !check_registers(t, &fragment, registers))
        return;

    Words data = loads ? NO_WORDS : read_fragment(t, &fragment, registers), loaded;
    MatrixCursor cursor = read_cursor(t, &fragment, operand(t, loads ? 1 : 0));
    if (fragment.crosswise && bits != 16)
        loaded = move_elements(t, &fragment, cursor, data);
    else if (t->form.space == SPACE_SHARED && !fragment.is_accumulator && bits <= 16)
        loaded = load_matrices(t, &fragment, cursor);
    else
        loaded = move_tiles(t, &fragment, cursor, data);
    if (!loads)
        return;
    while (loaded.count < element_count(registers) && !t->error)
        append(t, &loaded, loaded);
    assign(t, registers, register_type(type), loaded);
}

/* Builds D = A B + C as a chain of `steps` operations, each over an equal part of K. */
static Words build_products(PtxTranslator *t, Op form, unsigned steps, Words a, Words b, Words c)
{
    form.k /= steps;
    for (unsigned i = 0; i < steps; i++) {
        Words src = slice(a, i * a.count / steps, a.count / steps),
              d = new_words(t->builder.routine, c.count);
        append(t, &src, slice(b, i * b.count / steps, b.count / steps));
        append(t, &src, c);
        build(&t->builder, form, d, src);
        c = d;
    }
    return c;
}

static Words widened(PtxTranslator *t, Words halves)
{
    Words floats = NO_WORDS;
    for (unsigned i = 0; i < 2 * halves.count; i++) {
        Value half = halves.at[i / 2];
        if (i % 2)
            half = with_literal(t, FORM(OP_SHR, TYPE_U32), half, 16);
        append(t, &floats,
               WORDS(build_word(&t->builder, FORM(OP_CVT, TYPE_F32, TYPE_F16), WORDS(half))));
    }
    return floats;
}

static Words narrowed(PtxTranslator *t, Words floats)
{
    Op form = with(FORM(OP_CVT, TYPE_F16X2, TYPE_F32), MOD_RN);
    Words halves = {.count = floats.count / 2};
    for (unsigned i = 0; i < halves.count; i++)
        halves.at[i] = build_word(&t->builder, form, WORDS(floats.at[2 * i + 1], floats.at[2 * i]));
    return halves;
}

void translate_wmma(PtxTranslator *t)
{
    const Op *written = &t->form;
    bool of_halves = written->types[2] == TYPE_NONE; /* only D's and C's types are written */
    Type input = of_halves ? TYPE_F16 : written->types[1];
    Type d_type = written->types[0], c_type = written->types[of_halves ? 1 : 3];
    if (type_bits(c_type) < 16 || (!of_halves && (c_type != d_type || input != written->types[2])))
        invalid(t, "%s cannot have these types", t->statement->mnemonic);
    if (t->error || !check_shape(t, input))
        return;
    Fragment a_shape = describe(written, 'a', input), b_shape = describe(written, 'b', input);
    Fragment c_shape = describe(written, 'c', c_type);
    Words a = read_fragment(t, &a_shape, operand(t, 1)),
          b = read_fragment(t, &b_shape, operand(t, 2));
    Words c = read_fragment(t, &c_shape, operand(t, 3));
    Words left = a_shape.across_first ? b : a, right = a_shape.across_first ? a : b;

    Type sum_type = c_type == d_type ? c_type : TYPE_F32;
    if (sum_type != c_type)
        c = widened(t, c);
    Op form = with(with(*written, MOD_ROW), MOD_COL);
    form.types[0] = form.types[3] = sum_type;
    form.types[1] = form.types[2] = input;
    form.m = MIN(c_shape.lines, MMA_ROWS);
    form.n = TILE_LINES;

    unsigned down = c_shape.lines / form.m, across = c_shape.length / form.n;
    Words d = NO_WORDS;
    for (unsigned i = 0; i < down * across && !t->error; i++)
        append(t, &d,
               build_products(t, form, input == TYPE_TF32 ? 2 : 1,
                              slice(left, i % down * left.count / down, left.count / down),
                              slice(right, i / down * right.count / across, right.count / across),
                              slice(c, i * c.count / (down * across), c.count / (down * across))));
    assign(t, operand(t, 0), register_type(d_type), sum_type == d_type ? d : narrowed(t, d));
}

void translate_mma(PtxTranslator *t)
{
    if (strstr(t->statement->mnemonic, ".col.row"))
        t->form = with(t->form, MOD_TRANS);
    translate_regular(t);
}

/* The metadata of a row takes one, two or all four lanes of its group, and the selector says which.
 */
void translate_sparse_mma(PtxTranslator *t)
{
    enum { SELECTOR = 5, K_PER_LANE = 16 };
    Type type = t->form.types[1];
    unsigned lanes = t->form.k * type_bits(type) / CLAMP(type_bits(type), 8, 16) / K_PER_LANE;
    if ((uint64_t)read_literal(t, operand(t, SELECTOR)) * lanes >= LANES_PER_LINE)
        invalid(t, "the sparsity selector of %s is too large", t->statement->mnemonic);
    t->form = with(t->form, MOD_SPARSE);
    translate_mma(t);
}
