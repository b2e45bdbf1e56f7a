/* coalesce.c: move coalescing. It merges a move's source and destination into one register unless
 * they interfere, which is when either is written while the other is live with a different value.
 * Moves in the deepest loops are tried first. */
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/ir/match.h"
#include "sim/ptx/passes/codegen/codegen.h"

typedef struct web_write {
    const Instr *instr;
    struct web_write *next;
} WebWrite;

/* A set of values that share a register, as a node of a union-find forest. The root has the set's
 * live range and its writes, both in program order. */
typedef struct web {
    uint32_t parent;
    LiveSegment *range;
    WebWrite *writes;
} Web;

/* The root of the value's web. It halves the path on the way, which keeps the trees shallow. */
static uint32_t find_web(Web *webs, Value value)
{
    uint32_t index = value_index(value);
    while (webs[index].parent != index)
        index = webs[index].parent = webs[webs[index].parent].parent;
    return index;
}

static bool is_copy(const Instr *instr)
{
    return instr->op.opcode == OP_MOV && is_register(instr->src[0]) &&
           !(instr->src[0] & VALUE_NEGATED);
}

/* Whether the web `writer` is written while `holder` is live, other than by a copy of either. */
static bool overwrites(Web *webs, uint32_t writer, uint32_t holder)
{
    const LiveSegment *live = webs[holder].range;
    for (const WebWrite *write = webs[writer].writes; write; write = write->next) {
        const Instr *instr = write->instr;
        while (live && live->last <= instr->mark)
            live = live->next;
        if (!live)
            return false;
        uint32_t copied = is_copy(instr) ? find_web(webs, instr->src[0]) : 0;
        if (live->first <= instr->mark + 1 && copied != holder && copied != writer)
            return true;
    }
    return false;
}

static LiveSegment *merge_ranges(LiveSegment *a, LiveSegment *b)
{
    LiveSegment *merged = NULL, *last = NULL;
    while (a || b) {
        LiveSegment **earlier = a && (!b || a->first < b->first) ? &a : &b, *segment = *earlier;
        *earlier = segment->next;
        segment->next = NULL;
        if (last && segment->first <= last->last + 1)
            last->last = MAX(last->last, segment->last);
        else
            last = *(last ? &last->next : &merged) = segment;
    }
    return merged;
}

static WebWrite *merge_writes(WebWrite *a, WebWrite *b)
{
    WebWrite *merged = NULL, **end = &merged;
    while (a && b) {
        WebWrite **earlier = a->instr->mark < b->instr->mark ? &a : &b;
        *end = *earlier;
        end = &(*earlier)->next;
        *earlier = *end;
    }
    *end = a ? a : b;
    return merged;
}

static void try_to_merge(Web *webs, const Instr *copy)
{
    uint32_t a = find_web(webs, copy->dst[0]), b = find_web(webs, copy->src[0]);
    if (a == b || overwrites(webs, a, b) || overwrites(webs, b, a))
        return;
    webs[a].range = merge_ranges(webs[a].range, webs[b].range);
    webs[a].writes = merge_writes(webs[a].writes, webs[b].writes);
    webs[b].parent = a;
}

static int compare_copies(const void *first, const void *second)
{
    const Instr *a = *(Instr *const *)first, *b = *(Instr *const *)second;
    return (int)loop_depth(b->block->loop) - (int)loop_depth(a->block->loop);
}

static bool is_never_read(const Web *webs, const Instr *move)
{
    const LiveSegment *segment = webs[value_index(move->dst[0])].range;
    while (segment->last <= move->mark)
        segment = segment->next;
    return segment->last == move->mark + 1;
}

static void rename_value(Routine *routine, Web *webs, Value *value)
{
    if (!is_register(*value))
        return;
    uint32_t web = find_web(webs, *value);
    value_info(routine, web)->varies |= value_info(routine, *value)->varies;
    value_info(routine, web)->definition = NULL;
    value_info(routine, web)->is_variable = true;
    /* Replaces the index, and keeps the flag bits above it. */
    *value += web - value_index(*value);
}

/* Moves the writes of variables to the end of their block, and the increment of a loop's counter or
 * pointer as late as possible. The old value is then dead, so the two can share a register. */
static void delay_writes(const Routine *routine, BasicBlock *block)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    Instr *end = block->last;
    for (Instr *instr = end->prev, *previous; instr; instr = previous) {
        previous = instr->prev;
        if (instr->op.opcode != OP_MOV || !value_info(routine, instr->dst[0])->is_variable)
            continue;
        instr_move(instr, block, end);
        end = instr;
        Instr *step = definition_of(routine, instr->src[0]);
        if (block->loop && step && step->block == block && step->op.opcode == OP_ADD &&
            is_integer(step->op.types[0]) && bundle_start(step) == step &&
            !op_has(&step->op, MOD_CC))
            g_ptr_array_add(steps, step);
    }
    for (unsigned i = 0; i < steps->len; i++) {
        Instr *step = steps->pdata[i], *user = step->next;
        while (!reads_result(user, step))
            user = user->next;
        instr_move(step, block, bundle_start(user));
    }
}

void coalesce_moves(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine)
        delay_writes(routine, block);
    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    LiveSegment **ranges = liveness_ranges(&liveness);
    Web *webs = ARENA_NEW(&liveness.arena, Web, routine->values->len);
    for (uint32_t i = 0; i < routine->values->len; i++)
        webs[i] = (Web){.parent = i, .range = ranges[i]};

    g_autoptr(GPtrArray) copies = g_ptr_array_new();
    for (uint32_t b = routine->blocks->len; b-- > 0;)
        for (Instr *instr = block_at(routine, b)->last; instr; instr = instr->prev) {
            if (instr->op.opcode == OP_MOV && is_never_read(webs, instr)) {
                instr_remove(instr);
                continue;
            }
            if (is_copy(instr))
                g_ptr_array_add(copies, instr);
            for (unsigned i = 0; i < instr->dst_count; i++) {
                WebWrite *write = ARENA_NEW(&liveness.arena, WebWrite, 1);
                *write = (WebWrite){instr, webs[value_index(instr->dst[i])].writes};
                webs[value_index(instr->dst[i])].writes = write;
            }
        }
    g_ptr_array_sort(copies, compare_copies);
    for (unsigned i = 0; i < copies->len; i++)
        try_to_merge(webs, copies->pdata[i]);

    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            FOR_EACH_SOURCE (source, instr)
                rename_value(routine, webs, source);
            for (unsigned i = 0; i < instr->dst_count; i++)
                rename_value(routine, webs, &instr->dst[i]);
            if (instr->op.opcode == OP_MOV && instr->dst[0] == instr->src[0])
                instr_remove(instr);
        }
}
