/* parser.c: makes the symbols that declarations and statements introduce. */
#include "sim/ptx/syntax/parser.h"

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
