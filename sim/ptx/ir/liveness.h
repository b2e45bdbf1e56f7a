/* liveness.h: where each value is still needed.
 *
 * Every write is masked by the lanes that run it, so liveness is a matter of one thread's paths,
 * whatever the rest of its warp does meanwhile.
 */
#pragma once

#include "sim/ptx/ir/ir.h"

typedef struct liveness {
    const Routine *routine;
    Arena arena;
    uint32_t value_count; /* later values are unknown to it */
    uint32_t *bit_of;     /* a value's place in a set, from 1; 0 if it never outlives a block */
    GArray *value_of;     /* the reverse */
    uint32_t set_words;
} Liveness;

/* Sets each block's `live_in`, which lasts as long as the result. */
void liveness_find(Liveness *liveness, Routine *routine);
void liveness_clear(Liveness *liveness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Liveness, liveness_clear)

bool is_live_in(const Liveness *liveness, const BasicBlock *block, Value value);
bool is_live_out(const Liveness *liveness, const BasicBlock *block, Value value);

uint32_t count_words_live_in(const Liveness *liveness, const BasicBlock *block);

/* Whether the instruction ends the life of what its destinations held. */
static inline bool instr_kills(const Instr *instr)
{
    return instr->guard == VALUE_TRUE || instr->overwrites;
}

/* Points in the layout. An instruction reads at its `mark`, which is even, and writes at the next.
 * A range is a list of segments in order; a value is live from `first` to `last` inclusive. */
typedef struct live_segment {
    uint32_t first, last;
    struct live_segment *next;
} LiveSegment;

/* Numbers the instructions, and returns each value's range, by index. A result that nothing reads
 * is live at the point of its write alone. */
LiveSegment **liveness_ranges(Liveness *liveness);
