/* open_form.h: the ways to open a run: a typed path, a file dialog, a recent run, drag and drop. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

/* A path entry, buttons for the file dialogs, and the recent runs: ours and AerialVision's. */
GtkWidget *open_form_new(Session *session);

/* Opens what is dropped on `window`, and notes each run opened among the desktop's recent files. */
void open_form_attach(GtkWidget *window, Session *session);
