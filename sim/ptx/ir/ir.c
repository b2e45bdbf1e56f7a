/* ir.c: makes and edits values, instructions and blocks. */
#include "sim/ptx/ir/ir.h"

#include <string.h>

static Value new_value(Routine *routine, ValueInfo info)
{
    g_array_append_val(routine->values, info);
    return (routine->values->len - 1) | (info.is_predicate ? VALUE_PREDICATE : 0);
}

Value new_word(Routine *routine)
{
    return new_value(routine, (ValueInfo){0});
}

Words new_words(Routine *routine, unsigned count)
{
    Words words = NO_WORDS;
    while (words.count < count)
        words.at[words.count++] = new_word(routine);
    return words;
}

Value new_predicate(Routine *routine)
{
    return new_value(routine, (ValueInfo){.is_predicate = true});
}

Value new_like(Routine *routine, Value value)
{
    return new_value(
        routine, (ValueInfo){.is_predicate = value & VALUE_PREDICATE,
                             .varies = is_register(value) && value_info(routine, value)->varies});
}

Value new_variable(Routine *routine, bool is_predicate)
{
    return new_value(routine, (ValueInfo){.is_variable = true, .is_predicate = is_predicate});
}

Value constant_value(Routine *routine, Constant constant)
{
    /* The hash key packs the constant into a pointer: 48 bits for its value, which is enough for
     * any address, 8 for its type and 8 for its kind. */
    static_assert(sizeof(void *) >= 8 && TYPE_COUNT <= 1 << 8 && CONSTANT_ENVREG < 1 << 8,
                  "a Constant must fit in its hash key");
    Lowering *lowering = routine->lowering;
    void *key = GSIZE_TO_POINTER(constant.value << 16 | constant.type << 8 | constant.kind);
    Value value = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->constant_values, key));
    if (value == NO_VALUE) {
        value = VALUE_CONSTANT | lowering->constants->len;
        g_array_append_val(lowering->constants, constant);
        g_hash_table_insert(lowering->constant_values, key, GUINT_TO_POINTER(value));
    }
    return value;
}

Value immediate(Routine *routine, uint32_t bits)
{
    return constant_value(routine, (Constant){CONSTANT_IMMEDIATE, TYPE_B32, bits});
}

const Constant *constant_of(const Routine *routine, Value value)
{
    if (!(value & VALUE_CONSTANT))
        return NULL;
    return &g_array_index(routine->lowering->constants, Constant, value_index(value));
}

bool get_immediate(const Routine *routine, Value value, uint32_t *bits)
{
    const Constant *constant = constant_of(routine, value);
    if (!constant || constant->kind != CONSTANT_IMMEDIATE)
        return false;
    *bits = (uint32_t)constant->value;
    return true;
}

bool is_immediate(const Routine *routine, Value value, uint32_t bits)
{
    uint32_t actual;
    return get_immediate(routine, value, &actual) && actual == bits;
}

Instr *definition_of(const Routine *routine, Value value)
{
    return is_register(value) ? value_info(routine, value)->definition : NULL;
}

void count_uses(Routine *routine)
{
    for (Value value = 0; value < routine->values->len; value++)
        value_info(routine, value)->uses = 0;
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block)
            FOR_EACH_SOURCE (source, instr)
                if (is_register(*source))
                    value_info(routine, *source)->uses++;
}

Instr *instr_new(Routine *routine, Op form, uint32_t dst_count, uint32_t src_count)
{
    Instr *instr = ARENA_NEW(&routine->lowering->arena, Instr, 1);
    Value *operands = ARENA_NEW(&routine->lowering->arena, Value, dst_count + src_count);
    *instr = (Instr){.op = form,
                     .dst = operands,
                     .src = operands + dst_count,
                     .dst_count = dst_count,
                     .src_count = src_count,
                     .guard = VALUE_TRUE};
    return instr;
}

Instr *instr_copy(Routine *routine, const Instr *instr)
{
    Instr *copy = instr_new(routine, instr->op, instr->dst_count, instr->src_count);
    Value *dst = memcpy(copy->dst, instr->dst, instr->dst_count * sizeof(Value));
    Value *src = memcpy(copy->src, instr->src, instr->src_count * sizeof(Value));
    *copy = *instr;
    copy->dst = dst;
    copy->src = src;
    return copy;
}

static void link_instr(Instr *instr, BasicBlock *block, Instr *before)
{
    instr->block = block;
    instr->next = before;
    instr->prev = before ? before->prev : block->last;
    *(instr->prev ? &instr->prev->next : &block->first) = instr;
    *(before ? &before->prev : &block->last) = instr;
}

Instr *instr_insert(const Builder *builder, Instr *instr)
{
    instr->op.line = builder->line;
    link_instr(instr, builder->block, builder->before);
    for (unsigned i = 0; i < instr->dst_count; i++) {
        ValueInfo *info = value_info(builder->routine, instr->dst[i]);
        if (!info->is_variable)
            info->definition = instr;
    }
    return instr;
}

void instr_remove(Instr *instr)
{
    *(instr->prev ? &instr->prev->next : &instr->block->first) = instr->next;
    *(instr->next ? &instr->next->prev : &instr->block->last) = instr->prev;
}

void instr_move(Instr *instr, BasicBlock *block, Instr *before)
{
    instr_remove(instr);
    link_instr(instr, block, before);
}

void instr_rewrite(Routine *routine, Instr *instr, Op form, Words src)
{
    form.line = instr->op.line;
    instr->op = form;
    if (src.count > instr->src_count)
        instr->src = ARENA_NEW(&routine->lowering->arena, Value, src.count);
    instr->src_count = src.count;
    memcpy(instr->src, src.at, src.count * sizeof(Value));
}

SideEffect instr_effect(const Instr *instr)
{
    static const SideEffect effects[] = {
#define OPCODE(id, name, effect, operands) [OP_##id] = EFFECT_##effect,
#include "sim/isa/opcodes.def"
#undef OPCODE
    };
    const Op *op = &instr->op;
    SideEffect effect = effects[op->opcode];
    if (op->opcode == OP_SPECIAL &&
        (op->special == SPECIAL_CLOCK || op->special == SPECIAL_GLOBALTIMER))
        return EFFECT_ORDERED;
    if (effect != EFFECT_READ)
        return effect;
    if (op->space == SPACE_CONST || op->space == SPACE_PARAM)
        return EFFECT_NONE;
    /* A volatile or ordered load synchronises with other threads, so it is treated like a store: it
     * is never removed, reused or moved past another access. */
    bool is_strong = op_has(op, MOD_VOLATILE) || op_has(op, MOD_RELAXED) ||
                     op_has(op, MOD_ACQUIRE) || op_has(op, MOD_CV);
    return is_strong ? EFFECT_WRITE : EFFECT_READ;
}

Instr *build(const Builder *builder, Op form, Words dst, Words src)
{
    Instr *instr = instr_new(builder->routine, form, dst.count, src.count);
    memcpy(instr->dst, dst.at, dst.count * sizeof(Value));
    memcpy(instr->src, src.at, src.count * sizeof(Value));
    return instr_insert(builder, instr);
}

Instr *build_move(const Builder *builder, Value dst, Value src)
{
    Instr *move = instr_new(builder->routine,
                            FORM(OP_MOV, dst & VALUE_PREDICATE ? TYPE_PRED : TYPE_B32), 1, 1);
    move->dst[0] = dst;
    move->src[0] = src;
    return instr_insert(builder, move);
}

Value build_word(const Builder *builder, Op form, Words src)
{
    return build(builder, form, WORDS(new_word(builder->routine)), src)->dst[0];
}

Words build_pair(const Builder *builder, Op form, Words src)
{
    Value low = new_word(builder->routine);
    Words pair = WORDS(low, new_word(builder->routine));
    build(builder, form, pair, src);
    return pair;
}

Value build_compare(const Builder *builder, Modifier comparison, Type type, Words src)
{
    Value result = new_predicate(builder->routine);
    build(builder, with(FORM(OP_SETP, type), comparison),
          WORDS(result, new_predicate(builder->routine)), src);
    return result;
}

BasicBlock *block_new(Routine *routine, uint32_t position)
{
    BasicBlock *block = ARENA_NEW(&routine->lowering->arena, BasicBlock, 1);
    block->position = position;
    block->index = routine->blocks->len;
    g_ptr_array_add(routine->blocks, block);
    return block;
}

void block_set_successors(Routine *routine, BasicBlock *block, BasicBlock *const *successors,
                          uint32_t count)
{
    block->successors = ARENA_NEW(&routine->lowering->arena, BasicBlock *, count);
    block->successor_count = count;
    for (uint32_t i = 0; i < count; i++)
        block->successors[i] = successors[i];
}

void build_branch(const Builder *builder, Value guard, BasicBlock *taken, BasicBlock *otherwise)
{
    build(builder, FORM(OP_BRA, TYPE_NONE), NO_WORDS, NO_WORDS)->guard = guard;
    block_set_successors(builder->routine, builder->block, (BasicBlock *[]){taken, otherwise},
                         guard == VALUE_TRUE ? 1 : 2);
}

Routine *routine_new(Lowering *lowering, PtxFunction *function)
{
    Routine *routine = ARENA_NEW(&lowering->arena, Routine, 1);
    *routine = (Routine){.lowering = lowering,
                         .function = function,
                         .blocks = g_ptr_array_new(),
                         .values = g_array_new(false, true, sizeof(ValueInfo)),
                         .callees = g_ptr_array_new()};
    g_array_set_size(routine->values, 1); /* no register has index 0 */
    g_ptr_array_add(lowering->routines, routine);
    return routine;
}

static void routine_clear(void *data)
{
    Routine *routine = data;
    g_ptr_array_unref(routine->blocks);
    g_array_unref(routine->values);
    g_ptr_array_unref(routine->callees);
}

void lowering_init(Lowering *lowering, const GPtrArray *variables, const Entry *entry,
                   const LowerOptions *options)
{
    *lowering = (Lowering){.options = options,
                           .entry = entry,
                           .variables = variables,
                           .constants = g_array_new(false, false, sizeof(Constant)),
                           .constant_values = g_hash_table_new(NULL, NULL),
                           .lines = g_array_new(false, false, sizeof(PtxLine)),
                           .routines = g_ptr_array_new_with_free_func(routine_clear)};
}

void lowering_clear(Lowering *lowering)
{
    g_array_unref(lowering->constants);
    g_hash_table_unref(lowering->constant_values);
    g_array_unref(lowering->lines);
    g_ptr_array_unref(lowering->routines);
    arena_clear(&lowering->arena);
}
