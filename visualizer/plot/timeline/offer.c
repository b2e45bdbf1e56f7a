/* offer.c: listing the metrics of runs, and picking the overview's. */
#include "visualizer/plot/timeline/offer.h"

#include "logparse/series/derived.h"
#include "visualizer/plot/timeline/track.h"

#define CONTROL_FLOW_GROUP "Control flow"

enum { MOST_FALLBACK_PLOTS = 6 };

/* Groups that are not named here take the place of NULL. */
static const char *const group_order[] = {
    "GPU",   CONTROL_FLOW_GROUP, "SM", "Shared memory", "L1", "TLB", "L2", "DRAM", NULL,
    "Other", OFFER_ONE_SM_GROUP};

static const struct overview_row {
    unsigned slot;
    const char *title, *metrics;
    PlotKind kind;
    enum { ALWAYS, ALONE, IF_USED } shown;
} overview[] = {
#define OVERVIEW(...) {__VA_ARGS__},
#include "visualizer/plot/timeline/overview.def"
#undef OVERVIEW
};

typedef struct listing {
    GPtrArray *offers;
    GHashTable *by_label;
} Listing;

static void offer_free(void *data)
{
    Offer *offer = data;
    char *texts[] = {offer->label, offer->metric,  offer->group,
                     offer->unit,  offer->meaning, offer->words};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(offer);
}

/* `like` lends its strings, and has another name for the metric as its `words`. */
static void add_offer(Listing *listing, Offer like)
{
    Offer *offer = g_hash_table_lookup(listing->by_label, like.label);
    if (offer) {
        offer->all_zero &= like.all_zero;
        return;
    }
    g_autofree char *words = g_strjoin(" ", like.label, like.group, like.meaning, like.words, NULL);
    like.words = words;
    offer = g_memdup2(&like, sizeof like);
    char **texts[] = {&offer->label, &offer->metric,  &offer->group,
                      &offer->unit,  &offer->meaning, &offer->words};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_utf8_make_valid(*texts[i], -1);
    for (char *c = offer->words; *c; c++)
        *c = g_ascii_tolower(*c);
    g_ptr_array_add(listing->offers, offer);
    g_hash_table_insert(listing->by_label, offer->label, offer);
}

static void add_cflog(Listing *listing, const char *tag, const char *group, const char *where)
{
    for (unsigned source = 2; source-- > 0;) {
        const char *line = source ? "CUDA" : "PTX";
        g_autofree char *label = g_strdup_printf("%s by %s line", tag, line);
        g_autofree char *meaning = g_strdup_printf("Which %s lines ran, on %s", line, where);
        add_offer(listing, (Offer){label, (char *)tag, source ? ROWS_SOURCE_LINES : ROWS_EACH, true,
                                   (char *)group, "", meaning, "source", false});
    }
}

static void add_run(Listing *listing, const Run *run)
{
    g_autoptr(GPtrArray) derived = derived_metrics(run);
    for (unsigned i = 0; i < derived->len; i++) {
        const DerivedMetric *metric = derived->pdata[i];
        add_offer(listing, (Offer){.label = (char *)metric->name,
                                   .metric = (char *)metric->name,
                                   .group = (char *)metric->group,
                                   .unit = (char *)metric->unit,
                                   .meaning = (char *)metric->meaning});
    }
    if (run->cflogs->len > 0)
        add_cflog(listing, "CFLog", CONTROL_FLOW_GROUP, "all SMs");
    for (unsigned i = 0; i < run->metrics->len; i++) {
        const Metric *metric = run->metrics->pdata[i];
        if (metric->shape == SHAPE_CFLOG) {
            g_autofree char *where = g_strdup_printf("SM %u", metric->sm);
            add_cflog(listing, metric->tag, OFFER_ONE_SM_GROUP, where);
            continue;
        }
        add_offer(listing, (Offer){.label = metric->tag,
                                   .metric = metric->tag,
                                   .group = metric->group,
                                   .unit = metric->unit,
                                   .meaning = metric->meaning,
                                   .words = metric->alias,
                                   .all_zero = metric_is_all_zero(metric)});
    }
}

static int group_rank(const char *group)
{
    int rank = 0;
    for (int i = 0; i < (int)G_N_ELEMENTS(group_order); i++) {
        if (g_strcmp0(group_order[i], group) == 0)
            return i;
        rank = group_order[i] ? rank : i;
    }
    return rank;
}

static int by_group(const void *a, const void *b)
{
    const char *first = (*(Offer *const *)a)->group, *second = (*(Offer *const *)b)->group;
    int order = group_rank(first) - group_rank(second);
    return order ? order : strcmp(first, second);
}

GPtrArray *offers_list(const GPtrArray *subjects)
{
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    Listing listing = {g_ptr_array_new_with_free_func(offer_free), by_label};
    for (unsigned i = 0; i < subjects->len; i++)
        add_run(&listing, ((Subject *)subjects->pdata[i])->run);
    g_ptr_array_sort(listing.offers, by_group); /* which is stable */
    return listing.offers;
}

bool offer_matches(const Offer *offer, const char *query)
{
    g_autofree char *lower = g_ascii_strdown(query, -1);
    g_auto(GStrv) words = g_strsplit(lower, " ", -1);
    for (char **word = words; *word; word++)
        if (!strstr(offer->words, *word))
            return false;
    return true;
}

void offer_plot(const Offer *offer, Layout *layout)
{
    Plot *plot = layout_add(layout, offer->metric);
    plot->rows = offer->rows;
    plot->logarithmic = offer->logarithmic;
    if (offer->logarithmic) /* CFLog, with its many rows */
        plot->height *= 3;
}

bool offers_check(const GPtrArray *subjects, const Plot *plot, GError **error)
{
    g_autofree char *reason = NULL;
    for (unsigned i = 0; i < subjects->len; i++) {
        Track *track = track_new(subjects->pdata[i], plot, false);
        bool found = track->series != NULL;
        reason = reason ? reason : g_strdup(track->missing);
        track_unref(track);
        if (found)
            return true;
    }
    return logparse_fail(error, LOGPARSE_ERROR_MISSING, "%s", reason);
}

/* ---- The overview */

static bool has_metric(const Run *run, const char *name)
{
    g_autoptr(GPtrArray) derived = derived_metrics(run);
    for (unsigned i = 0; i < derived->len; i++)
        if (g_str_equal(((DerivedMetric *)derived->pdata[i])->name, name))
            return true;
    return run_metric(run, name) != NULL;
}

static unsigned runs_having(const GPtrArray *subjects, const struct overview_row *row)
{
    g_auto(GStrv) names = g_strsplit(row->metrics, ", ", -1);
    unsigned count = 0;
    for (unsigned i = 0; i < subjects->len; i++) {
        const Run *run = ((Subject *)subjects->pdata[i])->run;
        bool all = true, used = row->shown != IF_USED;
        for (char **name = names; *name && all; name++) {
            all = has_metric(run, *name);
            used |= run_metric(run, *name) && !metric_is_all_zero(run_metric(run, *name));
        }
        count += all && used;
    }
    return count;
}

static void add_slot(const GPtrArray *subjects, Layout *layout, unsigned slot)
{
    const struct overview_row *best = NULL;
    unsigned most = 0;
    bool comparing = subjects->len > 1 && layout->comparison != COMPARE_NONE;
    for (const struct overview_row *row = overview; row < overview + G_N_ELEMENTS(overview);
         row++) {
        unsigned count = row->slot == slot && !(row->shown == ALONE && comparing)
                             ? runs_having(subjects, row)
                             : 0;
        if (count > most) {
            best = row;
            most = count;
        }
    }
    if (!best)
        return;
    Plot *plot = layout_add(layout, best->metrics);
    setting_parse(setting_find(plot_settings, "title"), plot, best->title, NULL);
    plot->kind = best->kind;
    plot->form = best->kind == PLOT_STACKED || best->shown == IF_USED ? FORM_RATE : FORM_DEFAULT;
}

void offers_overview(const GPtrArray *subjects, Layout *layout)
{
    g_ptr_array_set_size(layout->plots, 0);
    for (unsigned slot = 0; slot <= overview[G_N_ELEMENTS(overview) - 1].slot; slot++)
        add_slot(subjects, layout, slot);
    if (layout->plots->len > 0)
        return;
    /* A log of other tags shows its first few. A run with none gets a plot that says why. */
    g_autoptr(GPtrArray) offers = offers_list(subjects);
    for (unsigned i = 0; i < MIN(offers->len, MOST_FALLBACK_PLOTS); i++)
        offer_plot(offers->pdata[i], layout);
    if (offers->len == 0)
        layout_add(layout, overview[0].metrics);
}
