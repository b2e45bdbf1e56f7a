/* grammar.y: the syntax of an expression. Each rule computes its value as it is reduced. */
%define api.pure full
%define api.prefix {expression_}
%define parse.error detailed
%param {void *scanner}
%parse-param {const ExpressionScope *scope} {Series **result} {GError **error}

%code requires {
#include "logparse/series/operations.h"
}

%code {
#include "logparse/base/bounds.h"

#define YYINITDEPTH MAX_EXPRESSION_DEPTH
#define YYMAXDEPTH MAX_EXPRESSION_DEPTH

int expression_lex(EXPRESSION_STYPE *value, void *scanner);

static void expression_error(void *scanner, const ExpressionScope *scope, Series **result, GError **error,
                             const char *message)
{
    (void)scanner;
    (void)scope;
    (void)result;
    if (g_str_has_prefix(message, "syntax error"))
        logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s", message);
    else
        logparse_fail(error, LOGPARSE_ERROR_LIMIT, "nested deeper than the limit of %d",
                      MAX_EXPRESSION_DEPTH);
}

#define OR_STOP(value)                                                                             \
    do {                                                                                           \
        if (!(value))                                                                              \
            YYABORT;                                                                               \
    } while (0)
#define CONSTANT(number) expression_constant(scope->samples, number)
#define COMBINE(left, operation, right) expression_combine(operation, left, right, error)
}

%union {
    double number;
    char *text;
    Series *series;
}

%token END 0 "end"
%token <number> NUMBER "number"
%token <text> NAME "name" LABEL "[row]"
%nterm <series> value
%destructor { g_free($$); } <text>
%destructor { series_free($$); } <series>

%left '+' '-'
%left '*' '/'
%precedence NEGATE
%precedence LABEL

/* Bison counts errors in a variable that it never reads, which clang would warn of. */
%initial-action { (void)yynerrs; }

%%

whole
    : value { *result = $1; }
    ;

value
    : NUMBER                 { $$ = CONSTANT($1); }
    | NAME                   { $$ = scope->look_up($1, scope->data, error); g_free($1); OR_STOP($$); }
    | NAME '(' value ')'     { $$ = expression_call(scope, $1, $3, error); g_free($1); OR_STOP($$); }
    | value LABEL            { $$ = expression_row($1, g_strstrip($2), error); g_free($2); OR_STOP($$); }
    | '(' value ')'          { $$ = $2; }
    | '-' value %prec NEGATE { OR_STOP($$ = COMBINE($2, '*', CONSTANT(-1))); }
    | value '+' value        { OR_STOP($$ = COMBINE($1, '+', $3)); }
    | value '-' value        { OR_STOP($$ = COMBINE($1, '-', $3)); }
    | value '*' value        { OR_STOP($$ = COMBINE($1, '*', $3)); }
    | value '/' value        { OR_STOP($$ = COMBINE($1, '/', $3)); }
    ;
