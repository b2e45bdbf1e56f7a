/* reader.c: feed a stream's blocks to the parser, and say what was lost at the end. */
#include "logparse/read/log/reader.h"

#include "logparse/read/log/grammar.y.h"
#define YYSTYPE LOG_STYPE
#include "logparse/base/stream.h"
#include "logparse/base/text.h"
#include "logparse/read/log/scanner.l.h"

enum {
    NO_LOG_BYTES = 1 << 20, /* this much text without one tag is no log */
    PROGRESS_STEPS = 200,
};

struct log_reader {
    Run *run;
    Catalog *catalog;
    Stream *stream;
    Assembler *assembler;
    yyscan_t scanner;
    guint64 bytes;
    bool utf16;
    char *cut_warning; /* is among the run's warnings until more of the log is written */
};

LogReader *log_reader_new(Run *run, Catalog *catalog, const LogOptions *options, GError **error)
{
    Stream *stream = stream_open(run->files.log, error);
    if (!stream)
        return NULL;
    LogReader *reader = g_new(LogReader, 1);
    *reader = (LogReader){
        .run = run,
        .catalog = g_hash_table_ref(catalog),
        .stream = stream,
        .assembler = assembler_new(run, catalog, options->skip_cflog),
    };
    log_lex_init(&reader->scanner);
    return reader;
}

void log_reader_free(LogReader *reader)
{
    log_lex_destroy(reader->scanner);
    assembler_free(reader->assembler);
    stream_free(reader->stream);
    g_hash_table_unref(reader->catalog);
    g_free(reader);
}

static bool parse_block(LogReader *reader, const TextBlock *block)
{
    if (reader->bytes == 0)
        reader->utf16 = g_str_has_prefix(block->text, "\xff\xfe");
    reader->bytes += block->length;
    if (!assembler_add_text(reader->assembler, block->length))
        return false;
    /* Replace NULs. flex rescans the current token at each one, which would take hours on a long
     * run of zeros, as a crashed disk leaves. */
    for (char *at = memchr(block->text, 0, block->length); at && at < block->text + block->length;
         at++)
        if (!*at)
            *at = '?';
    YY_BUFFER_STATE buffer = log__scan_buffer(block->text, block->length + 2, reader->scanner);
    bool parsed = log_parse(reader->scanner, reader->assembler) == 0;
    log__delete_buffer(buffer, reader->scanner);
    return parsed && (!block->damage || assembler_add_gap(reader->assembler, block->damage));
}

static bool fail_as_assembler(const LogReader *reader, GError **error)
{
    g_propagate_error(error, g_error_copy(assembler_error(reader->assembler)));
    return false;
}

static bool fail_as_no_log(const LogReader *reader, GError **error)
{
    const Run *run = reader->run;
    const char *path = run->files.log;
    if (reader->utf16)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                             "%s:1: the text is UTF-16; save it as UTF-8", path);
    if (!assembler_saw_tags(reader->assembler))
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                             "%s:1: not a log or an Nsight Compute CSV: no line has the form "
                             "\"tag: numbers\"",
                             path);
    if (run->warnings->len)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s; the file has no whole sample",
                             (char *)run->warnings->pdata[0]);
    return logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                         "%s:1: not a log: no whole sample with a globalcyclecount", path);
}

static bool read_blocks(LogReader *reader, const LogOptions *options, GError **error)
{
    GError *failure = NULL;
    double reported = 0;
    for (TextBlock block; stream_next(reader->stream, &block, &failure);) {
        if (g_cancellable_set_error_if_cancelled(options->cancellable, error))
            return false;
        if (!parse_block(reader, &block))
            return fail_as_assembler(reader, error);
        if (reader->bytes > NO_LOG_BYTES && !assembler_saw_tags(reader->assembler))
            return fail_as_no_log(reader, error);
        double fraction = stream_fraction(reader->stream);
        if (options->progress && fraction >= reported + 1.0 / PROGRESS_STEPS)
            options->progress(reported = fraction, options->progress_data);
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static void warn_if_cut(LogReader *reader)
{
    Run *run = reader->run;
    size_t line = assembler_unfinished(reader->assembler);
    if (line)
        reader->cut_warning = message_printf(
            "%s:%zu: the log is cut short in the sample that starts here, which is left out",
            run->files.log, line);
    else if (stream_is_cut(reader->stream) || *stream_tail(reader->stream))
        reader->cut_warning = message_printf("%s: the log is cut short after sample %u",
                                             run->files.log, run->samples->len);
    if (reader->cut_warning)
        g_ptr_array_insert(run->warnings, 0, reader->cut_warning);
}

bool log_reader_was_replaced(const LogReader *reader)
{
    return stream_was_replaced(reader->stream);
}

bool log_reader_read(LogReader *reader, const LogOptions *options, GError **error)
{
    Run *run = reader->run;
    Stream *stream = reader->stream;
    if (assembler_error(reader->assembler))
        return fail_as_assembler(reader, error);
    if (reader->cut_warning)
        g_ptr_array_remove(run->warnings, g_steal_pointer(&reader->cut_warning));

    if (!read_blocks(reader, options, error))
        return false;
    if (!stream_is_cut(stream) && run->status != RUN_RUNNING &&
        assembler_awaits(reader->assembler, stream_tail(stream))) {
        stream_end_line(stream);
        if (!read_blocks(reader, options, error))
            return false;
    }
    if (!assembler_finish(reader->assembler, stream_is_cut(stream)))
        return fail_as_assembler(reader, error);
    if (run->status == RUN_RUNNING)
        return true;
    /* A run folder is worth opening for its launches even if the log is lost. */
    if (run->samples->len == 0 && reader->bytes > 0 && !run->files.manifest)
        return fail_as_no_log(reader, error);
    warn_if_cut(reader);
    return true;
}
