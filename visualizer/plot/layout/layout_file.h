/* layout_file.h: saved layouts. docs/viewer.md gives the format. */
#pragma once

#include "visualizer/plot/layout/layout.h"

Layout *layout_read(const char *path, GError **error);

/* Saves among the user's layouts, in place of any with the same title. */
bool layout_save(const Layout *layout, GError **error);
bool layout_delete(const char *title, GError **error);

/* The user's Layouts, by title. A message for each file that cannot be read goes to `problems`. */
GPtrArray *layouts_saved(GPtrArray *problems);

/* Treats `name` as a file if there is one, and otherwise as the title of a saved layout or of an
 * AerialVision favourite. */
Layout *layout_find(const char *name, GError **error);
