/* access_fault.c: describe a bad access, and the allocation nearest to it. */
#include "sim/exec/memory/access_fault.h"

#include "sim/exec/diagnose.h"
#include "sim/exec/memory/allocation_text.h"

/* More than any GPU's memory, so a wrong index cannot explain an address this far away. */
#define FAR_BYTES (UINT64_C(1) << 40)

static void append_nearest(GString *text, const AddressSpace *memory, uint64_t address)
{
    const Allocation *nearest = address_space_nearest(memory, address);
    if (!nearest) {
        g_string_append(text, ", and nothing is allocated");
        return;
    }
    uint64_t end = nearest->address + nearest->size;
    uint64_t gap =
        address < nearest->address ? nearest->address - address : address - MIN(address, end);
    if (gap > FAR_BYTES) {
        g_string_append(
            text, ", far from every allocation: the pointer may be null, unset or the host's");
        return;
    }
    if (address < nearest->address)
        g_string_append_printf(text, ", %" PRIu64 " bytes before", nearest->address - address);
    else if (address >= end)
        g_string_append_printf(text, ", %" PRIu64 " bytes after", address - end);
    else
        g_string_append_printf(text, ", %" PRIu64 " bytes into", address - nearest->address);
    g_string_append_printf(text, " the nearest allocation (%s%s%" PRIu64 " bytes at 0x%" PRIx64 ")",
                           nearest->name ? nearest->name : "", nearest->name ? ", " : "",
                           nearest->size, nearest->address);
}

static GString *describe_access(const WarpAccess *access, const char *flaw, uint64_t address,
                                Space space)
{
    bool is_wide = space == SPACE_GLOBAL || space == SPACE_CONST;
    const AddressSpace *memory = access->warp->block->core->machine->memory;
    const Allocation *freed = is_wide ? address_space_find_freed(memory, address) : NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s of %u bytes at %s address 0x%" PRIx64,
                    freed ? "use after free:" : flaw, access->writes ? "write" : "read",
                    access->size, memory_name(space), is_wide ? address : (uint32_t)address);
    if (freed) {
        append_place_in(g_string_append(text, ", "), freed, address);
        append_history(text, freed);
    } else if (is_wide) {
        append_nearest(text, memory, address);
    }
    return text;
}

void diagnose_misaligned(const WarpAccess *access, unsigned lane, uint64_t address, Space space,
                         Effect *effect)
{
    g_autoptr(GString) cause = describe_access(access, "misaligned", address, space);
    diagnose(access->warp, access->step, lane, effect, FAULT_MISALIGNED_ADDRESS, "%s", cause->str);
}

void diagnose_out_of_bounds(const WarpAccess *access, unsigned lane, uint64_t address, Space space,
                            uint64_t limit, Effect *effect)
{
    g_autoptr(GString) cause = describe_access(access, "out-of-bounds", address, space);
    if (space != SPACE_GLOBAL && space != SPACE_CONST)
        g_string_append_printf(cause, ", where that memory ends at 0x%" PRIx64, limit);
    if (space == SPACE_LOCAL && warp_kernel(access->warp)->unbounded_stack)
        g_string_append(cause, "; if the stack overflowed, raise cudaLimitStackSize");
    diagnose(access->warp, access->step, lane, effect, FAULT_ILLEGAL_ADDRESS, "%s", cause->str);
}

char *diagnose_stray(const WarpAccess *access, unsigned lane, uint64_t address)
{
    g_autoptr(GString) cause = describe_access(access, "out-of-bounds", address, SPACE_GLOBAL);
    g_autofree char *message = describe_fault(access->warp, access->step, lane, cause->str);
    return g_strconcat(
        message, "\n  it goes on, as on hardware; --set gpu.bounds=all makes this a fault", NULL);
}
