/* heat_cell.c: draws the bar, then lets GtkCellRendererText draw the text. */
#include "visualizer/ui/widgets/heat_cell.h"

#include <math.h>

#include "visualizer/ui/widgets/canvas.h"

struct _HeatCell {
    GtkCellRendererText parent;
    double heat;
};

G_DEFINE_TYPE(HeatCell, heat_cell, GTK_TYPE_CELL_RENDERER_TEXT)

/* Translucent, so that text stays readable on it. */
void heat_bar_draw(cairo_t *cr, const Theme *theme, const GdkRectangle *area, bool selected,
                   double heat)
{
    if (heat == 0 || isnan(heat))
        return;
    double length = fmax(1, area->width * fabs(heat));
    if (selected)
        cairo_set_source_rgba(cr, 0, 0, 0, 0.25);
    else
        color_set_alpha(cr, theme_series(theme, heat > 0 ? 1 : 4), 0.3 + 0.25 * fabs(heat));
    cairo_rectangle(cr, area->x + area->width - length, area->y + 1, length, area->height - 2);
    cairo_fill(cr);
}

static void render(GtkCellRenderer *cell, cairo_t *cr, GtkWidget *widget,
                   const GdkRectangle *background, const GdkRectangle *area,
                   GtkCellRendererState state)
{
    heat_bar_draw(cr, canvas_theme(widget), area, state & GTK_CELL_RENDERER_SELECTED,
                  WARPSCOPE_HEAT_CELL(cell)->heat);
    GTK_CELL_RENDERER_CLASS(heat_cell_parent_class)
        ->render(cell, cr, widget, background, area, state);
}

static void heat_cell_class_init(HeatCellClass *class)
{
    GTK_CELL_RENDERER_CLASS(class)->render = render;
}

static void heat_cell_init(HeatCell *cell)
{
    cell->heat = 0;
}

GtkCellRenderer *heat_cell_new(void)
{
    return g_object_new(heat_cell_get_type(), NULL);
}

void heat_cell_set(GtkCellRenderer *cell, double heat)
{
    WARPSCOPE_HEAT_CELL(cell)->heat = heat;
}
