/* layout_test.c: saved layouts, AerialVision's favourites, ticks, colormaps and the viewport. */
#include <math.h>

#include "logparse/base/quantity.h"
#include "tests/support/command.h"
#include "tests/viewer/assert_text.h"
#include "tests/viewer/opened.h"
#include "tests/viewer/picture.h"
#include "visualizer/plot/layout/aerialvision.h"
#include "visualizer/plot/layout/layout_file.h"

static void write_aerialvision_file(const char *name, const char *text)
{
    g_autofree char *folder =
        g_build_filename(g_get_home_dir(), ".gpgpu_sim", "aerialvision", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static const Plot *plot_of(const Layout *layout, unsigned index)
{
    g_assert_cmpuint(index, <, layout->plots->len);
    return layout->plots->pdata[index];
}

/* Gives every setting a value other than its first. */
static void change_all(const Setting *table, void *record)
{
    for (const Setting *setting = table; setting->key; setting++) {
        g_autofree char *most = g_strdup_printf("%u", setting->max);
        const char *const texts[] = {
            [SETTING_TEXT] = " a/b = \"c\"; #µ\\",
            [SETTING_NUMBER] = "-0.125",
            [SETTING_UINT] = most,
            [SETTING_BOOL] = g_str_equal(setting->initial, "true") ? "false" : "true",
            [SETTING_CHOICE] = setting->choices ? setting->choices[2].name : NULL,
            [SETTING_COLORMAP] = "bone_r",
            [SETTING_RUN] = "3"};
        g_assert_true(setting_parse(setting, record, texts[setting->type], NULL));
    }
}

static void assert_same(const Setting *table, const void *a, const void *b)
{
    for (; table->key; table++) {
        g_autofree char *first = setting_format(table, a), *second = setting_format(table, b);
        g_assert_cmpstr(first, ==, second);
    }
}

static void test_round_trip(void)
{
    g_autoptr(Layout) layout = layout_new("");
    change_all(layout_settings, layout);
    layout_add(layout, "gpu_ipc");
    change_all(plot_settings, layout_add(layout, ""));
    g_assert_true(layout_save(layout, NULL));

    g_autoptr(Layout) read = layout_find(layout->title, NULL);
    g_assert_nonnull(read);
    assert_same(layout_settings, layout, read);
    g_assert_cmpuint(read->plots->len, ==, 2);
    for (unsigned i = 0; i < 2; i++)
        assert_same(plot_settings, plot_of(layout, i), plot_of(read, i));

    g_assert_true(layout_delete(layout->title, NULL));
    g_assert_null(layout_find(layout->title, NULL));
}

/* Users keep these files, so this one must always read. */
static void test_format_1(void)
{
    g_autoptr(Layout) layout = layout_read(
        scratch_file("a.layout",
                     "# A "
                     "comment\n[layout]\nformat=1\ntitle=Memory\ncompare=side-by-side\nalign="
                     "kernel\nto=1.5M\n\n"
                     "[plot 1]\nmetric=max(l2_read_hits), l2_misses\nform=per-sample\n\n"
                     "[plot 2]\nmetric=CFLog\nkind=heatmap\nrows=source-lines\nlogarithmic=true\n"),
        NULL);
    g_assert_cmpint(layout->comparison, ==, COMPARE_SIDE_BY_SIDE);
    g_assert_cmpint(layout->axis, ==, AXIS_KERNELS);
    g_assert_true(isnan(layout->from));
    g_assert_cmpfloat(layout->to, ==, 1500000);
    g_auto(GStrv) metrics = plot_metrics(plot_of(layout, 0));
    g_assert_cmpstrv(metrics, STRINGS("max(l2_read_hits)", "l2_misses"));
    g_assert_cmpint(plot_of(layout, 0)->form, ==, FORM_PER_SAMPLE);
    g_assert_cmpint(plot_of(layout, 1)->rows, ==, ROWS_SOURCE_LINES);
    g_assert_true(plot_of(layout, 1)->logarithmic);
}

static void test_bad_layouts(void)
{
    static const char *const cases[][2] = {
        {"[layout]\ntitle=x\n", "bad.layout: not a layout"},
        {"[layout]\nformat=2\n", "format 2 needs a newer warpscope"},
        {"[layout]\nformat=1\n[plot 1]\nmetrik=x\n", "[plot 1]: there is no setting \"metrik\""},
        {"[layout]\nformat=1\n[plot 1]\nheight=5\n",
         "height must be a whole number from 50 to 1000"},
        {"[layout]\nformat=1\n[plot 1]\ncolormap=jet\n", "colormap must be the name of a colormap"},
        {"[layout]\nformat=1\n[figure]\n", "[figure]: expected [layout] or [plot N]"},
        {"words\n", "bad.layout: "},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(layout_read(scratch_file("bad.layout", cases[i][0]), &error));
        assert_contains(error->message, cases[i][1]);
    }
}

#define FAVOURITE(metric, graph, dydx)                                                             \
    "dataChosenX = \"globalCycle\"\ndataChosenY = \"" metric "\"\ngraphChosen = \"" graph          \
    "\"\ndydx = \"" dydx "\"\n"

static void test_bookmarks(void)
{
    write_aerialvision_file("config.rc",
                            "[TimeLapseView]\nlabelFontSize = 15\nxTicksRotation = vertical\n");
    write_aerialvision_file(
        "bookmarks.txt",
        "START = \"TRUE\"\r\nReasonForFile = \"x\"\ntitle = \"IPC & \"DRAM\"\"\ndescription = "
        "\"Two\nlines\n\"\n" FAVOURITE("globalInsn", "Line", "1")
            FAVOURITE("dramglobal_acc_r", "Parallel Intensity Plot (Sum)", "0")
                FAVOURITE("CFLOGglobalCUDA", "Parallel Intensity Plot", "0")
                    FAVOURITE("CFLog03PTX", "Parallel Intensity Plot", "0") FAVOURITE(
                        "L1ReadMiss", "Line",
                        "2") "\nSTART = \"TRUE\"\ntitle = "
                             "\"Broken\"\n" FAVOURITE("dramUtil", "Pie",
                                                      "0") "START = \"TRUE\"\ntitle = "
                                                           "\"Last\"\n" FAVOURITE("WarpDivergenc"
                                                                                  "eBreakdown",
                                                                                  "Stacked Bar "
                                                                                  "Chart",
                                                                                  "0"));
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) layouts = aerialvision_bookmarks(problems);
    g_assert_cmpuint(layouts->len, ==, 2);
    g_assert_cmpuint(problems->len, ==, 1);
    assert_contains((char *)problems->pdata[0], "bookmarks.txt:32: there is no plot type \"Pie\"");

    const Layout *layout = layouts->pdata[0];
    g_assert_cmpstr(layout->title, ==, "IPC & \"DRAM\"");
    g_assert_cmpstr(layout->description, ==, "Two lines");
    g_assert_cmpuint(layout->label_size, ==, 15);
    g_assert_cmpuint(layout->tick_angle, ==, 90);
    g_assert_cmpint(plot_of(layout, 1)->rows, ==, ROWS_CHANNELS);
    g_assert_cmpstr(plot_of(layout, 3)->metric, ==, "CFLog03");
    g_assert_cmpint(plot_of(layouts->pdata[1], 0)->kind, ==, PLOT_STACKED);

    g_autoptr(Picture) picture =
        picture_new(STRINGS(LEGACY("bfs-gtx480-coarse")), (FigureOptions){.layout = layout->title});
    assert_contains(picture->text, "\nd/dt globalinsncount\n");
    assert_contains(picture->text, "\nCFLog by CUDA line\n");
    assert_contains(picture->text, "has no metric \"L1ReadMiss\"");
}

static void test_sparse_variable(void)
{
    write_aerialvision_file("variables.txt", "hits, sparse, 0, sparse, int\n");
    const char *log = scratch_file(
        "a.log", "globalcyclecount: 500\nhits: 7,2 900,8\nglobalcyclecount: 1000\nhits: 7,4\n");
    g_autoptr(Picture) picture =
        picture_new(STRINGS(log), (FigureOptions){.metrics = STRINGS("hits"),
                                                  .settings = STRINGS("form=written")});
    const Panel *panel = picture_panel(picture, 0);
    g_assert_cmpint(panel_kind(panel), ==, PLOT_SCATTER);
    assert_contains(picture->text, "\n7\n900\n");
    Box area = panel->area,
        lower_left = {area.x, area.y + area.height / 2, area.width / 2, area.height / 2};
    Color most = colormap_color(colormap_sequential(theme_get(false)), 1);
    g_assert_true(picture_has(picture, lower_left, most));
    lower_left.x += area.width / 2;
    g_assert_false(picture_has(picture, lower_left, most));
}

static void assert_ticks(Scale scale, double wanted, const char *expected)
{
    Ticks ticks = ticks_choose(scale, wanted, 0);
    g_autoptr(GString) all = g_string_new(NULL);
    for (unsigned i = 0; i < ticks.count; i++)
        g_string_append_printf(all, "%s%s", i ? " " : "", ticks.labels[i].text);
    g_assert_cmpstr(all->str, ==, expected);
}

static void test_ticks(void)
{
    assert_ticks((Scale){0, 153594, false}, 4, "0 50k 100k 150k");
    assert_ticks((Scale){-0.3, 0.3, false}, 3, "-0.2 0 0.2");
    assert_ticks((Scale){29000001, 29000021, false}, 2, "29.00001M 29.00002M");
    assert_ticks((Scale){0.01, 1e4, true}, 3, "0.01 1 100 10k");
    assert_ticks((Scale){1, 1, false}, 3, "");
    assert_ticks((Scale){0, INFINITY, false}, 3, "");
    assert_text(quantity_short(1234567), "1.23M");
    assert_text(quantity_short(0.00001234), "1.23e-05");
    assert_text(quantity_exact(-1234567.4), "-1,234,567");
    assert_text(quantity_exact(0.65224), "0.6522");
    assert_text(quantity_exact(NAN), "–");
}

static void test_colormaps(void)
{
    for (const char *const *name =
             STRINGS("gist_heat", "hot", "gray", "bone", "GnBu", "gist_earth");
         *name; name++) {
        g_autofree char *reversed = g_strconcat(*name, "_r", NULL);
        g_assert_cmpfloat_with_epsilon(colormap_color(colormap_find(*name), 0.3).red,
                                       colormap_color(colormap_find(reversed), 0.7).red, 1e-9);
    }
    g_assert_nonnull(colormap_find("spectral"));
    for (const char *const *name = STRINGS("zero_dark", "zero_white"); *name; name++)
        g_assert_cmpfloat(fabs(colormap_color(colormap_find(*name), 0).blue -
                               colormap_color(colormap_find(*name), 1e-9).blue),
                          >, 0.5);
}

#define assert_view(viewport, start, end)                                                          \
    do {                                                                                           \
        g_assert_cmpfloat_with_epsilon((viewport).now.time.from, start, 1e-6);                     \
        g_assert_cmpfloat_with_epsilon((viewport).now.time.to, end, 1e-6);                         \
    } while (0)

static void test_viewport(void)
{
    Viewport viewport;
    viewport_init(&viewport);
    viewport_set_length(&viewport, 1000);
    viewport_zoom(&viewport, 2, 800);
    viewport_zoom(&viewport, 2, 800);
    assert_view(viewport, 600, 850);
    viewport_pan(&viewport, 5);
    assert_view(viewport, 750, 1000);
    viewport_set_length(&viewport, 2000);
    assert_view(viewport, 1750, 2000);

    viewport_back(&viewport);
    assert_view(viewport, 600, 850);
    viewport_set_length(&viewport, 3000);
    assert_view(viewport, 600, 850);
    viewport_back(&viewport);
    assert_view(viewport, 0, 1000);
    viewport_forward(&viewport);
    viewport_zoom(&viewport, 1e9, 600);
    assert_view(viewport, 600, 610);
    g_assert_cmpuint(viewport.forward_stack->len, ==, 0);
    viewport_zoom(&viewport, 1e-9, 600);
    assert_view(viewport, 0, 3000);
    viewport_clear(&viewport);
}

static void test_capitals_and_quotes(void)
{
    g_autoptr(Layout) layout = layout_read(
        scratch_file("typed.layout", "[LAYOUT]\nFORMAT = \"1\"\nTitle = '\"Mine\"'\n[Plot 1]\n"
                                     "METRIC = \"ipc\", \"l1_miss_pct\"\nKind = \"heatmap\"\n"),
        NULL);
    g_assert_nonnull(layout);
    g_auto(GStrv) metrics = plot_metrics(plot_of(layout, 0));
    g_assert_cmpstrv(metrics, ((const char *[]){"ipc", "l1_miss_pct", NULL}));
    g_assert_true(layout_save(layout, NULL));
    g_autoptr(Layout) saved = layout_find("\"Mine\"", NULL);
    g_assert_nonnull(saved);
    g_autofree char *kind = setting_format(setting_find(plot_settings, "kind"), plot_of(saved, 0));
    g_assert_cmpstr(kind, ==, "heatmap");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/layout/round-trip", test_round_trip);
    g_test_add_func("/layout/format-1", test_format_1);
    g_test_add_func("/layout/bad", test_bad_layouts);
    g_test_add_func("/layout/bookmarks", test_bookmarks);
    g_test_add_func("/layout/sparse-variable", test_sparse_variable);
    g_test_add_func("/layout/ticks", test_ticks);
    g_test_add_func("/layout/colormaps", test_colormaps);
    g_test_add_func("/layout/viewport", test_viewport);
    g_test_add_func("/layout/capitals-and-quotes", test_capitals_and_quotes);
    return g_test_run();
}
