/* app.h: the viewer's window, as `warpscope view` runs it. */
#pragma once

#include <glib.h>

#include "visualizer/ui/view_options.h"

/* Shows the window until the user closes it. Fails if there is no display, or a path or the
 * layout does not exist. */
bool app_run(const ViewOptions *options, GError **error);
