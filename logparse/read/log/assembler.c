/* assembler.c: where samples start, which are whole, and what shape an unknown tag has. */
#include "logparse/read/log/assembler.h"

#include "logparse/base/bounds.h"
#include "logparse/base/text.h"
#include "logparse/model/run_builder.h"
#include "logparse/read/log/store.h"

typedef struct tag {
    char *name;
    size_t length;
    struct tag *successors[2]; /* the tags that last followed it; see find_tag() */
    Store store;
    bool known;         /* the catalogue has its shape */
    bool in_run;        /* a sample with it was stored, and the run owns its metric */
    bool skipped;       /* its values are not wanted */
    bool is_clock;      /* it says when the sample was taken */
    bool pairs;         /* its last line had the form `row,value row,value` */
    size_t last_serial; /* the serial number of the last sample that had it */
    size_t line_count;  /* its lines in that sample */
    double first_index; /* the first number on the first of those lines */
} Tag;

typedef struct pending_line {
    Tag *tag;
    uint32_t first, count; /* where its numbers are in the pending sample's */
} PendingLine;

/* The sample being gathered. */
typedef struct pending_sample {
    size_t serial; /* counts samples from 1, including those left out */
    size_t first_line;
    PendingLine *lines;
    size_t line_count, line_capacity;
    double *numbers;
    size_t number_count, number_capacity;
    const Tag *clock;
    bool has_junk;  /* it has a line that could not be read, which may have been its own */
    bool lost_line; /* a line with a known tag could not be read */
} PendingSample;

struct assembler {
    Run *run;
    Catalog *catalog;
    bool skip_cflog;
    GHashTable *tags;
    Tag *previous;
    const Tag *first_tag; /* the tag that starts a sample */
    const Tag *last_tag;  /* the last tag of the last whole sample */
    size_t sample_lines;  /* in the last whole sample */
    PendingSample pending;
    size_t line;
    guint64 text_bytes, text_at_last_sample, model_bytes;
    GError *error;
};

static void tag_free(void *data)
{
    Tag *tag = data;
    if (!tag->in_run)
        metric_free(tag->store.metric);
    store_clear(&tag->store);
    g_free(tag->name);
    g_free(tag);
}

Assembler *assembler_new(Run *run, Catalog *catalog, bool skip_cflog)
{
    Assembler *assembler = g_new(Assembler, 1);
    *assembler = (Assembler){
        .run = run,
        .catalog = catalog,
        .skip_cflog = skip_cflog,
        .tags = caseless_table_new(NULL, tag_free),
        .pending.serial = 1,
    };
    return assembler;
}

void assembler_free(Assembler *assembler)
{
    g_hash_table_unref(assembler->tags);
    g_free(assembler->pending.lines);
    g_free(assembler->pending.numbers);
    g_clear_error(&assembler->error);
    g_free(assembler);
}

static bool fail_at_limit(Assembler *assembler, const char *what, guint64 limit, const char *unit)
{
    return logparse_fail(&assembler->error, LOGPARSE_ERROR_LIMIT,
                         "%s:%zu: %s the limit of %" G_GUINT64_FORMAT " %s",
                         assembler->run->files.log, assembler->line, what, limit, unit);
}

/* ---- Tags ----------------------------------------------------------------------------------- */

/* Finds a tag in the hash table, and adds it if it is new. NULL if a limit is passed. */
static Tag *look_up_tag(Assembler *assembler, TextSlice name)
{
    if (name.length > MAX_TAG_LENGTH) {
        fail_at_limit(assembler, "a tag is longer than", MAX_TAG_LENGTH, "characters");
        return NULL;
    }
    g_autofree char *text = g_strndup(name.text, name.length);
    Tag *tag = g_hash_table_lookup(assembler->tags, text);
    if (tag)
        return tag;
    if (g_hash_table_size(assembler->tags) >= MAX_TAGS) {
        fail_at_limit(assembler, "the log passes", MAX_TAGS, "different tags");
        return NULL;
    }
    tag = g_new0(Tag, 1);
    tag->name = g_steal_pointer(&text);
    tag->length = name.length;
    tag->store.metric = catalog_describe(assembler->catalog, tag->name, &tag->known);
    tag->skipped = assembler->skip_cflog && tag->store.metric->shape == SHAPE_CFLOG;
    tag->is_clock = g_ascii_strcasecmp(tag->name, "globalcyclecount") == 0 ||
                    g_ascii_strcasecmp(tag->name, "cycle") == 0;
    g_hash_table_insert(assembler->tags, tag->name, tag);
    return tag;
}

static inline bool has_name(const Tag *tag, TextSlice name)
{
    return tag && tag->length == name.length && memcmp(tag->name, name.text, name.length) == 0;
}

/* Tags come in the same order in every sample, so the two that last followed the previous tag
 * are tried before the hash table. Two are needed because a tag may be followed by itself or by
 * the next. */
static inline Tag *find_tag(Assembler *assembler, TextSlice name)
{
    Tag *previous = assembler->previous;
    for (size_t i = 0; previous && i < G_N_ELEMENTS(previous->successors); i++)
        if (has_name(previous->successors[i], name))
            return previous->successors[i];
    Tag *tag = look_up_tag(assembler, name);
    if (previous) {
        previous->successors[1] = previous->successors[0];
        previous->successors[0] = tag;
    }
    return tag;
}

static Shape guess_shape(const Tag *tag, size_t count)
{
    if (tag->pairs)
        return SHAPE_SPARSE;
    if (tag->line_count > 1 && (count == 2 || count == 3))
        return count == 2 ? SHAPE_INDEXED : SHAPE_INDEXED2D;
    return count == 1 ? SHAPE_SCALAR : SHAPE_VECTOR;
}

/* ---- Samples -------------------------------------------------------------------------------- */

/* The shape of an unknown tag is a guess, so a line that does not fit it is no sign of a damaged
 * sample. A scalar is widened to a vector if need be. Returns false if the line still does not
 * fit, and must be left out. */
static bool fit_unknown_tag(Assembler *assembler, Tag *tag, const double *numbers, size_t count)
{
    Metric *metric = tag->store.metric;
    if (!tag->in_run)
        metric->shape = guess_shape(tag, count);
    if (!tag->in_run && !tag->pairs && store_check_line(metric, numbers, count))
        metric->shape = SHAPE_VECTOR;
    if (metric->shape == SHAPE_SCALAR && count > 1)
        metric->shape = tag->pairs ? SHAPE_SPARSE : SHAPE_VECTOR;
    const char *fault = store_check_line(metric, numbers, count);
    if (fault)
        run_warn(assembler->run, "%s:%zu: %s in the sample that starts here: %s",
                 assembler->run->files.log, assembler->pending.first_line, tag->name, fault);
    return !fault;
}

static bool store_pending(Assembler *assembler)
{
    const PendingSample *pending = &assembler->pending;
    Run *run = assembler->run;
    guint64 budget = BASE_MODEL_BYTES + MODEL_BYTES_PER_BYTE * assembler->text_bytes;
    size_t sample = run->samples->len;
    g_array_set_size(run->samples, sample + 1);
    for (const PendingLine *line = pending->lines; line < pending->lines + pending->line_count;
         line++) {
        Tag *tag = line->tag;
        const double *numbers = pending->numbers + line->first;
        if (tag->skipped || (!tag->known && !fit_unknown_tag(assembler, tag, numbers, line->count)))
            continue;
        if (!tag->in_run) {
            run_add_metric(run, tag->store.metric);
            tag->in_run = true;
        }
        assembler->model_bytes += store_line(&tag->store, sample, numbers, line->count);
        if (tag->store.metric->rows->len > MAX_ROWS)
            return fail_at_limit(assembler, "a tag passes", MAX_ROWS, "series");
        if (assembler->model_bytes > budget)
            return fail_at_limit(assembler, "the series are so sparse that they pass", budget / MIB,
                                 "MiB of memory for a log of this length");
    }
    assembler->last_tag = pending->lines[pending->line_count - 1].tag;
    assembler->sample_lines = pending->line_count;
    assembler->text_at_last_sample = assembler->text_bytes;
    return true;
}

static bool has_all_lines(const Assembler *assembler)
{
    return assembler->pending.line_count >= assembler->sample_lines;
}

/* Stores the pending sample if it is whole, or else warns that it is left out, and starts an
 * empty one. */
static bool close_pending(Assembler *assembler)
{
    PendingSample *pending = &assembler->pending;
    bool whole =
        pending->clock && !pending->lost_line && (!pending->has_junk || has_all_lines(assembler));
    if (whole && !store_pending(assembler))
        return false;
    if (!whole && pending->line_count)
        run_warn(assembler->run, "%s:%zu: the sample that starts here is left out: %s",
                 assembler->run->files.log, pending->first_line,
                 pending->has_junk ? "part of it is damaged" : "it has no globalcyclecount");
    pending->serial++;
    pending->line_count = pending->number_count = 0;
    pending->clock = NULL;
    pending->has_junk = pending->lost_line = false;
    return true;
}

/* Whether the pending sample already has this line. For a tag with one line for each row, that
 * means that its first row has come round again. */
static bool repeats(const PendingSample *pending, const Tag *tag, const double *numbers,
                    size_t count)
{
    if (tag->last_serial != pending->serial)
        return false;
    Shape shape = tag->store.metric->shape;
    if (shape == SHAPE_INDEXED2D)
        return count == 3 && numbers[0] == tag->first_index && numbers[1] == 0;
    if (shape == SHAPE_INDEXED || (!tag->known && !tag->in_run && count == 2 && !pending->clock))
        return numbers[0] == tag->first_index;
    return true;
}

/* A log may start with CFLog tags, and an SM that was idle at first has none. When a
 * lower-numbered SM's appears, that becomes the first tag of a sample. */
static bool is_earlier_cflog(const Tag *tag, const Tag *other)
{
    const Metric *metric = tag->store.metric, *later = other->store.metric;
    return metric->shape == SHAPE_CFLOG && later->shape == SHAPE_CFLOG && metric->sm < later->sm;
}

static inline bool starts_sample(Assembler *assembler, Tag *tag, const double *numbers,
                                 size_t count)
{
    const PendingSample *pending = &assembler->pending;
    if (!assembler->first_tag ||
        (tag->last_serial == 0 && is_earlier_cflog(tag, assembler->first_tag)))
        assembler->first_tag = tag;
    if (tag == assembler->first_tag)
        return (pending->line_count || pending->lost_line) &&
               (tag->last_serial != pending->serial || repeats(pending, tag, numbers, count));
    /* The line with the first tag may have been lost. So a new sample also starts when the clock
     * repeats, or when a known tag repeats and the pending sample looks complete or damaged. */
    bool may_be_over = pending->has_junk;
    if (pending->clock && assembler->last_tag)
        may_be_over = may_be_over || has_all_lines(assembler);
    else if (pending->clock && pending->line_count > 1)
        may_be_over = may_be_over || tag == pending->lines[1].tag;
    return (tag->is_clock || (may_be_over && tag->known)) && repeats(pending, tag, numbers, count);
}

/* ---- Lines ---------------------------------------------------------------------------------- */

/* Converts the numbers of a line whose syntax the scanner has checked. Nearly all are short runs
 * of digits, which are converted here; the rest go to strtod(), which is much slower. */
static inline size_t read_numbers(TextSlice values, double *numbers)
{
    enum { MAX_EXACT_DIGITS = 18 };
    size_t count = 0;
    const char *at = values.text;
    for (;;) {
        while (*at == ' ' || *at == '\t' || *at == ',')
            at++;
        if (*at == '\n' || *at == '\r')
            return count;
        const char *start = at;
        uint64_t whole = 0;
        /* Characters below '0' wrap round to large values, so one comparison tests for a digit. */
        for (; (unsigned char)(*at - '0') < 10; at++)
            whole = whole * 10 + (*at - '0');
        /* White space after the digits means a plain integer. With 18 digits at most it fits an
         * int64_t, which converts to double faster than a uint64_t does. */
        if (G_LIKELY(*at <= ' ' && at - start <= MAX_EXACT_DIGITS))
            numbers[count++] = (double)(int64_t)whole;
        else
            numbers[count++] = g_ascii_strtod(start, (char **)&at);
    }
}

static inline void reserve(PendingSample *pending, size_t numbers)
{
    if (G_UNLIKELY(pending->number_count + numbers > pending->number_capacity)) {
        pending->number_capacity = 2 * pending->number_count + numbers;
        pending->numbers = g_renew(double, pending->numbers, pending->number_capacity);
    }
    if (G_UNLIKELY(pending->line_count == pending->line_capacity)) {
        pending->line_capacity = 2 * pending->line_capacity + 1;
        pending->lines = g_renew(PendingLine, pending->lines, pending->line_capacity);
    }
}

static bool reject_line(Assembler *assembler, const Tag *tag, const char *cause)
{
    PendingSample *pending = &assembler->pending;
    run_warn(assembler->run, "%s:%zu: %s%s%s", assembler->run->files.log, assembler->line,
             tag ? tag->name : "", tag ? ": " : "", cause);
    if (tag && tag == assembler->first_tag && !close_pending(assembler))
        return false;
    pending->has_junk = true;
    pending->lost_line = pending->lost_line || (tag && tag->known);
    return true;
}

bool assembler_add_line(Assembler *assembler, const LineText *text, bool pairs)
{
    PendingSample *pending = &assembler->pending;
    assembler->line++;
    Tag *tag = assembler->previous = find_tag(assembler, text->tag);
    if (!tag)
        return false;
    /* Each number takes at least two bytes, with the separator or line end after it. */
    reserve(pending, text->values.length / 2);
    double *numbers = pending->numbers + pending->number_count;
    size_t count = read_numbers(text->values, numbers);
    if (tag->known) {
        const Metric *metric = tag->store.metric;
        const char *fault = pairs && metric->shape != SHAPE_SPARSE
                                ? "a comma among the values"
                                : store_check_line(metric, numbers, count);
        if (G_UNLIKELY(fault))
            return reject_line(assembler, tag, fault);
    }
    if (G_UNLIKELY(starts_sample(assembler, tag, numbers, count))) {
        bool start_lost = tag != assembler->first_tag;
        if (!close_pending(assembler))
            return false;
        pending->has_junk = start_lost;
        numbers = memmove(pending->numbers, numbers, count * sizeof *numbers);
    }

    if (pending->line_count == 0)
        pending->first_line = assembler->line;
    if (tag->last_serial != pending->serial) {
        tag->last_serial = pending->serial;
        tag->line_count = 0;
        tag->first_index = numbers[0];
    }
    tag->line_count++;
    tag->pairs = pairs;
    if (tag->is_clock)
        pending->clock = tag;
    pending->lines[pending->line_count++] = (PendingLine){tag, pending->number_count, count};
    pending->number_count += count;
    return true;
}

bool assembler_add_junk(Assembler *assembler, const LineText *text)
{
    assembler->line++;
    const Tag *tag = text ? find_tag(assembler, text->tag) : NULL;
    if (text && !tag)
        return false;
    return reject_line(assembler, tag,
                       tag ? "the values are not all numbers" : "expected \"tag: numbers\"");
}

void assembler_skip_line(Assembler *assembler)
{
    assembler->line++;
}

bool assembler_add_text(Assembler *assembler, size_t bytes)
{
    if (assembler->text_bytes - assembler->text_at_last_sample > MAX_SAMPLE_BYTES)
        return fail_at_limit(assembler, "no whole sample within", MAX_SAMPLE_BYTES / MIB, "MiB");
    assembler->text_bytes += bytes;
    return assembler->text_bytes <= MAX_LOG_BYTES ||
           fail_at_limit(assembler, "the text passes", MAX_LOG_BYTES >> 30, "GiB");
}

bool assembler_add_gap(Assembler *assembler, const char *cause)
{
    run_warn(assembler->run, "%s:%zu: %s", assembler->run->files.log, assembler->line + 1, cause);
    assembler->pending.has_junk = true;
    return close_pending(assembler);
}

bool assembler_awaits(const Assembler *assembler, const char *line)
{
    const Tag *last_tag = assembler->last_tag;
    line += strspn(line, " \t");
    if (!*line || !last_tag)
        return *line;
    return g_ascii_strncasecmp(line, last_tag->name, last_tag->length) == 0 &&
           strpbrk(line + last_tag->length, "0123456789");
}

static bool last_sample_is_whole(const Assembler *assembler, bool cut)
{
    const PendingSample *pending = &assembler->pending;
    if (!pending->clock)
        return false;
    const Tag *last = pending->lines[pending->line_count - 1].tag;
    if (assembler->last_tag)
        return last == assembler->last_tag || has_all_lines(assembler);
    return !cut;
}

bool assembler_finish(Assembler *assembler, bool cut)
{
    if (last_sample_is_whole(assembler, cut) && !close_pending(assembler))
        return false;
    GHashTableIter tags;
    g_hash_table_iter_init(&tags, assembler->tags);
    for (void *tag = NULL; g_hash_table_iter_next(&tags, NULL, &tag);)
        store_finish(&((Tag *)tag)->store, assembler->run->samples->len);
    return true;
}

size_t assembler_unfinished(const Assembler *assembler)
{
    return assembler->pending.line_count ? assembler->pending.first_line : 0;
}

bool assembler_saw_tags(const Assembler *assembler)
{
    return assembler->first_tag != NULL;
}

const GError *assembler_error(const Assembler *assembler)
{
    return assembler->error;
}
