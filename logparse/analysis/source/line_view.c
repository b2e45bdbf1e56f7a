/* line_view.c: turns a choice into queries, and follows origins between source and PTX. */
#include "logparse/analysis/source/line_view.h"

#include "logparse/analysis/source/executions.h"

static void choose_kernel(LineView *view, const char *name)
{
    const GPtrArray *kernels = profile_kernels(view->profile);
    for (unsigned i = 0; name && i < kernels->len; i++)
        if (g_str_equal(kernels->pdata[i], name))
            view->kernel = kernels->pdata[i];
}

static void choose_launch(LineView *view, const Run *run, int index)
{
    if (index < 0 || (unsigned)index >= run->launches->len || !profile_has_launches(view->profile))
        return;
    const Launch *launch = run->launches->pdata[index];
    if (g_strcmp0(launch->kernel, view->kernel) != 0)
        return;
    g_autoptr(GError) error = NULL;
    view->launch_lines = profile_read_launch(view->profile, index, &error);
    if (view->launch_lines)
        view->launch = index;
    else
        view->problem = g_strdup(error->message);
}

/* With a launch chosen, only the part of the range in which it ran counts. */
static GArray *choose_executions(LineView *view, const Run *run, const LineChoice *choice)
{
    if (!choice->in_range)
        return NULL;
    double first = choice->first_cycle, last = choice->last_cycle;
    if (view->launch >= 0) {
        const Launch *launch = run->launches->pdata[view->launch];
        first = MAX(first, launch->start_cycle);
        last = MIN(last, launch->start_cycle + launch->cycles);
    }
    GArray *executions = executions_between(run, first, last);
    if (!executions && !view->problem)
        view->problem = g_strdup("The selected time cannot filter the lines: the log's CFLog was "
                                 "skipped, or it has none.");
    return executions;
}

static const char *column_or(const LineTable *table, const char *name, int otherwise)
{
    int column = line_table_column(table, name);
    if (column < 0)
        column = otherwise;
    return column < 0 ? NULL : table->columns[column].name;
}

LineView *line_view_new(const Run *run, const Profile *profile, const LineChoice *choice)
{
    LineView *view = g_new(LineView, 1);
    *view = (LineView){.profile = profile, .level = choice->level, .launch = -1};
    choose_kernel(view, choice->kernel);
    choose_launch(view, run, choice->launch);
    g_autoptr(GArray) executions = choose_executions(view, run, choice);
    LineQuery query = {.level = choice->level,
                       .maximum = choice->measure == MEASURE_MAXIMUM,
                       .kernel = view->kernel,
                       .launch = view->launch_lines,
                       .executions = executions};
    view->source = line_table_new(profile, &query);
    view->statistic = column_or(view->source, choice->statistic, view->source->cost);
    view->divisor = column_or(view->source, choice->divisor, view->statistic ? 0 : -1);

    bool ratio = choice->measure == MEASURE_RATIO;
    if (ratio) {
        query.numerator = view->statistic;
        query.denominator = view->divisor;
        line_table_free(view->source);
        view->source = line_table_new(profile, &query);
    }
    query.level = LINES_PTX;
    view->ptx = line_table_new(profile, &query);
    view->column = line_table_column(view->source, ratio ? RATIO_COLUMN : view->statistic);
    return view;
}

void line_view_free(LineView *view)
{
    line_table_free(view->source);
    line_table_free(view->ptx);
    g_clear_pointer(&view->launch_lines, line_stats_free);
    g_free(view->problem);
    g_free(view);
}

static bool comes_from(const LineView *view, Place ptx, Place source)
{
    const Origin *origin = profile_origin(view->profile, ptx);
    while (origin && !place_equal(origin->place, source))
        origin = origin->caller;
    return origin != NULL;
}

/* Compares by the column that is shown, and breaks ties by cost, so that a line of zeros still
 * links to a useful PTX line. */
static bool is_hotter(const LineView *view, const LineRow *row, const LineRow *other)
{
    if (!other || view->column < 0)
        return !other;
    int column = row->values[view->column] != other->values[view->column] ? view->column
                                                                          : view->source->cost;
    return row->values[column] > other->values[column];
}

LineLink line_view_link(const LineView *view, Place place)
{
    if (profile_is_ptx(view->profile, place.file)) {
        bool has_origin = profile_origin(view->profile, place) != NULL;
        return (LineLink){has_origin ? line_place(view->profile, place, view->level) : (Place){0},
                          place};
    }
    const LineRow *hottest = NULL;
    for (unsigned i = 0; i < view->ptx->n_rows; i++) {
        const LineRow *row = &view->ptx->rows[i];
        if (comes_from(view, row->place, place) && is_hotter(view, row, hottest))
            hottest = row;
    }
    if (hottest)
        return (LineLink){place, hottest->place};
    const char *file = profile_main_ptx(view->profile);
    g_autoptr(GArray) unexecuted = line_view_ptx_lines(view, place, file);
    return (LineLink){place, unexecuted->len ? (Place){file, g_array_index(unexecuted, unsigned, 0)}
                                             : (Place){0}};
}

GArray *line_view_ptx_lines(const LineView *view, Place source, const char *ptx_file)
{
    GArray *lines = g_array_new(false, false, sizeof(unsigned));
    const GPtrArray *text = profile_text(view->profile, ptx_file);
    for (unsigned line = 1; text && line <= text->len; line++)
        if (comes_from(view, (Place){ptx_file, line}, source))
            g_array_append_val(lines, line);
    return lines;
}

GArray *line_view_source_lines(const LineView *view, Place ptx, const char *file)
{
    GArray *lines = g_array_new(false, false, sizeof(unsigned));
    for (const Origin *origin = profile_origin(view->profile, ptx); origin; origin = origin->caller)
        if (g_strcmp0(origin->place.file, file) == 0 && origin->place.line > 0)
            g_array_append_val(lines, origin->place.line);
    return lines;
}

char *line_view_calls(const LineView *view, Place ptx)
{
    const Origin *origin = profile_origin(view->profile, ptx);
    if (!origin || !origin->caller)
        return NULL;
    GString *calls = g_string_new(NULL);
    for (; origin; origin = origin->caller) {
        g_autofree char *label = place_label(origin->place);
        g_string_append_printf(calls, "%s%s", calls->len ? ", inlined at " : "", label);
    }
    return g_string_free(calls, false);
}

Place line_view_hottest(const LineView *view, const char *file)
{
    const LineTable *table = profile_is_ptx(view->profile, file) ? view->ptx : view->source;
    const LineRow *hottest = NULL;
    for (unsigned i = 0; i < table->n_rows; i++) {
        const LineRow *row = &table->rows[i];
        if (row->place.line > 0 && (!file || g_str_equal(row->place.file, file)) &&
            is_hotter(view, row, hottest))
            hottest = row;
    }
    return hottest ? hottest->place : (Place){file, 0};
}

bool line_view_has(const LineView *view, Place place)
{
    return line_table_row(view->ptx, line_view_link(view, place).ptx) != NULL;
}

GPtrArray *line_view_ptx_files(const LineView *view)
{
    GPtrArray *files = line_table_files(view->ptx);
    if (files->len == 0 && profile_main_ptx(view->profile))
        g_ptr_array_add(files, (void *)profile_main_ptx(view->profile));
    return files;
}
