/* blocks.h: formats blocks.csv.gz, which has a row for each block that ran with timing. */
#pragma once

#include "sim/stats/report.h"

void blocks_format_header(GString *text);
void blocks_format(const BlockReport *blocks, size_t count, GString *text);
