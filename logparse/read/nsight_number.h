/* nsight_number.h: the numbers of an Nsight Compute CSV.
 *
 * Nsight Compute writes numbers as the user's locale does, and people pass its exports through
 * spreadsheets. So a number may have thousands separators, and either a point or a comma as its
 * decimal mark.
 */
#pragma once

#include "logparse/base/csv.h"

typedef enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT = '.', DECIMAL_COMMA = ',' } DecimalMark;

/* What a file's numbers say of its decimal mark. Each is the lead of the point over the comma. */
typedef struct mark_votes {
    long certain; /* numbers that can be read in only one way */
    long grouped; /* counts such as 1.234, whose mark must stand between thousands */
    long likely;  /* numbers with six decimals */
} MarkVotes;

/* Counts one metric's value. `is_count` says that its unit is one that has no fractions. */
void nsight_vote(MarkVotes *votes, const char *text, bool is_count);
DecimalMark nsight_decimal_mark(MarkVotes votes, char separator);

/* An empty field and "n/a" give NAN, and a metric's instances after its value are passed over. It
 * is an error if the field is no number, has the other mark, or could be read in two ways. */
bool nsight_number(const Csv *csv, int column, DecimalMark mark, double *value, GError **error);
