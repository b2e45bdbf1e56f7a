/* wait_faults.h: time that warps or their lanes spend waiting: for loads, for earlier arithmetic,
 * at barriers, and while other lanes take another path. */
#pragma once

#include "logparse/analysis/findings/diagnosis.h"

void find_wait_faults(const Diagnosis *diagnosis);
