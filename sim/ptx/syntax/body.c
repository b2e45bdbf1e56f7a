/* body.c: collects a function's statements, then resolves each name in them to its symbol. That
 * waits for the end of the body because labels may be used before they are declared. */
#include "sim/ptx/syntax/body.h"

#include "sim/ptx/syntax/expression.h"

#include <string.h>

enum { MAX_LOCALS = 1 << 26, MAX_STATEMENTS = 1000000, MAX_PREFIX = 128 };

void body_declare(PtxParser *parser, PtxSymbol *symbol)
{
    PtxFunction *function = parser->function;
    symbol->scope = parser->scope;
    symbol->definition = symbol;
    symbol->local_index = function->local_count;
    bool is_storage = symbol->kind == SYMBOL_REGISTER || symbol->kind == SYMBOL_VARIABLE;
    symbol->first_statement = is_storage ? parser->statement_count : 0;
    function->local_count +=
        symbol->kind == SYMBOL_REGISTER ? MAX(symbol->range, 1) * symbol->vector : 1;
    if (function->local_count > MAX_LOCALS)
        parser_fail(parser, "the function declares too many registers");
    if (!g_hash_table_add(parser->locals, symbol))
        parser_fail_at(parser, symbol->line, PTX_ERROR_INVALID, "%s is declared twice",
                       symbol_name(symbol));
}

void body_open_scope(PtxParser *parser)
{
    Scope *scope = ARENA_NEW(&parser->module->arena, Scope, 1);
    scope->parent = parser->scope;
    parser->scope = scope;
}

static Statement *add_statement(PtxParser *parser, uint32_t line)
{
    Statement *statement = ARENA_NEW(&parser->module->arena, Statement, 1);
    *statement = (Statement){.scope = parser->scope, .source = parser->source, .line = line};
    if (++parser->statement_count > MAX_STATEMENTS)
        parser_fail_at(parser, line, PTX_ERROR_UNSUPPORTED,
                       "the function has more than %d statements", MAX_STATEMENTS);
    *parser->next_statement = statement;
    parser->next_statement = &statement->next;
    return statement;
}

void body_label(PtxParser *parser, TextSpan name)
{
    PtxSymbol *label = symbol_new(parser, SYMBOL_LABEL, name.text);
    label->line = name.line;
    body_declare(parser, label);
    add_statement(parser, label->line)->label = label;
}

ExprList body_add_target(PtxParser *parser, ExprList list, const char *name, uint64_t range)
{
    if (range == 0)
        return expr_append(parser, list, expr_name(parser, name));
    if (range > MAX_NUMBERED)
        parser_fail(parser, "%s<N> may name at most %d labels", name, MAX_NUMBERED);
    for (uint32_t i = 0; i < range && !parser->error; i++)
        list = expr_append(parser, list, expr_name(parser, numbered_name(parser, name, i)));
    return list;
}

void body_prototype(PtxParser *parser, const char *name, PtxSymbol *results, PtxSymbol *parameters)
{
    PtxSymbol *symbol = symbol_new(parser, SYMBOL_PROTOTYPE, name);
    symbol->results = symbols_reversed(results);
    symbol->parameters = symbols_reversed(parameters);
    body_declare(parser, symbol);
}

void body_targets(PtxParser *parser, const char *name, ExprList targets)
{
    PtxSymbol *symbol = symbol_new(parser, SYMBOL_TARGETS, name);
    symbol->targets = expr_keep(parser, expr_group(EXPR_VECTOR, targets));
    body_declare(parser, symbol);
    g_ptr_array_add(parser->target_lists, symbol);
}

/* Only "nounroll" matters. The other pragmas permit optimisations, and can be ignored. */
void body_pragma(PtxParser *parser, const char *text)
{
    parser->no_unroll |= g_str_equal(text, "nounroll");
}

/* Packs a location into a hash key: 16 bits for the file, 16 for the column and 32 for the line. */
static void *location_key(LocDirective location)
{
    static_assert(sizeof(void *) >= 8, "the key needs 64 bits");
    return GSIZE_TO_POINTER(location.file << 48 ^ location.column << 32 ^ location.line);
}

static SourcePosition *position_new(PtxParser *parser, LocDirective location)
{
    const char *file = g_hash_table_lookup(parser->module->files, GSIZE_TO_POINTER(location.file));
    if (!file || location.line == 0)
        return NULL;
    SourcePosition *position = ARENA_NEW(&parser->module->arena, SourcePosition, 1);
    *position = (SourcePosition){.file = file, .line = (uint32_t)location.line};
    return position;
}

/* `inlined_at` names only the nearest call site, whose own .loc came earlier. */
void body_location(PtxParser *parser, LocDirective location, const LocDirective *inlined_at)
{
    const SourcePosition *site = NULL;
    if (inlined_at) {
        site = g_hash_table_lookup(parser->positions, location_key(*inlined_at));
        site = site ? site : position_new(parser, *inlined_at);
    }
    SourcePosition *position = position_new(parser, location);
    if (!position) /* compiler-generated code counts as the line before it */
        return;
    position->inlined_at = site;
    g_hash_table_insert(parser->positions, location_key(location), position);
    parser->source = position;
}

void body_instruction(PtxParser *parser, Expr *guard, const char *mnemonic, ExprList operands,
                      uint32_t line)
{
    Statement *statement = add_statement(parser, line);
    statement->mnemonic = mnemonic;
    statement->guard = guard;
    statement->operands = expr_keep(parser, expr_group(EXPR_VECTOR, operands));
    statement->no_unroll = parser->no_unroll;
    parser->no_unroll = false;
}

/* Until a register or a variable is declared, its name has the meaning that it had outside. */
static PtxSymbol *if_declared(const PtxParser *parser, PtxSymbol *symbol)
{
    return symbol && symbol->first_statement <= parser->resolving ? symbol : NULL;
}

/* Finds a register such as %r7 that a range such as %r<8> declared. The range's own name may end in
 * digits, so each split of the name into a prefix and a number is tried. */
static PtxSymbol *find_in_range(PtxParser *parser, const Scope *scope, Expr *expr)
{
    char prefix[MAX_PREFIX];
    size_t length = g_strlcpy(prefix, expr->name, sizeof prefix);
    if (length >= sizeof prefix)
        return NULL;
    size_t split = length;
    while (split > 1 && g_ascii_isdigit(prefix[split - 1]))
        split--;
    for (; split < length; split++) {
        prefix[split] = '\0';
        PtxSymbol key = {.variable.symbol = prefix, .scope = scope, .range = 1};
        PtxSymbol *symbol = if_declared(parser, g_hash_table_lookup(parser->locals, &key));
        uint64_t index = g_ascii_strtoull(expr->name + split, NULL, 10);
        if (symbol && index < symbol->range) {
            expr->index = (uint32_t)index;
            return symbol;
        }
        prefix[split] = expr->name[split];
    }
    return NULL;
}

static PtxSymbol *find(PtxParser *parser, const Scope *scope, Expr *expr)
{
    for (; scope; scope = scope->parent) {
        PtxSymbol key = {.variable.symbol = expr->name, .scope = scope};
        PtxSymbol *symbol = find_in_range(parser, scope, expr);
        symbol = symbol ? symbol : if_declared(parser, g_hash_table_lookup(parser->locals, &key));
        if (symbol)
            return symbol;
    }
    return module_find(parser->module, expr->name);
}

typedef enum { USE_VALUE, USE_ACCESS, USE_CALL } NameUse;

static void resolve(PtxParser *parser, const Scope *scope, uint32_t line, Expr *expr, NameUse use)
{
    for (Expr *part = expr->first; part; part = part->next)
        resolve(parser, scope, line, part, expr->kind == EXPR_ADDRESS ? USE_ACCESS : use);
    if (expr->kind != EXPR_NAME)
        return;

    PtxSymbol *symbol = expr->symbol = find(parser, scope, expr);
    if (!symbol) {
        if (expr->name[0] != '%' && !g_str_equal(expr->name, "_"))
            parser_fail_at(parser, line, PTX_ERROR_INVALID, "%s is not declared", expr->name);
        return;
    }
    if (symbol->is_opaque)
        parser_fail_at(parser, line, PTX_ERROR_UNSUPPORTED,
                       "%s: texture and surface references are not supported: use objects",
                       expr->name);
    symbol->address_taken |= use == USE_VALUE;
    parser->function->calls_pointers |=
        use == USE_CALL &&
        (symbol->kind == SYMBOL_PROTOTYPE || symbol->kind == SYMBOL_TARGETS || symbol->relocations);
    Space space = symbol->variable.space;
    if (symbol->function || space == SPACE_SHARED || space == SPACE_LOCAL) {
        Reference *reference = ARENA_NEW(&parser->module->arena, Reference, 1);
        *reference = (Reference){symbol, parser->function->references};
        parser->function->references = reference;
    }
}

static bool is_call(const Statement *statement)
{
    const char *mnemonic = statement->mnemonic;
    return g_str_equal(mnemonic, "call") || g_str_has_prefix(mnemonic, "call.");
}

static void resolve_statement(PtxParser *parser, const Statement *statement)
{
    if (statement->guard)
        resolve(parser, statement->scope, statement->line, statement->guard, USE_VALUE);
    resolve(parser, statement->scope, statement->line, statement->operands,
            is_call(statement) ? USE_CALL : USE_VALUE);
}

void body_resolve_names(PtxParser *parser)
{
    for (unsigned i = 0; i < parser->target_lists->len; i++) {
        const PtxSymbol *list = parser->target_lists->pdata[i];
        resolve(parser, list->scope, list->line, list->targets, USE_VALUE);
    }
    for (const Statement *statement = parser->function->statements; statement;
         statement = statement->next, parser->resolving++)
        if (statement->mnemonic)
            resolve_statement(parser, statement);
}
