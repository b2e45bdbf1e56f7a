/* results.c: a sweep's sweep.json and results.csv, as titles and as a chart. */
#include "logparse/analysis/sweep/rows.h"
#include "tests/fuzz/fuzz.h"
#include "visualizer/plot/charts/sweep_chart.h"
#include "visualizer/plot/draw/image.h"

static void draw(cairo_t *cr, const Theme *theme, double width, double height, void *chart)
{
    sweep_chart_draw(cr, theme, width, height, chart);
}

void fuzz_one(const uint8_t *data, size_t size)
{
    fuzz_write_parts((const char *const[]){"sweep.json", "results.csv", NULL}, data, size);
    g_autoptr(Sweep) sweep = sweep_open(fuzz_folder(), NULL);
    if (!sweep)
        return;
    g_free(sweep_status_text(sweep));
    g_strfreev(sweep_row_titles(sweep, sweep->rows, NULL));
    CurveQuery query = {0, size % sweep->keys->len, size & 8};
    g_autoptr(Curves) curves = curves_new(sweep, sweep->rows, query);
    SweepChart chart = {.curves = curves, .logarithmic = size & 16};
    g_free(image_transcript(&(Drawing){draw, &chart, 600, 300, false}));
}
