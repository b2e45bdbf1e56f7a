/* grammar.y: an interval log is lines of `tag: values`. What they mean is assembler.c's business.
 *
 * The parser is run on each block of whole lines, so it keeps nothing between blocks, and a log
 * can be read on as it grows.
 */
%define api.pure full
%define api.prefix {log_}
%define api.value.type {LineText}
%param {void *scanner}
%parse-param {Assembler *assembler}

%code requires {
#include "logparse/read/log/assembler.h"
}

%code {
int log_lex(LOG_STYPE *value, void *scanner);

static void log_error(void *scanner, Assembler *assembler, const char *message)
{
    (void)scanner;
    (void)assembler;
    g_error("every text is a log, with or without junk, but: %s", message);
}

#define OR_STOP(succeeded)                                                                         \
    do {                                                                                           \
        if (!(succeeded))                                                                          \
            YYABORT;                                                                               \
    } while (0)
}

%token NUMBERS PAIRS NOT_NUMBERS JUNK
%token NOTHING /* a blank line, or a tag without values */

/* Bison counts errors in a variable that it never reads, which clang would warn of. */
%initial-action { (void)yynerrs; }

%%

log
    : %empty
    | log NUMBERS     { OR_STOP(assembler_add_line(assembler, &$2, false)); }
    | log PAIRS       { OR_STOP(assembler_add_line(assembler, &$2, true)); }
    | log NOT_NUMBERS { OR_STOP(assembler_add_junk(assembler, &$2)); }
    | log JUNK        { OR_STOP(assembler_add_junk(assembler, NULL)); }
    | log NOTHING     { assembler_skip_line(assembler); }
    ;
