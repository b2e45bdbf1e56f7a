/* launch_time.c: reads a launch's profile, or estimates the same from its counters and samples. */
#include "logparse/analysis/run/launch_time.h"

#include <math.h>

/* No GPU takes longer than this to launch and end an empty kernel. It stands in for the config's
 * figures where a run has none. */
enum { LONGEST_OVERHEAD = 8000 };

static LaunchTime recorded_time(const Launch *launch)
{
    return (LaunchTime){.overhead = launch_profile(launch, "time.launch_overhead"),
                        .queued = launch_profile(launch, "time.queued"),
                        .startup = launch_profile(launch, "time.warp_start") +
                                   launch_profile(launch, "time.cold_code"),
                        .drain = launch_profile(launch, "time.drain"),
                        .tail = counters_get(launch->counters, "tail_cycles")};
}

static double sum_of_rows(const Metric *metric, size_t sample)
{
    double sum = 0;
    for (unsigned row = 0; metric && row < metric->rows->len; row++)
        sum += column_get(&metric_row(metric, row)->values, sample);
    return sum;
}

/* The log counts resident blocks at the end of each sample. A sample without any still counts as
 * work if instructions ran in it. */
static LaunchTime sampled_time(const Run *run, const Launch *launch)
{
    const Metric *blocks = run_metric(run, "ShdrCTACount"),
                 *instructions = run_metric(run, "globalinsncount");
    if (!blocks || launch->first_sample >= launch->end_sample)
        return (LaunchTime){.tail = NAN};
    LaunchTime time = {0};
    double peak = 0;
    for (size_t s = launch->first_sample; s < launch->end_sample; s++) {
        const Sample *sample = run_sample(run, s);
        double resident = sum_of_rows(blocks, s);
        double cycles = fmin(sample->cycles, sample->start + sample->cycles - launch->start_cycle);
        peak = fmax(peak, resident);
        if (peak == 0 && instructions && sum_of_rows(instructions, s) == 0)
            time.overhead += cycles;
        else if (resident > 0 && resident <= peak / 4)
            time.tail += cycles;
    }
    return time;
}

static LaunchTime estimated_time(const Run *run, const Launch *launch)
{
    LaunchTime time = sampled_time(run, launch);
    double idle = launch->cycles - counters_get(launch->counters, "sm_active_cycles");
    if (!(idle >= 0))
        return time;
    double fixed = run_option(run, "launch.start_latency") + run_option(run, "launch.end_latency");
    time.overhead = fmin(idle, isnan(fixed) ? LONGEST_OVERHEAD : fixed);
    time.drain = idle - time.overhead;
    return time;
}

LaunchTime launch_time(const Run *run, const Launch *launch)
{
    LaunchTime time = launch->profile ? recorded_time(launch) : estimated_time(run, launch);
    time.overhead = fmin(time.overhead, launch->cycles);
    time.active = fmax(launch->cycles - time.overhead - time.queued, 0);
    return time;
}

LaunchTime launches_time(const Run *run, Launch *const *launches, unsigned count)
{
    LaunchTime sum = {.tail = NAN};
    for (unsigned i = 0; i < count; i++) {
        if (!launches[i]->timed)
            continue;
        LaunchTime time = launch_time(run, launches[i]);
        sum.overhead += time.overhead;
        sum.queued += time.queued;
        sum.active += time.active;
        sum.startup += time.startup;
        sum.drain += time.drain;
        if (!isnan(time.tail))
            sum.tail = fmax(sum.tail, 0) + time.tail;
    }
    return sum;
}
