/* nans.h: which NaN an operation in double precision gives. */
#pragma once

#include "sim/exec/registers.h"

/* Gives each NaN in `lanes` of a result the payload that the hardware would, which comes from the
 * operation's sources. `low` and `high` are the result's two words. */
void propagate_payloads(const Op *op, const Registers *registers, LaneMask lanes, Lanes *low,
                        Lanes *high);
