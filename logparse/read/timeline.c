/* timeline.c: stretches of samples, and the launches that they belong to. */
#include "logparse/read/timeline.h"

#include <math.h>

#include "logparse/base/names.h"
#include "logparse/model/run_builder.h"

/* The samples from one launch to the next. */
typedef struct stretch {
    size_t first, end;
    double cycles;              /* at its last sample */
    double instructions_before; /* NAN if the log does not say */
} Stretch;

static const Column *scalar(const Run *run, const char *tag)
{
    const Metric *metric = run_metric(run, tag);
    return metric && metric->rows->len ? &metric_row(metric, 0)->values : NULL;
}

static double value_at(const Column *column, size_t sample)
{
    return column ? column_get(column, sample) : NAN;
}

static Sample *sample_at(Run *run, size_t sample)
{
    return &g_array_index(run->samples, Sample, sample);
}

bool timeline_read_times(Run *run)
{
    const Column *clock = scalar(run, "globalcyclecount");
    const Column *finished = scalar(run, "globaltotinsncount");
    const Column *ends = scalar(run, "cycle"), *lengths = scalar(run, "sample_cycles");
    bool own_times = ends && lengths;
    double time = 0, longest = 0;
    for (size_t s = 0; s < run->samples->len; s++) {
        Sample *sample = sample_at(run, s);
        sample->restart = s == 0 || value_at(clock, s) <= value_at(clock, s - 1);
        if (!own_times) {
            /* The samples that would have shown the restart may be lost. */
            sample->restart |= value_at(finished, s) > value_at(finished, s - 1) &&
                               value_at(clock, s) - value_at(clock, s - 1) > value_at(clock, 0);
            continue;
        }
        sample->restart |= value_at(clock, s) <= value_at(lengths, s);
        sample->start = fmax(time, value_at(ends, s) - value_at(lengths, s));
        sample->cycles = fmax(value_at(ends, s) - sample->start, 0);
        time = sample->start + sample->cycles;
        longest = fmax(longest, sample->cycles);
    }
    if (own_times && !run->files.manifest)
        run->interval = longest;
    return own_times;
}

static GArray *find_stretches(const Run *run)
{
    const Column *clock = scalar(run, "globalcyclecount");
    const Column *finished = scalar(run, "globaltotinsncount");
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    for (size_t first = 0, end = 1; end <= run->samples->len; end++) {
        if (end < run->samples->len && !run_sample(run, end)->restart)
            continue;
        Stretch stretch = {first, end, fmax(value_at(clock, end - 1), 0),
                           value_at(finished, first)};
        g_array_append_val(stretches, stretch);
        first = end;
    }
    return stretches;
}

void timeline_add_timed_launches(Run *run)
{
    g_autoptr(GArray) stretches = find_stretches(run);
    for (unsigned i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        const Sample *last = run_sample(run, stretch->end - 1);
        Launch *launch = run_add_launch(run, NULL);
        launch->start_cycle = run_sample(run, stretch->first)->start;
        launch->cycles = last->start + last->cycles - launch->start_cycle;
    }
}

/* ---- GPGPU-Sim ------------------------------------------------------------------------------ */

static double find_interval(const Run *run)
{
    const Column *clock = scalar(run, "globalcyclecount");
    double interval = NAN;
    for (size_t s = 0; s < run->samples->len; s++) {
        double step =
            value_at(clock, s) - (run_sample(run, s)->restart ? 0 : value_at(clock, s - 1));
        if (step > 0)
            interval = fmin(interval, step);
    }
    return interval;
}

typedef enum order { KNOWN_FIRST, STRETCH_FIRST, SAME_LAUNCH, CONTRADICTION } Order;

static Order compare(const Run *run, const KnownLaunch *known, const Stretch *stretch, bool last)
{
    if (!known || !stretch)
        return known ? KNOWN_FIRST : STRETCH_FIRST;
    double offset = stretch->instructions_before - known->instructions_before;
    if (offset < 0)
        return STRETCH_FIRST;
    if (offset > 0)
        return offset < known->instructions ? CONTRADICTION : KNOWN_FIRST;
    if (known->cycles < run->interval && (isnan(offset) || !(known->instructions > 0)))
        return KNOWN_FIRST;
    /* Only a log that lost samples stops more than an interval before its kernel does. */
    bool whole = !last && run->warnings->len == 0;
    if (known->cycles < stretch->cycles ||
        (whole && known->cycles > stretch->cycles + run->interval))
        return CONTRADICTION;
    return SAME_LAUNCH;
}

/* What a kernel did after its last sample is counted in the next, so that one starts there. */
static void time_samples(Run *run, const Stretch *stretch, double launch_cycle)
{
    const Column *clock = scalar(run, "globalcyclecount");
    for (size_t s = stretch->first; s < stretch->end; s++) {
        Sample *sample = sample_at(run, s);
        sample->start = s ? sample[-1].start + sample[-1].cycles : launch_cycle;
        sample->cycles = fmax(launch_cycle + value_at(clock, s) - sample->start, 0);
    }
}

/* The next launch's samples tell exactly; the last launch is only known up to its last sample. */
static double stretch_instructions(const Run *run, const Stretch *stretch)
{
    double sampled = value_at(scalar(run, "globalinsncount"), stretch->end - 1);
    if (stretch->end == run->samples->len)
        return sampled;
    double after = value_at(scalar(run, "globaltotinsncount"), stretch->end);
    return fmax(sampled, after - stretch->instructions_before);
}

/* One of `known` and `stretch` may be NULL. Returns when the launch ends. */
static double add_launch(Run *run, const KnownLaunch *known, const Stretch *stretch, double time)
{
    Launch *launch = run_add_launch(run, known ? kernel_name(known->symbol) : NULL);
    launch->symbol = known ? g_strdup(known->symbol) : NULL;
    launch->start_cycle = known ? fmax(time, known->start_cycle) : time;
    launch->cycles = known ? known->cycles : stretch->cycles;
    counters_set(launch->counters, "thread_instructions",
                 known ? known->instructions : stretch_instructions(run, stretch));
    run->approximate_cycles |= !known;
    if (stretch)
        time_samples(run, stretch, launch->start_cycle);
    return launch->start_cycle + launch->cycles;
}

static bool merge(Run *run, const GArray *stretches, const GArray *known_launches)
{
    unsigned k = 0, s = 0, matches = 0, known_count = known_launches ? known_launches->len : 0;
    double time = 0;
    run_clear_launches(run);
    run->approximate_cycles = false;
    while (k < known_count || s < stretches->len) {
        const KnownLaunch *known =
            k < known_count ? &g_array_index(known_launches, KnownLaunch, k) : NULL;
        const Stretch *stretch = s < stretches->len ? &g_array_index(stretches, Stretch, s) : NULL;
        Order order = compare(run, known, stretch, s + 1 == stretches->len);
        if (order == CONTRADICTION)
            return false;
        time = add_launch(run, order == STRETCH_FIRST ? NULL : known,
                          order == KNOWN_FIRST ? NULL : stretch, time);
        k += order != STRETCH_FIRST;
        s += order != KNOWN_FIRST;
        matches += order == SAME_LAUNCH;
    }
    return matches > 0 || known_count == 0 || !run->files.log_alone;
}

bool timeline_add_launches(Run *run, const GArray *known)
{
    g_autoptr(GArray) stretches = find_stretches(run);
    run->interval = find_interval(run);
    if (merge(run, stretches, known))
        return true;
    merge(run, stretches, NULL);
    return false;
}
