/* store.c: checks a line against its metric's shape, and spreads its numbers over the rows. */
#include "logparse/read/log/store.h"

#include <math.h>

#include "logparse/base/bounds.h"

static inline bool is_index(double value, uint32_t limit)
{
    return value >= 0 && value < limit && value == (uint32_t)value;
}

#define BAD_INDEX "an index is not a whole number below the limit of 4194304, or 1024 for a bank"

const char *store_check_line(const Metric *metric, const double *numbers, size_t count)
{
    switch (metric->shape) {
    case SHAPE_SCALAR:
        return count == 1 ? NULL : "expected one value";
    case SHAPE_INDEXED:
        if (count != 2)
            return "expected an index and a value";
        return is_index(numbers[0], MAX_INDEX) ? NULL : BAD_INDEX;
    case SHAPE_INDEXED2D:
        if (count != 3)
            return "expected a channel, a bank and a value";
        return is_index(numbers[0], MAX_INDEX) && is_index(numbers[1], MAX_BANK) ? NULL : BAD_INDEX;
    case SHAPE_SPARSE:
    case SHAPE_CFLOG:
        if (count % 2)
            return "expected pairs of an index and a value";
        for (size_t i = 0; i < count; i += 2)
            if (!is_index(numbers[i], MAX_INDEX))
                return BAD_INDEX;
        return NULL;
    default:
        /* A stack may gain bins as a run goes on. A vector has a value for each unit of the GPU,
         * so a shorter one is damaged. */
        if (metric->shape != SHAPE_STACKED && *metric->per && count < metric->rows->len)
            return "fewer values than in earlier samples";
        return count <= MAX_ROWS ? NULL : "more values than the limit of 262144";
    }
}

_Static_assert((uint64_t)MAX_INDEX *MAX_BANK - 1 <= UINT32_MAX, "a row's key has 32 bits");

/* The index and the bank packed into one integer, which sorts as the rows should. */
static void *row_key(const MetricRow *row)
{
    return GUINT_TO_POINTER(row->index * MAX_BANK + row->bank);
}

static int compare_rows(const void *a, const void *b)
{
    unsigned first = GPOINTER_TO_UINT(row_key(a)), second = GPOINTER_TO_UINT(row_key(b));
    return (first > second) - (first < second);
}

static uint32_t find_row(Store *store, MetricRow wanted, size_t *bytes)
{
    GArray *rows = store->metric->rows;
    if (!store->rows)
        store->rows = g_hash_table_new(NULL, NULL);
    unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(store->rows, row_key(&wanted)));
    if (found)
        return found - 1;
    if (rows->len && compare_rows(&wanted, metric_row(store->metric, rows->len - 1)) < 0)
        store->unsorted = true;
    g_array_append_val(rows, wanted);
    g_hash_table_insert(store->rows, row_key(&wanted), GUINT_TO_POINTER(rows->len));
    *bytes += 2 * sizeof wanted;
    return rows->len - 1;
}

static inline size_t put(Store *store, size_t sample, uint32_t index, uint32_t bank, double value)
{
    Metric *metric = store->metric;
    size_t bytes = 0;
    uint32_t at = store->next_row;
    if (G_UNLIKELY(at >= metric->rows->len || metric_row(metric, at)->index != index ||
                   metric_row(metric, at)->bank != bank))
        at = find_row(store, (MetricRow){.index = index, .bank = bank}, &bytes);
    store->next_row = at + 1;
    if (isfinite(value))
        metric->raw_sum += value;
    else
        value = NAN;
    return bytes + column_set(&g_array_index(metric->rows, MetricRow, at).values, sample, value);
}

/* Records that the samples since the SM's tag last appeared have no pairs. */
static size_t extend_cflog(Store *store, size_t samples)
{
    LineCounts *cflog = &store->metric->cflog;
    size_t bytes = 0;
    for (size_t sample = store->last_sample; sample < samples; sample++)
        bytes += column_set(&cflog->ends, sample, (double)cflog->pairs);
    return bytes;
}

static size_t mark_line_seen(Store *store, uint32_t line)
{
    LineCounts *cflog = &store->metric->cflog;
    if (!store->lines_seen)
        store->lines_seen = g_byte_array_new();
    GByteArray *seen = store->lines_seen;
    size_t old_length = seen->len;
    if (line >= old_length) {
        g_byte_array_set_size(seen, line + 1);
        memset(seen->data + old_length, 0, seen->len - old_length);
        cflog->last_line = line;
    }
    cflog->distinct_lines += !seen->data[line];
    seen->data[line] = true;
    return seen->len - old_length;
}

static size_t put_cflog(Store *store, size_t sample, const double *numbers, size_t count)
{
    LineCounts *cflog = &store->metric->cflog;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i += 2) {
        /* An SM with nothing to report writes "0 0". */
        if ((numbers[i] == 0 && numbers[i + 1] == 0) || !isfinite(numbers[i + 1]))
            continue;
        bytes += mark_line_seen(store, (uint32_t)numbers[i]);
        bytes += column_set(&cflog->lines, cflog->pairs, numbers[i]);
        bytes += column_set(&cflog->counts, cflog->pairs++, numbers[i + 1]);
        store->metric->raw_sum += numbers[i + 1];
    }
    return bytes + column_set(&cflog->ends, sample, (double)cflog->pairs);
}

static size_t begin_sample(Store *store, size_t sample)
{
    Metric *metric = store->metric;
    size_t bytes = metric->shape == SHAPE_CFLOG ? extend_cflog(store, sample) : 0;
    if (metric->samples++ == 0)
        metric->first_sample = sample;
    store->last_sample = sample + 1;
    store->position = 0;
    store->next_row = 0;
    return bytes;
}

size_t store_line(Store *store, size_t sample, const double *numbers, size_t count)
{
    const Metric *metric = store->metric;
    size_t bytes = store->last_sample <= sample ? begin_sample(store, sample) : 0;
    switch (metric->shape) {
    case SHAPE_INDEXED:
        return bytes + put(store, sample, (uint32_t)numbers[0], 0, numbers[1]);
    case SHAPE_INDEXED2D:
        return bytes + put(store, sample, (uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2]);
    case SHAPE_CFLOG:
        return bytes + put_cflog(store, sample, numbers, count);
    case SHAPE_SPARSE:
        for (size_t i = 0; i < count; i += 2)
            bytes += put(store, sample, (uint32_t)numbers[i], 0, numbers[i + 1]);
        return bytes;
    case SHAPE_GRID:
        for (size_t i = 0; i < count; i++)
            bytes += put(store, sample, i / metric->columns, i % metric->columns, numbers[i]);
        return bytes;
    default:
        /* A tag that is written twice in a sample goes on where it left off. */
        for (size_t i = 0; i < count; i++)
            bytes += put(store, sample, store->position++, 0, numbers[i]);
        return bytes;
    }
}

void store_finish(Store *store, size_t samples)
{
    Metric *metric = store->metric;
    if (metric->shape == SHAPE_CFLOG)
        extend_cflog(store, samples);
    if (metric->shape == SHAPE_SCALAR && metric->rows->len > 1)
        metric->shape = SHAPE_VECTOR;
    if (!store->unsorted)
        return;
    g_array_sort(metric->rows, compare_rows);
    for (unsigned row = 0; row < metric->rows->len; row++)
        g_hash_table_insert(store->rows, row_key(metric_row(metric, row)),
                            GUINT_TO_POINTER(row + 1));
    store->unsorted = false;
}

void store_clear(Store *store)
{
    g_clear_pointer(&store->rows, g_hash_table_unref);
    g_clear_pointer(&store->lines_seen, g_byte_array_unref);
}
