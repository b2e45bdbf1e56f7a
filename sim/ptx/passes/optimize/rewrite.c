/* rewrite.c: peephole rewrites. Each turns an instruction into a cheaper one, by narrowing it or by
 * folding in arithmetic that feeds it. */
#include "sim/ptx/ir/cfg.h"
#include "sim/ptx/passes/optimize/fold.h"

/* A machine instruction's address offset is a signed field of 24 bits. */
enum { MAX_DISPLACEMENT = 1 << 23 };

static bool commutes(const Instr *instr)
{
    Opcode opcode = instr->op.opcode;
    return is_integer(instr->op.types[0]) && !op_has(&instr->op, MOD_CC) &&
           (opcode == OP_ADD || opcode == OP_MUL || opcode == OP_MAD || opcode == OP_AND ||
            opcode == OP_OR || opcode == OP_XOR);
}

static bool put_immediate_second(Routine *routine, Instr *instr)
{
    unsigned words = type_words(instr->op.types[0]);
    uint64_t bits;
    if (!commutes(instr) || !get_immediates(routine, instr->src, words, &bits) ||
        get_immediates(routine, instr->src + words, words, &bits))
        return false;
    for (unsigned i = 0; i < words; i++) {
        Value first = instr->src[i];
        instr->src[i] = instr->src[words + i];
        instr->src[words + i] = first;
    }
    return true;
}

/* Splits a 64-bit instruction in two. It becomes the instruction for the low word, and a new one
 * after it computes the high word. */
static bool split(Routine *routine, Instr *instr, Op low_form, Words low, Op high_form, Words high)
{
    Builder after = {routine, instr->block, instr->next, instr->op.line};
    build(&after, high_form, WORDS(instr->dst[1]), high);
    instr->dst_count = 1;
    instr_rewrite(routine, instr, low_form, low);
    return true;
}

static bool split_shift(Routine *routine, Instr *instr, uint32_t distance)
{
    Value rest = immediate(routine, distance - 32), zero = immediate(routine, 0);
    Op move = FORM(OP_MOV, TYPE_B32);
    if (instr->op.opcode == OP_SHL)
        return split(routine, instr, move, WORDS(zero), FORM(OP_SHL, TYPE_B32),
                     WORDS(instr->src[0], rest));
    if (instr->op.types[0] != TYPE_S64)
        return split(routine, instr, FORM(OP_SHR, TYPE_U32), WORDS(instr->src[1], rest), move,
                     WORDS(zero));
    return split(routine, instr, FORM(OP_SHR, TYPE_S32), WORDS(instr->src[1], rest),
                 FORM(OP_SHR, TYPE_S32), WORDS(instr->src[1], immediate(routine, 31)));
}

/* Splits the 64-bit operations whose two words can be computed independently. */
static bool split_words(Routine *routine, Instr *instr)
{
    if (instr->dst_count != 2 || type_bits(instr->op.types[0]) != 64)
        return false;
    const Value *src = instr->src;
    Op form = FORM(instr->op.opcode, TYPE_B32);
    uint32_t distance;
    switch (form.opcode) {
    case OP_NOT:
        return split(routine, instr, form, WORDS(src[0]), form, WORDS(src[1]));
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return split(routine, instr, form, WORDS(src[0], src[2]), form, WORDS(src[1], src[3]));
    case OP_SELP:
        return split(routine, instr, form, WORDS(src[0], src[2], src[4]), form,
                     WORDS(src[1], src[3], src[4]));
    case OP_SHL:
    case OP_SHR:
        return get_immediate(routine, src[2], &distance) && distance >= 32 && distance < 64 &&
               split_shift(routine, instr, distance);
    default:
        return false;
    }
}

/* If `sum` is a base plus a constant, returns the add and sets `displacement`. It does not look
 * into a loop that `user` is outside of, since base and sum would then both be live throughout the
 * loop. */
static const Instr *find_displacement(const Routine *routine, const Instr *user, const Value *sum,
                                      unsigned words, int64_t *displacement)
{
    const Instr *add = definition_of_words(routine, sum, words);
    uint64_t bits;
    if (!is_integer_op(add, OP_ADD, 32 * words) ||
        !get_immediates(routine, add->src + words, words, &bits) ||
        (add->block->loop && !loop_contains(add->block->loop, user->block)))
        return NULL;
    *displacement = words == 1 ? (int32_t)bits : (int64_t)bits;
    return add;
}

static bool merge_displacements(Routine *routine, Instr *instr)
{
    unsigned words = instr->dst_count;
    uint64_t outer;
    int64_t inner;
    if (!is_integer_op(instr, OP_ADD, 32 * words) ||
        !get_immediates(routine, instr->src + words, words, &outer))
        return false;
    const Instr *add = find_displacement(routine, instr, instr->src, words, &inner);
    for (unsigned i = 0; add && i < words; i++) {
        instr->src[i] = add->src[i];
        instr->src[words + i] = immediate(routine, (uint32_t)((outer + inner) >> 32 * i));
    }
    return add != NULL;
}

/* Address space inference: a generic access whose high word is a known window becomes an access to
 * that window's space. */
static bool infer_space(Routine *routine, Instr *instr)
{
    static const Space windowed[] = {SPACE_SHARED, SPACE_LOCAL};
    Opcode opcode = instr->op.opcode;
    for (unsigned i = 0; i < G_N_ELEMENTS(windowed) && instr->op.space == SPACE_GENERIC; i++) {
        bool can_be_there = opcode == OP_LD || opcode == OP_ST || windowed[i] == SPACE_SHARED;
        if (can_be_there && opcode != OP_PREFETCH &&
            is_immediate(routine, instr->src[1], window_word(routine, windowed[i]))) {
            instr->op.space = windowed[i];
            instr->src[1] = immediate(routine, 0);
            return true;
        }
    }
    return false;
}

static bool fold_address(Routine *routine, Instr *instr)
{
    unsigned words = space_has_window(instr->op.space) ? 1 : 2;
    int64_t displacement;
    const Instr *add = find_displacement(routine, instr, instr->src, words, &displacement);
    if (!add || displacement <= -MAX_DISPLACEMENT || displacement >= MAX_DISPLACEMENT ||
        ABS(displacement + instr->op.offset) >= MAX_DISPLACEMENT)
        return infer_space(routine, instr);
    instr->op.offset += (int32_t)displacement;
    for (unsigned i = 0; i < words; i++)
        instr->src[i] = add->src[i];
    return true;
}

/* ptxas copies a wide multiplication into every sum that uses it. */
static bool make_wide_mad(Routine *routine, Instr *instr)
{
    for (unsigned side = 0; side < 2 && is_integer_op(instr, OP_ADD, 64); side++) {
        const Instr *product = definition_of_words(routine, instr->src + 2 * side, 2);
        const Value *addend = instr->src + 2 * (1 - side);
        if (is_wide_op(product, OP_MUL)) {
            instr_rewrite(routine, instr, with(FORM(OP_MAD, product->op.types[0]), MOD_WIDE),
                          WORDS(product->src[0], product->src[1], addend[0], addend[1]));
            return true;
        }
    }
    return false;
}

/* Turns a widening 16-bit multiply into a 32-bit one of extended operands. The hardware multiplies
 * only whole words, and the extensions often fold away. */
static bool extend_halves(Routine *routine, Instr *instr)
{
    Opcode opcode = instr->op.opcode;
    Type half = instr->op.types[0];
    if ((opcode != OP_MUL && opcode != OP_MAD) || !op_has(&instr->op, MOD_WIDE) ||
        (half != TYPE_U16 && half != TYPE_S16))
        return false;
    Builder builder = builder_before(routine, instr);
    Op extension = FORM(OP_CVT, half == TYPE_S16 ? TYPE_S32 : TYPE_U32, half);
    for (unsigned i = 0; i < 2; i++)
        instr->src[i] = build_word(&builder, extension, WORDS(instr->src[i]));
    instr->op = with(without(instr->op, MOD_WIDE), MOD_LO);
    instr->op.types[0] = TYPE_S32;
    return true;
}

/* Turns x - c into x + -c, so that the other rules need only handle additions. */
static bool subtract_by_adding(Routine *routine, Instr *instr)
{
    unsigned words = instr->dst_count;
    uint64_t bits;
    if (!is_integer_op(instr, OP_SUB, 32 * words) ||
        !get_immediates(routine, instr->src + words, words, &bits))
        return false;
    instr->op.opcode = OP_ADD;
    for (unsigned i = 0; i < words; i++)
        instr->src[words + i] = immediate(routine, (uint32_t)(-bits >> 32 * i));
    return true;
}

bool rewrite_instr(Routine *routine, Instr *instr)
{
    if (has_address(instr))
        return fold_address(routine, instr);
    if (instr->dst_count == 0 || instr->dst_count > 2 || instr_effect(instr) != EFFECT_NONE)
        return false;
    return put_immediate_second(routine, instr) || subtract_by_adding(routine, instr) ||
           split_words(routine, instr) || merge_displacements(routine, instr) ||
           make_wide_mad(routine, instr) || extend_halves(routine, instr);
}
