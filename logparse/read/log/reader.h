/* reader.h: read an interval log, ours or GPGPU-Sim's, into a run's metrics, and go on as it grows.
 *
 *     stream -> scanner.l, grammar.y -> assembler -> store
 *
 * The samples that it adds have no times yet: see sample_times.h.
 */
#pragma once

#include "logparse/read/log/catalog.h"
#include "logparse/read/log/options.h"

typedef struct log_reader LogReader;

/* Opens run->files.log, and keeps a reference to the catalogue. */
LogReader *log_reader_new(Run *run, Catalog *catalog, const LogOptions *options, GError **error);
void log_reader_free(LogReader *reader);

/* Reads to the end of what has been written. Fails if the file has text but no whole sample. */
bool log_reader_read(LogReader *reader, const LogOptions *options, GError **error);

/* Whether the log that was read has been removed, or another has taken its place. */
bool log_reader_was_replaced(const LogReader *reader);
