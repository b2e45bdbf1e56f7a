/* expression.h: the grammar's actions for operands and constant expressions. */
#pragma once

#include "sim/ptx/syntax/parser.h"

/* An operator of one character is named by that character, and a longer one by one of these. */
enum {
    SHIFT_LEFT = 256,
    SHIFT_RIGHT,
    LESS_EQUAL,
    GREATER_EQUAL,
    EQUAL,
    UNEQUAL,
    LOGICAL_AND,
    LOGICAL_OR
};
static_assert(SHIFT_LEFT > UCHAR_MAX, "these operators must differ from every character");

Expr expr_integer(PtxParser *parser, const char *digits, unsigned base);
Expr expr_name(PtxParser *parser, const char *word);
Expr expr_unary(PtxParser *parser, int operation, Expr operand);
Expr expr_binary(PtxParser *parser, int operation, Expr left, Expr right);
Expr expr_cast(PtxParser *parser, const char *type, Expr operand);
Expr expr_choice(PtxParser *parser, Expr condition, Expr chosen, Expr otherwise);
Expr expr_generic(PtxParser *parser, const char *word, Expr address);
Expr expr_masked(PtxParser *parser, uint64_t mask, Expr operand);
Expr expr_group(ExprKind kind, ExprList parts);
ExprList expr_append(PtxParser *parser, ExprList list, Expr part);
Expr *expr_keep(PtxParser *parser, Expr expr);
