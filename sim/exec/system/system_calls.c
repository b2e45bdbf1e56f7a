/* system_calls.c: run a call at once if the core has no journal, and else when that is committed.
 */
#include "sim/exec/system/system_calls.h"

#include "sim/exec/diagnose.h"
#include "sim/exec/memory/journal.h"
#include "sim/exec/system/device_printf.h"

static void print(const Machine *machine, const char *text, size_t length)
{
    if (machine->print)
        machine->print(machine->user, text, length);
}

static void apply_print(const JournalEntry *entry)
{
    print(entry->machine, (const char *)entry->words, entry->part.size);
}

void act_printf(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const Op *op = step->op;
    const Registers *registers = &warp->registers;
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_LANE (each, lanes) {
        unsigned lane = (unsigned)each;
        int used = device_printf(warp, lane, read_pair(registers, op->src, lane),
                                 read_pair(registers, op->src + 2, lane), text);
        if (op->dst_count)
            registers->words[op->dst[0]].lane[lane] = (uint32_t)used;
    }
    effect->kind = EFFECT_SYSTEM_CALL;
    const Core *core = warp->block->core;
    if (!core->journal) {
        print(core->machine, text->str, text->len);
        return;
    }
    /* The entry's words hold the text, and its footprint's size the length. */
    Footprint extent = {.size = (uint32_t)text->len};
    JournalEntry *entry = journal_add(warp, step, ENTRY_OTHER, &extent, apply_print,
                                      (uint32_t)(text->len / sizeof(Lanes) + 1));
    memcpy(entry->words, text->str, text->len);
}

/* The name of an allocation that was padded for alignment. `release` accepts an address inside
 * one. */
static const char aligned_name[] = "an aligned malloc's";

static uint64_t take_from_heap(const Block *block, uint64_t size, uint64_t alignment)
{
    AddressSpace *memory = block->core->machine->memory;
    uint64_t limit = block->grid->heap_bytes, room = MAX(size, 1) + alignment - 1;
    /* x & (x - 1) is zero only for a power of two. `room < size` catches overflow. */
    if (alignment == 0 || alignment & (alignment - 1) || room < size || room > limit ||
        address_space_used(memory, MEMORY_HEAP) > limit - room)
        return 0;
    const Allocation *made =
        address_space_allocate(memory, MEMORY_HEAP, room, alignment > 1 ? aligned_name : NULL);
    return made ? round_up(made->address, alignment) : 0;
}

/* The sources are the size, and perhaps an alignment. */
static void allocate(Warp *warp, const Op *op, LaneMask lanes)
{
    FOR_EACH_LANE (each, lanes) {
        unsigned lane = (unsigned)each;
        uint64_t address =
            take_from_heap(warp->block, read_pair(&warp->registers, op->src, lane),
                           op->src_count > 2 ? read_pair(&warp->registers, op->src + 2, lane) : 1);
        for (unsigned word = 0; word < op->dst_count; word++)
            warp->registers.words[op->dst[word]].lane[lane] = (uint32_t)(address >> 32 * word);
    }
}

static void release(Warp *warp, const Step *step, LaneMask lanes)
{
    Machine *machine = warp->block->core->machine;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t address = read_pair(&warp->registers, step->op->src, (unsigned)lane);
        const Allocation *found = address_space_find(machine->memory, address);
        if (found && found->kind == MEMORY_HEAP &&
            (found->address == address || found->name == aligned_name)) {
            address_space_release(machine->memory, found);
            machine->releases++;
        } else if (address) {
            diagnose(warp, step, (unsigned)lane, NULL, FAULT_ILLEGAL_ADDRESS,
                     "free of 0x%" PRIx64 ", which is not a live result of malloc", address);
        }
    }
}

/* The warp waits for the commit, so its registers still hold the arguments then. */
static void apply_heap_call(const JournalEntry *entry)
{
    if (entry->step->op->opcode == OP_MALLOC)
        allocate(entry->warp, entry->step->op, entry->part.lanes);
    else
        release(entry->warp, entry->step, entry->part.lanes);
}

void act_heap_call(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const Core *core = warp->block->core;
    JournalEntry call = {.part.lanes = lanes, .warp = warp, .step = step};
    if (core->journal)
        journal_add(warp, step, ENTRY_OTHER, &call.part, apply_heap_call, 0);
    else
        apply_heap_call(&call);
    effect->kind = core->fault ? EFFECT_FAULT : EFFECT_SYSTEM_CALL;
}

/* The sources are the message, the file, the line and the function. The text is CUDA's own. */
void act_assert(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const Operand *sources = step->op->src;
    const Registers *registers = &warp->registers;
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_LANE (each, lanes) {
        unsigned lane = (unsigned)each;
        g_autofree char *message = device_string(warp, lane, read_pair(registers, sources, lane));
        g_autofree char *file = device_string(warp, lane, read_pair(registers, sources + 2, lane));
        g_autofree char *function =
            device_string(warp, lane, read_pair(registers, sources + 5, lane));
        Dim3 block = warp->block->index, thread = thread_of(warp, lane);
        g_string_append_printf(
            text, "%s%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.",
            text->len ? "\n" : "", file, read_word(registers, sources[4])[lane], function, block.x,
            block.y, block.z, thread.x, thread.y, thread.z, message);
    }
    diagnose_plainly(warp, effect, FAULT_ASSERT, text->str);
}
