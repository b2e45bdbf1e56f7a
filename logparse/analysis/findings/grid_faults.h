/* grid_faults.h: time for which much of the GPU has nothing to do, because of how the work is cut
 * into launches and blocks: overhead, too few blocks, low occupancy, a partial wave or a tail. */
#pragma once

#include "logparse/analysis/findings/diagnosis.h"

void find_grid_faults(const Diagnosis *diagnosis);
