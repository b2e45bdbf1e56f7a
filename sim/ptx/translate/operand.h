/* operand.h: reads and writes the current instruction's operands, as 32-bit words. */
#pragma once

#include "sim/ptx/translate/translator.h"

unsigned operand_count(const PtxTranslator *t);

/* The instruction's operand, or a part of one. It is an error if there is none. */
const Expr *operand(PtxTranslator *t, unsigned index);
const Expr *part_of(PtxTranslator *t, const Expr *expr, unsigned index);

/* The number of elements of a vector, in braces or in one register; 1 for a scalar. */
unsigned element_count(const Expr *expr);

/* An operand's words, with each element read as `type`. */
Words read_operand(PtxTranslator *t, const Expr *expr, Type type);
Value read_scalar(PtxTranslator *t, const Expr *expr, Type type);
uint32_t read_literal(PtxTranslator *t, const Expr *expr);

/* The two words of an address in brackets, for an access to `space`, and its displacement. */
Words read_address(PtxTranslator *t, const Expr *expr, Space space, int32_t *offset);

/* Temporaries for a result that has `type` and is meant for `expr`. */
Words new_result(PtxTranslator *t, const Expr *expr, Type type);

/* Assigns `value` to the operand `expr`, which may be `_`. Read every source before calling it. */
void assign(PtxTranslator *t, const Expr *expr, Type type, Words value);

/* The first of the consecutive variables that hold a function's or a call's parameter. For a
 * parameter of no declared size, that is the local address of the caller's copy. */
Value parameter_words(PtxTranslator *t, const PtxSymbol *symbol);
unsigned symbol_words(const PtxSymbol *symbol);

/* Adds `more` to `words`. It is an error if they do not fit. */
void append(PtxTranslator *t, Words *words, Words more);
Words literal_pair(PtxTranslator *t, uint64_t bits);

/* Converts an address in `space` to a generic one, or the reverse. */
Words generic_address(PtxTranslator *t, Words address, Space space, bool is_reversed);
