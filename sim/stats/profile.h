/* profile.h: where a timed launch's cycles went, and how busy it kept each unit. */
#pragma once

#include "sim/stats/counters.h"

#include <glib.h>

typedef enum {
#define DETAIL(id, name) DETAIL_##id,
#include "sim/stats/details.def"
#undef DETAIL
    DETAIL_COUNT
} Detail;

enum {
    FIRST_STALL = COUNT_STALL_DEPENDENCY,
    STALL_COUNT = COUNT_STALL_NOT_SELECTED - COUNT_STALL_DEPENDENCY + 1,
};

/* The figures of one operation, or of one line. */
typedef struct details {
    uint64_t of[DETAIL_COUNT];
    uint64_t stall_time[STALL_COUNT]; /* DETAIL_TIME by stall reason, from FIRST_STALL */
} Details;

/* A launch's cycles, in parts that add up to them exactly. */
typedef struct time_parts {
    Cycle launch_overhead;
    Cycle queued; /* with blocks left to run, and none resident */
    Cycle warp_start, cold_code;
    Cycle drain; /* after the last block, while its stores and atomics finish */
    Cycle lines;
} TimeParts;

typedef struct block_summary {
    uint64_t count;
    Cycle total_cycles, longest_cycles, last_start_cycle;
    uint64_t stride; /* blocks.csv.gz has the blocks whose number is a multiple of this */
} BlockSummary;

enum { MAX_UNIT_FIGURES = 32 };

/* A figure for each of some units. The names are constants that need no quoting. */
typedef struct unit_figures {
    unsigned count;
    const char *names[MAX_UNIT_FIGURES];
    double values[MAX_UNIT_FIGURES];
} UnitFigures;

typedef struct launch_profile {
    TimeParts time;
    Cycle tail_cycles;
    UnitFigures mix, use_pct;
    BlockSummary blocks;
} LaunchProfile;

void details_add(Details *sum, const Details *details);

/* Append a comma before each column's name, or before each value. */
void details_format_header(GString *text);
void details_format(const Details *details, GString *text);

/* Does nothing with a value of zero. */
void unit_figures_add(UnitFigures *figures, const char *name, double value);

/* Appends the profile as further members of a launch's object in run.json. */
void profile_format(const LaunchProfile *profile, GString *text);
