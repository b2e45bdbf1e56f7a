/* analysis_json.h: what `info --json` and `diff --json` print. docs/warpscope.md has the format. */
#pragma once

#include "logparse/model/run.h"

void print_info_json(const Run *run);

/* `runs` holds two Runs or more, and `pairs` the user's "NAME=NAME" or NULL. */
void print_diff_json(const GPtrArray *runs, const char *const *pairs);
