/* plot.c: warpscope plot. */
#include "logparse/read/sweep.h"
#include "visualizer/cli/sweep.h"
#include "visualizer/plot/timeline/figure.h"

int command_plot(Invocation *call, GError **error)
{
    g_auto(GStrv) metrics = NULL;
    g_auto(GStrv) settings = NULL;
    g_autofree char *output = NULL, *layout = NULL, *kind = NULL, *compare = NULL;
    g_autofree char *align = NULL, *range = NULL, *size = NULL;
    g_auto(GStrv) where = NULL;
    g_autofree char *against = NULL;
    gboolean dark = FALSE, relative = FALSE, logarithmic = FALSE;
    const GOptionEntry options[] = {
        OUTPUT_OPTION(&output, "The file to write: .png, .svg or .pdf"),
        LIST_OPTION("metric", "NAME", &metrics,
                    "A plot of a metric or an expression, or of several joined by commas; may be "
                    "repeated (default: the overview)"),
        PATH_OPTION("layout", "NAME", &layout, "Draw a saved layout, by its title or file"),
        TEXT_OPTION("kind", "KIND", &kind, "auto (default), line, heatmap, stacked or scatter"),
        TEXT_OPTION("compare", "HOW", &compare, "overlay (default), side-by-side or difference"),
        TEXT_OPTION("align", "BY", &align,
                    "The time axis: busy (default), cycles, kernel or instructions"),
        TEXT_OPTION("range", "FROM:TO", &range, "Only this part of the time axis"),
        LIST_OPTION("set", "KEY=VALUE", &settings,
                    "A key of a saved layout, for every plot; may be repeated"),
        TEXT_OPTION("size", "WxH", &size, "The figure's size; a PNG has twice as many pixels"),
        FLAG_OPTION("dark", &dark, "Draw on a dark ground"),
        TEXT_OPTION("against", "KEY", &against,
                    "Of a sweep: the key along the x axis (default: the first swept option)"),
        LIST_OPTION("where", "KEY=VALUE", &where, "Of a sweep: only these runs; may be repeated"),
        FLAG_OPTION("relative", &relative, "Of a sweep: divide each curve by its first value"),
        FLAG_OPTION("log", &logarithmic, "Of a sweep: a logarithmic y axis"),
        {0},
    };
    if (!command_parse(call, options, error))
        return STATUS_OK;
    if (!output)
        return command_usage_error(call, error, "plot needs -o FILE.png, FILE.svg or FILE.pdf");
    bool is_sweep = !call->paths[1] && sweep_recognize(call->paths[0]);
    if (is_sweep && (layout || kind || compare || align || range || settings))
        return command_usage_error(call, error, "a sweep has no time axis and no layout");
    if (!is_sweep && (against || where || relative || logarithmic))
        return command_usage_error(call, error,
                                   "--against, --where, --relative and --log are for one sweep");
    SweepPlot plot = {(const char *const *)metrics,
                      (const char *const *)where,
                      against,
                      size,
                      relative,
                      logarithmic,
                      dark};
    if (is_sweep)
        return sweep_plot(call->paths[0], &plot, output, error);
    g_autoptr(GPtrArray) runs = command_open_runs(call, error);
    FigureOptions chosen = {
        .metrics = (const char *const *)metrics,
        .layout = layout,
        .kind = kind,
        .compare = compare,
        .align = align,
        .range = range,
        .size = size,
        .settings = (const char *const *)settings,
        .dark = dark,
    };
    g_autoptr(Figure) figure = runs ? figure_new(runs, &chosen, error) : NULL;
    if (!figure)
        return STATUS_BAD_INPUT;
    Drawing drawing = figure_drawing(figure);
    return image_save(&drawing, output, error) ? STATUS_OK : STATUS_BAD_INPUT;
}
