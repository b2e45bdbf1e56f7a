/* sink.c: code sinking. nvcc writes a loop's results before the branch that may exit, so on every
 * iteration. ptxas writes them once, on the exit edge. */
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/passes/optimize/optimize.h"

/* Splits the edge to the block's successor number `edge`, and returns a builder in the new
 * block. */
static Builder split_exit_edge(Routine *routine, BasicBlock *block, unsigned edge)
{
    BasicBlock *target = block->successors[edge],
               *edge_block = block_new(routine, target->position);
    edge_block->live_in = target->live_in;
    build_branch(&(Builder){routine, edge_block, NULL, block->last->op.line}, VALUE_TRUE, target,
                 NULL);
    block->successors[edge] = edge_block;
    return builder_before(routine, edge_block->last);
}

static void sink_writes(Routine *routine, const Liveness *liveness, BasicBlock *block,
                        unsigned edge)
{
    Builder out = {0};
    FOR_EACH_INSTR (instr, block) {
        if (instr->op.opcode != OP_MOV || !value_info(routine, instr->dst[0])->is_variable ||
            is_live_in(liveness, block->successors[1 - edge], instr->dst[0]))
            continue;
        out = out.block ? out : split_exit_edge(routine, block, edge);
        instr_move(instr, out.block, out.before);
    }
}

void sink_exit_writes(Routine *routine)
{
    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    uint32_t count = routine->blocks->len;
    for (uint32_t b = 0; b < count; b++) {
        BasicBlock *block = block_at(routine, b);
        if (!block->loop || block->last->op.opcode != OP_BRA || block->successor_count != 2)
            continue;
        unsigned edge = loop_contains(block->loop, block->successors[0]);
        if (!loop_contains(block->loop, block->successors[edge]))
            sink_writes(routine, &liveness, block, edge);
    }
    if (routine->blocks->len > count)
        cfg_analyze(routine);
}
