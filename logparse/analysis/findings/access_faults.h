/* access_faults.h: memory accesses that do needless work: uncoalesced ones, bank conflicts, atomics
 * and local memory. */
#pragma once

#include "logparse/analysis/findings/diagnosis.h"

void find_access_faults(const Diagnosis *diagnosis);
