/* canvas.c: a GtkDrawingArea around a DrawFunction, and the dialog that saves it. */
#include "visualizer/ui/widgets/canvas.h"

#include "visualizer/plot/draw/text.h"
#include "visualizer/ui/widgets/widgets.h"

typedef struct canvas {
    DrawFunction *draw;
    void *data;
    GArray *transcript;
} Canvas;

static Canvas *canvas_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "canvas");
}

static void canvas_free(void *data)
{
    Canvas *canvas = data;
    g_clear_pointer(&canvas->transcript, g_array_unref);
    g_free(canvas);
}

const Theme *canvas_theme(GtkWidget *widget)
{
    GdkRGBA foreground;
    GtkStyleContext *style = gtk_widget_get_style_context(gtk_widget_get_toplevel(widget));
    gtk_style_context_get_color(style, gtk_style_context_get_state(style), &foreground);
    /* GTK 3 does not say whether its theme is dark, but light text means that it is. */
    return theme_get(foreground.red + foreground.green + foreground.blue > 1.5);
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, Canvas *canvas)
{
    const Theme *theme = canvas_theme(widget);
    g_clear_pointer(&canvas->transcript, g_array_unref);
    canvas->transcript = text_transcribe(cr);
    color_set(cr, theme->background);
    cairo_paint(cr);
    canvas->draw(cr, theme, gtk_widget_get_allocated_width(widget),
                 gtk_widget_get_allocated_height(widget), canvas->data);

    g_autofree char *description = text_transcript_string(canvas->transcript);
    AtkObject *accessible = gtk_widget_get_accessible(widget);
    if (g_strcmp0(description, atk_object_get_description(accessible)) != 0)
        atk_object_set_description(accessible, description);
    return GDK_EVENT_PROPAGATE;
}

static gboolean on_unhandled_press(GtkWidget *widget, GdkEvent *event)
{
    if (!gdk_event_triggers_context_menu(event))
        return GDK_EVENT_PROPAGATE;
    GtkWidget *menu = widgets_menu_new(widget);
    widgets_menu_add(menu, "Save as Image…", G_CALLBACK(canvas_save_as), widget);
    gtk_menu_popup_at_pointer(GTK_MENU(menu), event);
    return GDK_EVENT_STOP;
}

GtkWidget *canvas_new(const char *name, DrawFunction *draw, void *data)
{
    GtkWidget *widget = gtk_drawing_area_new();
    Canvas *canvas = g_new(Canvas, 1);
    *canvas = (Canvas){.draw = draw, .data = data};
    g_object_set_data_full(G_OBJECT(widget), "canvas", canvas, canvas_free);
    gtk_widget_set_name(widget, name);
    gtk_widget_add_events(widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK |
                                      GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK);
    g_signal_connect(widget, "draw", G_CALLBACK(on_draw), canvas);
    g_signal_connect_after(widget, "button-press-event", G_CALLBACK(on_unhandled_press), NULL);
    return widget;
}

void canvas_save_drawing(GtkWidget *parent, const char *name, const Drawing *drawing)
{
    g_autofree char *suggestion = g_strconcat(name, ".png", NULL);
    g_autofree char *path = widgets_choose_file(parent, "Save as PNG, SVG or PDF",
                                                GTK_FILE_CHOOSER_ACTION_SAVE, suggestion);
    g_autoptr(GError) error = NULL;
    if (path && !image_save(drawing, path, &error))
        widgets_show_error(parent, "The image was not saved", error);
}

void canvas_save_as(GtkWidget *widget)
{
    Canvas *canvas = canvas_of(widget);
    canvas_save_drawing(widget, gtk_widget_get_name(widget),
                        &(Drawing){.draw = canvas->draw,
                                   .data = canvas->data,
                                   .width = gtk_widget_get_allocated_width(widget),
                                   .height = gtk_widget_get_allocated_height(widget)});
}

const GArray *canvas_transcript(GtkWidget *widget)
{
    Canvas *canvas = canvas_of(widget);
    return canvas ? canvas->transcript : NULL;
}
