/* expression.c: runs the scanner and the parser. */
#include "logparse/series/expression.h"

#include "logparse/base/bounds.h"
#include "logparse/series/grammar.y.h"
#define YYSTYPE EXPRESSION_STYPE
#include "logparse/series/scanner.l.h"

Series *expression_evaluate(const char *text, const ExpressionScope *scope, GError **error)
{
    if (strlen(text) > MAX_EXPRESSION_LENGTH) {
        logparse_fail(error, LOGPARSE_ERROR_LIMIT,
                      "the expression is longer than the limit of %d characters",
                      MAX_EXPRESSION_LENGTH);
        return NULL;
    }
    yyscan_t scanner = NULL;
    expression_lex_init(&scanner);
    expression__scan_string(text, scanner);
    g_autoptr(Series) result = NULL;
    bool parsed = expression_parse(scanner, scope, &result, error) == 0;
    expression_lex_destroy(scanner);
    if (parsed)
        return g_steal_pointer(&result);
    if (error && !g_error_matches(*error, LOGPARSE_ERROR, LOGPARSE_ERROR_MISSING))
        g_prefix_error(error, "%s: ", text);
    return NULL;
}

Series *expression_first_of(const char *formulas, const ExpressionScope *scope)
{
    g_auto(GStrv) list = g_strsplit(formulas, ";", -1);
    Series *series = NULL;
    for (char **formula = list; *formula && !series; formula++)
        series = expression_evaluate(*formula, scope, NULL);
    return series;
}
