/* logs.c: see logs.h. */
#include "tests/viewer/logs.h"

#include <math.h>
#include <stdio.h>

#include "logparse/read/open.h"
#include "logparse/series/derived.h"

enum { COPY_CYCLES = 1000 };

static char *owned(char *text)
{
    g_test_queue_free(text);
    return text;
}

GByteArray *gzip_member(const char *text)
{
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    GByteArray *member = g_byte_array_set_size(g_byte_array_new(), 2 * strlen(text) + 64);
    gsize read = 0, written = 0;
    GConverterResult result =
        g_converter_convert(G_CONVERTER(gzip), text, strlen(text), member->data, member->len,
                            G_CONVERTER_INPUT_AT_END, &read, &written, NULL);
    g_assert_cmpint(result, ==, G_CONVERTER_FINISHED);
    g_test_queue_destroy((GDestroyNotify)g_byte_array_unref, member);
    return g_byte_array_set_size(member, written);
}

void append_bytes(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "a");
    g_assert_nonnull(file);
    g_assert_cmpuint(fwrite(bytes, 1, length, file), ==, length);
    g_assert_cmpint(fclose(file), ==, 0);
}

void append_member(const char *path, const char *text)
{
    const GByteArray *member = gzip_member(text);
    append_bytes(path, member->data, member->len);
}

const char *write_in_folder(const char *folder, const char *name, const char *text)
{
    const char *path = owned(g_build_filename(folder, name, NULL));
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    return path;
}

const char *copy_legacy_files(const char *run, const char *names)
{
    g_autofree char *folder = g_strconcat(LEGACY(""), run, NULL);
    g_autofree char *command =
        g_strdup_printf("mkdir .kept && mv %s .kept && rm * && mv .kept/* .", names);
    return altered_copy(folder, command);
}

Run *must_open(const char *path)
{
    g_autoptr(GError) error = NULL;
    Run *run = run_open(path, NULL, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)run_unref, run);
    return run;
}

Run *open_log_text(const char *text)
{
    return must_open(scratch_file("test.log", text));
}

const char *open_error(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(run_open(path, NULL, &error));
    return owned(g_strdup(error->message));
}

const char *warnings_of(const Run *run)
{
    GString *text = g_string_new("");
    for (unsigned i = 0; i < run->warnings->len; i++)
        g_string_append_printf(text, "%s\n", (char *)run->warnings->pdata[i]);
    return owned(g_string_free(text, FALSE));
}

Series *must_compute(const Run *run, const char *text, SeriesForm form)
{
    g_autoptr(GError) error = NULL;
    Series *series = series_new(run, text, form, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)series_free, series);
    return series;
}

const char *series_as_text(const Series *series)
{
    GString *text = g_string_new("");
    for (size_t row = 0; row < series->row_count; row++) {
        if (*series->rows[row].label)
            g_string_append_printf(text, "%s%s: ", row ? "; " : "", series->rows[row].label);
        for (size_t s = 0; s < series->samples; s++) {
            double value = series_value(series, row, s);
            g_string_append(text, s ? " " : "");
            if (isnan(value))
                g_string_append_c(text, '-');
            else
                g_string_append_printf(text, "%.12g", value);
        }
    }
    return owned(g_string_free(text, FALSE));
}

static void append_samples(const char *log, int start, int cycles, int interval)
{
    for (int done = 0; done < cycles; done += interval) {
        int length = MIN(interval, cycles - done);
        g_autofree char *sample = g_strdup_printf(
            "CFLog00: 7 %d\nCFLog01: 0 0\nwarp_instructions: %d %d\nthread_instructions: %d %d\n"
            "stall_cycles: %d 1\ndram_bank_accesses: 1 2 3 4\nglobalcyclecount: %d\n"
            "sample_cycles: %d\ncycle: %d\n",
            32 * length, length, length, 32 * length, 32 * length, length, done + length, length,
            start + done + length);
        append_member(log, sample);
    }
}

static const char CATALOGUE[] =
    "\"metrics\": ["
    "{\"tag\": \"warp_instructions\", \"unit\": \"instructions\", \"shape\": \"vector\","
    " \"per\": \"SM\", \"time\": \"interval\", \"group\": \"SM\", \"meaning\": \"Issued\"},"
    "{\"tag\": \"thread_instructions\", \"shape\": \"vector\", \"time\": \"interval\"},"
    "{\"tag\": \"stall_cycles\", \"shape\": \"stacked\", \"bins\": [\"memory\", \"pipe\"],"
    " \"time\": \"interval\"},"
    "{\"tag\": \"dram_bank_accesses\", \"shape\": \"grid\", \"columns\": 2, \"time\": "
    "\"interval\"}],"
    "\"counters\": [{\"name\": \"warp_instructions\", \"unit\": \"instructions\", \"group\": "
    "\"SM\"},"
    "{\"name\": \"stall_memory\", \"unit\": \"warp cycles\", \"group\": \"SM\"}]";

const char *write_run_folder(const char *launches, int interval, const char *extra)
{
    const char *folder = scratch_path("run");
    const char *log = write_in_folder(folder, "intervals.log.gz", "");
    g_autoptr(GString) kernels = g_string_new("");
    g_autoptr(GString) copies = g_string_new("");
    g_auto(GStrv) list = g_strsplit(launches, " ", -1);
    int time = 0;
    for (char **launch = list; *launch; launch++) {
        const char *colon = strrchr(*launch, ':'), *comma = launch == list ? "" : ",";
        int cycles = (int)g_ascii_strtoll(colon + 1, NULL, 10);
        g_string_append_printf(copies,
                               "%s{\"kind\": \"host_to_device\", \"stream\": 0, \"bytes\": 64, "
                               "\"start_cycle\": %d, \"cycles\": %d}",
                               comma, time, COPY_CYCLES);
        time += COPY_CYCLES;
        g_string_append_printf(kernels,
                               "%s{\"kernel\": \"%.*s\", \"stream\": 0, \"grid\": [4, 1, 1], "
                               "\"start_cycle\": %d, \"cycles\": %d, \"occupancy_pct\": %d, "
                               "\"warp_instructions\": %d, \"stall_memory\": %d}",
                               comma, (int)(colon - *launch), *launch, time, cycles, cycles / 10,
                               2 * cycles, cycles);
        append_samples(log, time, cycles, interval);
        time += cycles;
    }
    g_autofree char *manifest = g_strdup_printf(
        "{\"format\": 1, \"status\": \"complete\", \"command\": [\"./a\", \"small\"],\n"
        "\"interval\": %d, \"gpu\": {\"name\": \"tiny\", \"sms\": 2, \"clock_mhz\": 1000},\n%s,\n"
        "\"launches\": [%s],\n\"copies\": [%s]%s%s}",
        interval, CATALOGUE, kernels->str, copies->str, extra ? ",\n" : "", extra ? extra : "");
    write_in_folder(folder, "run.json", manifest);
    return folder;
}

const char *write_schedule(const char *activities, const char *extra)
{
    g_autoptr(GString) launches = g_string_new(""), copies = g_string_new("");
    g_auto(GStrv) words = g_strsplit(activities, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit_set(*word, "@+", 3);
        bool back = g_str_equal(parts[0], "back"), copy = back || g_str_equal(parts[0], "copy");
        GString *list = copy ? copies : launches;
        g_string_append_printf(list, "%s{'start_cycle': %s, 'cycles': %s, ", list->len ? "," : "",
                               parts[1], parts[2]);
        if (copy)
            g_string_append_printf(list, "'kind': '%s', 'bytes': 4096}",
                                   back ? "device_to_host" : "host_to_device");
        else
            g_string_append_printf(
                list,
                "'kernel': '%s', 'grid': [1, 1, 1], 'block': [32, 1, 1], 'dram_read_bytes': 0}",
                parts[0]);
    }
    g_autofree char *manifest =
        g_strdup_printf("{'format': 1, 'status': 'complete', %s 'counters': [{'name': "
                        "'dram_read_bytes', 'group': 'DRAM'}], 'launches': [%s], 'copies': [%s]}",
                        extra, launches->str, copies->str);
    const char *folder = scratch_path("run");
    write_in_folder(folder, "run.json", g_strdelimit(manifest, "'", '"'));
    return folder;
}
