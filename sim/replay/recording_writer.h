/* recording_writer.h: writes a recording's file.
 *
 * What is added before the file is opened waits in memory. After a failure nothing more is written,
 * and recording_writer_check reports the cause.
 */
#pragma once

#include "sim/replay/record.h"

typedef struct recording_writer RecordingWriter;

RecordingWriter *recording_writer_new(void);

/* Creates the file in `folder`, if that has not been done. */
void recording_writer_open(RecordingWriter *writer, const char *folder);

/* Stores data for a record's field. A chunk that is in the file already is not stored again. */
Blob recording_writer_store(RecordingWriter *writer, const void *data, size_t size);

/* Adds a record, and clears it. */
void recording_writer_add(RecordingWriter *writer, Record *record);

bool recording_writer_check(const RecordingWriter *writer, GError **error);

/* Writes what is left, and frees the writer. */
bool recording_writer_close(RecordingWriter *writer, GError **error);
