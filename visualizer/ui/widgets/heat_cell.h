/* heat_cell.h: a text cell renderer with a bar behind its text. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/draw/theme.h"

G_DECLARE_FINAL_TYPE(HeatCell, heat_cell, WARPSCOPE, HEAT_CELL, GtkCellRendererText)

GtkCellRenderer *heat_cell_new(void);

/* Sets the bar's length as a fraction of the cell, from -1 to 1. The sign picks its colour. */
void heat_cell_set(GtkCellRenderer *cell, double heat);

/* Draws such a bar outside a tree view. */
void heat_bar_draw(cairo_t *cr, const Theme *theme, const GdkRectangle *area, bool selected,
                   double heat);
