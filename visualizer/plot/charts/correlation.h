/* correlation.h: a scatter plot of each kernel's counters in one run against those in another.
 *
 * With hardware as the first run, it shows a simulation's accuracy: a point on the diagonal is
 * exact. The axes are logarithmic, so a counter that is 0 in either run is left out.
 */
#pragma once

#include "logparse/analysis/compare/diff.h"
#include "visualizer/plot/draw/image.h"

/* Valid while the diff is. */
Drawing correlation_drawing(RunDiff *diff);
