/* correlation.h: each counter of each kernel in one run, against the same in another.
 *
 * With hardware as the first run, this shows at a glance how true a simulation is: a point on the
 * diagonal is exact. Counters that are 0 on either side have no place on its logarithmic axes.
 */
#pragma once

#include "logparse/analysis/diff.h"
#include "visualizer/plot/draw/image.h"

/* Valid while the diff is. */
Drawing correlation_drawing(RunDiff *diff);
