/* filler.h: builds the machine instructions that compute nothing here, but take time. */
#pragma once

#include "sim/ptx/ir/match.h"

/* A filler that is one machine instruction of this unit. */
Instr *build_filler(const Builder *builder, Unit unit, Words dst, Words src);

/* The unit that a letter of costs.def names, in either case; UNIT_NONE for E. */
Unit unit_of_step(char step);

/* A filler for each step. The capitals form a chain from `src`, whose end is returned. */
Value build_steps(const Builder *builder, const char *steps, Words src);

/* Makes `instr` wait until `value` is ready. */
void wait_for(Routine *routine, Instr *instr, Value value);

/* As late as can be in `block`, which dominates `user`, but ahead of it; and on its line. */
Builder builder_ahead(Routine *routine, BasicBlock *block, Instr *user);
