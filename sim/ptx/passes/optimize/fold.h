/* fold.h: what one instruction comes to, given its sources. For simplify.c. */
#pragma once

#include "sim/ptx/ir/match.h"

/* The values that its results are known to equal, in order; none if it has to run. */
Words fold_instr(Routine *routine, const Instr *instr);

/* Makes it a cheaper instruction with the same results, if it can. Returns whether it did. */
bool rewrite_instr(Routine *routine, Instr *instr);
