/* values.h: the kinds of value in a sweep file. Errors give the cause alone, without a place.
 *
 * Quotes work as in a shell. They keep a comma or a # from meaning anything.
 */
#pragma once

#include "sim/base/error.h"

#include <stdint.h>

/* Cuts the line at a # that starts a word. Fails if a quote is left open. */
bool value_cut_comment(char *line, GError **error);

/* Turns each unquoted no-break space into plain spaces. Text pasted from a web page often has them.
 */
void value_use_plain_spaces(char *line);

/* "a, b c, 'd,e'" has three items. None may be empty. */
char **value_list(const char *text, GError **error);

/* One item, commas and all. */
char *value_text(const char *text, GError **error);

/* The words of a command. No shell will run it, so redirections and pipes are refused. */
char **value_command(const char *text, GError **error);

/* The words joined again, quoted only where they must be. */
char *value_join_words(char *const *words);

bool value_flag(const char *written, bool *flag, GError **error);
bool value_count(const char *written, uint64_t most, uint64_t *count, GError **error);

/* "90", "90 s", "10 min", "1.5 h", "2 d"; "none" gives 0. */
bool value_seconds(const char *written, double *seconds, GError **error);

/* "0.4 s", "12 min", "3.5 h". */
char *value_format_seconds(double seconds);
