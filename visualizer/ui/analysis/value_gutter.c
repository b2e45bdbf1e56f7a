/* value_gutter.c: draws each line's cell, and gives its tooltip. */
#include "visualizer/ui/analysis/value_gutter.h"

#include <math.h>

#include "logparse/base/quantity.h"
#include "visualizer/plot/draw/text.h"
#include "visualizer/ui/widgets/canvas.h"
#include "visualizer/ui/widgets/heat_cell.h"

enum { VALUE_WIDTH = 100, DIGIT_WIDTH = 7, SHARE_WIDTH = 44 };

G_DECLARE_FINAL_TYPE(ValueGutter, value_gutter, WARPSCOPE, VALUE_GUTTER, GtkSourceGutterRenderer)

struct _ValueGutter {
    GtkSourceGutterRenderer parent;
    const LineTable *table; /* or NULL */
    int column;
    const char *file;
};

G_DEFINE_TYPE(ValueGutter, value_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static const LineRow *row_at(const ValueGutter *own, const GtkTextIter *iter)
{
    if (!own->table || own->column < 0 || !own->file)
        return NULL;
    return line_table_row(own->table, (Place){own->file, gtk_text_iter_get_line(iter) + 1});
}

static void draw_value(GtkSourceGutterRenderer *gutter, cairo_t *cr,
                       G_GNUC_UNUSED GdkRectangle *background, GdkRectangle *cell,
                       GtkTextIter *start, G_GNUC_UNUSED GtkTextIter *end,
                       G_GNUC_UNUSED GtkSourceGutterRendererState state)
{
    const ValueGutter *own = WARPSCOPE_VALUE_GUTTER(gutter);
    const Theme *theme = canvas_theme(GTK_WIDGET(gtk_source_gutter_renderer_get_view(gutter)));
    double middle = cell->y + cell->height / 2.0;
    TextStyle style = {.color = theme->muted, .size = 11, .align = TEXT_END, .valign = TEXT_MIDDLE};
    text_printf(cr, cell->x + cell->width, middle, style, "%d", gtk_text_iter_get_line(start) + 1);
    const LineRow *row = row_at(own, start);
    if (!row)
        return;
    const GdkRectangle *area = &(GdkRectangle){cell->x, cell->y, VALUE_WIDTH, cell->height};
    double value = row->values[own->column];
    double share = line_table_share_pct(own->table, row, own->column);
    double heat = line_table_heat(own->table, row, own->column);
    heat_bar_draw(cr, theme, area, false,
                  own->table->columns[own->column].more_is_better ? -heat : heat);
    style.color = value != 0 ? theme->text : theme->muted;
    text_draw(cr, area->x + area->width - 3, middle, style, quantity_count(value).text);
    if (share >= 1)
        text_draw(cr, area->x + SHARE_WIDTH - 8, middle, style, quantity_percent(share).text);
}

static gboolean describe_line(GtkSourceGutterRenderer *gutter, GtkTextIter *iter,
                              G_GNUC_UNUSED GdkRectangle *area, G_GNUC_UNUSED int x,
                              G_GNUC_UNUSED int y, GtkTooltip *tooltip)
{
    const ValueGutter *own = WARPSCOPE_VALUE_GUTTER(gutter);
    const LineRow *row = row_at(own, iter);
    g_autofree char *text = row ? line_table_describe(own->table, row, own->column, "\n") : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return row != NULL;
}

static void value_gutter_class_init(ValueGutterClass *class)
{
    (void)value_gutter_parent_class; /* G_DEFINE_TYPE sets it, but no method here chains up */
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->draw = draw_value;
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->query_tooltip = describe_line;
}

static void value_gutter_init(ValueGutter *gutter)
{
    gutter->table = NULL;
}

GtkSourceGutterRenderer *value_gutter_attach(GtkSourceView *view)
{
    GtkSourceGutterRenderer *gutter = g_object_new(value_gutter_get_type(), "xpad", 4, NULL);
    gtk_source_gutter_insert(gtk_source_view_get_gutter(view, GTK_TEXT_WINDOW_LEFT), gutter, 0);
    return gutter;
}

void value_gutter_show(GtkSourceGutterRenderer *gutter, const LineTable *table, int column,
                       const char *file)
{
    ValueGutter *own = WARPSCOPE_VALUE_GUTTER(gutter);
    own->table = table;
    own->column = column;
    own->file = file;
}

void value_gutter_fit(GtkSourceGutterRenderer *gutter, unsigned lines)
{
    int digits = (int)log10(MAX(lines, 10)) + 1;
    gtk_source_gutter_renderer_set_size(gutter, VALUE_WIDTH + (digits + 1) * DIGIT_WIDTH);
}
