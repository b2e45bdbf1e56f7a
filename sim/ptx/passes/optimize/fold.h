/* fold.h: constant folding and peephole rewrites of one instruction. For simplify.c. */
#pragma once

#include "sim/ptx/ir/match.h"

/* The values that the instruction's results are known to equal, in order; none if it has to run. */
Words fold_instr(Routine *routine, const Instr *instr);

/* Turns the instruction into a cheaper one with the same results. Returns whether it could. */
bool rewrite_instr(Routine *routine, Instr *instr);
