/* verdict.h: a comparison in a few sentences: how the time changed, and which part of it did. */
#pragma once

#include "logparse/analysis/compare/diff.h"

char *diff_verdict(const RunDiff *diff);
