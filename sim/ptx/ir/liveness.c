/* liveness.c: backward data-flow analysis. The bit sets hold only the values that are live across
 * basic blocks, which keeps them small. */
#include "sim/ptx/ir/liveness.h"
#include "sim/base/bits.h"

#include "sim/ptx/ir/cfg.h"

static bool set_has(const uint64_t *set, uint32_t bit)
{
    return set[bit / 64] >> bit % 64 & 1;
}

static void set_add(uint64_t *set, uint32_t bit)
{
    set[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* Gives a bit to each value that some block reads before writing it. */
static void number_crossing_values(Liveness *liveness)
{
    g_autofree const BasicBlock **written_in = g_new0(const BasicBlock *, liveness->value_count);
    g_array_set_size(liveness->value_of, 1);
    FOR_EACH_BLOCK (block, liveness->routine)
        FOR_EACH_INSTR (instr, block) {
            FOR_EACH_SOURCE (source, instr) {
                Value value = *source & ~VALUE_NEGATED;
                uint32_t index = value_index(value);
                if (is_register(value) && written_in[index] != block && !liveness->bit_of[index]) {
                    liveness->bit_of[index] = liveness->value_of->len;
                    g_array_append_val(liveness->value_of, value);
                }
            }
            for (unsigned i = 0; i < instr->dst_count && instr_kills(instr); i++)
                written_in[value_index(instr->dst[i])] = block;
        }
    liveness->set_words = (liveness->value_of->len + 63) / 64;
}

/* Finds the block's kill set, and starts its `live_in` with the values that it reads before
 * writing. */
static void summarize(const Liveness *liveness, BasicBlock *block, uint64_t *killed)
{
    FOR_EACH_INSTR (instr, block) {
        FOR_EACH_SOURCE (source, instr) {
            uint32_t bit = is_register(*source) ? liveness->bit_of[value_index(*source)] : 0;
            if (bit && !set_has(killed, bit))
                set_add(block->live_in, bit);
        }
        for (unsigned i = 0; i < instr->dst_count && instr_kills(instr); i++)
            set_add(killed, liveness->bit_of[value_index(instr->dst[i])]);
    }
}

static uint64_t live_out_word(const BasicBlock *block, uint32_t word)
{
    uint64_t live = 0;
    for (uint32_t i = 0; i < block->successor_count; i++)
        live |= block->successors[i]->live_in[word];
    return live;
}

void liveness_find(Liveness *liveness, Routine *routine)
{
    *liveness = (Liveness){.routine = routine,
                           .value_count = routine->values->len,
                           .value_of = g_array_new(false, true, sizeof(Value))};
    liveness->bit_of = ARENA_NEW(&liveness->arena, uint32_t, liveness->value_count);
    number_crossing_values(liveness);

    size_t words = liveness->set_words;
    g_autofree uint64_t *killed = g_new0(uint64_t, words * routine->blocks->len);
    FOR_EACH_BLOCK (block, routine) {
        block->live_in = ARENA_NEW(&liveness->arena, uint64_t, words);
        summarize(liveness, block, killed + words * block->index);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = routine->blocks->len; b-- > 0;) {
            BasicBlock *block = block_at(routine, b);
            for (uint32_t w = 0; w < words; w++) {
                uint64_t added = live_out_word(block, w) & ~killed[words * b + w];
                changed |= (added & ~block->live_in[w]) != 0;
                block->live_in[w] |= added;
            }
        }
    }
}

void liveness_clear(Liveness *liveness)
{
    g_clear_pointer(&liveness->value_of, g_array_unref);
    arena_clear(&liveness->arena);
}

bool is_live_in(const Liveness *liveness, const BasicBlock *block, Value value)
{
    uint32_t index = value_index(value);
    return is_register(value) && index < liveness->value_count && liveness->bit_of[index] &&
           set_has(block->live_in, liveness->bit_of[index]);
}

bool is_live_out(const Liveness *liveness, const BasicBlock *block, Value value)
{
    for (uint32_t i = 0; i < block->successor_count; i++)
        if (is_live_in(liveness, block->successors[i], value))
            return true;
    return false;
}

uint32_t count_words_live_in(const Liveness *liveness, const BasicBlock *block)
{
    uint32_t count = 0;
    for (uint32_t bit = 1; bit < liveness->value_of->len; bit++)
        count += set_has(block->live_in, bit) &&
                 !(g_array_index(liveness->value_of, Value, bit) & VALUE_PREDICATE);
    return count;
}

static void list_live_out(const Liveness *liveness, const BasicBlock *block, GArray *values)
{
    g_array_set_size(values, 0);
    for (uint32_t w = 0; w < liveness->set_words; w++)
        FOR_EACH_BIT (bit, live_out_word(block, w))
            g_array_append_val(values, g_array_index(liveness->value_of, Value, w * 64 + bit));
}

/* Adds the points `first` to `last` to a live range. Ranges are built from the end of the routine
 * backwards, so only the first segment can need extending. */
static void cover(Liveness *liveness, LiveSegment **range, uint32_t first, uint32_t last)
{
    if (*range && (*range)->first <= last + 1) {
        (*range)->first = MIN((*range)->first, first);
        return;
    }
    LiveSegment *segment = ARENA_NEW(&liveness->arena, LiveSegment, 1);
    *segment = (LiveSegment){first, last, *range};
    *range = segment;
}

static void cover_block(Liveness *liveness, const BasicBlock *block, LiveSegment **ranges)
{
    uint32_t start = block->first->mark;
    for (Instr *instr = block->last; instr; instr = instr->prev) {
        uint32_t write = instr->mark + 1;
        for (unsigned i = 0; i < instr->dst_count; i++) {
            LiveSegment **range = &ranges[value_index(instr->dst[i])];
            if (!*range || (*range)->first > write)
                cover(liveness, range, write, write);
            else if (instr_kills(instr))
                (*range)->first = write;
        }
        FOR_EACH_SOURCE (source, instr)
            if (is_register(*source))
                cover(liveness, &ranges[value_index(*source)], start, instr->mark);
    }
}

LiveSegment **liveness_ranges(Liveness *liveness)
{
    const Routine *routine = liveness->routine;
    uint32_t point = 0;
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            instr->mark = point;
            point += 2;
        }

    LiveSegment **ranges = ARENA_NEW(&liveness->arena, LiveSegment *, routine->values->len);
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(Value));
    for (uint32_t b = routine->blocks->len; b-- > 0;) {
        const BasicBlock *block = block_at(routine, b);
        list_live_out(liveness, block, live);
        for (uint32_t i = 0; i < live->len; i++)
            cover(liveness, &ranges[value_index(g_array_index(live, Value, i))], block->first->mark,
                  block->last->mark + 1);
        cover_block(liveness, block, ranges);
    }
    return ranges;
}
