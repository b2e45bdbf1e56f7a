/* axis.c: each axis is a rising, piecewise-linear map from cycles to x. */
#include "logparse/series/axis.h"

#include <math.h>

#include "logparse/model/launch_match.h"
#include "logparse/series/derived.h"

/* A corner of the piecewise-linear map. */
typedef struct knot {
    double cycle, x;
} Knot;

static const char *const TITLES[] = {
    [AXIS_BUSY_CYCLES] = "GPU-busy cycles",
    [AXIS_TRUE_CYCLES] = "Cycles since the program started",
    [AXIS_KERNELS] = "Cycles, aligned at each launch",
    [AXIS_INSTRUCTIONS] = "Thread instructions completed",
};

const char *axis_title(AxisKind kind)
{
    return TITLES[kind];
}

/* ---- The map -------------------------------------------------------------------------------- */

static GArray *knots_new(void)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Knot)), 1);
}

static Knot last_knot(const GArray *knots)
{
    return g_array_index(knots, Knot, knots->len - 1);
}

static void add_knot(GArray *knots, double cycle, double x)
{
    Knot knot = {fmax(cycle, last_knot(knots).cycle), fmax(x, last_knot(knots).x)};
    g_array_append_val(knots, knot);
}

/* Maps a cycle to x, or with `inverse` x to a cycle. Where the map jumps, `before_jump` chooses
 * the value before the jump. Beyond its ends the map is constant. */
static double interpolate(const GArray *array, double at, bool inverse, bool before_jump)
{
    const Knot *knots = (const Knot *)array->data;
    size_t low = 0, high = array->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        double key = inverse ? knots[middle].x : knots[middle].cycle;
        if (before_jump ? key < at : key <= at)
            low = middle + 1;
        else
            high = middle;
    }
    Knot a = knots[low ? low - 1 : 0], b = knots[MIN(low, array->len - 1)];
    if (low == 0 || low == array->len)
        return inverse ? a.cycle : a.x;
    if (inverse)
        return a.cycle + (at - a.x) * ((b.cycle - a.cycle) / (b.x - a.x));
    return at == b.cycle ? b.x : a.x + (at - a.cycle) * ((b.x - a.x) / (b.cycle - a.cycle));
}

double axis_position(const Axis *axis, double cycle)
{
    return interpolate(axis->knots, cycle, false, false);
}

double axis_cycle(const Axis *axis, double x)
{
    return interpolate(axis->knots, x, true, false);
}

static int compare_starts(const void *a, const void *b)
{
    double first = ((const Sample *)a)->start, second = ((const Sample *)b)->start;
    return (first > second) - (first < second);
}

/* x grows with the cycle while any sample or launch covers it, and stands still in the gaps. */
static GArray *busy_knots(const Run *run)
{
    g_autoptr(GArray) spans = g_array_copy(run->samples);
    for (unsigned i = 0; i < run->launches->len; i++) {
        const Launch *launch = run->launches->pdata[i];
        Sample span = {.start = launch->start_cycle, .cycles = launch->cycles};
        if (launch->timed)
            g_array_append_val(spans, span);
    }
    g_array_sort(spans, compare_starts);
    GArray *knots = knots_new();
    double idle = 0, busy_until = 0;
    for (unsigned i = 0; i < spans->len; i++) {
        const Sample *span = &g_array_index(spans, Sample, i);
        if (span->start > busy_until) {
            add_knot(knots, busy_until, busy_until - idle);
            idle += span->start - busy_until;
            add_knot(knots, span->start, span->start - idle);
        }
        busy_until = fmax(busy_until, span->start + span->cycles);
    }
    add_knot(knots, busy_until, busy_until - idle);
    return knots;
}

static GArray *true_knots(const Run *run)
{
    g_autoptr(GArray) busy = busy_knots(run);
    double end = last_knot(busy).cycle;
    for (unsigned i = 0; i < run->copies->len; i++) {
        const Copy *copy = run->copies->pdata[i];
        end = fmax(end, copy->start_cycle + copy->cycles);
    }
    GArray *knots = knots_new();
    add_knot(knots, end, end);
    return knots;
}

/* Thread instructions completed by the end of a sample. GPGPU-Sim logs those of finished kernels
 * and those of the running one, and their sum includes even kernels too short to be sampled. */
static double instructions_by(const Run *run, const Series *total, size_t sample)
{
    const Metric *finished = run_metric(run, "globaltotinsncount");
    const Metric *running = run_metric(run, "globalinsncount");
    if (run->kind != RUN_GPGPUSIM || !finished || !running)
        return series_value(total, 0, sample);
    return column_get(&metric_row(finished, 0)->values, sample) +
           column_get(&metric_row(running, 0)->values, sample);
}

static GArray *instruction_knots(const Run *run)
{
    static const char *const counts[] = {"sum(thread_instructions)", "sum(globalinsncount)",
                                         "sum(shaderinsncount)"};
    g_autoptr(Series) total = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(counts) && !total; i++)
        total = series_new(run, counts[i], FORM_TOTAL, NULL);
    if (!total)
        return NULL;
    GArray *knots = knots_new();
    double before = 0;
    for (size_t s = 0; s < run->samples->len; s++) {
        const Sample *sample = run_sample(run, s);
        double after = instructions_by(run, total, s), x = last_knot(knots).x;
        add_knot(knots, sample->start, x);
        add_knot(knots, sample->start + sample->cycles,
                 x + (after < before ? after : after - before));
        before = after;
    }
    return knots;
}

/* Takes the knots. */
static Axis *axis_from_knots(const Run *run, AxisKind kind, GArray *knots)
{
    Axis *axis = g_new(Axis, 1);
    size_t samples = run->samples->len;
    *axis = (Axis){
        kind, samples, g_new(double, samples), g_new(double, samples), last_knot(knots).x, knots};
    for (size_t s = 0; s < samples; s++) {
        const Sample *sample = run_sample(run, s);
        axis->start[s] = fmax(axis_position(axis, sample->start), s ? axis->end[s - 1] : 0);
        axis->end[s] =
            fmax(interpolate(knots, sample->start + sample->cycles, false, true), axis->start[s]);
        /* A GPGPU-Sim sample that holds the previous kernel's tail must not fill the padding. */
        if (kind == AXIS_KERNELS)
            axis->start[s] = fmax(axis->start[s], axis->end[s] - sample->cycles);
    }
    return axis;
}

Axis *axis_new(const Run *run, AxisKind kind)
{
    GArray *knots = kind == AXIS_TRUE_CYCLES    ? true_knots(run)
                    : kind == AXIS_INSTRUCTIONS ? instruction_knots(run)
                                                : busy_knots(run);
    return knots ? axis_from_knots(run, kind, knots) : axis_new(run, AXIS_BUSY_CYCLES);
}

void axis_free(Axis *axis)
{
    g_free(axis->start);
    g_free(axis->end);
    g_array_unref(axis->knots);
    g_free(axis);
}

/* ---- Aligning launches ---------------------------------------------------------------------- */

/* One run during alignment: its busy axis, and the new axis that is being made from it by
 * inserting gaps. */
typedef struct padding {
    const Run *run;
    GArray *busy, *knots;
    unsigned copied; /* how many knots of `busy` are in `knots` so far */
    double added;    /* the total width of the gaps so far */
} Padding;

static void copy_knots_until(Padding *padding, double cycle)
{
    for (; padding->copied < padding->busy->len; padding->copied++) {
        Knot knot = g_array_index(padding->busy, Knot, padding->copied);
        if (knot.cycle > cycle)
            return;
        add_knot(padding->knots, knot.cycle, knot.x + padding->added);
    }
}

/* When a launch starts, but no earlier than the last knot: streams may start launches out of
 * order, and the map cannot run backwards. */
static double start_of(const Padding *padding, unsigned launch)
{
    double start = ((const Launch *)padding->run->launches->pdata[launch])->start_cycle;
    return fmax(start, last_knot(padding->knots).cycle);
}

static double padded_position(const Padding *padding, double cycle)
{
    return interpolate(padding->busy, cycle, false, false) + padding->added;
}

static void pad_to(Padding *padding, double cycle, double x)
{
    double here = padded_position(padding, cycle);
    copy_knots_until(padding, cycle);
    add_knot(padding->knots, cycle, here);
    add_knot(padding->knots, cycle, x);
    padding->added += x - here;
}

/* For each launch of the first run, delays its partners in all runs to the x of the latest. */
static void align_launches(Run *const *runs, size_t count, GPtrArray *axes)
{
    g_autofree Padding *paddings = g_new(Padding, count);
    g_autoptr(GPtrArray) partners = g_ptr_array_new_with_free_func(g_free);
    for (size_t r = 0; r < count; r++) {
        paddings[r] = (Padding){runs[r], busy_knots(runs[r]), knots_new(), 0, 0};
        g_ptr_array_add(partners, match_launches(runs[0], runs[r]));
    }
    for (unsigned launch = 0; count > 0 && launch < runs[0]->launches->len; launch++) {
        double x = 0;
        for (size_t r = 0; r < count; r++) {
            int partner = ((int *)partners->pdata[r])[launch];
            if (partner != NO_PARTNER)
                x = fmax(x, padded_position(&paddings[r], start_of(&paddings[r], partner)));
        }
        for (size_t r = 0; r < count; r++) {
            int partner = ((int *)partners->pdata[r])[launch];
            if (partner != NO_PARTNER)
                pad_to(&paddings[r], start_of(&paddings[r], partner), x);
        }
    }
    for (size_t r = 0; r < count; r++) {
        copy_knots_until(&paddings[r], INFINITY);
        g_array_unref(paddings[r].busy);
        g_ptr_array_add(axes, axis_from_knots(runs[r], AXIS_KERNELS, paddings[r].knots));
    }
}

GPtrArray *axes_align(Run *const *runs, size_t count, AxisKind kind)
{
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_free);
    if (kind == AXIS_KERNELS)
        align_launches(runs, count, axes);
    for (size_t r = axes->len; r < count; r++) {
        Axis *axis = axis_new(runs[r], kind);
        g_ptr_array_add(axes, axis);
        if (axis->kind != kind)
            return axes_align(runs, count, axis->kind);
    }
    return g_steal_pointer(&axes);
}

/* ---- Samples -------------------------------------------------------------------------------- */

size_t axis_sample_at(const Axis *axis, double x)
{
    size_t low = 0, high = axis->samples;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (axis->end[middle] <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void axis_buckets(const Axis *axis, double x0, double x1, size_t count, size_t *edges)
{
    for (size_t i = 0; i <= count; i++)
        edges[i] = axis_sample_at(axis, x0 + (x1 - x0) * (double)i / (double)MAX(count, 1));
}

/* A sample with no width, as when no instruction completes, belongs where it stands. */
static double resample(const Series *series, size_t row, const Axis *from, double start, double end)
{
    double sum = 0, weights = 0;
    size_t first = start > 0 ? axis_sample_at(from, start) : 0;
    for (size_t s = first; s < from->samples && from->start[s] <= end; s++) {
        double value = series_value(series, row, s), width = from->end[s] - from->start[s];
        double overlap = fmin(end, from->end[s]) - fmax(start, from->start[s]);
        if (isnan(value))
            continue;
        sum += value * (!series->additive ? overlap : width > 0 ? overlap / width : 1);
        weights += overlap;
    }
    return weights <= 0 ? NAN : series->additive ? sum : sum / weights;
}

Series *series_resample(const Series *series, const Axis *from, const Axis *to)
{
    Series *result = series_alloc_like(series, to->samples);
    for (size_t row = 0; row < series->row_count; row++)
        for (size_t s = 0; s < to->samples; s++)
            column_set(&result->rows[row].values, s,
                       resample(series, row, from, to->start[s], to->end[s]));
    return result;
}

Series *series_difference(const Series *base, const Axis *base_axis, const Series *other,
                          const Axis *other_axis)
{
    g_autoptr(Series) moved = series_resample(other, other_axis, base_axis);
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < moved->row_count; row++)
        g_hash_table_insert(by_label, moved->rows[row].label, &moved->rows[row].values);

    Series *result = series_alloc(base, base->samples, base->row_count);
    result->row_count = 0;
    for (const SeriesRow *row = base->rows; row < base->rows + base->row_count; row++) {
        const Column *values = g_hash_table_lookup(by_label, row->label);
        if (!values)
            continue;
        SeriesRow *out = &result->rows[result->row_count++];
        *out = (SeriesRow){.label = g_strdup(row->label), .index = row->index};
        for (size_t s = 0; s < base->samples; s++)
            column_set(&out->values, s, column_get(values, s) - column_get(&row->values, s));
    }
    return result;
}
