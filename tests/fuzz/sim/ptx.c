/* ptx.c: a PTX module, parsed, with its variables initialized and its kernels lowered. */
#include "sim/isa/listing.h"
#include "sim/ptx/program.h"
#include "tests/fuzz/fuzz.h"

#define NAME "fuzz.ptx"

enum { LARGEST_VARIABLE = 1 << 20 }; /* that is given memory here */

static void place_variables(const Program *program)
{
    const GPtrArray *variables = program_variables(program);
    for (unsigned i = 0; i < variables->len; i++)
        ((Variable *)variables->pdata[i])->address = (uint64_t)(i + 1) * LARGEST_VARIABLE;
    for (unsigned i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        if (variable->size > LARGEST_VARIABLE)
            continue;
        g_autofree void *memory = g_malloc0(variable->size + !variable->size);
        variable_initialize(variable, memory);
    }
}

static void lower(Program *program, const Entry *entry, bool optimize)
{
    const LowerOptions options = {.optimize = optimize,
                                  .contract = true,
                                  .load_cache = MODIFIER_COUNT,
                                  .store_cache = MODIFIER_COUNT,
                                  .compute_capability = 90,
                                  .reserved_shared = SYSTEM_SHARED_BYTES};
    g_autoptr(GError) error = NULL;
    g_autoptr(Kernel) kernel = program_lower(program, entry, &options, &error);
    if (!kernel) {
        g_assert_true(g_str_has_prefix(error->message, NAME ":"));
        return;
    }
    g_assert_cmpuint(kernel->entry, <, kernel->op_count);
    g_free(kernel_listing(kernel));
}

void fuzz_one(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = program_new(&(PtxText){NAME, text}, 1, &error);
    if (!program) {
        g_assert_true(g_str_has_prefix(error->message, NAME ":"));
        return;
    }
    place_variables(program);
    const GPtrArray *entries = program_entries(program);
    for (unsigned i = 0; i < entries->len; i++)
        lower(program, entries->pdata[i], size % 8 != 0);
}
