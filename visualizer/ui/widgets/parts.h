/* parts.h: the containers that the Source, Kernels and Compare pages are laid out with. */
#pragma once

#include "visualizer/ui/widgets/widgets.h"

/* A row of controls with a margin, holding the NULL-terminated widgets. */
#define parts_bar(...) widgets_pack(parts_empty_bar(), __VA_ARGS__)
GtkWidget *parts_empty_bar(void);

/* Two panes with a handle between them. The first gets `share` of the room until it is dragged. */
GtkWidget *parts_split(GtkOrientation orientation, double share, GtkWidget *first,
                       GtkWidget *second);

/* A label that wraps, and takes no room while it has no text. */
GtkWidget *parts_note(const char *style_class);
void parts_set_note(GtkWidget *note, const char *text);

/* Two widgets side by side, the first twice as wide; or where the room is narrower than
 * `least_width`, one above the other. */
GtkWidget *parts_pair(GtkWidget *wide, GtkWidget *narrow, int least_width);
