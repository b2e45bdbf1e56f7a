/* time_tabs.h: a notebook of TimeViews, whose tabs can be renamed, reordered and closed. */
#pragma once

#include "visualizer/ui/timeline/time_view.h"

/* It opens on the overview, and always has a tab. */
GtkNotebook *time_tabs_new(const TimeContext *context);

/* Adds a tab and switches to it. Takes ownership of the layout; NULL stands for the overview. */
void time_tabs_add(GtkNotebook *tabs, Layout *layout);
void time_tabs_add_empty(GtkNotebook *tabs);

TimeView *time_tabs_nth(GtkNotebook *tabs, int index);
TimeView *time_tabs_current(GtkNotebook *tabs);

/* These act on the current tab. */
void time_tabs_close(GtkNotebook *tabs);
void time_tabs_ask_title(GtkNotebook *tabs);
void time_tabs_set_title(GtkNotebook *tabs, const char *title);
