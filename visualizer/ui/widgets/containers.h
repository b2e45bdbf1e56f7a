/* containers.h: the containers that the Source, Kernels and Compare pages are laid out with. */
#pragma once

#include "visualizer/ui/widgets/widgets.h"

/* A row of controls with a margin, holding the NULL-terminated widgets. */
#define containers_toolbar(...) widgets_pack(containers_empty_toolbar(), __VA_ARGS__)
GtkWidget *containers_empty_toolbar(void);

/* Two panes with a handle between them. The first gets `share` of the room until it is dragged. */
GtkWidget *containers_paned(GtkOrientation orientation, double fraction, GtkWidget *first,
                            GtkWidget *second);

/* Two widgets side by side, the first twice as wide; or where the room is narrower than
 * `min_width`, one above the other. */
GtkWidget *containers_adaptive_pair(GtkWidget *wide, GtkWidget *narrow, int min_width);
