/* expression.c: builds operands, and folds constant expressions by PTX's rules, which are C's on
 * 64-bit integers and doubles. */
#include "sim/ptx/syntax/expression.h"

#include <errno.h>
#include <string.h>

static Expr integer(uint64_t bits, bool is_unsigned)
{
    return (Expr){.kind = EXPR_INTEGER, .bits = bits, .is_unsigned = is_unsigned};
}

static Expr real(double value)
{
    return (Expr){.kind = EXPR_DOUBLE, .real = value};
}

static Expr not_constant(PtxParser *parser)
{
    parser_fail(parser, "this operator cannot take these operands");
    return integer(0, false);
}

/* Strips parentheses that only group an expression. */
static Expr bare(Expr expr)
{
    while (expr.kind == EXPR_LIST && expr.count == 1)
        expr = *expr.first;
    return expr;
}

Expr expr_integer(PtxParser *parser, const char *digits, unsigned base)
{
    char *end;
    errno = 0;
    uint64_t bits = g_ascii_strtoull(digits, &end, base);
    if (errno == ERANGE)
        parser_fail(parser, "this integer does not fit in 64 bits");
    return integer(bits, *end == 'U' || bits > INT64_MAX);
}

Expr expr_name(PtxParser *parser, const char *word)
{
    const char *dot = strchr(word, '.');
    if (!dot)
        return (Expr){.kind = EXPR_NAME, .name = word};
    const char *name = arena_string(&parser->module->arena, word, dot - word);
    return (Expr){.kind = EXPR_NAME, .name = name, .suffix = dot + 1};
}

Expr expr_unary(PtxParser *parser, int operation, Expr operand)
{
    Expr expr = bare(operand);
    if (operation == '+')
        return expr;
    if (expr.kind == EXPR_NAME && operation != '~') {
        expr.negated = !expr.negated;
        return expr;
    }
    if (operation == '-' && (expr.kind == EXPR_SINGLE || expr.kind == EXPR_DOUBLE)) {
        /* Negating a floating-point number flips its sign bit. */
        expr.bits ^= UINT64_C(1) << (expr.kind == EXPR_SINGLE ? 31 : 63);
        return expr;
    }
    if (expr.kind != EXPR_INTEGER)
        return not_constant(parser);
    if (operation == '-')
        return integer(-expr.bits, expr.is_unsigned);
    return operation == '!' ? integer(!expr.bits, false) : integer(~expr.bits, true);
}

/* `order` is negative, zero or positive, as for strcmp. */
static Expr compare(PtxParser *parser, int operation, int order)
{
    switch (operation) {
    case '<':
        return integer(order < 0, false);
    case '>':
        return integer(order > 0, false);
    case LESS_EQUAL:
        return integer(order <= 0, false);
    case GREATER_EQUAL:
        return integer(order >= 0, false);
    case EQUAL:
        return integer(order == 0, false);
    case UNEQUAL:
        return integer(order != 0, false);
    default:
        return not_constant(parser);
    }
}

static Expr fold_reals(PtxParser *parser, int operation, double a, double b)
{
    switch (operation) {
    case '+':
        return real(a + b);
    case '-':
        return real(a - b);
    case '*':
        return real(a * b);
    case '/':
        return real(a / b);
    default:
        return compare(parser, operation, (a > b) - (a < b));
    }
}

static Expr divide(PtxParser *parser, int operation, uint64_t a, uint64_t b, bool is_unsigned)
{
    if (b == 0) {
        parser_fail(parser, "division by zero in a constant expression");
        return integer(0, false);
    }
    if (operation == '%')
        return integer(a % b, false);
    if (is_unsigned)
        return integer(a / b, true);
    /* Dividing by -1 is done by negation, since INT64_MIN / -1 would trap on the host. */
    return integer(b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b), false);
}

static Expr fold_integers(PtxParser *parser, int operation, Expr left, Expr right)
{
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    switch (operation) {
    case '+':
        return integer(a + b, is_unsigned);
    case '-':
        return integer(a - b, is_unsigned);
    case '*':
        return integer(a * b, is_unsigned);
    case '/':
    case '%':
        return divide(parser, operation, a, b, is_unsigned);
    case '&':
        return integer(a & b, true);
    case '|':
        return integer(a | b, true);
    case '^':
        return integer(a ^ b, true);
    case LOGICAL_AND:
        return integer(a && b, false);
    case LOGICAL_OR:
        return integer(a || b, false);
    case SHIFT_LEFT:
        return integer(a << b % 64, left.is_unsigned);
    case SHIFT_RIGHT:
        return left.is_unsigned ? integer(a >> b % 64, true) : integer((int64_t)a >> b % 64, false);
    default: {
        bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
        return compare(parser, operation, less ? -1 : a != b);
    }
    }
}

Expr expr_binary(PtxParser *parser, int operation, Expr left, Expr right)
{
    Expr a = bare(left), b = bare(right);
    if (a.kind == EXPR_INTEGER && b.kind == EXPR_INTEGER)
        return fold_integers(parser, operation, a, b);
    if (a.kind == EXPR_DOUBLE && b.kind == EXPR_DOUBLE)
        return fold_reals(parser, operation, a.real, b.real);
    if (a.kind == EXPR_NAME && b.kind == EXPR_INTEGER && (operation == '+' || operation == '-')) {
        a.bits += operation == '+' ? b.bits : -b.bits;
        return a;
    }
    if (operation == '|' && b.kind == EXPR_NAME && (a.kind == EXPR_NAME || a.kind == EXPR_VECTOR))
        return expr_group(EXPR_PAIR, expr_append(parser, expr_append(parser, (ExprList){0}, a), b));
    return not_constant(parser);
}

Expr expr_cast(PtxParser *parser, const char *type, Expr operand)
{
    Expr expr = bare(operand);
    bool is_unsigned = g_str_equal(type, "u64");
    if (expr.kind != EXPR_INTEGER || !(is_unsigned || g_str_equal(type, "s64")))
        return not_constant(parser);
    return integer(expr.bits, is_unsigned);
}

Expr expr_choice(PtxParser *parser, Expr condition, Expr chosen, Expr otherwise)
{
    Expr test = bare(condition);
    if (test.kind != EXPR_INTEGER)
        return not_constant(parser);
    return bare(test.bits ? chosen : otherwise);
}

Expr expr_generic(PtxParser *parser, const char *word, Expr address)
{
    if (!g_str_equal(word, "generic") || address.kind != EXPR_NAME)
        return not_constant(parser);
    address.generic = true;
    return address;
}

/* PTX's mask operator, as in 0xff00(x), selects one byte of an integer or of an address. */
Expr expr_masked(PtxParser *parser, uint64_t mask, Expr operand)
{
    for (unsigned byte = 0; byte < sizeof mask; byte++) {
        if (mask != UINT64_C(0xff) << 8 * byte)
            continue;
        if (operand.kind == EXPR_INTEGER)
            return integer((operand.bits & mask) >> 8 * byte, true);
        operand.byte = byte + 1;
        return operand;
    }
    return not_constant(parser);
}

Expr expr_group(ExprKind kind, ExprList parts)
{
    Expr group = {.kind = kind, .first = parts.first, .count = parts.count};
    bool is_constant = kind == EXPR_LIST && parts.count == 1 && parts.first->kind < EXPR_NAME;
    return is_constant ? *parts.first : group;
}

Expr *expr_keep(PtxParser *parser, Expr expr)
{
    Expr *kept = ARENA_NEW(&parser->module->arena, Expr, 1);
    *kept = expr;
    return kept;
}

ExprList expr_append(PtxParser *parser, ExprList list, Expr part)
{
    Expr *kept = expr_keep(parser, part);
    if (list.last)
        list.last->next = kept;
    return (ExprList){list.first ? list.first : kept, kept, list.count + 1};
}
