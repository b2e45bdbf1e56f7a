/* canvas.h: a widget that shows a drawing, in the window's current theme.
 *
 * It is a GtkDrawingArea that receives pointer events: connect to "button-press-event" or
 * "query-tooltip" to make it interactive, and call gtk_widget_queue_draw when the data changes. An
 * unhandled right click opens a menu that saves the drawing as an image.
 */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/draw/image.h"

/* `name` is the widget's name, and the file name offered for an image. */
GtkWidget *canvas_new(const char *name, DrawFunction *draw, void *data);

/* Asks for a file name, and saves the drawing at its present size as PNG, SVG or PDF. */
void canvas_save_as(GtkWidget *canvas);

/* The same for any drawing; `name` is the file name to offer. */
void canvas_save_drawing(GtkWidget *parent, const char *name, const Drawing *drawing);

/* The text of the latest frame, as DrawnText; NULL if the widget is no canvas, or not yet drawn. */
const GArray *canvas_transcript(GtkWidget *widget);

/* The theme that goes with the widget's GTK style. "style-updated" tells when it changes. */
const Theme *canvas_theme(GtkWidget *widget);
