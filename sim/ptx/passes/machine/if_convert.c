/* if_convert.c: if-conversion. It replaces a branch around a few instructions by guards on them. A
 * *side* is the `then` or the `else` block of a branch. */
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/ir/match.h"
#include "sim/ptx/passes/machine/machine.h"

/* The most machine instructions in a side that ptxas is seen to convert. */
enum {
    DIVERGENT_LIMIT = 8, /* an if without an else, whose branch may split a warp */
    UNIFORM_LIMIT = 6,   /* likewise, if it cannot */
    TWO_WAY_LIMIT = 7,   /* each side of an if with an else */
    LOADING_LIMIT = 20,  /* a side with a long-latency load */
};

/* The one successor of `side`, if the side has a single entry and jumps forward; otherwise NULL. */
static BasicBlock *rejoins_at(const BasicBlock *side)
{
    bool is_simple = side->predecessor_count == 1 && side->last->op.opcode == OP_BRA &&
                     side->successor_count == 1 && side->successors[0]->index > side->index;
    return is_simple ? side->successors[0] : NULL;
}

static bool uses_result(const Instr *producer)
{
    for (const Instr *later = producer->next; later; later = later->next)
        if (reads_result(later, producer))
            return true;
    return false;
}

static bool has_load(const BasicBlock *block)
{
    for (const Instr *instr = block->first; instr; instr = instr->next)
        if (is_long_latency_load(&instr->op))
            return true;
    return false;
}

/* Whether a long-latency load is still pending at the end of the block. A block's `mark` says that
 * it starts with one pending, from a side that was just converted. */
static bool leaves_load_in_flight(const BasicBlock *block)
{
    for (const Instr *instr = block->last; instr; instr = instr->prev)
        if (is_long_latency_load(&instr->op))
            return !uses_result(instr);
    return block->mark;
}

static bool loads_soon(const BasicBlock *join)
{
    for (uint32_t i = 0; i < join->successor_count; i++)
        if (rejoins_at(join->successors[i]) && has_load(join->successors[i]))
            return true;
    return has_load(join);
}

/* The most instructions that the side may have. One that loads is converted only if its loads can
 * then overlap others, and in that case it may be long. */
static unsigned limit_for(const BasicBlock *block, const BasicBlock *side, const BasicBlock *join,
                          bool is_two_way)
{
    if (has_load(side))
        return block->loop || leaves_load_in_flight(block) || loads_soon(join) ? LOADING_LIMIT : 0;
    return is_two_way ? TWO_WAY_LIMIT : block->diverges ? DIVERGENT_LIMIT : UNIFORM_LIMIT;
}

static bool needs_branch(const Instr *instr)
{
    SideEffect effect = instr_effect(instr);
    return effect == EFFECT_WARP || effect == EFFECT_ORDERED || instr->op.opcode == OP_ATOM ||
           instr->op.opcode == OP_RED;
}

static bool can_be_guarded(const BasicBlock *side, Value guard, unsigned limit)
{
    unsigned issued = 0;
    for (const Instr *instr = side->first; instr != side->last; instr = instr->next) {
        if (instr->guard != VALUE_TRUE || instr->op.opcode == OP_CALL ||
            (!side->was_guarded && needs_branch(instr)))
            return false;
        for (unsigned i = 0; i < instr->dst_count; i++)
            if (value_index(instr->dst[i]) == value_index(guard))
                return false;
        issued += !instr->fused && instr->op.opcode != OP_TALLY;
    }
    return side->was_guarded || issued <= limit;
}

/* Moves the side's instructions to the end of `block`, under `guard`. The threads that fail the
 * guard still need the values that are live into `rest`. */
static void move_under_guard(const Liveness *liveness, BasicBlock *side, BasicBlock *block,
                             Value guard, const BasicBlock *rest)
{
    while (side->first != side->last) {
        Instr *instr = side->first;
        instr->guard = guard;
        instr->overwrites = true;
        for (unsigned i = 0; i < instr->dst_count; i++)
            instr->overwrites &= !is_live_in(liveness, rest, instr->dst[i]);
        instr_move(instr, block, block->last);
    }
}

static bool convert_branch(const Liveness *liveness, BasicBlock *block, bool optimize)
{
    if (block->last->op.opcode != OP_BRA || block->successor_count != 2)
        return false;
    bool is_swapped = block->successors[0]->index > block->successors[1]->index;
    BasicBlock *first = block->successors[is_swapped], *second = block->successors[!is_swapped];
    Value guard = is_swapped ? negated(block->last->guard) : block->last->guard;
    BasicBlock *join = rejoins_at(first);
    bool is_two_way = join && join == rejoins_at(second);
    if ((join != second && !is_two_way) || (!optimize && !first->was_guarded))
        return false;
    if (!is_two_way && !first->was_guarded && block_only_exits(join))
        return false; /* a guarded exit is cheaper */

    if (!can_be_guarded(first, guard, limit_for(block, first, join, is_two_way)) ||
        (is_two_way && !can_be_guarded(second, guard, limit_for(block, second, join, true))))
        return false;
    join->mark =
        has_load(first) || (is_two_way && has_load(second)) || leaves_load_in_flight(block);
    move_under_guard(liveness, first, block, guard, second);
    if (is_two_way)
        move_under_guard(liveness, second, block, negated(guard), join);
    block->last->guard = VALUE_TRUE;
    block->successors[0] = join;
    block->successor_count = 1;
    block->diverges = false;
    return true;
}

void if_convert(Routine *routine)
{
    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    FOR_EACH_BLOCK (block, routine)
        block->mark = false;
    bool changed = false;
    FOR_EACH_BLOCK (block, routine)
        changed |= convert_branch(&liveness, block, routine->lowering->options->optimize);
    if (changed)
        cfg_simplify(routine);
}
