/* allocate.c: register allocation, by first fit. In the order in which their live ranges start,
 * each value takes the lowest slot that is free throughout its range. */
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/passes/codegen/codegen.h"

/* The slots of one kind: registers, or predicates. */
typedef struct slot_file {
    GPtrArray *busy; /* for each slot, a bit for each program point at which it is in use */
    uint32_t first;
} SlotFile;

/* The mask of the points in 64-bit word number `word` that lie in the segment. Only the segment's
 * first and last words are partial. */
static uint64_t segment_bits(const LiveSegment *segment, uint32_t word)
{
    uint64_t bits = UINT64_MAX;
    if (word == segment->first / 64)
        bits &= UINT64_MAX << segment->first % 64;
    if (word == segment->last / 64)
        bits &= UINT64_MAX >> (63 - segment->last % 64);
    return bits;
}

static bool is_free(const uint64_t *busy, const LiveSegment *range)
{
    for (; range; range = range->next)
        for (uint32_t word = range->first / 64; word <= range->last / 64; word++)
            if (busy[word] & segment_bits(range, word))
                return false;
    return true;
}

static uint32_t take_slot(SlotFile *file, const LiveSegment *range, uint32_t points)
{
    uint32_t slot = 0;
    while (slot < file->busy->len && !is_free(file->busy->pdata[slot], range))
        slot++;
    if (slot == file->busy->len)
        g_ptr_array_add(file->busy, g_new0(uint64_t, points / 64 + 1));
    uint64_t *busy = file->busy->pdata[slot];
    for (; range; range = range->next)
        for (uint32_t word = range->first / 64; word <= range->last / 64; word++)
            busy[word] |= segment_bits(range, word);
    return file->first + slot;
}

static int compare_starts(const void *first, const void *second, void *data)
{
    LiveSegment *const *ranges = data;
    uint32_t a = ranges[*(const uint32_t *)first]->first,
             b = ranges[*(const uint32_t *)second]->first;
    return (a > b) - (a < b);
}

bool allocate_slots(Routine *routine, uint32_t first_register, uint32_t first_predicate)
{
    count_uses(routine);
    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    LiveSegment **ranges = liveness_ranges(&liveness);
    uint32_t points = block_at(routine, routine->blocks->len - 1)->last->mark + 2;

    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t index = 1; index < routine->values->len; index++) {
        ValueInfo *info = value_info(routine, index);
        info->slot = info->is_predicate ? PREDICATE_SINK : REGISTER_SINK;
        if (info->uses > 0)
            g_array_append_val(order, index);
    }
    g_array_sort_with_data(order, compare_starts, ranges);

    g_autoptr(GPtrArray) busy_registers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) busy_predicates = g_ptr_array_new_with_free_func(g_free);
    SlotFile registers = {busy_registers, first_register};
    SlotFile predicates = {busy_predicates, first_predicate};
    for (uint32_t i = 0; i < order->len; i++) {
        uint32_t index = g_array_index(order, uint32_t, i);
        ValueInfo *info = value_info(routine, index);
        uint32_t slot =
            take_slot(info->is_predicate ? &predicates : &registers, ranges[index], points);
        if (slot >= MAX_SLOTS)
            return false;
        info->slot = (Operand)(info->is_predicate ? OPERAND_PREDICATE | slot : slot);
    }
    routine->register_count = busy_registers->len;
    routine->predicate_count = busy_predicates->len;
    return true;
}
