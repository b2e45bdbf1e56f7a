/* spill.c: where ptxas's frame is larger than the PTX asks for, the rest holds registers that did
 * not fit. As many go there here: those that live longest for each time that they are used. Each is
 * stored after its last write in a block, and loaded before its first read. */
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/ir/match.h"
#include "sim/ptx/passes/machine/machine.h"

enum { TURNS = 8, DEEPEST = 6 }; /* what a loop is taken to do */

typedef struct spill_candidate {
    Value value;
    double length, accesses;
} SpillCandidate;

typedef struct spill_slot {
    bool is_spilled;
    int32_t offset;
    const BasicBlock *held_in, *stored_in;
} SpillSlot;

static double weight_of(const BasicBlock *block)
{
    double weight = 1;
    for (unsigned depth = MIN(loop_depth(block->loop), DEEPEST); depth > 0; depth--)
        weight *= TURNS;
    return weight;
}

static int compare_gains(const void *first, const void *second)
{
    const SpillCandidate *a = first, *b = second;
    double more = b->length * a->accesses - a->length * b->accesses;
    return more != 0 ? (more > 0) - (more < 0) : (a->value > b->value) - (a->value < b->value);
}

/* The best first. A value that is never live comes last, with no length. */
static SpillCandidate *rank_values(Routine *routine)
{
    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    LiveSegment **ranges = liveness_ranges(&liveness);
    SpillCandidate *candidates = g_new(SpillCandidate, routine->values->len);
    for (Value value = 0; value < routine->values->len; value++) {
        candidates[value] = (SpillCandidate){value, 0, 1};
        for (const LiveSegment *at = ranges[value]; at && !value_info(routine, value)->is_predicate;
             at = at->next)
            candidates[value].length += at->last - at->first;
    }
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            FOR_EACH_SOURCE (source, instr)
                if (is_register(*source))
                    candidates[value_index(*source)].accesses += weight_of(block);
            for (unsigned i = 0; i < instr->dst_count; i++)
                candidates[value_index(instr->dst[i])].accesses += weight_of(block);
        }
    qsort(candidates, routine->values->len, sizeof *candidates, compare_gains);
    return candidates;
}

static void add_stores(Routine *routine, BasicBlock *block, SpillSlot *homes)
{
    Value zero = immediate(routine, 0);
    Instr *after = NULL; /* the bundle */
    for (Instr *instr = block->last; instr; instr = instr->prev) {
        after = instr->fused ? after : instr->next;
        for (unsigned i = 0; i < instr->dst_count; i++) {
            SpillSlot *home = &homes[value_index(instr->dst[i])];
            if (!home->is_spilled || home->stored_in == block)
                continue;
            home->stored_in = block;
            build(&(Builder){routine, block, after, instr->op.line},
                  stack_access(OP_ST, home->offset), NO_WORDS, WORDS(zero, zero, instr->dst[i]));
        }
    }
}

static void add_loads(Routine *routine, BasicBlock *block, SpillSlot *homes)
{
    Value zero = immediate(routine, 0);
    FOR_EACH_INSTR (instr, block) {
        FOR_EACH_SOURCE (source, instr) {
            SpillSlot *home = &homes[is_register(*source) ? value_index(*source) : 0];
            if (!home->is_spilled || home->held_in == block)
                continue;
            home->held_in = block;
            Builder builder = builder_before(routine, bundle_start(instr));
            build(&builder, stack_access(OP_LD, home->offset), WORDS(*source), WORDS(zero, zero));
        }
        for (unsigned i = 0; i < instr->dst_count; i++)
            homes[value_index(instr->dst[i])].held_in = block;
    }
}

void spill_registers(Routine *routine)
{
    uint32_t frame_bytes = routine->lowering->options->frame_bytes;
    if (frame_bytes <= routine->frame_bytes || routine->allocates)
        return;
    g_autofree SpillCandidate *candidates = rank_values(routine);
    g_autofree SpillSlot *homes = g_new0(SpillSlot, routine->values->len);
    for (const SpillCandidate *next = candidates;
         next->length > 0 && routine->frame_bytes + 4 <= frame_bytes; next++) {
        homes[next->value] =
            (SpillSlot){.is_spilled = true, .offset = (int32_t)routine->frame_bytes};
        routine->frame_bytes += 4;
    }
    FOR_EACH_BLOCK (block, routine) {
        add_stores(routine, block, homes);
        add_loads(routine, block, homes);
    }
}
