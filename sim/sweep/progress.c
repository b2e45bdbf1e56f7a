/* progress.c: a line for each finished run, a live line under them, and the summary. */
#include "sim/sweep/progress.h"

#include "sim/sweep/results.h"
#include "sim/sweep/values.h"

#include <math.h>

enum {
    TABLE_SECONDS = 2,
    TABLE_PAUSE_FACTOR = 20, /* writing the table takes at most one part in this many of the time */
    MAX_LISTED = 10,
};

SweepProgress progress_begin(const SweepPlan *plan, bool retry)
{
    SweepProgress progress = {
        .plan = plan, .due = g_ptr_array_new(), .began = signals_now(), .console = console_open()};
    for (unsigned i = 0; i < plan->jobs->len; i++)
        if (job_is_due(plan->jobs->pdata[i], retry))
            g_ptr_array_add(progress.due, plan->jobs->pdata[i]);
    return progress;
}

void progress_end(SweepProgress *progress)
{
    console_hide_progress(&progress->console);
    g_clear_pointer(&progress->due, g_ptr_array_unref);
}

bool progress_reset_job(SweepJob *job, GError **error)
{
    bool had_one = job->outcome.status != OUTCOME_PENDING;
    outcome_clear(&job->outcome);
    return !had_one || outcome_remove(job->task.run, error);
}

static char *describe(const Outcome *outcome)
{
    const double *measures = outcome->measures;
    if (measures && measures[MEASURE_launches] == 0)
        return g_strdup("it launched no kernel");
    if (measures && !isnan(measures[MEASURE_cycles]))
        return g_strdup_printf("%.0f cycles", measures[MEASURE_cycles]);
    return g_strjoin(": ", outcome_status_name(outcome->status), outcome->error, NULL);
}

bool progress_check(SweepProgress *progress, SweepJob *job)
{
    if (!job_refresh(job))
        return false;
    const Outcome *outcome = &job->outcome;
    g_autofree char *time = value_format_seconds(outcome->seconds);
    g_autofree char *result = describe(outcome);
    console_hide_progress(&progress->console);
    console_say("[%u/%u] %s: %s (%s)", ++progress->finished, progress->due->len, job->title, result,
                time);
    progress->table_is_behind = true;
    return true;
}

void progress_tick(SweepProgress *progress, unsigned running)
{
    double now = signals_now();
    if (progress->table_is_behind && now >= progress->next_table) {
        progress->table_is_behind = !results_write_table(progress->plan, NULL);
        progress->next_table =
            now + fmax(TABLE_SECONDS, TABLE_PAUSE_FACTOR * (signals_now() - now));
    }
    unsigned finished = progress->finished, left = progress->due->len - finished;
    g_autofree char *spent = value_format_seconds(now - progress->began);
    g_autofree char *rest = value_format_seconds((now - progress->began) * left / MAX(finished, 1));
    console_show_line(&progress->console, "%u of %u finished in %s, %u running%s%s%s", finished,
                      progress->due->len, spent, running, finished ? ", about " : "",
                      finished ? rest : "", finished ? " left" : "");
}

bool progress_summarize(const SweepPlan *plan, const char *folder_name)
{
    unsigned counts[OUTCOME_STATUS_COUNT] = {0}, total = 0, wrong = 0;
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        const SweepJob *job = plan->jobs->pdata[i];
        if (!job->selected)
            continue;
        total++;
        counts[job->outcome.status]++;
        if (job->outcome.error && wrong++ < MAX_LISTED)
            console_say("%s: %s; see %s%s.log", job->title, job->outcome.error, folder_name,
                        job->task.run + strlen(plan->folder));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%u of %u runs complete", counts[OUTCOME_COMPLETE], total);
    for (OutcomeStatus status = OUTCOME_COMPLETE; status-- > 0;)
        if (counts[status])
            g_string_append_printf(text, ", %u %s", counts[status],
                                   status == OUTCOME_TIMEOUT ? "timed out"
                                                             : outcome_status_name(status));
    console_say("%s; the results are in %s", text->str, folder_name);
    if (counts[OUTCOME_PENDING] || counts[OUTCOME_KILLED])
        console_say("run the sweep again to go on from here");
    if (counts[OUTCOME_FAILED] || counts[OUTCOME_TIMEOUT])
        console_say("--retry repeats the runs that failed or timed out");
    return counts[OUTCOME_COMPLETE] == total;
}
