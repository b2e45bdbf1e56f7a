/* async.c: translates sm_90's bulk copies, tensor maps and clusters. */
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

enum { MAX_RANK = 5, TENSOR_MAP_BYTES = 128 };

/* An address with its displacement added. A shared one's high word is zero. */
static Words whole_address(PtxTranslator *t, const Expr *expr, Space space)
{
    int32_t offset;
    Words address = read_address(t, expr, space, &offset);
    if (offset != 0 && space_has_window(space))
        address.at[0] = build_word(&t->builder, FORM(OP_ADD, TYPE_S32),
                                   WORDS(address.at[0], literal(t, offset)));
    else if (offset != 0)
        address = build_pair(&t->builder, FORM(OP_ADD, TYPE_S64),
                             joined(address, literal_pair(t, (uint64_t)offset)));
    return address;
}

static Value shared_address(PtxTranslator *t, const Expr *expr)
{
    return whole_address(t, expr, SPACE_SHARED).at[0];
}

/* ---- Bulk copies ---- */

/* The mnemonic names the destination's space, and then the source's. */
static Opcode bulk_opcode(PtxTranslator *t)
{
    const Mnemonic *mnemonic = t->mnemonic;
    unsigned spaces = 0, shared = 0;
    for (unsigned i = 0; i < mnemonic->word_count; i++) {
        bool is_shared = g_str_has_prefix(mnemonic->words[i], "shared");
        if (is_shared || g_str_equal(mnemonic->words[i], "global"))
            shared |= (unsigned)is_shared << spaces++;
    }
    if (spaces != 2 || shared == 0)
        invalid(t, "%s needs a destination and a source, of which one is in shared memory",
                t->statement->mnemonic);
    return shared == 1 ? OP_BULK_LOAD : shared == 2 ? OP_BULK_STORE : OP_BULK_SEND;
}

static unsigned tensor_rank(PtxTranslator *t)
{
    static const Modifier ranks[MAX_RANK] = {MOD_1D, MOD_2D, MOD_3D, MOD_4D, MOD_5D};
    for (unsigned i = 0; i < MAX_RANK; i++)
        if (op_has(&t->form, ranks[i]))
            return i + 1;
    invalid(t, "%s lacks its number of dimensions", t->statement->mnemonic);
    return 0;
}

/* Reads `[map, {coordinates}]`. Returns the map's address, and appends the coordinates. */
static Words read_tensor(PtxTranslator *t, const Expr *expr, Words *coordinates)
{
    Expr map = *expr;
    map.count = 1;
    t->form.size = tensor_rank(t);
    const Expr *corner = part_of(t, expr, 1);
    if (element_count(corner) != t->form.size || t->form.opcode == OP_BULK_SEND)
        invalid(t, "%s needs a tensor map and %u coordinates", t->statement->mnemonic,
                t->form.size);
    append(t, coordinates, read_operand(t, corner, TYPE_S32));
    return whole_address(t, &map, SPACE_GENERIC);
}

void translate_bulk_copy(PtxTranslator *t)
{
    Op *form = &t->form;
    if (form->opcode != OP_BULK_PREFETCH)
        form->opcode = bulk_opcode(t);
    if (g_str_has_prefix(t->statement->mnemonic, "cp.reduce"))
        *form = with(*form, MOD_RED);
    form->space = SPACE_GENERIC;
    Opcode opcode = form->opcode;
    if (opcode == OP_BULK_LOAD && op_has(form, MOD_RED))
        invalid(t, "%s cannot read global memory", t->statement->mnemonic);

    Value zero = literal(t, 0);
    Words src = WORDS(zero, zero, zero, zero, zero);
    const Expr *far = operand(t, opcode == OP_BULK_LOAD);
    unsigned next = 1;
    if (opcode != OP_BULK_PREFETCH) {
        src.at[BULK_SHARED] = shared_address(t, operand(t, opcode != OP_BULK_LOAD));
        next++;
    }
    Words address;
    if (op_has(form, MOD_TENSOR)) {
        address = read_tensor(t, far, &src);
    } else {
        address = whole_address(t, far, opcode == OP_BULK_SEND ? SPACE_SHARED : SPACE_GLOBAL);
        Value size = read_scalar(t, operand(t, next++), TYPE_U32);
        append(t, &src, WORDS(size));
    }
    src.at[BULK_GLOBAL] = address.at[0];
    src.at[BULK_GLOBAL + 1] = address.at[1];
    if (opcode == OP_BULK_LOAD || opcode == OP_BULK_SEND)
        src.at[BULK_MBARRIER] = shared_address(t, operand(t, next++));
    if (op_has(form, MOD_IM2COL)) {
        const Expr *offsets = operand(t, next++);
        if (element_count(offsets) + 2 != form->size)
            invalid(t, "%s has the wrong number of offsets", t->statement->mnemonic);
        append(t, &src, read_operand(t, offsets, TYPE_U16));
    }
    if (op_has(form, MOD_MULTICAST))
        src.at[BULK_BLOCK_MASK] = read_scalar(t, operand(t, next), TYPE_U16);
    build(&t->builder, *form, NO_WORDS, src);
}

void translate_bulk_wait(PtxTranslator *t)
{
    t->form.size = read_literal(t, operand(t, 0));
    build(&t->builder, t->form, NO_WORDS, NO_WORDS);
}

/* ---- Tensor maps ---- */

/* prefetch.tensormap goes to the tensor memory accelerator. */
void translate_prefetch(PtxTranslator *t)
{
    if (!op_has(&t->form, MOD_TENSORMAP)) {
        translate_regular(t);
        return;
    }
    Space space = t->form.space;
    Words address = generic_address(t, whole_address(t, operand(t, 0), space), space, false);
    build(&t->builder, with(FORM(OP_BULK_PREFETCH, TYPE_NONE), MOD_TENSORMAP), NO_WORDS, address);
}

void translate_replace(PtxTranslator *t)
{
    static const char *const fields[] = {[FIELD_GLOBAL_ADDRESS] = "global_address",
                                         [FIELD_RANK] = "rank",
                                         [FIELD_ELEMTYPE] = "elemtype",
                                         [FIELD_INTERLEAVE_LAYOUT] = "interleave_layout",
                                         [FIELD_SWIZZLE_MODE] = "swizzle_mode",
                                         [FIELD_FILL_MODE] = "fill_mode",
                                         [FIELD_BOX_DIM] = "box_dim",
                                         [FIELD_GLOBAL_DIM] = "global_dim",
                                         [FIELD_ELEMENT_STRIDE] = "element_stride",
                                         [FIELD_GLOBAL_STRIDE] = "global_stride"};
    Op *form = &t->form;
    while (form->size < G_N_ELEMENTS(fields) && !has_word(t, fields[form->size]))
        form->size++;
    if (form->size == G_N_ELEMENTS(fields))
        invalid(t, "%s names no field", t->statement->mnemonic);
    bool is_indexed = form->size >= FIELD_BOX_DIM;
    uint32_t index = is_indexed ? read_literal(t, operand(t, 1)) : 0;
    if (index >= MAX_RANK)
        invalid(t, "a tensor has no dimension %u", index);
    form->m = (uint16_t)index;
    Words src = read_address(t, operand(t, 0), form->space, &form->offset);
    append(t, &src, read_operand(t, operand(t, 1 + is_indexed), form->types[0]));
    if (type_bits(form->types[0]) < 64)
        append(t, &src, WORDS(literal(t, 0)));
    build(&t->builder, *form, NO_WORDS, src);
}

/* tensormap.cp_fenceproxy: each lane of the warp copies one word, and a fence follows. */
void translate_publish(PtxTranslator *t)
{
    if (read_literal(t, operand(t, 2)) != TENSOR_MAP_BYTES)
        invalid(t, "%s copies %d bytes", t->statement->mnemonic, TENSOR_MAP_BYTES);
    Op lane = FORM(OP_SPECIAL, TYPE_U32), load = FORM(OP_LD, TYPE_B32),
       store = FORM(OP_ST, TYPE_B32);
    lane.special = SPECIAL_LANEID;
    load.space = SPACE_SHARED;
    store.space = SPACE_GLOBAL;
    Value zero = literal(t, 0), number = build_word(&t->builder, lane, NO_WORDS);
    Value place = build_word(&t->builder, FORM(OP_SHL, TYPE_B32), WORDS(number, literal(t, 2)));
    Value from = build_word(&t->builder, FORM(OP_ADD, TYPE_S32),
                            WORDS(shared_address(t, operand(t, 1)), place));
    Words to =
        build_pair(&t->builder, FORM(OP_ADD, TYPE_S64),
                   joined(whole_address(t, operand(t, 0), SPACE_GLOBAL), WORDS(place, zero)));
    Value word = build_word(&t->builder, load, WORDS(from, zero));
    build(&t->builder, store, NO_WORDS, joined(to, WORDS(word)));
    build(&t->builder, with(with(FORM(OP_FENCE, TYPE_NONE), MOD_RELEASE), MOD_GPU), NO_WORDS,
          NO_WORDS);
}

/* ---- Clusters ---- */

/* An arrival releases unless it says otherwise. An acquiring wait needs nothing more here. */
void translate_cluster_barrier(PtxTranslator *t)
{
    bool arrives = op_has(&t->form, MOD_ARRIVE);
    if (arrives == op_has(&t->form, MOD_WAIT))
        invalid(t, "%s must either arrive or wait", t->statement->mnemonic);
    if (arrives && !op_has(&t->form, MOD_RELAXED))
        build(&t->builder, with(with(FORM(OP_FENCE, TYPE_NONE), MOD_RELEASE), MOD_CLUSTER),
              NO_WORDS, NO_WORDS);
    build(&t->builder, t->form, NO_WORDS, NO_WORDS);
}

/* Turns a rank into the top byte of a shared address, or the reverse; see SHARED_RANK_SHIFT. */
static Value relative_rank(PtxTranslator *t, Value rank)
{
    Op own = FORM(OP_SPECIAL, TYPE_U32);
    own.special = SPECIAL_CLUSTER_CTARANK;
    return build_word(&t->builder, FORM(OP_XOR, TYPE_B32),
                      WORDS(rank, build_word(&t->builder, own, NO_WORDS)));
}

void translate_map_address(PtxTranslator *t)
{
    enum { TOP_BYTE_OF_SECOND = 0x4210 }; /* for prmt: three bytes of a, then the lowest of b */
    Words address = read_operand(t, operand(t, 1), t->form.types[0]);
    Value rank = relative_rank(t, read_scalar(t, operand(t, 2), TYPE_U32));
    address.at[0] = build_word(&t->builder, FORM(OP_PRMT, TYPE_B32),
                               WORDS(address.at[0], rank, literal(t, TOP_BYTE_OF_SECOND)));
    assign(t, operand(t, 0), t->form.types[0], address);
}

void translate_rank_of_address(PtxTranslator *t)
{
    Value low = read_operand(t, operand(t, 1), t->form.types[0]).at[0];
    Value top =
        build_word(&t->builder, FORM(OP_SHR, TYPE_U32), WORDS(low, literal(t, SHARED_RANK_SHIFT)));
    assign(t, operand(t, 0), TYPE_U32, WORDS(relative_rank(t, top)));
}

void translate_store_async(PtxTranslator *t)
{
    Op *form = &t->form;
    if (g_str_has_prefix(t->statement->mnemonic, "red"))
        *form = with(*form, MOD_RED);
    if (operand_count(t) != 3)
        unsupported(t, "%s: only the form with an mbarrier is supported", t->statement->mnemonic);
    Words src = read_address(t, operand(t, 0), form->space, &form->offset);
    Words data = read_operand(t, operand(t, 1), form->types[0]);
    if (element_count(operand(t, 1)) != form->vector || type_bits(form->types[0]) < 32 ||
        data.count > 4)
        invalid(t, "%s cannot move this operand", t->statement->mnemonic);
    append(t, &src, WORDS(shared_address(t, operand(t, 2))));
    append(t, &src, data);
    build(&t->builder, *form, NO_WORDS, src);
}
