/* scale.h: linear and logarithmic scales, and round ticks on them. */
#pragma once

#include "logparse/base/quantity.h"
#include "visualizer/plot/draw/theme.h"

/* Maps the values from `low` to `high` onto fractions from 0 to 1. */
typedef struct scale {
    double low, high;
    bool logarithmic; /* needs 0 < low */
} Scale;

double scale_fraction(Scale scale, double value);
double scale_value(Scale scale, double fraction);

/* Where a value lies in a plot's area; y grows upwards. */
double scale_x(Scale scale, Box area, double value);
double scale_y(Scale scale, Box area, double value);

/* Returns the scale widened to round limits. The result always has low < high. */
Scale scale_rounded(Scale scale);

enum { MAX_TICKS = 64 };

typedef struct ticks {
    unsigned count;
    double values[MAX_TICKS];
    Quantity labels[MAX_TICKS]; /* with as many digits as tell them apart */
} Ticks;

/* Chooses up to about `wanted` round values within the scale, at least `min_step` apart. */
Ticks ticks_choose(Scale scale, double wanted, double min_step);
