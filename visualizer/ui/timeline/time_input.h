/* time_input.h: makes a tab of the Timeline page answer to the pointer and the wheel. */
#pragma once

#include "visualizer/ui/timeline/time_view.h"

/* Connects the events of the view's canvas. */
void time_input_attach(TimeView *view);
