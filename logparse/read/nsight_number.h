/* nsight_number.h: the numbers of an Nsight Compute CSV.
 *
 * Nsight Compute writes numbers as the user's locale does, and people pass its exports through
 * spreadsheets. So a number may have thousands separators, and either a point or a comma as its
 * decimal mark.
 */
#pragma once

#include "logparse/base/csv.h"

typedef enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT = '.', DECIMAL_COMMA = ',' } DecimalMark;

/* Reads every row to see which mark the file uses, and then rewinds it. */
DecimalMark nsight_find_decimal_mark(Csv *csv);

/* An empty field and "n/a" give NAN. It is an error if the field is no number, has the other mark,
 * or could be read in two ways. */
bool nsight_number(const Csv *csv, int column, DecimalMark mark, double *value, GError **error);
