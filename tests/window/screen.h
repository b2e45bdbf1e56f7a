/* screen.h: the text that a tree of widgets has on show, and where. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/draw/theme.h"

typedef struct sight {
    char *text;
    Box box;           /* on the screen */
    GtkWidget *widget; /* that shows it */
    bool unwritten;    /* a widget's name or tooltip */
} Sight;

/* The Sights of `top`; or of every window, if that is NULL. */
GArray *screen_read(GtkWidget *top);
