/* catalog.h: the searchable list of the metrics that the open runs can plot. */
#pragma once

#include "visualizer/plot/layout/layout.h"
#include "visualizer/plot/timeline/dataset.h"

#define CATALOG_ONE_SM_GROUP "Control flow on one SM"

typedef struct catalog_entry {
    char *label;
    char *metric; /* with `rows` and `logarithmic`, the plot's settings */
    Rows rows;
    bool logarithmic;
    char *group, *unit, *meaning;
    char *words; /* the text that searches match, in lower case */
    bool all_zero;
} CatalogEntry;

/* Returns a CatalogEntry for each metric that any of the Datasets has, sorted by group. */
GPtrArray *catalog_list_entries(const GPtrArray *datasets);

/* Whether every word of `query` occurs in the entry's names, group or meaning. */
bool catalog_entry_matches(const CatalogEntry *entry, const char *query);

/* Adds a plot of the entry at the bottom of the layout. */
void catalog_entry_add_plot(const CatalogEntry *entry, Layout *layout);

/* Succeeds if some run has all of the plot's metrics. Otherwise the error says what the first run
 * lacks. */
bool catalog_check_plot(const GPtrArray *datasets, const Plot *plot, GError **error);
