/* rematerialize.c: the hardware has seven predicate registers. Where a basic block needs more at
 * once, ptxas rematerialises one: it compares again, or reloads it from an ordinary register. Here,
 * the least recently used predicate is evicted, and a filler pays for its next read. */
#include "sim/ptx/passes/machine/filler.h"
#include "sim/ptx/passes/machine/machine.h"

enum { HARDWARE_PREDICATES = 7 };

typedef struct predicate_file {
    uint32_t held[HARDWARE_PREDICATES]; /* the values' indices, most recently used first */
    unsigned count;
    const BasicBlock **evicted_in; /* by a value's index */
    uint32_t *reads_left;          /* by a value's index, over the whole routine */
} PredicateFile;

static void release(PredicateFile *file, uint32_t index)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < file->count; i++)
        if (file->held[i] != index)
            file->held[kept++] = file->held[i];
    file->count = kept;
}

static void hold(PredicateFile *file, uint32_t index, const BasicBlock *block)
{
    release(file, index);
    file->evicted_in[index] = NULL;
    if (file->reads_left[index] == 0)
        return;
    if (file->count == HARDWARE_PREDICATES)
        file->evicted_in[file->held[--file->count]] = block;
    for (unsigned i = file->count++; i > 0; i--)
        file->held[i] = file->held[i - 1];
    file->held[0] = index;
}

static void track_predicates(PredicateFile *file, Routine *routine, Instr *instr)
{
    FOR_EACH_SOURCE (source, instr) {
        if (!is_register(*source) || !(*source & VALUE_PREDICATE))
            continue;
        uint32_t index = value_index(*source);
        if (file->evicted_in[index] == instr->block) {
            Builder builder = builder_ahead(routine, instr->block, instr);
            build_filler(&builder, UNIT_ALU, NO_WORDS, NO_WORDS);
        }
        file->reads_left[index]--;
        hold(file, index, instr->block);
    }
    for (unsigned i = 0; i < instr->dst_count; i++)
        if (instr->dst[i] & VALUE_PREDICATE)
            hold(file, value_index(instr->dst[i]), instr->block);
}

void rematerialize_predicates(Routine *routine)
{
    count_uses(routine);
    g_autofree const BasicBlock **evicted_in = g_new0(const BasicBlock *, routine->values->len);
    g_autofree uint32_t *reads_left = g_new(uint32_t, routine->values->len);
    for (Value value = 0; value < routine->values->len; value++)
        reads_left[value] = value_info(routine, value)->uses;
    FOR_EACH_BLOCK (block, routine) {
        PredicateFile file = {.evicted_in = evicted_in, .reads_left = reads_left};
        FOR_EACH_INSTR (instr, block)
            track_predicates(&file, routine, instr);
    }
}
