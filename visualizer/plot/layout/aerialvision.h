/* aerialvision.h: what the user kept in ~/.gpgpu_sim/aerialvision. Nothing there is written. */
#pragma once

#include "visualizer/plot/layout/layout.h"

/* A Layout for each favourite in bookmarks.txt, with the font sizes of config.rc. A message for
 * each line that cannot be understood goes to `problems`, and that line's favourite is left out. */
GPtrArray *aerialvision_bookmarks(GPtrArray *problems);

/* A size in the [SourceCodeView] of config.rc, such as "codeFontSize"; or 0. */
double aerialvision_source_font_size(const char *key);

/* The paths in recentfiles.txt, newest last. */
char **aerialvision_recent_files(void);
