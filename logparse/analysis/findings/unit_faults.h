/* unit_faults.h: a pipeline or a bandwidth that the kernel saturates. */
#pragma once

#include "logparse/analysis/findings/diagnosis.h"

void find_unit_faults(const Diagnosis *diagnosis);
