/* aerialvision.h: reads the user's AerialVision settings in ~/.gpgpu_sim/aerialvision. It never
 * writes there. */
#pragma once

#include "visualizer/plot/layout/layout.h"

/* A Layout for each favourite in bookmarks.txt, with the font sizes of config.rc. A message for
 * each line that cannot be understood goes to `problems`, and that line's favourite is left out. */
GPtrArray *aerialvision_bookmarks(GPtrArray *problems);

/* A font size from the [SourceCodeView] section of config.rc, such as "codeFontSize". Returns 0 if
 * it is missing or out of range. */
double aerialvision_source_font_size(const char *key);

/* The paths in recentfiles.txt, newest last. */
char **aerialvision_recent_files(void);
