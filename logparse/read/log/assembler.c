/* assembler.c: where samples start, which are whole, and what shape an unknown tag has. */
#include "logparse/read/log/assembler.h"

#include "logparse/base/bounds.h"
#include "logparse/base/text.h"
#include "logparse/model/run_builder.h"
#include "logparse/read/log/store.h"

typedef struct tag {
    char *name;
    size_t length;
    struct tag *successors[2]; /* the tags that last followed it, which saves a hash lookup */
    Store store;
    bool known;    /* the catalogue has its shape */
    bool listed;   /* a sample with it was stored, and the run owns its metric */
    bool skipped;  /* its values are not wanted */
    bool is_clock; /* it says when the sample was taken */
    bool pairs;
    size_t draft;       /* the last draft that had it */
    size_t draft_lines; /* in that draft */
    double first_index; /* on its first line there */
} Tag;

typedef struct line {
    Tag *tag;
    uint32_t first, count; /* of its numbers in the draft */
} Line;

/* The sample being gathered. */
typedef struct draft {
    size_t serial;
    size_t first_line;
    Line *lines;
    size_t line_count, line_capacity;
    double *numbers;
    size_t number_count, number_capacity;
    const Tag *clock;
    bool has_junk; /* it may have lost a line */
    bool broken;   /* it has lost one */
} Draft;

struct assembler {
    Run *run;
    Catalog *catalog;
    bool skip_cflog;
    GHashTable *tags;
    Tag *previous;
    const Tag *opening,
        *closing;        /* the first tag of a sample, and the last of the last whole one */
    size_t sample_lines; /* in the last whole sample */
    Draft draft;
    size_t line;
    guint64 text_bytes, text_at_last_sample, model_bytes;
    GError *error;
};

static void tag_free(void *data)
{
    Tag *tag = data;
    if (!tag->listed)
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
        .draft.serial = 1,
    };
    return assembler;
}

void assembler_free(Assembler *assembler)
{
    g_hash_table_unref(assembler->tags);
    g_free(assembler->draft.lines);
    g_free(assembler->draft.numbers);
    g_clear_error(&assembler->error);
    g_free(assembler);
}

static bool refuse(Assembler *assembler, const char *what, guint64 limit, const char *unit)
{
    return logparse_fail(&assembler->error, LOGPARSE_ERROR_LIMIT,
                         "%s:%zu: %s the limit of %" G_GUINT64_FORMAT " %s",
                         assembler->run->files.log, assembler->line, what, limit, unit);
}

/* ---- Tags ----------------------------------------------------------------------------------- */

/* Adds it if it is new. */
static Tag *look_up_tag(Assembler *assembler, TextSlice name)
{
    if (name.length > MAX_TAG_LENGTH) {
        refuse(assembler, "a tag is longer than", MAX_TAG_LENGTH, "characters");
        return NULL;
    }
    g_autofree char *text = g_strndup(name.text, name.length);
    Tag *tag = g_hash_table_lookup(assembler->tags, text);
    if (tag)
        return tag;
    if (g_hash_table_size(assembler->tags) >= MAX_TAGS) {
        refuse(assembler, "the log passes", MAX_TAGS, "different tags");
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
    if (tag->draft_lines > 1 && (count == 2 || count == 3))
        return count == 2 ? SHAPE_INDEXED : SHAPE_INDEXED2D;
    return count == 1 ? SHAPE_SCALAR : SHAPE_VECTOR;
}

/* ---- Samples -------------------------------------------------------------------------------- */

/* An unknown tag's shape is a guess, so a line that does not fit it is never held against the
 * sample. The guess is widened where it can be; otherwise only that line is left out. */
static bool fit_unknown_tag(Assembler *assembler, Tag *tag, const double *numbers, size_t count)
{
    Metric *metric = tag->store.metric;
    if (!tag->listed)
        metric->shape = guess_shape(tag, count);
    if (!tag->listed && !tag->pairs && store_check_line(metric, numbers, count))
        metric->shape = SHAPE_VECTOR;
    if (metric->shape == SHAPE_SCALAR && count > 1)
        metric->shape = tag->pairs ? SHAPE_SPARSE : SHAPE_VECTOR;
    const char *fault = store_check_line(metric, numbers, count);
    if (fault)
        run_warn(assembler->run, "%s:%zu: %s in the sample that starts here: %s",
                 assembler->run->files.log, assembler->draft.first_line, tag->name, fault);
    return !fault;
}

static bool store_draft(Assembler *assembler)
{
    const Draft *draft = &assembler->draft;
    Run *run = assembler->run;
    guint64 budget = BASE_MODEL_BYTES + MODEL_BYTES_PER_BYTE * assembler->text_bytes;
    size_t sample = run->samples->len;
    g_array_set_size(run->samples, sample + 1);
    for (const Line *line = draft->lines; line < draft->lines + draft->line_count; line++) {
        Tag *tag = line->tag;
        const double *numbers = draft->numbers + line->first;
        if (tag->skipped || (!tag->known && !fit_unknown_tag(assembler, tag, numbers, line->count)))
            continue;
        if (!tag->listed) {
            run_add_metric(run, tag->store.metric);
            tag->listed = true;
        }
        assembler->model_bytes += store_line(&tag->store, sample, numbers, line->count);
        if (tag->store.metric->rows->len > MAX_ROWS)
            return refuse(assembler, "a tag passes", MAX_ROWS, "series");
        if (assembler->model_bytes > budget)
            return refuse(assembler, "the series are so sparse that they pass", budget / MIB,
                          "MiB of memory for a log of this length");
    }
    assembler->closing = draft->lines[draft->line_count - 1].tag;
    assembler->sample_lines = draft->line_count;
    assembler->text_at_last_sample = assembler->text_bytes;
    return true;
}

static bool has_all_lines(const Assembler *assembler)
{
    return assembler->draft.line_count >= assembler->sample_lines;
}

static bool close_draft(Assembler *assembler)
{
    Draft *draft = &assembler->draft;
    bool whole = draft->clock && !draft->broken && (!draft->has_junk || has_all_lines(assembler));
    if (whole && !store_draft(assembler))
        return false;
    if (!whole && draft->line_count)
        run_warn(assembler->run, "%s:%zu: the sample that starts here is left out: %s",
                 assembler->run->files.log, draft->first_line,
                 draft->has_junk ? "part of it is damaged" : "it has no globalcyclecount");
    draft->serial++;
    draft->line_count = draft->number_count = 0;
    draft->clock = NULL;
    draft->has_junk = draft->broken = false;
    return true;
}

/* Whether the draft already has this line: the tag, and in a shape of many lines, its first row. */
static bool repeats(const Draft *draft, const Tag *tag, const double *numbers, size_t count)
{
    if (tag->draft != draft->serial)
        return false;
    Shape shape = tag->store.metric->shape;
    if (shape == SHAPE_INDEXED2D)
        return count == 3 && numbers[0] == tag->first_index && numbers[1] == 0;
    if (shape == SHAPE_INDEXED || (!tag->known && !tag->listed && count == 2 && !draft->clock))
        return numbers[0] == tag->first_index;
    return true;
}

static bool is_earlier_cflog(const Tag *tag, const Tag *other)
{
    const Metric *metric = tag->store.metric, *later = other->store.metric;
    return metric->shape == SHAPE_CFLOG && later->shape == SHAPE_CFLOG && metric->sm < later->sm;
}

static inline bool starts_sample(Assembler *assembler, Tag *tag, const double *numbers,
                                 size_t count)
{
    const Draft *draft = &assembler->draft;
    if (!assembler->opening || (tag->draft == 0 && is_earlier_cflog(tag, assembler->opening)))
        assembler->opening = tag;
    if (tag == assembler->opening)
        return (draft->line_count || draft->broken) &&
               (tag->draft != draft->serial || repeats(draft, tag, numbers, count));
    /* The line that would have started the sample may be the one that was lost. */
    bool may_be_over = draft->has_junk;
    if (draft->clock && assembler->closing)
        may_be_over = may_be_over || has_all_lines(assembler);
    else if (draft->clock && draft->line_count > 1)
        may_be_over = may_be_over || tag == draft->lines[1].tag;
    return (tag->is_clock || (may_be_over && tag->known)) && repeats(draft, tag, numbers, count);
}

/* ---- Lines ---------------------------------------------------------------------------------- */

/* The scanner has checked the syntax. Nearly every number is a short run of digits. */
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
        for (; (unsigned char)(*at - '0') < 10; at++)
            whole = whole * 10 + (*at - '0');
        if (G_LIKELY(*at <= ' ' && at - start <= MAX_EXACT_DIGITS))
            numbers[count++] = (double)(int64_t)whole;
        else
            numbers[count++] = g_ascii_strtod(start, (char **)&at);
    }
}

static inline void reserve(Draft *draft, size_t numbers)
{
    if (G_UNLIKELY(draft->number_count + numbers > draft->number_capacity)) {
        draft->number_capacity = 2 * draft->number_count + numbers;
        draft->numbers = g_renew(double, draft->numbers, draft->number_capacity);
    }
    if (G_UNLIKELY(draft->line_count == draft->line_capacity)) {
        draft->line_capacity = 2 * draft->line_capacity + 1;
        draft->lines = g_renew(Line, draft->lines, draft->line_capacity);
    }
}

static bool reject_line(Assembler *assembler, const Tag *tag, const char *cause)
{
    Draft *draft = &assembler->draft;
    run_warn(assembler->run, "%s:%zu: %s%s%s", assembler->run->files.log, assembler->line,
             tag ? tag->name : "", tag ? ": " : "", cause);
    if (tag && tag == assembler->opening && !close_draft(assembler))
        return false;
    draft->has_junk = true;
    draft->broken = draft->broken || (tag && tag->known);
    return true;
}

bool assembler_add_line(Assembler *assembler, const LineText *text, bool pairs)
{
    Draft *draft = &assembler->draft;
    assembler->line++;
    Tag *tag = assembler->previous = find_tag(assembler, text->tag);
    if (!tag)
        return false;
    reserve(draft, text->values.length / 2);
    double *numbers = draft->numbers + draft->number_count;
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
        bool start_lost = tag != assembler->opening;
        if (!close_draft(assembler))
            return false;
        draft->has_junk = start_lost;
        numbers = memmove(draft->numbers, numbers, count * sizeof *numbers);
    }

    if (draft->line_count == 0)
        draft->first_line = assembler->line;
    if (tag->draft != draft->serial) {
        tag->draft = draft->serial;
        tag->draft_lines = 0;
        tag->first_index = numbers[0];
    }
    tag->draft_lines++;
    tag->pairs = pairs;
    if (tag->is_clock)
        draft->clock = tag;
    draft->lines[draft->line_count++] = (Line){tag, draft->number_count, count};
    draft->number_count += count;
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
        return refuse(assembler, "no whole sample within", MAX_SAMPLE_BYTES / MIB, "MiB");
    assembler->text_bytes += bytes;
    return assembler->text_bytes <= MAX_LOG_BYTES ||
           refuse(assembler, "the text passes", MAX_LOG_BYTES >> 30, "GiB");
}

bool assembler_add_gap(Assembler *assembler, const char *cause)
{
    run_warn(assembler->run, "%s:%zu: %s", assembler->run->files.log, assembler->line + 1, cause);
    assembler->draft.has_junk = true;
    return close_draft(assembler);
}

bool assembler_awaits(const Assembler *assembler, const char *line)
{
    const Tag *closing = assembler->closing;
    line += strspn(line, " \t");
    if (!*line || !closing)
        return *line;
    return g_ascii_strncasecmp(line, closing->name, closing->length) == 0 &&
           strpbrk(line + closing->length, "0123456789");
}

static bool last_draft_is_whole(const Assembler *assembler, bool cut)
{
    const Draft *draft = &assembler->draft;
    if (!draft->clock)
        return false;
    const Tag *last = draft->lines[draft->line_count - 1].tag;
    if (assembler->closing)
        return last == assembler->closing || has_all_lines(assembler);
    return !cut;
}

bool assembler_finish(Assembler *assembler, bool cut)
{
    if (last_draft_is_whole(assembler, cut) && !close_draft(assembler))
        return false;
    GHashTableIter tags;
    g_hash_table_iter_init(&tags, assembler->tags);
    for (void *tag = NULL; g_hash_table_iter_next(&tags, NULL, &tag);)
        store_finish(&((Tag *)tag)->store, assembler->run->samples->len);
    return true;
}

size_t assembler_unfinished(const Assembler *assembler)
{
    return assembler->draft.line_count ? assembler->draft.first_line : 0;
}

bool assembler_saw_tags(const Assembler *assembler)
{
    return assembler->opening != NULL;
}

const GError *assembler_error(const Assembler *assembler)
{
    return assembler->error;
}
