/* dead_code.c: dead code elimination. It marks what side effects depend on, and removes the
 * rest. */
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/passes/optimize/optimize.h"

typedef struct value_writer {
    Instr *instr;
    struct value_writer *next;
} ValueWriter;

/* Whether the instruction must stay even if nothing reads its result. That includes shuffles and
 * votes, since a warp's threads may rely on them to wait for each other. */
static bool has_effect(const Instr *instr)
{
    Opcode opcode = instr->op.opcode;
    if (opcode == OP_MMA || opcode == OP_ACTIVEMASK)
        return false;
    SideEffect effect = instr_effect(instr);
    return instr->dst_count == 0 || (effect != EFFECT_NONE && effect != EFFECT_READ);
}

static void keep(Instr *instr, GPtrArray *pending)
{
    if (!instr->mark)
        g_ptr_array_add(pending, instr);
    instr->mark = true;
}

void remove_dead_code(Routine *routine)
{
    g_auto(Arena) arena = {0};
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    ValueWriter **writers = ARENA_NEW(&arena, ValueWriter *, routine->values->len);
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            instr->mark = false;
            if (has_effect(instr))
                keep(instr, pending);
            for (unsigned i = 0; i < instr->dst_count; i++) {
                ValueWriter *writer = ARENA_NEW(&arena, ValueWriter, 1);
                *writer = (ValueWriter){instr, writers[value_index(instr->dst[i])]};
                writers[value_index(instr->dst[i])] = writer;
            }
        }
    while (pending->len > 0) {
        Instr *instr = g_ptr_array_steal_index(pending, pending->len - 1);
        FOR_EACH_SOURCE (source, instr)
            if (is_register(*source))
                for (ValueWriter **writer = &writers[value_index(*source)]; *writer;
                     *writer = (*writer)->next)
                    keep((*writer)->instr, pending);
    }
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block)
            if (!instr->mark)
                instr_remove(instr);
}

void remove_dead_writes(Routine *routine)
{
    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    /* For each variable: the block in which the backward walk last met it, and whether it was read
     * there. */
    const BasicBlock **met_in =
        ARENA_NEW(&liveness.arena, const BasicBlock *, routine->values->len);
    bool *is_read = ARENA_NEW(&liveness.arena, bool, routine->values->len);
    FOR_EACH_BLOCK (block, routine)
        for (Instr *instr = block->last; instr; instr = instr->prev) {
            if (instr->op.opcode != OP_MOV)
                continue;
            bool writes = value_info(routine, instr->dst[0])->is_variable;
            Value variable = writes ? instr->dst[0] : instr->src[0];
            if (!is_register(variable))
                continue;
            uint32_t index = value_index(variable);
            if (writes && !(met_in[index] == block ? is_read[index]
                                                   : is_live_out(&liveness, block, variable)))
                instr_remove(instr);
            met_in[index] = block;
            is_read[index] = !writes;
        }
}
