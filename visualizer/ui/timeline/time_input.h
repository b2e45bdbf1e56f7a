/* time_input.h: handles pointer and wheel events for a tab of the Timeline page. */
#pragma once

#include "visualizer/ui/timeline/time_view.h"

/* Connects the events of the view's canvas. */
void time_input_attach(TimeView *view);
