/* layout_menu.h: the button that saves a tab's layout, and lists the saved ones and AerialVision's
 * favourites. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/layout/layout.h"

typedef struct layout_menu_callbacks {
    /* The layout on show, once it has been given this title. */
    Layout *(*set_title)(void *data, const char *title);
    /* Takes a layout to show; NULL stands for the overview. */
    void (*open)(void *data, Layout *layout);
    void *data;
} LayoutMenuCallbacks;

GtkWidget *layout_menu_new(LayoutMenuCallbacks callbacks);

/* What the fields for saving hold when the menu next opens. */
void layout_menu_suggest(GtkWidget *menu, const Layout *layout);
