/* logs.h: small logs and run folders, written for a test and opened. The test owns every result. */
#pragma once

#include "logparse/series/series.h"
#include "tests/support/command.h"
#include "tests/viewer/opened.h"

#define LEGACY_LOG "gpgpusim_visualizer.log.gz"

/* The text as one gzip member. */
GByteArray *gzip_member(const char *text);

/* Adds bytes to the end of a file, which need not exist. */
void append_bytes(const char *path, const void *bytes, size_t length);
void append_member(const char *path, const char *text);

/* Writes a file of a folder, which is made if need be. Returns the file's path. */
const char *write_in_folder(const char *folder, const char *name, const char *text);

/* A new folder with copies of some of a legacy run's files, named as to a shell. */
const char *copy_legacy_files(const char *run, const char *names);

Run *must_open(const char *path);
Run *open_log_text(const char *text);

/* The message of the error that opening it must give. */
const char *open_error(const char *path);

/* All of a run's warnings, one a line. */
const char *warnings_of(const Run *run);

Series *must_compute(const Run *run, const char *text, SeriesForm form);

/* A series as "1 2 3", or with several rows "a: 1 2; b: 3 4". NAN shows as "-". */
const char *series_as_text(const Series *series);

#define assert_series(run, text, form, expected)                                                   \
    g_assert_cmpstr(series_as_text(must_compute(run, text, form)), ==, expected)

/* A run folder of two SMs at 1,000 MHz. `launches` is a list such as "a:200 b:100 a:200" of kernels
 * and their cycles. Each follows a copy of 1,000 cycles, is sampled every `interval` cycles, and
 * issues a warp instruction on each SM in each cycle. `extra` is more members of run.json. */
const char *write_run_folder(const char *launches, int interval, const char *extra);

/* A run folder with only its run.json, from words such as "k@100+50": a launch of k that starts at
 * cycle 100 and takes 50. The name "copy" makes a copy to the device, and "back" one to the host.
 * `extra` is further members, each followed by a comma, with single quotes for double. */
const char *write_schedule(const char *activities, const char *extra);
