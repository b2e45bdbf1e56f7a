/* match.c: recognizes the forms of instructions. */
#include "sim/ptx/ir/match.h"

bool has_modifiers(const Op *op)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(op->modifiers); i++)
        if (op->modifiers[i])
            return true;
    return false;
}

bool is_integer_op(const Instr *instr, Opcode opcode, unsigned bits)
{
    if (!instr || instr->op.opcode != opcode || !is_integer(instr->op.types[0]) ||
        type_bits(instr->op.types[0]) != bits)
        return false;
    Op rest = without(instr->op, MOD_LO);
    return !has_modifiers(&rest);
}

bool is_wide_op(const Instr *instr, Opcode opcode)
{
    return instr && instr->op.opcode == opcode && op_has(&instr->op, MOD_WIDE) &&
           type_bits(instr->op.types[0]) == 32;
}

Instr *definition_of_words(const Routine *routine, const Value *words, unsigned count)
{
    Instr *definition = definition_of(routine, words[0]);
    if (!definition || definition->dst_count != count)
        return NULL;
    for (unsigned i = 0; i < count; i++)
        if (definition->dst[i] != words[i])
            return NULL;
    return definition;
}

bool reads_result(const Instr *user, const Instr *producer)
{
    for (unsigned s = 0; s < user->src_count; s++)
        for (unsigned d = 0; d < producer->dst_count; d++)
            if (user->src[s] == producer->dst[d])
                return true;
    return false;
}

bool get_immediates(const Routine *routine, const Value *words, unsigned count, uint64_t *bits)
{
    uint32_t low, high = 0;
    if (!get_immediate(routine, words[0], &low) ||
        (count > 1 && !get_immediate(routine, words[1], &high)))
        return false;
    *bits = (uint64_t)high << 32 | low;
    return true;
}

bool has_address(const Instr *instr)
{
    switch (instr->op.opcode) {
    case OP_LD:
    case OP_ST:
    case OP_ATOM:
    case OP_RED:
    case OP_LDMATRIX:
    case OP_STMATRIX:
    case OP_PREFETCH:
    case OP_CP_ASYNC:
        return true;
    default:
        return false;
    }
}

bool has_slow_path(const Op *op)
{
    if (op->opcode == OP_RSQRT)
        return op->types[0] == TYPE_F64 && !op_has(op, MOD_FTZ);
    return (op->opcode == OP_DIV || op->opcode == OP_RCP || op->opcode == OP_SQRT) &&
           is_float(op->types[0]) && !op_has(op, MOD_APPROX) && !op_has(op, MOD_FULL);
}
