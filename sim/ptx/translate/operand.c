/* operand.c: reads and writes an instruction's operands as words. */
#include "sim/ptx/translate/operand.h"

#include "sim/isa/names.h"
#include "sim/ptx/translate/special.h"

#include <string.h>

static const Expr missing = {.kind = EXPR_INTEGER};

unsigned operand_count(const PtxTranslator *t)
{
    unsigned count = t->statement->operands->count;
    return count - (count > 0 && t->mnemonic->has_policy);
}

const Expr *part_of(PtxTranslator *t, const Expr *expr, unsigned index)
{
    const Expr *part = expr_part(expr, index);
    if (!part)
        invalid(t, "%s has too few operands", t->statement->mnemonic);
    return part ? part : &missing;
}

const Expr *operand(PtxTranslator *t, unsigned index)
{
    t->operands_read = MAX(t->operands_read, index + 1);
    return part_of(t, t->statement->operands, index);
}

void append(PtxTranslator *t, Words *words, Words more)
{
    if (words->count + more.count > MAX_SOURCES) {
        invalid(t, "%s has too many operands", t->statement->mnemonic);
        return;
    }
    memcpy(words->at + words->count, more.at, more.count * sizeof(Value));
    words->count += more.count;
}

static bool names_register(const Expr *expr)
{
    return expr->kind == EXPR_NAME && expr->symbol && expr->symbol->kind == SYMBOL_REGISTER;
}

static bool is_sink(const Expr *expr)
{
    return expr->kind == EXPR_NAME && !expr->symbol && expr->name[0] == '_';
}

unsigned element_count(const Expr *expr)
{
    if (expr->kind == EXPR_VECTOR)
        return expr->count;
    if (expr->kind != EXPR_NAME || expr->suffix)
        return 1;
    return expr->symbol ? (names_register(expr) ? expr->symbol->vector : 1)
                        : special_elements(expr->name);
}

/* The first of a symbol's `count` consecutive variables, which are made on first use. */
static Value local_variables(PtxTranslator *t, uint32_t local_index, unsigned count,
                             bool is_predicate)
{
    if (t->locals[local_index] == NO_VALUE) {
        t->locals[local_index] = new_variable(t->builder.routine, is_predicate);
        while (count-- > 1)
            new_variable(t->builder.routine, is_predicate);
    }
    return t->locals[local_index];
}

unsigned symbol_words(const PtxSymbol *symbol)
{
    if (symbol->kind == SYMBOL_REGISTER)
        return symbol->vector * type_words(symbol->type);
    return is_unsized_parameter(symbol)
               ? 1
               : (unsigned)MIN((symbol->variable.size + 3) / 4, UINT32_MAX);
}

Value parameter_words(PtxTranslator *t, const PtxSymbol *symbol)
{
    return local_variables(t, symbol->local_index, symbol_words(symbol), symbol->type == TYPE_PRED);
}

/* The first variable of one element of a register. A suffix such as .y picks the element. */
static Value register_element(PtxTranslator *t, const Expr *expr, unsigned element)
{
    static const char components[] = "xyzwrgba";
    const PtxSymbol *symbol = expr->symbol;
    if (expr->suffix) {
        const char *letter = strlen(expr->suffix) == 1 ? strchr(components, *expr->suffix) : NULL;
        element = letter ? (letter - components) % 4 : symbol->vector;
    }
    if (element >= symbol->vector) {
        invalid(t, "%s has no element .%s", expr->name, expr->suffix);
        element = 0;
    }
    Value first = local_variables(t, symbol->local_index + expr->index * symbol->vector,
                                  symbol_words(symbol), symbol->type == TYPE_PRED);
    return first + element * type_words(symbol->type);
}

static bool check_register(PtxTranslator *t, const Expr *expr, Type type)
{
    Type declared = expr->symbol->type;
    if ((declared == TYPE_PRED) == (type == TYPE_PRED) && type_words(declared) >= type_words(type))
        return true;
    return invalid(t, "%s is .%s, where %s needs .%s", expr->name, type_name(declared),
                   t->statement->mnemonic, type_name(type));
}

static Words zero_extended(PtxTranslator *t, Words words, Type type)
{
    while (words.count < type_words(type))
        words.at[words.count++] = type == TYPE_PRED ? VALUE_FALSE : literal(t, 0);
    words.count = type_words(type);
    return words;
}

Words literal_pair(PtxTranslator *t, uint64_t bits)
{
    Value low = literal(t, (uint32_t)bits);
    return WORDS(low, literal(t, (uint32_t)(bits >> 32)));
}

/* The address of a variable, in its own space, or of a function. */
static Words symbol_address(PtxTranslator *t, const PtxSymbol *symbol, uint64_t offset)
{
    void *found;
    if (g_hash_table_lookup_extended(t->shared_addresses, symbol, NULL, &found))
        return literal_pair(t, GPOINTER_TO_UINT(found) + offset);
    if (g_hash_table_lookup_extended(t->frame_offsets, symbol, NULL, &found)) {
        Value distance = literal(t, GPOINTER_TO_UINT(found) + (uint32_t)offset);
        Value sum = build_word(&t->builder, FORM(OP_ADD, TYPE_S32), WORDS(t->frame, distance));
        return WORDS(sum, literal(t, 0));
    }
    if (is_unsized_parameter(symbol) && !t->function->is_kernel) {
        Words sum = WORDS(parameter_words(t, symbol), literal(t, (uint32_t)offset));
        return WORDS(build_word(&t->builder, FORM(OP_ADD, TYPE_S32), sum), literal(t, 0));
    }
    if (!symbol->definition)
        translator_fail(t, PTX_ERROR_LINK, "%s is not defined", symbol_name(symbol));
    else if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_FUNCTION)
        invalid(t, "%s has no address", symbol_name(symbol));
    else if (symbol->variable.space == SPACE_PARAM &&
             !(t->function->is_kernel && symbol->local_index < t->function->entry.parameter_count))
        invalid(t, "a call's parameter, such as %s, has no address", symbol_name(symbol));
    return literal_pair(t, symbol->variable.address + offset);
}

static Words read_register(PtxTranslator *t, const Expr *expr, Type type, unsigned element)
{
    Words words = NO_WORDS;
    if (!check_register(t, expr, type))
        return words;
    Value first = register_element(t, expr, element);
    while (words.count < type_words(type)) {
        words.at[words.count] = first + words.count;
        words.count++;
    }
    return words;
}

static Words read_name(PtxTranslator *t, const Expr *expr, Type type, unsigned element)
{
    Words words = names_register(expr) ? read_register(t, expr, type, element)
                  : expr->symbol       ? symbol_address(t, expr->symbol, expr->bits)
                                       : read_special(t, expr, element);
    if (expr->symbol && expr->symbol->variable.space == SPACE_CONST && type_bits(type) < 64)
        t->shortens_constant_addresses = true;
    bool is_predicate = words.at[0] & VALUE_PREDICATE;
    if (is_predicate != (type == TYPE_PRED) || (expr->negated && !is_predicate)) {
        invalid(t, "%s cannot take %s as this operand", t->statement->mnemonic, expr->name);
        return NO_WORDS;
    }
    if (expr->negated)
        words.at[0] = negated(words.at[0]);
    if (expr->bits == 0 || (expr->symbol && !names_register(expr)))
        return words;

    /* A register plus a constant. */
    Words sum = zero_extended(t, words, TYPE_S64);
    append(t, &sum, literal_pair(t, expr->bits));
    return build_pair(&t->builder, FORM(OP_ADD, TYPE_S64), sum);
}

static Words read_element(PtxTranslator *t, const Expr *expr, Type type, unsigned element)
{
    uint64_t bits = 0;
    if (expr->kind == EXPR_NAME)
        return zero_extended(t, read_name(t, expr, type, element), type);
    if (!expr_bits(expr, type, &bits))
        invalid(t, "%s needs a register or a .%s constant here", t->statement->mnemonic,
                type_name(type));
    if (type == TYPE_PRED)
        return WORDS(bits ? VALUE_TRUE : VALUE_FALSE);
    return zero_extended(t, literal_pair(t, bits), type);
}

static Type checked_type(PtxTranslator *t, Type type)
{
    if (type == TYPE_NONE)
        invalid(t, "%s lacks a type", t->statement->mnemonic);
    return type == TYPE_NONE ? TYPE_B32 : type;
}

Words read_operand(PtxTranslator *t, const Expr *expr, Type type)
{
    Words words = NO_WORDS;
    type = checked_type(t, type);
    if (expr->kind == EXPR_VECTOR)
        for (const Expr *part = expr->first; part; part = part->next)
            append(t, &words, read_element(t, part, type, 0));
    else
        for (unsigned i = 0; i < element_count(expr); i++)
            append(t, &words, read_element(t, expr, type, i));
    return words;
}

Value read_scalar(PtxTranslator *t, const Expr *expr, Type type)
{
    if (element_count(expr) != 1)
        invalid(t, "%s cannot take a vector here", t->statement->mnemonic);
    return read_operand(t, expr, type).at[0];
}

uint32_t read_literal(PtxTranslator *t, const Expr *expr)
{
    if (expr->kind != EXPR_INTEGER)
        invalid(t, "%s needs an integer constant here", t->statement->mnemonic);
    return (uint32_t)expr->bits;
}

/* A window starts at a multiple of 2^32, so only the high word changes. */
Words generic_address(PtxTranslator *t, Words address, Space space, bool is_reversed)
{
    uint32_t window = window_word(t->builder.routine, space);
    if (window != 0)
        address.at[1] =
            build_word(&t->builder, FORM(OP_ADD, TYPE_S32),
                       WORDS(address.at[1], literal(t, is_reversed ? -window : window)));
    return address;
}

/* On hardware, a constant's address fits 32 bits. Here it is a generic one, so if it has been cut
 * to its low word, this finds the high one again: that of the variable which it points into. */
static Value constant_high_word(PtxTranslator *t, Value low)
{
    const GPtrArray *variables = program_variables(t->program);
    Value high = literal(t, 0);
    uint64_t usual = 0;
    for (unsigned i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        uint64_t own = variable->address >> 32;
        if (variable->space != SPACE_CONST || own == usual)
            continue;
        if (usual == 0) {
            high = literal(t, (uint32_t)(usual = own));
            continue;
        }
        Value offset = build_word(&t->builder, FORM(OP_SUB, TYPE_S32),
                                  WORDS(low, literal(t, (uint32_t)variable->address)));
        Value is_inside = build_compare(&t->builder, MOD_LT, TYPE_U32,
                                        WORDS(offset, literal(t, (uint32_t)variable->size)));
        high = build_word(&t->builder, FORM(OP_SELP, TYPE_B32),
                          WORDS(literal(t, (uint32_t)own), high, is_inside));
    }
    return high;
}

Words read_address(PtxTranslator *t, const Expr *expr, Space space, int32_t *offset)
{
    if (expr->kind != EXPR_ADDRESS || expr->count != 1)
        invalid(t, "%s needs an address in brackets", t->statement->mnemonic);
    Expr base = *part_of(t, expr, 0);
    Type type = TYPE_B64;
    *offset = 0;
    if (names_register(&base)) {
        type = type_words(base.symbol->type) == 2 && !space_has_window(space) ? TYPE_B64 : TYPE_B32;
        if ((int64_t)base.bits == (int32_t)base.bits) {
            *offset = (int32_t)base.bits;
            base.bits = 0;
        }
    }
    Words address = zero_extended(t, read_element(t, &base, type, 0), TYPE_B64);
    if (space_has_window(space))
        address.at[1] = literal(t, 0);
    if (space == SPACE_CONST && names_register(&base) &&
        (type == TYPE_B32 || t->shortens_constant_addresses))
        address.at[1] = constant_high_word(t, address.at[0]);
    if (space == SPACE_GENERIC && base.kind == EXPR_NAME && base.symbol)
        return generic_address(t, address, base.symbol->variable.space, false);
    return address;
}

Words new_result(PtxTranslator *t, const Expr *expr, Type type)
{
    Words words = NO_WORDS;
    type = checked_type(t, type);
    Routine *routine = t->builder.routine;
    for (unsigned i = 0; i < element_count(expr) * type_words(type) && !t->error; i++)
        append(t, &words, WORDS(type == TYPE_PRED ? new_predicate(routine) : new_word(routine)));
    return words;
}

/* A register that is wider than the type gets the value sign-extended or zero-extended. */
static void assign_element(PtxTranslator *t, const Expr *expr, unsigned element, Type type,
                           const Value *value)
{
    if (is_sink(expr))
        return;
    if (!names_register(expr) || expr->negated || expr->bits != 0) {
        invalid(t, "%s needs a register for its result", t->statement->mnemonic);
        return;
    }
    if (!check_register(t, expr, type))
        return;
    Value first = register_element(t, expr, element);
    unsigned count = type_words(type);
    for (unsigned i = 0; i < type_words(expr->symbol->type); i++) {
        Value word = i < count ? value[i] : literal(t, 0);
        if (i >= count && type_family(type) == FAMILY_SIGNED)
            word = build_word(&t->builder, FORM(OP_SHR, TYPE_S32),
                              WORDS(value[count - 1], literal(t, 31)));
        build_move(&t->builder, first + i, word);
    }
}

void assign(PtxTranslator *t, const Expr *expr, Type type, Words value)
{
    type = checked_type(t, type);
    if (value.count != element_count(expr) * type_words(type))
        invalid(t, "the result of %s does not fit its operand", t->statement->mnemonic);
    if (t->error)
        return;

    /* A word may come from a register that an earlier word overwrites, as in a swap. So it is
     * copied to a temporary first. */
    for (unsigned i = 1; i < value.count; i++)
        if (is_register(value.at[i]) && !definition_of(t->builder.routine, value.at[i]))
            value.at[i] =
                build_move(&t->builder, new_like(t->builder.routine, value.at[i]), value.at[i])
                    ->dst[0];

    for (unsigned i = 0; i < element_count(expr); i++) {
        bool in_braces = expr->kind == EXPR_VECTOR;
        assign_element(t, in_braces ? expr_part(expr, i) : expr, in_braces ? 0 : i, type,
                       value.at + i * type_words(type));
    }
}
