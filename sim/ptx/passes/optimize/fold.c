/* fold.c: constant folding, algebraic identities, and loads whose result is known at the launch.
 * Floating point is not folded, since only exec knows how the hardware rounds. */
#include "sim/ptx/passes/optimize/fold.h"

/* Extends the low `width` bits to 64, by shifting them to the top and back. */
static uint64_t extend(uint64_t bits, unsigned width, bool is_signed)
{
    unsigned spare = 64 - width;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static bool is_signed(Type type)
{
    return type_family(type) == FAMILY_SIGNED;
}

/* Whether operand number `index` is an immediate, and if so its value. It and all the operands
 * before it have `type`. */
static bool get_operand(const Routine *routine, const Instr *instr, unsigned index, Type type,
                        uint64_t *bits)
{
    unsigned words = type_words(type), first = index * words;
    if (first >= instr->src_count ||
        !get_immediates(routine, instr->src + first, MIN(words, instr->src_count - first), bits))
        return false;
    *bits = extend(*bits, type_bits(type), is_signed(type));
    return true;
}

static Words words_of(Routine *routine, uint64_t bits, unsigned count)
{
    Value low = immediate(routine, (uint32_t)bits);
    return count == 1 ? WORDS(low) : WORDS(low, immediate(routine, (uint32_t)(bits >> 32)));
}

static Words operand_words(const Instr *instr, unsigned index)
{
    const Value *first = instr->src + index * instr->dst_count;
    return instr->dst_count == 1 ? WORDS(first[0]) : WORDS(first[0], first[1]);
}

static bool evaluate(Opcode opcode, Type type, uint64_t a, uint64_t b, uint64_t *result)
{
    uint32_t shift = (uint32_t)b;
    switch (opcode) {
    case OP_ADD:
        *result = a + b;
        return true;
    case OP_SUB:
        *result = a - b;
        return true;
    case OP_MUL:
        *result = a * b;
        return true;
    case OP_AND:
        *result = a & b;
        return true;
    case OP_OR:
        *result = a | b;
        return true;
    case OP_XOR:
        *result = a ^ b;
        return true;
    case OP_SHL:
        *result = a << shift % 64;
        return shift < type_bits(type);
    case OP_SHR:
        *result = is_signed(type) ? (uint64_t)((int64_t)a >> shift % 64) : a >> shift % 64;
        return shift < type_bits(type);
    default:
        return false;
    }
}

/* Identities such as x + 0 and x * 1, where only the second operand, `b`, is known. */
static Words fold_identity(Routine *routine, const Instr *instr, uint64_t b)
{
    Opcode opcode = instr->op.opcode;
    bool is_all_ones = extend(b, type_bits(instr->op.types[0]), true) == UINT64_MAX;
    if (opcode == OP_MUL || opcode == OP_AND) {
        if (b == 0)
            return words_of(routine, 0, instr->dst_count);
        return (opcode == OP_MUL ? b == 1 : is_all_ones) ? operand_words(instr, 0) : NO_WORDS;
    }
    bool ignores_zero = opcode == OP_ADD || opcode == OP_SUB || opcode == OP_OR ||
                        opcode == OP_XOR || opcode == OP_SHL || opcode == OP_SHR;
    return ignores_zero && b == 0 ? operand_words(instr, 0) : NO_WORDS;
}

static Words fold_integers(Routine *routine, const Instr *instr)
{
    Opcode opcode = instr->op.opcode;
    Type type = instr->op.types[0];
    bool is_wide = is_wide_op(instr, OP_MUL);
    bool is_plain = is_integer_op(instr, opcode, 32) || is_integer_op(instr, opcode, 64);
    uint64_t a, b, result;
    if ((!is_plain && !is_wide) || !get_operand(routine, instr, 1, type, &b))
        return NO_WORDS;
    if (get_operand(routine, instr, 0, type, &a) && evaluate(opcode, type, a, b, &result))
        return words_of(routine, result, instr->dst_count);
    return is_wide ? NO_WORDS : fold_identity(routine, instr, b);
}

static Words fold_comparison(Routine *routine, const Instr *instr)
{
    const Op *op = &instr->op;
    Type type = op->types[0];
    uint64_t a, b;
    if (!is_integer(type) || instr->src_count != 2 * type_words(type) ||
        !get_operand(routine, instr, 0, type, &a) || !get_operand(routine, instr, 1, type, &b))
        return NO_WORDS;
    bool if_less = op_has(op, MOD_LT) || op_has(op, MOD_LE) || op_has(op, MOD_LO) ||
                   op_has(op, MOD_LS) || op_has(op, MOD_NE);
    bool if_equal = op_has(op, MOD_EQ) || op_has(op, MOD_LE) || op_has(op, MOD_GE) ||
                    op_has(op, MOD_LS) || op_has(op, MOD_HS);
    bool if_greater = op_has(op, MOD_GT) || op_has(op, MOD_GE) || op_has(op, MOD_HI) ||
                      op_has(op, MOD_HS) || op_has(op, MOD_NE);
    bool less = is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
    Value result = (a == b ? if_equal : less ? if_less : if_greater) ? VALUE_TRUE : VALUE_FALSE;
    return WORDS(result, negated(result));
}

static Words fold_predicates(const Instr *instr)
{
    Opcode opcode = instr->op.opcode;
    if (opcode == OP_NOT)
        return WORDS(negated(instr->src[0]));
    for (unsigned i = 0; i < 2 && (opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR); i++) {
        Value known = instr->src[i], other = instr->src[1 - i];
        if (is_register(known))
            continue;
        if (opcode == OP_XOR)
            return WORDS(known == VALUE_TRUE ? negated(other) : other);
        return WORDS((known == VALUE_TRUE) == (opcode == OP_AND) ? other : known);
    }
    return NO_WORDS;
}

static Words fold_selection(const Instr *instr)
{
    Value condition = instr->src[instr->src_count - 1];
    if (type_bits(instr->op.types[0]) < 32)
        return NO_WORDS;
    if (!is_register(condition))
        return operand_words(instr, condition == VALUE_FALSE);
    bool are_equal = instr->dst_count == 1 && instr->src[0] == instr->src[1];
    return are_equal ? operand_words(instr, 0) : NO_WORDS;
}

/* Whether `value` is known to be a value of type `narrow`, extended to 32 bits. */
static bool is_extended(const Routine *routine, Value value, Type narrow)
{
    const Constant *constant = constant_of(routine, value);
    const Instr *definition = definition_of(routine, value);
    Type has = constant ? constant->type : TYPE_NONE;
    if (definition && definition->op.opcode == OP_LD)
        has = definition->op.types[0];
    if (definition && definition->op.opcode == OP_CVT && is_integer_op(definition, OP_CVT, 32))
        has = definition->op.types[1];
    uint32_t mask;
    if (definition && definition->op.opcode == OP_AND && definition->dst_count == 1 &&
        get_immediate(routine, definition->src[1], &mask) && mask <= UINT8_MAX)
        has = TYPE_U8;
    if (!is_integer(has))
        return false;
    if (is_signed(has) == is_signed(narrow))
        return type_bits(has) <= type_bits(narrow);
    return is_signed(narrow) && type_bits(has) < type_bits(narrow);
}

static Words fold_extension(Routine *routine, const Instr *instr, Type narrow)
{
    uint64_t bits;
    if (get_operand(routine, instr, 0, narrow, &bits))
        return words_of(routine, bits, 1);
    return is_extended(routine, instr->src[0], narrow) ? WORDS(instr->src[0]) : NO_WORDS;
}

static bool is_constant_memory(const Routine *routine, uint64_t address, uint32_t size)
{
    const GPtrArray *variables = routine->lowering->variables;
    for (unsigned i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        if (variable->space == SPACE_CONST && address >= variable->address &&
            address - variable->address + size <= variable->size)
            return true;
    }
    return false;
}

/* Turns a load of an argument or of constant memory, at a known address, into constants. A load
 * that would fault is kept, so that it does. */
static Words fold_load(Routine *routine, const Instr *instr)
{
    const Op *op = &instr->op;
    bool is_argument = op->space == SPACE_PARAM;
    uint64_t address;
    if ((!is_argument && op->space != SPACE_CONST) ||
        !get_immediates(routine, instr->src, 2, &address))
        return NO_WORDS;
    address += op->offset;
    uint32_t size = access_bytes(op), word_bytes = size / instr->dst_count;
    uint32_t argument_bytes = routine->lowering->entry->argument_bytes;
    bool is_inside = is_argument ? address < argument_bytes && address + size <= argument_bytes
                                 : is_constant_memory(routine, address, size);
    if (!is_inside || address % word_bytes != 0)
        return NO_WORDS;

    Words words = {.count = instr->dst_count};
    for (unsigned i = 0; i < words.count; i++)
        words.at[i] =
            constant_value(routine, (Constant){is_argument ? CONSTANT_ARGUMENT : CONSTANT_MEMORY,
                                               word_bytes < 4 ? op->types[0] : TYPE_B32,
                                               address + i * word_bytes});
    return words;
}

Words fold_instr(Routine *routine, const Instr *instr)
{
    const Op *op = &instr->op;
    switch (op->opcode) {
    case OP_MOV: {
        Value source = instr->src[0];
        bool reads_variable = is_register(source) && value_info(routine, source)->is_variable;
        bool is_copy = !reads_variable && !value_info(routine, instr->dst[0])->is_variable;
        return is_copy ? WORDS(source) : NO_WORDS;
    }
    case OP_LD:
        return fold_load(routine, instr);
    case OP_SETP:
        return fold_comparison(routine, instr);
    case OP_SELP:
        return fold_selection(instr);
    case OP_CVT: {
        bool extends = is_integer_op(instr, OP_CVT, 32) && is_integer(op->types[1]) &&
                       type_bits(op->types[1]) < 32;
        return extends ? fold_extension(routine, instr, op->types[1]) : NO_WORDS;
    }
    case OP_AND:
        if (is_integer(op->types[0]) && instr->dst_count == 1 &&
            is_immediate(routine, instr->src[1], UINT8_MAX) &&
            is_extended(routine, instr->src[0], TYPE_U8))
            return WORDS(instr->src[0]);
        break;
    default:
        break;
    }
    if (instr_effect(instr) != EFFECT_NONE || op->types[0] == TYPE_NONE)
        return NO_WORDS;
    return op->types[0] == TYPE_PRED ? fold_predicates(instr) : fold_integers(routine, instr);
}
