/* diagnose.c: the messages of faults and deadlocks. */
#include "sim/exec/diagnose.h"

#include "sim/exec/spin.h"
#include "sim/exec/sync_group.h"

#include <string.h>

const char *memory_name(Space space)
{
    static const char *const names[] = {
        [SPACE_GENERIC] = "generic", [SPACE_GLOBAL] = "global",  [SPACE_SHARED] = "shared",
        [SPACE_LOCAL] = "local",     [SPACE_CONST] = "constant", [SPACE_PARAM] = "parameter",
    };
    return names[space];
}

Dim3 thread_of(const Warp *warp, unsigned lane)
{
    return dim3_place(warp->block->grid->block_size, warp->index * WARP_SIZE + lane);
}

void append_place(GString *text, const Kernel *kernel, const Op *op)
{
    const PtxLine *line = &kernel->lines[op->line];
    if (!line->source)
        g_string_append_printf(text, "%s:%u", line->ptx->name, line->number);
    for (const SourcePosition *at = line->source; at; at = at->inlined_at)
        g_string_append_printf(text, "%s%s:%u", at == line->source ? "" : ", inlined at ", at->file,
                               at->line);
}

char *describe_fault(const Warp *warp, const Step *step, unsigned lane, const char *cause)
{
    const Kernel *kernel = warp_kernel(warp);
    Dim3 block = warp->block->index, thread = thread_of(warp, lane);
    GString *text = g_string_new(NULL);
    append_place(text, kernel, step->op);
    g_string_append_printf(text, ": %s\n  in kernel %s, block (%u,%u,%u), thread (%u,%u,%u)", cause,
                           warp->block->grid->name, block.x, block.y, block.z, thread.x, thread.y,
                           thread.z);
    if (!kernel->lines[step->op->line].source)
        g_string_append(text, "\n  build with -lineinfo to see the source line");
    return g_string_free(text, false);
}

void diagnose_plainly(const Warp *warp, Effect *effect, FaultCode code, const char *message)
{
    Core *core = warp->block->core;
    if (!core->fault)
        core->fault = g_error_new_literal(KERNEL_FAULT, (int)code, message);
    if (effect)
        effect->kind = EFFECT_FAULT;
}

void diagnose(const Warp *warp, const Step *step, unsigned lane, Effect *effect, FaultCode code,
              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = describe_fault(warp, step, lane, cause);
    diagnose_plainly(warp, effect, code, message);
}

void diagnose_stuck_warp(const Warp *warp, Effect *effect)
{
    Dim3 block = warp->block->index;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "deadlock in kernel %s, block (%u,%u,%u), warp %u:", warp->block->grid->name,
                    block.x, block.y, block.z, warp->index);
    for (const WarpSplit *split = warp->parked; split < warp->parked + warp->parked_count;
         split++) {
        const Op *op = warp->step_at[split->pc]->op;
        g_string_append_printf(text, "\n  lanes 0x%08x wait at ", split->lanes);
        append_place(text, warp_kernel(warp), op);
        g_string_append_printf(text, " for lanes 0x%08x to reach %s",
                               collective_members(warp, op, split->lanes) & ~split->lanes,
                               op->opcode == OP_BAR || op->opcode == OP_BAR_CLUSTER
                                   ? "the barrier"
                                   : "the same warp collective");
    }
    diagnose_plainly(warp, effect, FAULT_DEADLOCK, text->str);
}

void diagnose_unsupported(const Kernel *kernel, const Op *op, GError **error)
{
    const PtxLine *line = &kernel->lines[op->line];
    const char *start = line->ptx->text;
    for (uint32_t number = 1; number < line->number && strchr(start, '\n'); number++)
        start = strchr(start, '\n') + 1;
    g_autofree char *instruction = g_strndup(start, strcspn(start, "\n"));
    g_autoptr(GString) source = g_string_new(NULL);
    if (line->source) {
        g_string_append(source, "\n  from ");
        append_place(source, kernel, op);
    }
    g_set_error(error, KERNEL_FAULT, FAULT_UNSUPPORTED,
                "%s:%u: this form of the instruction is not implemented: %s%s", line->ptx->name,
                line->number, g_strstrip(g_strdelimit(instruction, "\t", ' ')), source->str);
}

static void append_mbarrier(GString *text, const Warp *warp)
{
    const MbarrierWait *wait = &warp->mbarrier_wait;
    Mbarrier barrier = mbarrier_at(warp->block->shared + wait->address);
    int bytes = barrier.bytes;
    if (barrier.phase != wait->phase)
        return;
    g_string_append_printf(text,
                           " for the mbarrier at shared address 0x%x, whose phase of parity %d "
                           "lacks %u of its %u arrivals and ",
                           wait->address, wait->phase, (unsigned)barrier.pending,
                           (unsigned)barrier.expected);
    g_string_append_printf(text, bytes < 0 ? "has %d bytes more than were expected" : "%d bytes",
                           ABS(bytes));
}

static void append_cluster_barrier(GString *text, const Warp *warp)
{
    const Block *block = warp->block;
    g_string_append(text, " for the cluster's barrier, which lacks the blocks of rank");
    for (uint32_t rank = 0; rank < block->grid->cluster_blocks; rank++)
        if (block->cluster_barrier.arrivals[rank] < warp->cluster_waits)
            g_string_append_printf(text, " %u", rank);
}

static char *describe_warp(const Warp *warp)
{
    const Block *block = warp->block;
    const Kernel *kernel = warp_kernel(warp);
    bool waits = warp->state == WARP_AT_BARRIER;
    GString *text = g_string_new(waits || warp->mbarrier_wait.lanes ? "waiting at "
                                 : warp_spins(warp)                 ? "spinning at "
                                                                    : "running at ");
    /* A waiting warp's pc is already past its barrier. */
    append_place(text, kernel,
                 !waits && warp->mbarrier_wait.lanes ? warp->mbarrier_wait.op
                                                     : &kernel->ops[warp->pc - waits]);
    if (!waits && warp->mbarrier_wait.lanes)
        append_mbarrier(text, warp);
    else if (!waits && warp_spins(warp))
        g_string_append(text, " until a value in memory changes");
    if (block->at_wgmma >> warp->index & 1)
        g_string_append(text, " for the rest of its warpgroup to reach a wgmma");
    if (block->at_setmaxnreg >> warp->index & 1)
        g_string_append_printf(text, " for other warps to give up %d registers a thread",
                               warp->registers_wanted);
    if (block->cluster_barrier.waiting >> warp->index & 1)
        append_cluster_barrier(text, warp);
    FOR_EACH_BIT (id, block->barriers_in_use) {
        const Barrier *barrier = &block->barriers[id];
        if (barrier->waiting >> warp->index & 1)
            g_string_append_printf(text, " for barrier %u, which has %u of its %u warps",
                                   (unsigned)id, barrier->arrived,
                                   barrier->expected ? barrier->expected : block->live_warps);
    }
    return g_string_free(text, false);
}

void describe_block(const Block *block, GString *text)
{
    uint32_t count = block->grid->warps_per_block;
    char *states[MAX_BLOCK_WARPS];
    for (uint32_t i = 0; i < count; i++)
        states[i] = block->warps[i]->state == WARP_EXITED ? g_strdup("exited")
                                                          : describe_warp(block->warps[i]);
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && strcmp(states[end], states[first]) == 0)
            end++;
        g_string_append_printf(text, "\n  %s, block (%u,%u,%u), ", block->grid->name,
                               block->index.x, block->index.y, block->index.z);
        if (end - first == 1)
            g_string_append_printf(text, "warp %u: %s", first, states[first]);
        else
            g_string_append_printf(text, "warps %u to %u: %s", first, end - 1, states[first]);
    }
    for (uint32_t i = 0; i < count; i++)
        g_free(states[i]);
}
