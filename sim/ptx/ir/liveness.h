/* liveness.h: liveness analysis, and live ranges.
 *
 * A write changes only the lanes that run it. So liveness follows the paths of a single thread,
 * whatever the rest of its warp does meanwhile.
 */
#pragma once

#include "sim/ptx/ir/ir.h"

typedef struct liveness {
    const Routine *routine;
    Arena arena;
    uint32_t value_count; /* values made after the analysis are unknown to it */
    uint32_t *bit_of;     /* each value's bit in a live set; 0 if it is local to a block */
    GArray *value_of;     /* each bit's Value */
    uint32_t set_words;
} Liveness;

/* Sets each block's `live_in`, which lasts as long as the result. */
void liveness_find(Liveness *liveness, Routine *routine);
void liveness_clear(Liveness *liveness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Liveness, liveness_clear)

bool is_live_in(const Liveness *liveness, const BasicBlock *block, Value value);
bool is_live_out(const Liveness *liveness, const BasicBlock *block, Value value);

uint32_t count_words_live_in(const Liveness *liveness, const BasicBlock *block);

/* Whether the instruction kills the old contents of its destinations. A guarded one usually does
 * not, since the lanes that skip it keep them. */
static inline bool instr_kills(const Instr *instr)
{
    return instr->guard == VALUE_TRUE || instr->overwrites;
}

/* A live range is a sorted list of segments, each from program point `first` to `last` inclusive.
 * An instruction has two points: it reads at its `mark`, which is even, and writes at `mark` +
 * 1. */
typedef struct live_segment {
    uint32_t first, last;
    struct live_segment *next;
} LiveSegment;

/* Numbers the instructions, and returns each value's live range, by the value's index. A result
 * that nothing reads is live only at the point of its write. */
LiveSegment **liveness_ranges(Liveness *liveness);
