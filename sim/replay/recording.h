/* recording.h: reads a recording.
 *
 *     Recording *recording = recording_open("saxpy.run", &error);
 *     recording_read(recording, visit, user, &error);
 *
 * Opening checks every frame's size and every line, so a recording that is cut short or is from a
 * newer warpsim is refused before anything runs. Chunks are unpacked, and checked, when asked for.
 * Of the records, only TaskEffects and sources stay in memory. Errors read "NAME:LINE: cause".
 */
#pragma once

#include "sim/replay/record.h"

#define NO_RECORDING "there is no recording in it; make one with `warpsim run --record`"

typedef struct recording Recording;

/* A record with an `at` field, which takes effect when that task ends. Its line was written at the
 * task's end in the recorded run. On another GPU the task can end before that line is reached, so
 * these are all read in advance. */
typedef struct task_effect {
    RecordKind kind;
    uint64_t line, address;
    Blob data, mask;
} TaskEffect;

/* Whether a file starts as a recording does. */
bool recording_is(GBytes *file);

/* `path` is a run folder, or the file itself. */
Recording *recording_open(const char *path, GError **error);

/* The same for a file's bytes. `name` is for messages. */
Recording *recording_new(GBytes *file, const char *name, GError **error);

void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

const char *recording_name(const Recording *recording);
GBytes *recording_file(const Recording *recording);

/* The command that was recorded, or NULL. The caller frees it. */
char **recording_command(const Recording *recording);

/* What console_program_warnings gave in the recorded run. */
const char *recording_warnings(const Recording *recording);

/* Whether a kernel faulted in the recorded run. */
bool recording_faulted(const Recording *recording);

/* Visits the records in order, except for TaskEffects and sources. The file and line are added to a
 * visitor's error. */
typedef bool RecordVisitor(void *user, const Record *record, GError **error);
bool recording_read(Recording *recording, RecordVisitor *visit, void *user, GError **error);

/* A task's TaskEffects in order, or NULL if it has none. */
const GArray *recording_effects(const Recording *recording, int64_t task);

/* A task's first effect of one kind, or NULL. */
const TaskEffect *recording_effect(const Recording *recording, int64_t task, RecordKind kind);

/* The data of a copy's `input` or `output`, which must have this size. The caller adds the file and
 * line to an error. */
GBytes *recording_rows(const Recording *recording, int64_t task, RecordKind kind, uint64_t size,
                       GError **error);

/* Whether a `resume` record names the task. */
bool recording_resumes(const Recording *recording, int64_t task);

/* Unpacks data of at most `most` bytes. The caller adds the file and line to an error. */
GBytes *recording_data(const Recording *recording, const Blob *blob, uint64_t most, GError **error);

/* A SourceReader's function, whose `user` is the recording. It reads no other file. */
GBytes *recording_source(void *recording, const char *path);
