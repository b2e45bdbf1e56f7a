/* scanner.l: the lines of an interval log, each told apart by its form.
 *
 * A whole line is one token, so one pass of the automaton checks its syntax; a token for each number
 * would take several times as long. The last rule matches every part of a line, so the scanner never
 * backs up, which lets flex leave that bookkeeping out of its inner loop (`flex -b` shows it).
 */
%option reentrant bison-bridge prefix="log_" 8bit full align never-interactive
%option noyywrap nounput noinput nodefault warn

%{
#include "logparse/read/log/grammar.y.h"

#define YYSTYPE LOG_STYPE

static inline LineText split(const char *line, size_t length)
{
    const char *tag = line, *colon = memchr(line, ':', length), *end = colon;
    while (*tag != '_' && !g_ascii_isalpha(*tag))
        tag++;
    while (end[-1] == ' ' || end[-1] == '\t')
        end--;
    return (LineText){{tag, end - tag}, {colon + 1, line + length - colon - 1}};
}
%}

BLANK   [ \t]
START   (\xef\xbb\xbf)?{BLANK}*
END     \n|\r+\n?
TAG     {START}[A-Za-z_][A-Za-z0-9_]*{BLANK}*:{BLANK}*
DECIMAL ([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?
NUMBER  [-+]?({DECIMAL}|(?i:nan|inf))
PAIR    [0-9]+,{NUMBER}

%%

{TAG}{NUMBER}({BLANK}+{NUMBER})*{BLANK}*{END} { *yylval = split(yytext, yyleng); return NUMBERS; }
{TAG}{PAIR}({BLANK}+{PAIR})*{BLANK}*{END}     { *yylval = split(yytext, yyleng); return PAIRS; }
({TAG}|{START}){END}                          { return NOTHING; }
{TAG}[^\r\n]*{END}                            { *yylval = split(yytext, yyleng); return NOT_NUMBERS; }
[^\r\n]+{END}?                                { return JUNK; }

%%
