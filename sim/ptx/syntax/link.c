/* link.c: resolves each module's symbols to their definitions, and initializes variables. */
#include "sim/ptx/syntax/link.h"
#include "sim/ptx/syntax/reader.h"

#include <string.h>

/* A function's address only identifies it, and lies in no allocation. Its low word is unique. */
static const uint64_t FIRST_FUNCTION_ADDRESS = 0x1000;
enum { FUNCTION_SPACING = 16 };

struct program {
    GPtrArray *modules;
    GPtrArray *entries, *variables, *functions;
    GPtrArray *pointees;     /* see program_pointees; NULL until it is needed */
    GHashTable *public;      /* the definitions that all modules see, by name */
    GHashTable *first_named; /* the first definition of each name, public or private */
};

typedef bool SymbolVisit(Program *program, PtxSymbol *symbol, GError **error);

static bool visit_symbols(Program *program, SymbolVisit *visit, GError **error)
{
    for (unsigned m = 0; m < program->modules->len; m++) {
        const PtxModule *module = program->modules->pdata[m];
        for (unsigned s = 0; s < module->symbols->len; s++)
            if (!visit(program, module->symbols->pdata[s], error))
                return false;
    }
    return true;
}

#define link_fail(error, symbol, ...)                                                              \
    ptx_fail(error, PTX_ERROR_LINK, (symbol)->module->ptx.name, (symbol)->line, __VA_ARGS__)

/* Makes a weak or visible definition public. A visible one replaces a weak one. */
static bool publish(Program *program, PtxSymbol *symbol, GError **error)
{
    if (!symbol->definition || symbol->linkage < LINKAGE_WEAK)
        return true;
    const PtxSymbol *rival = g_hash_table_lookup(program->public, symbol_name(symbol));
    if (!rival || rival->linkage < symbol->linkage)
        g_hash_table_insert(program->public, (char *)symbol_name(symbol), symbol);
    else if (symbol->linkage == LINKAGE_VISIBLE)
        return link_fail(error, symbol, "%s is also defined at %s:%u", symbol_name(symbol),
                         rival->module->ptx.name, rival->line);
    return true;
}

/* Points a symbol that is not private at the public definition of its name. */
static bool bind(Program *program, PtxSymbol *symbol, GError **error)
{
    PtxSymbol *definition = g_hash_table_lookup(program->public, symbol_name(symbol));
    if (!definition || symbol->linkage == LINKAGE_PRIVATE)
        return true;
    if (definition->kind != symbol->kind || definition->variable.space != symbol->variable.space)
        return link_fail(error, symbol, "%s is something else at %s:%u", symbol_name(symbol),
                         definition->module->ptx.name, definition->line);
    symbol->definition = definition;
    return true;
}

static bool follow_alias(Program *program, PtxSymbol *symbol, GError **error)
{
    (void)program;
    const PtxSymbol *alias = symbol->definition;
    if (!alias || !alias->targets)
        return true;
    PtxSymbol *aliasee = module_find(alias->module, alias->targets->name);
    if (!aliasee || !aliasee->function || !aliasee->function->body.text)
        return link_fail(error, alias, "%s is an alias of %s, which is no function with a body",
                         symbol_name(alias), alias->targets->name);
    symbol->definition = aliasee;
    return true;
}

/* Lists a definition among the program's functions or variables, and resolves its relocations. */
static bool collect(Program *program, PtxSymbol *symbol, GError **error)
{
    if (symbol->definition != symbol || symbol->variable.space == SPACE_SHARED)
        return true;
    if (!g_hash_table_contains(program->first_named, symbol_name(symbol)))
        g_hash_table_insert(program->first_named, (char *)symbol_name(symbol), symbol);
    if (symbol->function) {
        symbol->variable.address =
            FIRST_FUNCTION_ADDRESS + (uint64_t)FUNCTION_SPACING * program->functions->len;
        g_ptr_array_add(program->functions, symbol->function);
        symbol->function->entry.text = symbol->module->index;
        if (symbol->function->is_kernel)
            g_ptr_array_add(program->entries, &symbol->function->entry);
        return true;
    }

    g_ptr_array_add(program->variables, &symbol->variable);
    for (Relocation *at = symbol->relocations; at; at = at->next) {
        PtxSymbol *target = at->address.symbol = module_find(symbol->module, at->address.name);
        /* A table of virtual functions may name some that are never defined, nor called. */
        if (!target || (!target->definition && !target->function))
            return link_fail(error, symbol, "%s is not defined", at->address.name);
        if (target->variable.space == SPACE_SHARED)
            return link_fail(error, symbol, "an initial value cannot be a shared address");
        target->address_taken = true;
    }
    return true;
}

Program *program_new(const PtxText *modules, size_t count, GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->modules = g_ptr_array_new_with_free_func((GDestroyNotify)module_free);
    program->entries = g_ptr_array_new();
    program->variables = g_ptr_array_new();
    program->functions = g_ptr_array_new();
    program->public = g_hash_table_new(g_str_hash, g_str_equal);
    program->first_named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        PtxModule *module = module_read(&modules[i], error);
        if (!module)
            return NULL;
        module->index = (uint32_t)i;
        g_ptr_array_add(program->modules, module);
    }
    bool linked = visit_symbols(program, publish, error) && visit_symbols(program, bind, error) &&
                  visit_symbols(program, follow_alias, error) &&
                  visit_symbols(program, collect, error);
    return linked ? g_steal_pointer(&program) : NULL;
}

void program_free(Program *program)
{
    g_ptr_array_unref(program->modules);
    g_ptr_array_unref(program->entries);
    g_ptr_array_unref(program->variables);
    g_ptr_array_unref(program->functions);
    g_clear_pointer(&program->pointees, g_ptr_array_unref);
    g_hash_table_unref(program->public);
    g_hash_table_unref(program->first_named);
    g_free(program);
}

void ptx_list_names(const char *text, GHashTable *defined, GHashTable *declared)
{
    PtxModule *module = module_read(&(PtxText){"", text}, NULL);
    if (!module)
        return;
    for (unsigned i = 0; i < module->symbols->len; i++) {
        const PtxSymbol *symbol = module->symbols->pdata[i];
        if (symbol->linkage != LINKAGE_PRIVATE)
            g_hash_table_add(symbol->definition ? defined : declared,
                             g_strdup(symbol_name(symbol)));
    }
    module_free(module);
}

const GPtrArray *program_entries(const Program *program)
{
    return program->entries;
}

const GPtrArray *program_variables(const Program *program)
{
    return program->variables;
}

const Entry *program_find_entry(const Program *program, const char *symbol)
{
    const PtxSymbol *found = g_hash_table_lookup(program->first_named, symbol);
    return found && found->function && found->function->is_kernel ? &found->function->entry : NULL;
}

Variable *program_find_variable(const Program *program, const char *symbol)
{
    PtxSymbol *found = g_hash_table_lookup(program->first_named, symbol);
    return found && !found->function ? &found->variable : NULL;
}

void variable_initialize(const Variable *variable, void *memory)
{
    const PtxSymbol *symbol = (const PtxSymbol *)variable;
    if (symbol->initial)
        memcpy(memory, symbol->initial->data, symbol->initial->len);
    for (const Relocation *at = symbol->relocations; at; at = at->next) {
        uint64_t address = at->address.symbol->variable.address + at->address.bits;
        if (at->address.byte)
            address = address >> 8 * (at->address.byte - 1) & 0xff;
        memcpy((char *)memory + at->offset, &address, at->size);
    }
}

const GPtrArray *program_pointees(Program *program)
{
    if (program->pointees)
        return program->pointees;
    /* A body that cannot be read cannot run, so it makes no pointers. */
    for (unsigned i = 0; i < program->functions->len; i++)
        function_read(program->functions->pdata[i], NULL);
    program->pointees = g_ptr_array_new();
    for (unsigned i = 0; i < program->functions->len; i++) {
        PtxFunction *function = program->functions->pdata[i];
        if (function->symbol->address_taken && !function->is_kernel)
            g_ptr_array_add(program->pointees, function);
    }
    return program->pointees;
}
