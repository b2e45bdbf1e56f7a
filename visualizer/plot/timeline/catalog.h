/* catalog.h: what some runs have to plot, and the overview that is chosen from it. */
#pragma once

#include "visualizer/plot/layout/layout.h"
#include "visualizer/plot/timeline/dataset.h"

#define CATALOG_ONE_SM_GROUP "Control flow on one SM"

typedef struct catalog_entry {
    char *label;
    char *metric; /* with `rows` and `logarithmic`, what to plot */
    Rows rows;
    bool logarithmic;
    char *group, *unit, *meaning;
    char *words; /* all that a search looks through, in lower case */
    bool all_zero;
} CatalogEntry;

/* An CatalogEntry for each metric that any of the Datasets has, group after group. */
GPtrArray *catalog_new(const GPtrArray *datasets);

/* Whether each word of `query` occurs in the offer's names, group or meaning. */
bool catalog_entry_matches(const CatalogEntry *entry, const char *query);

/* Adds the offer's plot at the bottom. */
void catalog_entry_add_plot(const CatalogEntry *entry, Layout *layout);

/* Fails if no run has the data for all of the plot's metrics, with the first run's reason. */
bool catalog_check_plot(const GPtrArray *datasets, const Plot *plot, GError **error);
