/* scanner.l: the tokens of an expression. */
%option reentrant bison-bridge prefix="expression_" 8bit never-interactive
%option noyywrap nounput noinput nodefault warn

%{
#include "logparse/series/grammar.y.h"

#define YYSTYPE EXPRESSION_STYPE
%}

DECIMAL ([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?

%%

[ \t\r\n]+              ;
{DECIMAL}               { yylval->number = g_ascii_strtod(yytext, NULL); return NUMBER; }
[A-Za-z_][A-Za-z0-9_.]* { yylval->text = g_strdup(yytext); return NAME; }
\"[^"]*\"               { yylval->text = g_strndup(yytext + 1, yyleng - 2); return NAME; }
\[[^\]]*\]              { yylval->text = g_strndup(yytext + 1, yyleng - 2); return LABEL; }
[-+*/()]                return yytext[0];
.                       return EXPRESSION_UNDEF;

%%
