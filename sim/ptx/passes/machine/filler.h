/* filler.h: builds fillers, the timing-only instructions of op.h.
 *
 * A sequence of them is written as a string of *steps*, with a letter for each one's unit.
 * costs.def explains the letters.
 */
#pragma once

#include "sim/ptx/ir/match.h"

/* A filler that is one machine instruction of this unit. */
Instr *build_filler(const Builder *builder, Unit unit, Words dst, Words src);

/* The unit that a letter of costs.def names, in either case; UNIT_NONE for E. */
Unit unit_of_step(char step);

/* Builds a filler for each step. Those in capitals form a dependence chain that starts from `src`.
 * Returns the result of the last of them. */
Value build_steps(const Builder *builder, const char *steps, Words src);

/* Makes `instr` depend on `value`, by fusing to it a filler that reads the value. */
void wait_for(Routine *routine, Instr *instr, Value value);

/* A builder at the latest place in `block` that still comes before `user`, which the block must
 * dominate. What it builds is counted against the line of `user`. */
Builder builder_ahead(Routine *routine, BasicBlock *block, Instr *user);
