/* curves.h: one metric of a sweep against one of its keys.
 *
 * Rows that agree in every other key make a curve. An option that always changes together with
 * the chosen one, as dram.channels may with l2.slices, does not count as another.
 */
#pragma once

#include "logparse/read/sweep.h"

/* One of the key's values. */
typedef struct step {
    const char *text;
    double number; /* NAN if the key is text */
} Step;

/* For a row to which a numeric key does not apply, as a parameter of SST's to a standalone run. */
enum { NO_STEP = -1 };

typedef struct curve_point {
    const SweepRow *row;
    int step;
    double value;
} CurvePoint;

typedef struct curve {
    char *title;
    GArray *points; /* CurvePoint, by step; none for a run without the metric */
} Curve;

typedef struct curve_query {
    unsigned metric, key;
    bool relative; /* each value is divided by its curve's at the first step */
} CurveQuery;

typedef struct curves {
    bool numeric, relative;
    char *title, *x_title, *y_title;
    GArray *steps;     /* Step: numbers ascending, texts in the sweep's order */
    GArray *curves;    /* Curve, each with at least one point */
    double low, high;  /* of the values */
    double least_size; /* the smallest value above 0, or INFINITY */
} Curves;

/* Valid while the sweep is. */
Curves *curves_new(const Sweep *sweep, const GPtrArray *rows, CurveQuery query);
void curves_free(Curves *curves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curves, curves_free)

/* What to plot against unless told: the first option that varies, or else the SST system, the
 * GPU, the arguments or the program. */
unsigned curves_default_key(const Sweep *sweep);
