/* video.c: translates the video instructions, whose operands name bytes and halves of registers. */
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

#include <string.h>

enum { WORD_BYTES = 4, PAIR_BYTES = 8 };
static_assert(VIDEO_BYTES == (1 << WORD_BYTES) - 1, "the mask needs a bit for each byte of a word");

/* The bytes that a suffix such as .h1 or .b3210 names, from the lowest of the result. */
typedef struct byte_selection {
    unsigned count, bytes[WORD_BYTES];
} ByteSelection;

static ByteSelection read_selection(PtxTranslator *t, const Expr *expr, unsigned limit)
{
    ByteSelection selection = {0};
    const char *suffix = expr->suffix;
    if (!suffix)
        return selection;
    unsigned width = suffix[0] == 'h' ? 2 : 1, length = (unsigned)strlen(suffix);
    bool is_valid = strchr("bh", suffix[0]) && length > 1 && length - 1 <= t->form.vector &&
                    (t->form.vector == 1 || width * t->form.vector == WORD_BYTES);
    for (unsigned i = length - 1; is_valid && i > 0; i--) {
        unsigned first = (unsigned)(suffix[i] - '0') * width;
        is_valid = g_ascii_isdigit(suffix[i]) && first < limit;
        for (unsigned byte = 0; byte < width; byte++)
            selection.bytes[selection.count++] = first + byte;
    }
    if (is_valid)
        return selection;
    invalid(t, "%s cannot select .%s", t->statement->mnemonic, suffix);
    return (ByteSelection){0};
}

static Expr whole(const Expr *expr)
{
    Expr plain = *expr;
    plain.suffix = NULL;
    plain.negated = false;
    return plain;
}

static Value read_whole(PtxTranslator *t, unsigned index)
{
    Expr plain = whole(operand(t, index));
    if (operand(t, index)->negated && t->form.opcode != OP_VMAD)
        invalid(t, "%s cannot negate an operand", t->statement->mnemonic);
    return read_scalar(t, &plain, TYPE_B32);
}

/* A scalar instruction's selector picks a part of its own operand. That of a SIMD one (vadd2,
 * vadd4) picks from the eight bytes of both operands, as prmt does, with four bits for each
 * byte. */
static Value select_source(PtxTranslator *t, unsigned side, Words both, Type type)
{
    bool is_scalar = t->form.vector == 1;
    ByteSelection chosen =
        read_selection(t, operand(t, 1 + side), is_scalar ? WORD_BYTES : PAIR_BYTES);
    if (chosen.count == 0)
        return both.at[side];
    if (is_scalar)
        return build_word(
            &t->builder, FORM(OP_BFE, type),
            WORDS(both.at[side], literal(t, 8 * chosen.bytes[0]), literal(t, 8 * chosen.count)));
    if (chosen.count != WORD_BYTES)
        invalid(t, "%s must select every element of a source", t->statement->mnemonic);
    uint32_t selector = 0;
    for (unsigned i = 0; i < chosen.count; i++)
        selector |= chosen.bytes[i] << 4 * i;
    return build_word(&t->builder, FORM(OP_PRMT, TYPE_B32),
                      joined(both, WORDS(literal(t, selector))));
}

static uint32_t video_flags(PtxTranslator *t)
{
    ByteSelection written = read_selection(t, operand(t, 0), WORD_BYTES);
    uint32_t flags = written.count == 0 ? VIDEO_BYTES : 0;
    for (unsigned i = 0; i < written.count; i++)
        flags |= 1U << written.bytes[i];
    if (t->form.opcode != OP_VMAD)
        return flags;
    flags |= operand(t, 1)->negated != operand(t, 2)->negated ? VIDEO_NEGATES_PRODUCT : 0;
    flags |= operand(t, 3)->negated ? VIDEO_NEGATES_C : 0;
    flags |= has_word(t, "po") ? VIDEO_PLUS_ONE : 0;
    return flags | VIDEO_SHIFT * (has_word(t, "shr7") ? 7 : has_word(t, "shr15") ? 15 : 0);
}

void translate_video(PtxTranslator *t)
{
    const char *name = t->mnemonic->instruction->name;
    char last = name[strlen(name) - 1];
    t->form.vector = g_ascii_isdigit(last) ? last - '0' : 1;
    uint8_t *types = t->form.types;
    if (t->form.opcode == OP_VSET) /* vset names no type for its result */
        memmove(types + 1, types, 2);
    for (unsigned i = 0; i < 3; i++)
        if (types[i] != TYPE_U32 && types[i] != TYPE_S32)
            invalid(t, "%s needs types of .u32 or .s32", t->statement->mnemonic);

    Value a = read_whole(t, 1);
    Words both = WORDS(a, read_whole(t, 2)), src = NO_WORDS;
    for (unsigned side = 0; side < 2; side++)
        src.at[src.count++] = select_source(t, side, both, types[1 + side]);
    src.at[src.count++] = operand_count(t) > 3 ? read_whole(t, 3) : literal(t, 0);
    src.at[src.count++] = literal(t, video_flags(t));
    Expr result = whole(operand(t, 0));
    assign(t, &result, TYPE_B32, WORDS(build_word(&t->builder, t->form, src)));
}
