/* reader.c: sets up the parser for a module or for a function's body, and runs it. */
#include "sim/ptx/syntax/reader.h"

#include "sim/ptx/syntax/body.h"
#include "sim/ptx/syntax/grammar.h"

#include <string.h>

static const size_t MAX_TEXT_BYTES = (size_t)1 << 30;

PtxModule *module_read(const PtxText *ptx, GError **error)
{
    size_t length = strlen(ptx->text);
    if (length > MAX_TEXT_BYTES) {
        ptx_fail(error, PTX_ERROR_UNSUPPORTED, ptx->name, 1, "the module is larger than 1 GiB");
        return NULL;
    }
    PtxModule *module = module_new(ptx);
    PtxParser parser = {.module = module};
    parser_run(&parser, (TextSpan){module->ptx.text, length, 1});
    if (parser.error) {
        g_propagate_error(error, parser.error);
        g_clear_pointer(&module, module_free);
    }
    return module;
}

/* A function's own symbols are keyed by name and scope. 31 is just a small prime, to mix the
 * two. */
static unsigned hash_local(const void *key)
{
    const PtxSymbol *symbol = key;
    return g_str_hash(symbol_name(symbol)) * 31 + g_direct_hash(symbol->scope);
}

/* `%r` and `%r<4>` declare different names, so a range never equals a single register. */
static gboolean same_local(const void *first, const void *second)
{
    const PtxSymbol *a = first, *b = second;
    return a->scope == b->scope && !a->range == !b->range &&
           g_str_equal(symbol_name(a), symbol_name(b));
}

bool function_read(PtxFunction *function, GError **error)
{
    if (function->is_read)
        return true;
    g_autoptr(GHashTable) locals = g_hash_table_new(hash_local, same_local);
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) target_lists = g_ptr_array_new();
    PtxParser parser = {.module = function->symbol->module,
                        .rest = function->body,
                        .function = function,
                        .locals = locals,
                        .target_lists = target_lists,
                        .positions = positions,
                        .next_statement = &function->statements};
    function->statements = NULL;
    function->references = NULL;
    function->local_count = 0;

    body_open_scope(&parser);
    for (PtxSymbol *symbol = function->results; symbol; symbol = symbol->next)
        body_declare(&parser, symbol);
    for (PtxSymbol *symbol = function->parameters; symbol; symbol = symbol->next)
        body_declare(&parser, symbol);
    parser_run(&parser, function->body);
    if (!parser.error)
        body_resolve_names(&parser);

    function->is_read = !parser.error;
    if (parser.error)
        g_propagate_error(error, parser.error);
    return function->is_read;
}
