/* shared.c: gives an address to each shared variable that a kernel or its callees refer to. */
#include "sim/ptx/translate/shared.h"

#include "sim/base/bits.h"
#include "sim/ptx/syntax/reader.h"

enum { MAX_SHARED_BYTES = 1 << 24, DYNAMIC_ALIGNMENT = 16 };

typedef struct shared_search {
    GHashTable *seen;
    GPtrArray *functions, *variables;
} SharedSearch;

static void visit(SharedSearch *search, PtxSymbol *symbol)
{
    if (!g_hash_table_add(search->seen, symbol))
        return;
    if (symbol->variable.space == SPACE_SHARED)
        g_ptr_array_add(search->variables, symbol);
    else if (symbol->function && symbol->function->body.text && !symbol->function->is_kernel)
        g_ptr_array_add(search->functions, symbol->function);
}

static GPtrArray *find_variables(Program *program, PtxFunction *entry)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    SharedSearch search = {seen, functions, g_ptr_array_new()};
    g_ptr_array_add(functions, entry);
    for (unsigned i = 0; i < functions->len; i++) {
        PtxFunction *function = functions->pdata[i];
        if (!function_read(function, NULL)) /* translation reports it, if it is really called */
            continue;
        for (const Reference *named = function->references; named; named = named->next)
            visit(&search, named->symbol);
        const GPtrArray *pointees = function->calls_pointers ? program_pointees(program) : NULL;
        for (unsigned p = 0; pointees && p < pointees->len; p++)
            visit(&search, ((PtxFunction *)pointees->pdata[p])->symbol);
    }
    return search.variables;
}

static bool is_dynamic(const PtxSymbol *symbol)
{
    return symbol->linkage == LINKAGE_EXTERN && symbol->variable.size == 0;
}

static int compare_declarations(const void *first, const void *second)
{
    const PtxSymbol *a = *(PtxSymbol *const *)first, *b = *(PtxSymbol *const *)second;
    return (a->line > b->line) - (a->line < b->line);
}

GHashTable *place_shared(Program *program, PtxFunction *entry, Kernel *kernel, GError **error)
{
    g_autoptr(GPtrArray) variables = find_variables(program, entry);
    g_ptr_array_sort(variables, compare_declarations);
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);

    uint64_t end = kernel->shared_start, dynamic_alignment = 1;
    for (unsigned i = 0; i < variables->len; i++) {
        PtxSymbol *symbol = variables->pdata[i];
        uint32_t alignment = symbol->variable.alignment;
        if (is_dynamic(symbol)) {
            dynamic_alignment = MAX(dynamic_alignment, MAX(alignment, DYNAMIC_ALIGNMENT));
            continue;
        }
        end = round_up(end, alignment);
        g_hash_table_insert(addresses, symbol, GSIZE_TO_POINTER(end));
        end += symbol->variable.size;
        if (end > MAX_SHARED_BYTES) {
            ptx_fail(error, PTX_ERROR_INVALID, symbol->module->ptx.name, symbol->line,
                     "%s does not fit in shared memory", symbol_name(symbol));
            return NULL;
        }
    }
    end = round_up(end, dynamic_alignment);
    for (unsigned i = 0; i < variables->len; i++)
        if (is_dynamic(variables->pdata[i]))
            g_hash_table_insert(addresses, variables->pdata[i], GSIZE_TO_POINTER(end));
    kernel->shared_bytes = (uint32_t)end - kernel->shared_start;
    return g_steal_pointer(&addresses);
}
