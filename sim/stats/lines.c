/* lines.c: sums line reports over launches, and formats them as CSV. */
#include "sim/stats/lines.h"

#include "sim/base/csv.h"
#include "sim/base/text.h"
#include "sim/stats/tables.h"

typedef struct kernel_line {
    const char *kernel;
    LineReport line;
} KernelLine;

struct lines {
    GTree *rows; /* a set of KernelLine, ordered by kernel and line */
};

static int compare_rows(const void *a, const void *b, G_GNUC_UNUSED void *user)
{
    const KernelLine *left = a, *right = b;
    int by_kernel = left->kernel == right->kernel ? 0 : strcmp(left->kernel, right->kernel);
    if (by_kernel)
        return by_kernel;
    return (left->line.ptx_line > right->line.ptx_line) -
           (left->line.ptx_line < right->line.ptx_line);
}

Lines *lines_new(void)
{
    Lines *lines = g_new(Lines, 1);
    lines->rows = g_tree_new_full(compare_rows, NULL, g_free, NULL);
    return lines;
}

void lines_free(Lines *lines)
{
    g_tree_unref(lines->rows);
    g_free(lines);
}

void lines_add(Lines *lines, const LaunchReport *launch)
{
    for (uint32_t i = 0; i < launch->line_count; i++) {
        KernelLine row = {launch->kernel, launch->lines[i]};
        KernelLine *sum = g_tree_lookup(lines->rows, &row);
        if (sum) {
            sum->line.executions += row.line.executions;
            counts_add(&sum->line.counts, &row.line.counts);
            details_add(&sum->line.details, &row.line.details);
        } else {
            sum = g_memdup2(&row, sizeof row);
            g_tree_insert(lines->rows, sum, sum);
        }
    }
}

static void append_header(GString *text)
{
    g_string_append(text, "kernel,ptx_line,file,line,inlined_at,executions");
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        g_string_append(g_string_append_c(text, ','), COUNTERS[i].name);
    details_format_header(text);
    g_string_append_c(text, '\n');
}

static void append_row(GString *text, const char *kernel, const LineReport *line)
{
    csv_append_field(text, kernel, CSV_PLAIN);
    text_number(text, ',', line->ptx_line);
    csv_append_field(g_string_append_c(text, ','), line->file, CSV_PLAIN);
    text_number(text, ',', line->line);
    csv_append_field(g_string_append_c(text, ','), line->inlined_at, CSV_PLAIN);
    text_number(text, ',', line->executions);
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        text_number(text, ',', line->counts.of[i]);
    details_format(&line->details, text);
    g_string_append_c(text, '\n');
}

static gboolean append_sum(G_GNUC_UNUSED void *key, void *value, void *text)
{
    const KernelLine *row = value;
    append_row(text, row->kernel, &row->line);
    return false;
}

void lines_format(const Lines *lines, GString *text)
{
    append_header(text);
    g_tree_foreach(lines->rows, append_sum, text);
}

void lines_format_launch_header(GString *text)
{
    append_header(g_string_append(text, "launch,"));
}

void lines_format_launch(const LaunchReport *launch, GString *text)
{
    for (uint32_t i = 0; i < launch->line_count; i++) {
        char *at = text_digits(text_reserve(text, TEXT_MAX_DIGITS + 1), launch->index);
        *at++ = ',';
        text_commit(text, at);
        append_row(text, launch->kernel, &launch->lines[i]);
    }
}
