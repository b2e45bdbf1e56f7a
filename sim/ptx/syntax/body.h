/* body.h: the grammar's actions for the statements of a function's body. */
#pragma once

#include "sim/ptx/syntax/parser.h"

void body_declare(PtxParser *parser, PtxSymbol *symbol);
void body_open_scope(PtxParser *parser);
void body_label(PtxParser *parser, TextSpan name);
/* Appends a name, or with a `range` of N, the names NAME0 to NAME(N-1). */
ExprList body_add_target(PtxParser *parser, ExprList list, const char *name, uint64_t range);
void body_prototype(PtxParser *parser, const char *name, PtxSymbol *results, PtxSymbol *parameters);
void body_targets(PtxParser *parser, const char *name, ExprList targets);
void body_pragma(PtxParser *parser, const char *text);
void body_location(PtxParser *parser, LocDirective location, const LocDirective *inlined_at);
void body_instruction(PtxParser *parser, Expr *guard, const char *mnemonic, ExprList operands,
                      uint32_t line);

/* Ties each name in the body to its symbol. Call it after the last statement. */
void body_resolve_names(PtxParser *parser);
