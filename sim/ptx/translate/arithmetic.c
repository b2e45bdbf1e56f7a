/* arithmetic.c: translates the instructions that are one operation, and moves and conversions. */
#include "sim/ptx/ir/match.h"
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

#include <string.h>

/* The type of an operand, by its letter in opcodes.def. */
static Type letter_type(const Op *form, char letter)
{
    switch (letter) {
    case 'u':
        return TYPE_B32;
    case 'p':
        return TYPE_PRED;
    case 'm':
        return form->types[0] == TYPE_F64 ? TYPE_F64 : TYPE_B32;
    case 'w':
        if (!op_has(form, MOD_WIDE))
            return form->types[0];
        return type_bits(form->types[0]) == 32 ? TYPE_B64 : TYPE_B32;
    default:
        return form->types[letter - '0'];
    }
}

/* A vector of the wrong length would give the operation the wrong number of operands. */
static const Expr *checked_operand(PtxTranslator *t, unsigned index)
{
    const Expr *expr = operand(t, index);
    bool is_matrix = t->form.m != 0 && t->form.opcode != OP_MOVMATRIX;
    if (expr->kind != EXPR_ADDRESS && !is_matrix && element_count(expr) != t->form.vector)
        invalid(t, "operand %u of %s has the wrong number of elements", index + 1,
                t->statement->mnemonic);
    return expr;
}

static Words read_sources(PtxTranslator *t, const char *letters, size_t count, unsigned index)
{
    Words src = NO_WORDS;
    for (; count-- > 0 && !(*letters == '?' && index == operand_count(t)); letters++) {
        if (*letters == 'c')
            append(t, &src, WORDS(t->carry));
        else if (*letters == 'a')
            append(t, &src, read_address(t, operand(t, index++), t->form.space, &t->form.offset));
        else if (*letters != '?')
            append(t, &src,
                   read_operand(t, checked_operand(t, index++), letter_type(&t->form, *letters)));
    }
    return src;
}

void translate_regular(PtxTranslator *t)
{
    const char *letters = t->mnemonic->instruction->detail;
    bool has_result = letters[0] != '=';
    /* Before sm_70, a shuffle or a vote may have no member mask. The active lanes then take
     * part. */
    bool lacks_members =
        (t->form.opcode == OP_SHFL || t->form.opcode == OP_VOTE) && !op_has(&t->form, MOD_SYNC);
    const char *sources = strchr(letters, '=') + 1;
    Words src = read_sources(t, sources, strlen(sources) - lacks_members, has_result);
    if (lacks_members)
        append(t, &src, WORDS(build_word(&t->builder, FORM(OP_ACTIVEMASK, TYPE_B32), NO_WORDS)));
    if (!has_result) {
        build(&t->builder, t->form, NO_WORDS, src);
        return;
    }

    const Expr *result = checked_operand(t, 0), *flag = NULL;
    bool has_flag = letters[1] == '|' && !(t->form.opcode == OP_MATCH && op_has(&t->form, MOD_ANY));
    if (has_flag && result->kind == EXPR_PAIR) {
        flag = part_of(t, result, 1);
        result = part_of(t, result, 0);
    }
    Type type = letter_type(&t->form, letters[0]);
    Words value = new_result(t, result, type), dst = value;
    Value predicate = new_predicate(t->builder.routine);
    if (has_flag || op_has(&t->form, MOD_CC))
        append(t, &dst, WORDS(predicate));
    if (dst.count > MAX_DESTINATIONS)
        invalid(t, "%s has too many results", t->statement->mnemonic);

    build(&t->builder, t->form, dst, src);
    assign(t, result, type, value);
    if (flag)
        assign(t, flag, TYPE_PRED, WORDS(predicate));
    if (op_has(&t->form, MOD_CC))
        build_move(&t->builder, t->carry, predicate);
}

/* The type of each of `count` equal parts of `whole`. */
static Type part_type(PtxTranslator *t, Type whole, unsigned count)
{
    static const Type candidates[] = {TYPE_B8, TYPE_B16, TYPE_B32, TYPE_B64};
    for (unsigned i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (type_bits(candidates[i]) * count == type_bits(whole))
            return candidates[i];
    invalid(t, "%s cannot have %u parts", t->statement->mnemonic, count);
    return TYPE_B32;
}

/* prmt picks four of its sources' eight bytes. Each hexadecimal digit of `selector` picks one, from
 * the result's lowest: 0 to 3 are the bytes of `low`, and 4 to 7 those of `high`. */
static Value permute(PtxTranslator *t, Value low, Value high, uint32_t selector)
{
    return build_word(&t->builder, FORM(OP_PRMT, TYPE_B32), WORDS(low, high, literal(t, selector)));
}

/* Packs parts of 8 or 16 bits into words, by joining neighbours until each word is full. Selector
 * 0x40 joins two low bytes, and 0x5410 two low halves. */
static Words pack(PtxTranslator *t, Words parts, unsigned bits)
{
    for (; bits < 32 && parts.count > 1; bits *= 2) {
        parts.count /= 2;
        for (unsigned i = 0; i < parts.count; i++)
            parts.at[i] =
                permute(t, parts.at[2 * i], parts.at[2 * i + 1], bits == 8 ? 0x40 : 0x5410);
    }
    return parts;
}

static Words unpack(PtxTranslator *t, Words whole, unsigned bits, unsigned count)
{
    if (bits >= 32 || t->error)
        return whole;
    Words parts = {.count = count};
    for (unsigned i = 0; i < count; i++) {
        Value word = whole.at[i * bits / 32];
        unsigned shift = i * bits % 32;
        parts.at[i] = shift == 0 ? word
                                 : build_word(&t->builder, FORM(OP_SHR, TYPE_U32),
                                              WORDS(word, literal(t, shift)));
    }
    return parts;
}

void translate_move(PtxTranslator *t)
{
    const Expr *to = operand(t, 0), *from = operand(t, 1);
    Type type = t->form.types[0];
    if (element_count(to) == element_count(from)) {
        assign(t, to, type, read_operand(t, from, type));
    } else if (element_count(to) == 1) {
        Type part = part_type(t, type, element_count(from));
        assign(t, to, type, pack(t, read_operand(t, from, part), type_bits(part)));
    } else {
        Type part = part_type(t, type, element_count(to));
        assign(t, to, part,
               unpack(t, read_operand(t, from, type), type_bits(part), element_count(to)));
    }
}

static Type word_type(Type type)
{
    return type_family(type) == FAMILY_SIGNED ? TYPE_S32 : TYPE_U32;
}

/* Most conversions between integers only drop or add a word. They become moves, which later passes
 * remove. */
void translate_convert(PtxTranslator *t)
{
    Type to = t->form.types[0], from = t->form.types[1];
    if (!is_integer(to) || !is_integer(from) || op_has(&t->form, MOD_SAT)) {
        translate_regular(t);
        return;
    }
    const Expr *result = operand(t, 0);
    Words value = read_operand(t, operand(t, 1), from);
    unsigned kept_bits = result->symbol ? MIN(type_bits(result->symbol->type), 32) : 32;
    if (type_bits(from) < MIN(type_bits(to), 32))
        value.at[0] =
            build_word(&t->builder, FORM(OP_CVT, word_type(from), from), WORDS(value.at[0]));
    if (type_bits(to) < kept_bits)
        value.at[0] = build_word(&t->builder, FORM(OP_CVT, word_type(to), to), WORDS(value.at[0]));

    bool widens = type_words(from) < type_words(to);
    value.count = type_words(widens ? from : to);
    assign(t, result, widens ? word_type(from) : to, value);
}

/* With .and or .or, lop3 also compares its result with zero. */
void translate_logic3(PtxTranslator *t)
{
    const Expr *result = operand(t, 0);
    Value value = build_word(&t->builder, FORM(OP_LOP3, TYPE_B32), read_sources(t, "uuuu", 4, 1));
    if (op_has(&t->form, MOD_AND) || op_has(&t->form, MOD_OR)) {
        Value other = read_scalar(t, operand(t, 5), TYPE_PRED);
        Value is_set = build_compare(&t->builder, MOD_NE, TYPE_B32, WORDS(value, literal(t, 0)));
        Words flag = WORDS(new_predicate(t->builder.routine));
        build(&t->builder, FORM(op_has(&t->form, MOD_AND) ? OP_AND : OP_OR, TYPE_PRED), flag,
              WORDS(is_set, other));
        assign(t, part_of(t, result, 1), TYPE_PRED, flag);
        result = part_of(t, result, 0);
    }
    assign(t, result, TYPE_B32, WORDS(value));
}

void translate_nothing(PtxTranslator *t)
{
    t->operands_read = operand_count(t);
}

void translate_refused(PtxTranslator *t)
{
    unsupported(t, "%s needs %s, which the simulator does not support", t->statement->mnemonic,
                t->mnemonic->instruction->detail);
}
