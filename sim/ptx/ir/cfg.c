/* cfg.c: orders basic blocks, and finds their dominators and natural loops. Nothing here recurses,
 * so a large graph cannot overflow the stack. An irreducible cycle, which has several entries, is
 * not treated as a loop: it still runs correctly, but its layout is worse. */
#include "sim/ptx/ir/cfg.h"

static void renumber(Routine *routine)
{
    for (uint32_t i = 0; i < routine->blocks->len; i++)
        block_at(routine, i)->index = i;
}

/* The unvisited successor that is latest in the PTX. Visiting it first keeps the PTX's order once
 * the post-order is reversed. */
static BasicBlock *next_to_visit(const BasicBlock *block)
{
    BasicBlock *latest = NULL;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        BasicBlock *successor = block->successors[i];
        if (!successor->mark && (!latest || successor->position > latest->position))
            latest = successor;
    }
    return latest;
}

static void sort_reverse_postorder(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine)
        block->mark = false;
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_autoptr(GPtrArray) finished = g_ptr_array_new();
    g_ptr_array_add(path, block_at(routine, 0));
    block_at(routine, 0)->mark = true;
    while (path->len > 0) {
        BasicBlock *next = next_to_visit(path->pdata[path->len - 1]);
        if (next) {
            next->mark = true;
            g_ptr_array_add(path, next);
        } else {
            g_ptr_array_add(finished, g_ptr_array_steal_index(path, path->len - 1));
        }
    }
    g_ptr_array_set_size(routine->blocks, 0);
    for (uint32_t i = finished->len; i-- > 0;)
        g_ptr_array_add(routine->blocks, finished->pdata[i]);
    renumber(routine);
}

static void find_predecessors(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine)
        block->predecessor_count = 0;
    FOR_EACH_BLOCK (block, routine)
        for (uint32_t i = 0; i < block->successor_count; i++)
            block->successors[i]->predecessor_count++;
    FOR_EACH_BLOCK (block, routine) {
        block->predecessors =
            ARENA_NEW(&routine->lowering->arena, BasicBlock *, block->predecessor_count);
        block->predecessor_count = 0;
    }
    FOR_EACH_BLOCK (block, routine)
        for (uint32_t i = 0; i < block->successor_count; i++) {
            BasicBlock *successor = block->successors[i];
            successor->predecessors[successor->predecessor_count++] = block;
        }
}

static BasicBlock *common_dominator(BasicBlock *a, BasicBlock *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* The iterative algorithm of Cooper, Harvey and Kennedy. */
static void find_dominators(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine)
        block->dominator = block->first_dominated = block->next_dominated = NULL;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 1; b < routine->blocks->len; b++) {
            BasicBlock *block = block_at(routine, b), *dominator = NULL;
            for (uint32_t i = block->predecessor_count; i-- > 0;) {
                BasicBlock *from = block->predecessors[i];
                if (from->dominator || from->index == 0)
                    dominator = dominator ? common_dominator(dominator, from) : from;
            }
            changed |= block->dominator != dominator;
            block->dominator = dominator;
        }
    }
}

static void number_dominator_tree(Routine *routine)
{
    /* Until it is numbered, a block's tree_last is the count of the blocks below it. */
    FOR_EACH_BLOCK (block, routine)
        block->tree_first = block->tree_last = 0;
    for (uint32_t b = routine->blocks->len; b-- > 1;) {
        BasicBlock *block = block_at(routine, b);
        block->next_dominated = block->dominator->first_dominated;
        block->dominator->first_dominated = block;
        block->dominator->tree_last += block->tree_last + 1;
    }
    FOR_EACH_BLOCK (block, routine) {
        uint32_t next = block->tree_first + 1;
        block->tree_last += block->tree_first;
        for (BasicBlock *child = block->first_dominated; child; child = child->next_dominated) {
            child->tree_first = next;
            next += child->tree_last + 1;
        }
    }
}

/* Finds a natural loop by walking back from the header's back edges. Inner loops have been found
 * already, and are stepped over. */
static void find_loop(BasicBlock *header, GPtrArray *pending)
{
    for (uint32_t i = 0; i < header->predecessor_count; i++)
        if (dominates(header, header->predecessors[i])) {
            header->loop = header;
            header->latch = header->predecessors[i];
            g_ptr_array_add(pending, header->latch);
        }
    while (pending->len > 0) {
        BasicBlock *block = g_ptr_array_steal_index(pending, pending->len - 1);
        if (block->loop) {
            for (block = block->loop; block->outer_loop;)
                block = block->outer_loop;
            if (block == header)
                continue;
            block->outer_loop = header;
        } else {
            block->loop = header;
        }
        for (uint32_t i = 0; i < block->predecessor_count; i++)
            g_ptr_array_add(pending, block->predecessors[i]);
    }
}

static void find_loops(Routine *routine)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    FOR_EACH_BLOCK (block, routine)
        block->loop = block->outer_loop = block->latch = NULL;
    for (uint32_t b = routine->blocks->len; b-- > 0;)
        find_loop(block_at(routine, b), pending);
}

/* Gives the loop a single latch, outside any inner loop, if it has none. The threads at the lowest
 * address run first, so those that took a back edge from the middle of the loop would stay ahead of
 * the others and never reconverge. Returns whether it added a block. */
static bool add_latch(Routine *routine, BasicBlock *header)
{
    bool is_needed = header->latch->loop != header;
    for (uint32_t i = 0; i < header->predecessor_count; i++)
        is_needed |=
            header->predecessors[i] != header->latch && dominates(header, header->predecessors[i]);
    if (!is_needed)
        return false;

    BasicBlock *latch = block_new(routine, header->latch->position);
    build_branch(&(Builder){routine, latch, NULL, header->latch->last->op.line}, VALUE_TRUE, header,
                 NULL);
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        BasicBlock *from = header->predecessors[i];
        for (uint32_t s = 0; s < from->successor_count; s++)
            if (from->successors[s] == header && dominates(header, from))
                from->successors[s] = latch;
    }
    return true;
}

unsigned loop_depth(const BasicBlock *header)
{
    unsigned depth = 0;
    for (; header; header = header->outer_loop)
        depth++;
    return depth;
}

/* Reverse post-order, in which a whole loop takes the place of its header. */
static int compare_in_layout(const void *first, const void *second)
{
    const BasicBlock *a = *(BasicBlock *const *)first, *b = *(BasicBlock *const *)second;
    const BasicBlock *a_loop = a->loop, *b_loop = b->loop;
    for (unsigned a_depth = loop_depth(a_loop), b_depth = loop_depth(b_loop); a_loop != b_loop;) {
        if (a_loop && a_depth >= b_depth) {
            a = a_loop;
            a_loop = a_loop->outer_loop;
            a_depth--;
        } else if (b_loop) {
            b = b_loop;
            b_loop = b_loop->outer_loop;
            b_depth--;
        }
    }
    if (a != b && a_loop && (a == a_loop->latch || b == a_loop->latch))
        return a == a_loop->latch ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

static void find_structure(Routine *routine)
{
    sort_reverse_postorder(routine);
    find_predecessors(routine);
    find_dominators(routine);
    number_dominator_tree(routine);
    find_loops(routine);
}

void cfg_analyze(Routine *routine)
{
    find_structure(routine);
    bool changed = false;
    for (uint32_t b = routine->blocks->len; b-- > 0;)
        if (block_at(routine, b)->latch)
            changed |= add_latch(routine, block_at(routine, b));
    if (changed)
        find_structure(routine);
    g_ptr_array_sort(routine->blocks, compare_in_layout);
    renumber(routine);
}

BasicBlock **cfg_dominator_order(const Routine *routine)
{
    BasicBlock **order = g_new(BasicBlock *, routine->blocks->len);
    FOR_EACH_BLOCK (block, routine)
        order[block->tree_first] = block;
    return order;
}

bool block_is_empty(const BasicBlock *block)
{
    for (const Instr *instr = block->first; instr != block->last; instr = instr->next)
        if (instr->op.opcode != OP_TALLY || instr->guard != VALUE_TRUE)
            return false;
    return true;
}

static bool only_jumps(const BasicBlock *block)
{
    return block->last->op.opcode == OP_BRA && block->successor_count == 1;
}

static void fold_branch(BasicBlock *block)
{
    Instr *last = block->last;
    if (block->successor_count < 2 || last->op.opcode != OP_BRA)
        return;
    if (last->guard == VALUE_FALSE)
        block->successors[0] = block->successors[1];
    if (!is_register(last->guard) || block->successors[0] == block->successors[1]) {
        last->guard = VALUE_TRUE;
        block->successor_count = 1;
    }
}

/* Jump threading: makes an edge skip empty blocks. Their tallies are copied to the edge's source,
 * under the edge's guard. Only forward jumps are followed, so an empty infinite loop cannot hang
 * this. */
static void skip_empty(Routine *routine, BasicBlock *block, uint32_t edge)
{
    Value guard = edge == 0 ? block->last->guard : negated(block->last->guard);
    for (BasicBlock *empty = block->successors[edge];
         only_jumps(empty) && block_is_empty(empty) && empty->successors[0]->index > empty->index;
         empty = block->successors[edge] = empty->successors[0])
        for (const Instr *tally = empty->first; tally != empty->last; tally = tally->next) {
            Builder builder = {routine, block, block->last, tally->op.line};
            instr_insert(&builder, instr_copy(routine, tally))->guard = guard;
        }
}

void cfg_merge(BasicBlock *block, BasicBlock *next)
{
    instr_remove(block->last);
    FOR_EACH_INSTR (instr, next)
        instr_move(instr, block, NULL);
    block->successors = next->successors;
    block->successor_count = next->successor_count;
    block->no_unroll |= next->no_unroll;
    block->diverges = next->diverges;
    block->was_guarded = false;
    next->successor_count = 0;
}

BasicBlock *cfg_split(Routine *routine, Instr *first)
{
    BasicBlock *block = first->block, *rest = block_new(routine, block->position + 1);
    for (Instr *instr = first, *next; instr; instr = next) {
        next = instr->next;
        instr_move(instr, rest, NULL);
    }
    rest->successors = block->successors;
    rest->successor_count = block->successor_count;
    rest->diverges = block->diverges;
    block->was_guarded = false;
    return rest;
}

void cfg_simplify(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine)
        fold_branch(block);
    sort_reverse_postorder(routine);
    FOR_EACH_BLOCK (block, routine) {
        for (uint32_t edge = 0; edge < block->successor_count; edge++)
            if (block->last->op.opcode == OP_BRA)
                skip_empty(routine, block, edge);
        fold_branch(block);
    }
    sort_reverse_postorder(routine);
    find_predecessors(routine);
    FOR_EACH_BLOCK (block, routine)
        while (block->last && only_jumps(block) && block->successors[0]->predecessor_count == 1)
            cfg_merge(block, block->successors[0]);
    cfg_analyze(routine);
}
