/* offer.h: what some runs have to plot, and the overview that is chosen from it. */
#pragma once

#include "visualizer/plot/layout/layout.h"
#include "visualizer/plot/timeline/subject.h"

#define OFFER_ONE_SM_GROUP "Control flow on one SM"

typedef struct offer {
    char *label;
    char *metric; /* with `rows` and `logarithmic`, what to plot */
    Rows rows;
    bool logarithmic;
    char *group, *unit, *meaning;
    char *words; /* all that a search looks through, in lower case */
    bool all_zero;
} Offer;

/* An Offer for each metric that any of the Subjects has, group after group. */
GPtrArray *offers_list(const GPtrArray *subjects);

/* Whether each word of `query` occurs in the offer's names, group or meaning. */
bool offer_matches(const Offer *offer, const char *query);

/* Adds the offer's plot at the bottom. */
void offer_plot(const Offer *offer, Layout *layout);

/* Fails if no run has the data for all of the plot's metrics, with the first run's reason. */
bool offers_check(const GPtrArray *subjects, const Plot *plot, GError **error);

/* Replaces the layout's plots by those of the overview: IPC, occupancy, stalls, cache misses and
 * DRAM, from whatever these runs have. */
void offers_overview(const GPtrArray *subjects, Layout *layout);
