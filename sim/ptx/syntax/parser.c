/* parser.c: makes the symbols that declarations and statements introduce. */
#include "sim/ptx/syntax/parser.h"

#include <string.h>

const char *numbered_name(PtxParser *parser, const char *name, uint32_t number)
{
    g_autofree char *text = g_strdup_printf("%s%u", name, number);
    return arena_string(&parser->module->arena, text, strlen(text));
}

PtxSymbol *symbols_reversed(PtxSymbol *list)
{
    PtxSymbol *result = NULL;
    while (list) {
        PtxSymbol *next = list->next;
        list->next = result;
        result = list;
        list = next;
    }
    return result;
}

PtxSymbol *symbol_new(PtxParser *parser, SymbolKind kind, const char *name)
{
    PtxSymbol *symbol = ARENA_NEW(&parser->module->arena, PtxSymbol, 1);
    if (kind == SYMBOL_REGISTER || kind == SYMBOL_VARIABLE)
        *symbol = parser->pattern;
    symbol->variable.symbol = name;
    symbol->kind = kind;
    symbol->linkage = parser->linkage;
    symbol->module = parser->module;
    symbol->line = parser->rest.line;
    return symbol;
}
