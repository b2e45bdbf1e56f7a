/* export_json.c: runs as one JSON object, and as the trace events that Perfetto opens.
 *
 * Jansson writes each metric and each event; the lists of them are streamed, since a tree of a
 * whole run would take many times the run's memory.
 */
#include <math.h>

#include "logparse/analysis/run/schedule.h"
#include "logparse/base/json.h"
#include "visualizer/cli/export.h"

enum { EXPORT_FORMAT = 1 };

/* A list that is being written. */
typedef struct list {
    FILE *file;
    size_t length;
} List;

/* Writes the value as the list's next element, and releases it. */
static void list_add(List *list, json_t *value, size_t flags)
{
    fputs(list->length++ ? ",\n" : "\n", list->file);
    json_dumpf(value, list->file, JSON_COMPACT | JSON_REAL_PRECISION(15) | flags);
    json_decref(value);
}

static json_t *add_counters(json_t *object, const Counters *counters, const GPtrArray *names)
{
    for (unsigned i = 0; i < names->len; i++) {
        double value = counters_get(counters, names->pdata[i]);
        if (!isnan(value))
            json_object_set_new(object, names->pdata[i], json_from_number(value));
    }
    return object;
}

/* ---- JSON ----------------------------------------------------------------------------------- */

static json_t *launches_json(const Run *run, const GPtrArray *names)
{
    json_t *launches = json_array();
    for (unsigned i = 0; i < run->launches->len; i++) {
        const Launch *launch = run->launches->pdata[i];
        json_t *object =
            json_pack("{sI so sI so}", "index", (json_int_t)i, "kernel",
                      json_from_text(launch->kernel), "stream", (json_int_t)launch->stream,
                      "start_cycle", json_from_number(launch->start_cycle));
        json_array_append_new(launches, add_counters(object, launch->counters, names));
    }
    return launches;
}

static json_t *copies_json(const Run *run)
{
    json_t *copies = json_array();
    for (unsigned i = 0; i < run->copies->len; i++) {
        const Copy *copy = run->copies->pdata[i];
        json_array_append_new(copies,
                              json_pack("{so so so so so}", "kind", json_from_text(copy->kind),
                                        "stream", json_from_number(copy->stream), "bytes",
                                        json_from_number(copy->bytes), "start_cycle",
                                        json_from_number(copy->start_cycle), "cycles",
                                        json_from_number(copy->cycles)));
    }
    return copies;
}

static json_t *config_json(const Run *run)
{
    json_t *config = json_object();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(run->config), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        json_object_set_new(config, name->data,
                            json_from_text(g_hash_table_lookup(run->config, name->data)));
    return config;
}

static json_t *samples_json(const Run *run)
{
    json_t *starts = json_array(), *lengths = json_array();
    for (size_t s = 0; s < run->samples->len; s++) {
        json_array_append_new(starts, json_from_number(run_sample(run, s)->start));
        json_array_append_new(lengths, json_from_number(run_sample(run, s)->cycles));
    }
    return json_pack("{so so}", "start_cycle", starts, "cycles", lengths);
}

static json_t *run_json(const Run *run)
{
    static const char *const statuses[] = {
        [RUN_COMPLETE] = "complete", [RUN_RUNNING] = "running", [RUN_FAILED] = "failed"};
    g_autoptr(GPtrArray) names = run_counter_names(run);
    json_t *gpu = json_pack("{so so so}", "name", json_from_text(run->gpu.name), "sms",
                            json_from_number(run->gpu.sms), "clock_mhz",
                            json_from_number(run->gpu.clock_mhz));
    json_t *object =
        json_pack("{so ss ss so so sb}", "name", json_from_text(run->name), "written_by",
                  run_kind_name(run->kind), "status", statuses[run->status], "command",
                  json_from_text(run->command), "interval", json_from_number(run->interval),
                  "approximate_cycles", run->approximate_cycles);
    json_object_set_new(object, "gpu", gpu);
    json_object_set_new(object, "config", config_json(run));
    json_object_set_new(object, "launches", launches_json(run, names));
    json_object_set_new(object, "copies", copies_json(run));
    json_object_set_new(object, "totals", add_counters(json_object(), run->totals, names));
    json_object_set_new(object, "samples", samples_json(run));
    return object;
}

static json_t *series_json(const Series *series)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < series->row_count; row++) {
        json_t *values = json_array();
        for (size_t s = 0; s < series->samples; s++)
            json_array_append_new(values, json_from_number(series_value(series, row, s)));
        json_array_append_new(rows,
                              json_pack("{so so}", "label", json_from_text(series->rows[row].label),
                                        "values", values));
    }
    return json_pack("{so so so ss so so}", "name", json_from_text(series->name), "unit",
                     json_from_text(series->unit), "meaning", json_from_text(series->meaning),
                     "shape", shape_name(series->shape), "per", json_from_text(series->per), "rows",
                     rows);
}

void export_json(FILE *file, const GArray *runs)
{
    fprintf(file, "{\"format\":%d,\"runs\":[", EXPORT_FORMAT);
    for (unsigned i = 0; i < runs->len; i++) {
        const ExportedRun *exported = &g_array_index(runs, ExportedRun, i);
        fputs(i ? ",{" : "{", file);
        list_add(&(List){file, 0}, run_json(exported->run), JSON_EMBED);
        fputs(",\n\"metrics\":[", file);
        List metrics = {file, 0};
        for (unsigned m = 0; m < exported->series->len; m++)
            list_add(&metrics, series_json(exported->series->pdata[m]), 0);
        fputs("]}", file);
    }
    fputs("]}\n", file);
}

/* ---- Perfetto ------------------------------------------------------------------------------- */

/* A run is a process, and each of its streams a thread. */
typedef struct perfetto_trace {
    List *events;
    const Run *run;
    unsigned process;
    GHashTable *streams; /* stream -> a GArray of its PerfettoThreads */
    double last_thread;  /* the highest id so far */
} PerfettoTrace;

/* Events are timed in microseconds. Where the clock is not known, a cycle shows as a nanosecond. */
static json_t *microseconds(const PerfettoTrace *trace, double cycles)
{
    double megahertz = trace->run->gpu.clock_mhz;
    return json_from_number(cycles / (megahertz > 0 ? megahertz : 1000));
}

/* Takes `args`. */
static json_t *event_new(const PerfettoTrace *trace, const char *phase, const char *name,
                         json_t *args)
{
    return json_pack("{ss so so so}", "ph", phase, "name", json_from_text(name), "pid",
                     json_from_number(trace->process), "args", args);
}

/* A thread of the trace. Its slices never overlap. */
typedef struct perfetto_thread {
    double id;
    double end; /* of its last slice */
} PerfettoThread;

static void add_to_thread(const PerfettoTrace *trace, const PerfettoThread *thread, json_t *event)
{
    json_object_set_new(event, "tid", json_from_number(thread->id));
    list_add(trace->events, event, 0);
}

/* The first of the stream's threads that is free at `start`. The nodes of a graph run at once in
 * one stream, and Perfetto cannot show slices that cross, so those get further threads. */
static PerfettoThread *free_thread(PerfettoTrace *trace, unsigned stream, double start)
{
    GArray *threads = g_hash_table_lookup(trace->streams, GUINT_TO_POINTER(stream));
    if (!threads) {
        threads = g_array_new(false, false, sizeof(PerfettoThread));
        g_hash_table_insert(trace->streams, GUINT_TO_POINTER(stream), threads);
    }
    for (unsigned i = 0; i < threads->len; i++)
        if (g_array_index(threads, PerfettoThread, i).end <= start)
            return &g_array_index(threads, PerfettoThread, i);
    PerfettoThread thread = {.id = threads->len ? ++trace->last_thread : stream + 1.0};
    g_autofree char *label = run_stream_label(trace->run, stream);
    json_t *name =
        threads->len ? json_sprintf("%s, track %u", label, threads->len + 1) : json_string(label);
    add_to_thread(trace, &thread,
                  event_new(trace, "M", "thread_name", json_pack("{so}", "name", name)));
    g_array_append_val(threads, thread);
    return &g_array_index(threads, PerfettoThread, threads->len - 1);
}

static void add_slices(PerfettoTrace *trace)
{
    g_autoptr(GPtrArray) names = run_counter_names(trace->run);
    g_autoptr(GArray) schedule = schedule_new(trace->run);
    for (unsigned i = 0; i < schedule->len; i++)
        trace->last_thread =
            fmax(trace->last_thread, g_array_index(schedule, Activity, i).stream + 1.0);
    for (unsigned i = 0; i < schedule->len; i++) {
        const Activity *activity = &g_array_index(schedule, Activity, i);
        const Launch *launch = activity->launch;
        json_t *event =
            launch ? event_new(trace, "X", launch->kernel,
                               add_counters(json_object(), launch->counters, names))
                   : event_new(trace, "X", activity->copy->kind,
                               json_pack("{so}", "bytes", json_from_number(activity->copy->bytes)));
        json_object_set_new(event, "ts", microseconds(trace, activity->start));
        json_object_set_new(event, "dur", microseconds(trace, activity->end - activity->start));
        PerfettoThread *thread = free_thread(trace, activity->stream, activity->start);
        thread->end = activity->end;
        add_to_thread(trace, thread, event);
    }
}

/* The program's ranges need not nest, so each is a pair of asynchronous events. A mark is an
 * instant. */
static void add_ranges(const PerfettoTrace *trace)
{
    for (unsigned i = 0; i < trace->run->ranges->len; i++) {
        const NamedRange *range = &g_array_index(trace->run->ranges, NamedRange, i);
        const char *phases = range->end_cycle > range->start_cycle ? "be" : "n";
        for (const char *phase = phases; *phase; phase++) {
            json_t *event = event_new(trace, (char[]){*phase, 0}, range->name, json_object());
            json_object_update_new(
                event, json_pack("{ss s{so} so}", "cat", "NVTX", "id2", "local",
                                 json_sprintf("%#x", i + 1), "ts",
                                 microseconds(trace, *phase == 'e' ? range->end_cycle
                                                                   : range->start_cycle)));
            list_add(trace->events, event, 0);
        }
    }
}

/* Adds a counter event with one sample's values. A `sample` past the end gives zeros. */
static void add_count(PerfettoTrace *trace, const Series *series, size_t sample, double cycle)
{
    json_t *values = json_object();
    for (size_t row = 0; row < series->row_count; row++) {
        const char *label = series->rows[row].label;
        double value = series_value(series, row, sample);
        if (!*label)
            label = *series->unit ? series->unit : "value";
        json_object_set_new(values, label, json_from_number(isfinite(value) ? value : 0));
    }
    json_t *event = event_new(trace, "C", series->name, values);
    json_object_set_new(event, "ts", microseconds(trace, cycle));
    list_add(trace->events, event, 0);
}

/* A counter keeps its value until its next event, so each gap starts with zeros. */
static void add_counts(PerfettoTrace *trace, const Series *series)
{
    for (size_t s = 0; s < series->samples; s++) {
        const Sample *sample = run_sample(trace->run, s);
        add_count(trace, series, s, sample->start);
        if (s + 1 == series->samples || sample[1].start > sample->start + sample->cycles)
            add_count(trace, series, series->samples, sample->start + sample->cycles);
    }
}

void export_perfetto(FILE *file, const GArray *runs)
{
    List events = {file, 0};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file);
    for (unsigned i = 0; i < runs->len; i++) {
        const ExportedRun *exported = &g_array_index(runs, ExportedRun, i);
        g_autoptr(GHashTable) streams =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        PerfettoTrace trace = {&events, exported->run, i + 1, streams, 0};
        json_t *name = json_pack("{so}", "name", json_from_text(exported->run->name));
        list_add(&events, event_new(&trace, "M", "process_name", name), 0);
        add_slices(&trace);
        add_ranges(&trace);
        for (unsigned m = 0; m < exported->series->len; m++)
            add_counts(&trace, exported->series->pdata[m]);
    }
    fputs("\n]}\n", file);
}
