/* scanner.l: PTX's tokens. In a module, a function's body or a debug section is one token. */

%option reentrant bison-bridge prefix="ptx_" extra-type="PtxParser *"
%option noyywrap nounput noinput nodefault never-interactive 8bit full

%{
#include "sim/ptx/syntax/expression.h"
#include "sim/ptx/syntax/grammar.h"
#include "sim/ptx/syntax/grammar.y.h"

/* Counts the lines that a token spans. */
#define COUNT_LINES()                                                                              \
    for (int i = 0; i < yyleng; i++)                                                               \
        yyextra->rest.line += yytext[i] == '\n'

#define YY_USER_ACTION yyextra->rest.text += yyleng;
#define COPY(skip, drop) arena_string(&yyextra->module->arena, yytext + (skip), yyleng - (skip) - (drop))
#define NUMBER(token, ...) yylval->expr = (__VA_ARGS__); return token
#define BITS(kind_) (Expr){.kind = (kind_), .bits = g_ascii_strtoull(yytext + 2, NULL, 16)}
#define DECIMAL (Expr){.kind = EXPR_DOUBLE, .real = g_ascii_strtod(yytext, NULL)}
%}

%x SKIPPING

NAME     [a-zA-Z][a-zA-Z0-9_$]*|[_$%][a-zA-Z0-9_$]+|_
PART     [a-zA-Z0-9_]+("::"[a-zA-Z0-9_]+)*
EXPONENT [eE][-+]?[0-9]+
COMMENT  "/*"([^*]|"*"+[^*/])*"*"+"/"
STRING   \"([^"\\\n]|\\.)*\"

%%

%{
    PtxParser *parser = yyextra;
    if (parser->first_token) {
        int token = parser->first_token;
        parser->first_token = 0;
        return token;
    }
    if (parser->error)
        return TOKEN_PTX_error;
%}

<*>\n         parser->rest.line++;
<*>"//".*     ;
<*>{COMMENT}  COUNT_LINES();
<*>"/*"       { parser_fail(parser, "this comment never ends"); return TOKEN_PTX_error; }
[ \t\r\f\v]+  ;
"#".*         ; /* a preprocessor's line marker */

"{" {
    if (!parser->skips_braces)
        return '{';
    parser->skipped = parser->rest;
    parser->brace_depth = 1;
    BEGIN(SKIPPING);
}
<SKIPPING>{
    [^{}/"\n]+|{STRING}|[/"] ;
    "{" parser->brace_depth++;
    "}" {
        if (--parser->brace_depth == 0) {
            BEGIN(INITIAL);
            yylval->span = parser->skipped;
            yylval->span.length = parser->rest.text - 1 - parser->skipped.text;
            return TOKEN_BODY;
        }
    }
    <<EOF>> {
        parser_fail_at(parser, parser->skipped.line, PTX_ERROR_INVALID, "this { is never closed");
        return TOKEN_PTX_error;
    }
}
"=" { parser->skips_braces = false; return '='; }
";" { parser->skips_braces = !parser->function; return ';'; }

".version"       return TOKEN_ISA_VERSION;
".target"        return TOKEN_TARGET;
".address_size"  return TOKEN_ADDRESS_SIZE;
".file"          return TOKEN_FILE;
".loc"           return TOKEN_LOC;
".section"       return TOKEN_SECTION;
".pragma"        return TOKEN_PRAGMA;
".alias"         return TOKEN_ALIAS;
".entry"         return TOKEN_ENTRY;
".func"          return TOKEN_FUNC;
".align"         return TOKEN_ALIGN;
".attribute"     return TOKEN_ATTRIBUTE;
".callprototype" return TOKEN_PROTOTYPE;
".branchtargets"|".calltargets" return TOKEN_TARGETS;
".extern"         { yylval->linkage = LINKAGE_EXTERN; return TOKEN_LINKAGE; }
".visible"        { yylval->linkage = LINKAGE_VISIBLE; return TOKEN_LINKAGE; }
".weak"|".common" { yylval->linkage = LINKAGE_WEAK; return TOKEN_LINKAGE; }
"."(reg|global|shared|local|const|param) { yylval->text = COPY(1, 0); return TOKEN_STORAGE; }
"."[0-9]+{EXPONENT}? { NUMBER(TOKEN_REAL, DECIMAL); }
"."{PART}         { yylval->text = COPY(1, 0); return TOKEN_DOTTED; }

"WARP_SZ" { NUMBER(TOKEN_INTEGER, (Expr){.kind = EXPR_INTEGER, .bits = WARP_SIZE}); }
({NAME})("."{PART})* {
    yylval->span = (TextSpan){COPY(0, 0), yyleng, parser->rest.line};
    return TOKEN_WORD;
}
{STRING} {
    g_autofree char *escaped = g_strndup(yytext + 1, yyleng - 2);
    g_autofree char *text = g_strcompress(escaped);
    yylval->text = arena_string(&parser->module->arena, text, strlen(text));
    return TOKEN_STRING;
}

0[xX][0-9a-fA-F]+U? { NUMBER(TOKEN_INTEGER, expr_integer(parser, yytext + 2, 16)); }
0[bB][01]+U?        { NUMBER(TOKEN_INTEGER, expr_integer(parser, yytext + 2, 2)); }
0[0-7]*U?           { NUMBER(TOKEN_INTEGER, expr_integer(parser, yytext, 8)); }
[1-9][0-9]*U?       { NUMBER(TOKEN_INTEGER, expr_integer(parser, yytext, 10)); }
0[fF][0-9a-fA-F]{8}  { NUMBER(TOKEN_REAL, BITS(EXPR_SINGLE)); }
0[dD][0-9a-fA-F]{16} { NUMBER(TOKEN_REAL, BITS(EXPR_DOUBLE)); }
[0-9]+"."[0-9]*{EXPONENT}?|[0-9]+{EXPONENT} { NUMBER(TOKEN_REAL, DECIMAL); }

"<<" return TOKEN_SHIFT_LEFT;
">>" return TOKEN_SHIFT_RIGHT;
"<=" return TOKEN_LESS_EQUAL;
">=" return TOKEN_GREATER_EQUAL;
"==" return TOKEN_EQUAL;
"!=" return TOKEN_UNEQUAL;
"&&" return TOKEN_LOGICAL_AND;
"||" return TOKEN_LOGICAL_OR;
[-+*/%&|^~!<>?:,@()\[\]}] return yytext[0];

. {
    parser_fail(parser, g_ascii_isprint(yytext[0]) ? "unexpected character '%c'" : "unexpected byte 0x%02x",
                (unsigned char)yytext[0]);
    return TOKEN_PTX_error;
}

%%

void parser_run(PtxParser *parser, TextSpan text)
{
    parser->rest = text;
    parser->first_token = parser->function ? TOKEN_START_BODY : TOKEN_START_MODULE;
    parser->skips_braces = !parser->function;

    yyscan_t scanner;
    if (yylex_init_extra(parser, &scanner) != 0)
        yy_fatal_error("out of memory", NULL);
    yy_scan_bytes(text.text, (int)text.length, scanner);
    ptx_parse(scanner, parser);
    yylex_destroy(scanner);
}
