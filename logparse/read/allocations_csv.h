/* allocations_csv.h: a run folder's record of the allocations that each launch used. */
#pragma once

#include "logparse/model/run.h"

/* The size of all the allocations that any launch used. NAN if the run has no such record, or it is
 * malformed. */
double allocations_csv_bytes(const Run *run);
