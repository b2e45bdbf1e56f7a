/* parser.h: the state that the scanner and the grammar's actions share. Private to this folder.
 *
 * An action that finds an error records it and returns a harmless value. The scanner then gives no
 * more tokens, which ends the parse.
 */
#pragma once

#include "sim/ptx/syntax/syntax.h"

/* MAX_NUMBERED is the largest N in NAME<N> for anything but registers. */
enum { MAX_DIMENSIONS = 8, MAX_NUMBERED = 1 << 12 };

typedef struct ptx_parser {
    PtxModule *module;
    GError *error;

    /* The scanner's state. */
    int first_token;   /* says whether a module or a body follows */
    bool skips_braces; /* the next {...} is a body or a section, and becomes one token */
    TextSpan rest;     /* the text after the last token */
    TextSpan skipped;
    unsigned brace_depth;

    /* The declaration being read. */
    Linkage linkage;
    PtxSymbol pattern; /* the space, type and attributes that its names share */
    bool after_ptr;    /* after .ptr, attributes describe what the parameter points to */
    PtxSymbol *declared;
    uint64_t dimensions[MAX_DIMENSIONS];
    unsigned dimension_count, initial_depth, initial_rows;

    /* The function being read. */
    PtxFunction *function;
    const Scope *scope;
    GHashTable *locals; /* PtxSymbols, by scope and name */
    GPtrArray *target_lists;
    GHashTable *positions; /* the latest SourcePosition at each file, line and column */
    const SourcePosition *source;
    Statement **next_statement;
    uint32_t statement_count;
    uint32_t resolving; /* the number of the statement whose names are being resolved, from 0 */
    bool no_unroll;
} PtxParser;

typedef struct expr_list {
    Expr *first, *last;
    uint32_t count;
} ExprList;

/* The three numbers of a .loc directive. */
typedef struct loc_directive {
    uint64_t file, line, column;
} LocDirective;

#define parser_fail_at(parser, line, code, ...)                                                    \
    ptx_fail(&(parser)->error, code, (parser)->module->ptx.name, line, __VA_ARGS__)
#define parser_fail(parser, ...)                                                                   \
    parser_fail_at(parser, (parser)->rest.line, PTX_ERROR_INVALID, __VA_ARGS__)

/* The name that NAME<N> gives to one of its N. */
const char *numbered_name(PtxParser *parser, const char *name, uint32_t number);

/* Of a list of parameters, which the grammar builds from the last to the first. */
PtxSymbol *symbols_reversed(PtxSymbol *list);

/* A register or a variable takes its type and attributes from the declaration being read. */
PtxSymbol *symbol_new(PtxParser *parser, SymbolKind kind, const char *name);
