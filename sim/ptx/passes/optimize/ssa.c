/* ssa.c: builds static single assignment (SSA) form by dominance frontiers. A phi is written as
 * moves: to a variable in each predecessor, and from it at the top of the block where they join. */
#include "sim/ptx/passes/optimize/optimize.h"

typedef struct index_list {
    uint32_t item;
    struct index_list *next;
} IndexList;

/* A variable's reaching definition: `value`, or a phi at the top of `join`. The phi's move is only
 * built, and `value` set, when something reads it. */
typedef struct binding {
    Value value;
    BasicBlock *join;
    const BasicBlock *scope; /* it reaches the blocks that this one dominates */
    struct binding *outer;
} Binding;

typedef struct ssa_builder {
    Routine *routine;
    Arena arena;
    IndexList **frontiers; /* by block: its dominance frontier */
    IndexList **writers;   /* by variable: the blocks that write it */
    bool *crosses;         /* by variable: some block reads it before writing it */
    IndexList **phis;      /* by block: the variables that need a phi there */
    Binding **bindings;
} SsaBuilder;

/* Adds nothing if `item` is the one last added. */
static void push(SsaBuilder *p, IndexList **list, uint32_t item)
{
    if (*list && (*list)->item == item)
        return;
    IndexList *link = ARENA_NEW(&p->arena, IndexList, 1);
    *link = (IndexList){item, *list};
    *list = link;
}

static bool is_variable(const SsaBuilder *p, Value value)
{
    return is_register(value) && value_info(p->routine, value)->is_variable;
}

/* Adds the block to the dominance frontiers that hold it, and notes the variables that it uses. */
static void survey(SsaBuilder *p, BasicBlock *block)
{
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        for (const BasicBlock *runner = block->predecessors[i]; runner != block->dominator;
             runner = runner->dominator) {
            IndexList **frontier = &p->frontiers[runner->index];
            if (*frontier && (*frontier)->item == block->index)
                break;
            push(p, frontier, block->index);
        }
    FOR_EACH_INSTR (instr, block) {
        FOR_EACH_SOURCE (source, instr)
            if (is_variable(p, *source)) {
                const IndexList *writer = p->writers[value_index(*source)];
                p->crosses[value_index(*source)] |= !writer || writer->item != block->index;
            }
        if (instr->dst_count == 1 && is_variable(p, instr->dst[0]))
            push(p, &p->writers[value_index(instr->dst[0])], block->index);
    }
}

/* Places a variable's phis, at the iterated dominance frontier of its writes. */
static void place_phis(SsaBuilder *p, uint32_t variable)
{
    for (IndexList *pending = p->writers[variable]; pending;) {
        const IndexList *frontier = p->frontiers[pending->item];
        for (pending = pending->next; frontier; frontier = frontier->next) {
            IndexList **phis = &p->phis[frontier->item];
            if (!*phis || (*phis)->item != variable) {
                push(p, phis, variable);
                push(p, &pending, frontier->item);
            }
        }
    }
}

static void bind(SsaBuilder *p, uint32_t variable, Binding binding)
{
    binding.outer = p->bindings[variable];
    p->bindings[variable] = ARENA_NEW(&p->arena, Binding, 1);
    *p->bindings[variable] = binding;
}

static Value current_value(SsaBuilder *p, Value variable, const BasicBlock *block)
{
    Binding **binding = &p->bindings[value_index(variable)];
    while (*binding && !dominates((*binding)->scope, block))
        *binding = (*binding)->outer;
    if (!*binding) /* it is read before any write, so any value will do */
        return variable & VALUE_PREDICATE ? VALUE_FALSE : immediate(p->routine, 0);
    if ((*binding)->value == NO_VALUE) {
        Builder top = builder_before(p->routine, (*binding)->join->first);
        (*binding)->value = build_move(&top, new_like(p->routine, variable), variable)->dst[0];
    }
    return (*binding)->value;
}

static void rename_block(SsaBuilder *p, BasicBlock *block)
{
    for (const IndexList *join = p->phis[block->index]; join; join = join->next)
        bind(p, join->item, (Binding){.join = block, .scope = block});
    FOR_EACH_INSTR (instr, block) {
        /* XOR, because a negated read of a negated predicate is not negated. */
        FOR_EACH_SOURCE (source, instr)
            if (is_variable(p, *source))
                *source =
                    current_value(p, *source & ~VALUE_NEGATED, block) ^ (*source & VALUE_NEGATED);
        if (instr->dst_count == 1 && is_variable(p, instr->dst[0]))
            bind(p, value_index(instr->dst[0]), (Binding){.value = instr->src[0], .scope = block});
    }
}

void convert_to_ssa(Routine *routine)
{
    uint32_t blocks = routine->blocks->len, values = routine->values->len;
    SsaBuilder p = {.routine = routine};
    p.frontiers = ARENA_NEW(&p.arena, IndexList *, blocks);
    p.phis = ARENA_NEW(&p.arena, IndexList *, blocks);
    p.writers = ARENA_NEW(&p.arena, IndexList *, values);
    p.crosses = ARENA_NEW(&p.arena, bool, values);
    p.bindings = ARENA_NEW(&p.arena, Binding *, values);

    FOR_EACH_BLOCK (block, routine)
        survey(&p, block);
    for (uint32_t variable = 0; variable < values; variable++)
        if (p.crosses[variable])
            place_phis(&p, variable);
    g_autofree BasicBlock **order = cfg_dominator_order(routine);
    for (uint32_t i = 0; i < blocks; i++)
        rename_block(&p, order[i]);
    arena_clear(&p.arena);
}
