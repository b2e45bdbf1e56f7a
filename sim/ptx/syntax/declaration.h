/* declaration.h: the grammar's actions for directives and declarations. */
#pragma once

#include "sim/ptx/syntax/parser.h"

void declare_target(PtxParser *parser, const char *word);
void declare_address_size(PtxParser *parser, uint64_t bits);
void declare_file(PtxParser *parser, uint64_t number, const char *name);
void declare_alias(PtxParser *parser, const char *alias, const char *aliasee);
void declare_start(PtxParser *parser);
void declare_storage(PtxParser *parser, const char *word);
void declare_attribute(PtxParser *parser, const char *word);
void declare_alignment(PtxParser *parser, uint64_t alignment);
void declare_name(PtxParser *parser, const char *name, uint64_t range);
void declare_dimension(PtxParser *parser, uint64_t length);
void declare_initial(PtxParser *parser, Expr element);
void declare_member(PtxParser *parser);
void declare_row_start(PtxParser *parser);
void declare_row_end(PtxParser *parser);
void declare_variable(PtxParser *parser);
PtxSymbol *declare_parameter(PtxParser *parser, PtxSymbol *earlier);
void declare_function(PtxParser *parser, bool is_kernel, PtxSymbol *results, const char *name,
                      PtxSymbol *parameters);
void declare_tuning(PtxParser *parser, const char *word, ExprList values);
void declare_function_end(PtxParser *parser, TextSpan body);
