/* scale.h: linear and logarithmic scales, round ticks on them, and labels for numbers. */
#pragma once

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

/* A short label for a value: 0.25, 980, 12.3k, 4.5M, 1.2G. */
typedef struct label {
    char text[32];
} Label;

Label label_short(double value);

/* Every digit of the whole part, in groups: 1,234,567 or 0.6522. */
Label label_exact(double value);

enum { MAX_TICKS = 64 };

typedef struct ticks {
    unsigned count;
    double values[MAX_TICKS];
    Label labels[MAX_TICKS]; /* with as many digits as tell them apart */
} Ticks;

/* Chooses up to about `wanted` round values within the scale, at least `min_step` apart. */
Ticks ticks_choose(Scale scale, double wanted, double min_step);
