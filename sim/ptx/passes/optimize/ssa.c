/* ssa.c: static single assignment, with moves to and from a variable in place of phis. */
#include "sim/ptx/passes/optimize/optimize.h"

typedef struct index_list {
    uint32_t item;
    struct index_list *next;
} IndexList;

/* What a variable holds: a value, or whatever it held at the top of `join`. */
typedef struct binding {
    Value value;
    BasicBlock *join;
    const BasicBlock *scope; /* it holds in the blocks that this one dominates */
    struct binding *outer;
} Binding;

typedef struct ssa_builder {
    Routine *routine;
    Arena arena;
    IndexList **frontiers; /* by block: the blocks where its dominance ends */
    IndexList **writers;   /* by variable: the blocks that write it */
    bool *crosses;         /* by variable: some block reads it before writing it */
    IndexList **joins;     /* by block: the variables whose writes meet there */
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

/* The iterated dominance frontier of the variable's writes. */
static void place_joins(SsaBuilder *p, uint32_t variable)
{
    for (IndexList *pending = p->writers[variable]; pending;) {
        const IndexList *frontier = p->frontiers[pending->item];
        for (pending = pending->next; frontier; frontier = frontier->next) {
            IndexList **joins = &p->joins[frontier->item];
            if (!*joins || (*joins)->item != variable) {
                push(p, joins, variable);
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
    if (!*binding) /* never written */
        return variable & VALUE_PREDICATE ? VALUE_FALSE : immediate(p->routine, 0);
    if ((*binding)->value == NO_VALUE) {
        Builder top = builder_before(p->routine, (*binding)->join->first);
        (*binding)->value = build_move(&top, new_like(p->routine, variable), variable)->dst[0];
    }
    return (*binding)->value;
}

static void rename_block(SsaBuilder *p, BasicBlock *block)
{
    for (const IndexList *join = p->joins[block->index]; join; join = join->next)
        bind(p, join->item, (Binding){.join = block, .scope = block});
    FOR_EACH_INSTR (instr, block) {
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
    p.joins = ARENA_NEW(&p.arena, IndexList *, blocks);
    p.writers = ARENA_NEW(&p.arena, IndexList *, values);
    p.crosses = ARENA_NEW(&p.arena, bool, values);
    p.bindings = ARENA_NEW(&p.arena, Binding *, values);

    FOR_EACH_BLOCK (block, routine)
        survey(&p, block);
    for (uint32_t variable = 0; variable < values; variable++)
        if (p.crosses[variable])
            place_joins(&p, variable);
    g_autofree BasicBlock **order = cfg_dominator_order(routine);
    for (uint32_t i = 0; i < blocks; i++)
        rename_block(&p, order[i]);
    arena_clear(&p.arena);
}
